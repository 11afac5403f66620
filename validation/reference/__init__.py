"""A slow, plain NumPy FastText that shares no code with gensim or with any subject."""
