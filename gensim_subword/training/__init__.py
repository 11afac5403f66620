"""The vocabulary, the weights and the loop that trains them."""
