"""gensim's own FastText, even where a program has patched gensim's names."""

from types import SimpleNamespace

import gensim.models.fasttext

fasttext = SimpleNamespace(**vars(gensim.models.fasttext))
FastText, load_facebook_vectors = fasttext.FastText, fasttext.load_facebook_vectors
