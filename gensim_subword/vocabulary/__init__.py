"""Counts, n-grams and their hash, sampling, and the Huffman tree."""
