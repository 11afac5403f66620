"""FastText-style word vectors, trained fast and handed back as gensim `KeyedVectors`."""

import logging
from typing import TYPE_CHECKING

from .lazy import on_first_use

if TYPE_CHECKING:
    from .corpus.records import Records as Records
    from .corpus.tokenizers import letter_trigrams as letter_trigrams
    from .errors import UnknownWordError as UnknownWordError
    from .models.converting import convert as convert
    from .models.doc2vec import Doc2Vec as Doc2Vec
    from .models.doc2vec import TaggedDocument as TaggedDocument
    from .models.fasttext import FastText as FastText
    from .models.fasttext import load_facebook_model as load_facebook_model
    from .models.fasttext import load_facebook_vectors as load_facebook_vectors
    from .models.fasttext import save_facebook_model as save_facebook_model
    from .models.loading import load as load
    from .models.word2vec import Word2Vec as Word2Vec
    from .patch import patch_gensim as patch_gensim
    from .patch import unpatch_gensim as unpatch_gensim
    from .text.encoder import TextEncoder as TextEncoder
    from .vectors.subword_vectors import SubwordVectors as SubwordVectors

# Loaded on first use, so that `gensim-subword --help` does not wait for gensim and numba.
_HOMES = {
    "Doc2Vec": "models.doc2vec",
    "FastText": "models.fasttext",
    "Records": "corpus.records",
    "SubwordVectors": "vectors.subword_vectors",
    "TaggedDocument": "models.doc2vec",
    "TextEncoder": "text.encoder",
    "UnknownWordError": "errors",
    "Word2Vec": "models.word2vec",
    "convert": "models.converting",
    "letter_trigrams": "corpus.tokenizers",
    "load": "models.loading",
    "load_facebook_model": "models.fasttext",
    "load_facebook_vectors": "models.fasttext",
    "patch_gensim": "patch",
    "save_facebook_model": "models.fasttext",
    "unpatch_gensim": "patch",
}
__all__ = list(_HOMES)
__getattr__ = on_first_use(__name__, _HOMES)

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
