"""The only layer that imports gensim: its classes, conversion, and file formats."""
