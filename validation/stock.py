"""gensim's own models, even where a program has patched gensim's names."""

from types import SimpleNamespace

import gensim.models.doc2vec
import gensim.models.fasttext

# The module of FastText imports Word2Vec too.
models = SimpleNamespace(**vars(gensim.models.fasttext))
models.Doc2Vec = vars(gensim.models.doc2vec)["Doc2Vec"]
FastText, load_facebook_vectors = models.FastText, models.load_facebook_vectors
