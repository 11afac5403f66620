"""The model classes. This package stands in for `gensim.models`, whose other names it passes on."""

import sys
from typing import Any

import gensim.models.callbacks

from . import fasttext as fasttext
from .doc2vec import Doc2Vec as Doc2Vec
from .fasttext import FastText as FastText
from .word2vec import Word2Vec as Word2Vec

for _name in "keyedvectors", "callbacks", "phrases":
    sys.modules[f"{__name__}.{_name}"] = getattr(gensim.models, _name)


def __getattr__(name: str) -> Any:
    return getattr(gensim.models, name)
