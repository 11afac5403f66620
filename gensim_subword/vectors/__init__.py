"""The classes of `wv` and `dv`, and explaining a word's vector."""
