"""Any of gensim's `KeyedVectors` and models as our tables, and back."""
