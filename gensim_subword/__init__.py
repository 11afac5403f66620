"""FastText-style word vectors, trained fast and handed back as gensim `KeyedVectors`."""
