"""Opening a model file of any kind."""

from typing import Any

from ..files import BinaryFile
from ..formats import registry
from ..formats.source import Options
from ..weights.state import ModelState
from .doc2vec import Doc2Vec
from .fasttext import FastText
from .model import Model
from .word2vec import Word2Vec

_CLASSES = {each._KIND: each for each in (FastText, Word2Vec, Doc2Vec)}


def load(
    path: BinaryFile,
    mmap: str | None = None,
    *,
    allow_pickle: bool = False,
    encoding: str = "utf-8",
    unicode_errors: str | None = None,
    limit: int | None = None,
) -> Any:
    """Open a model: ours, gensim's, fastText's .bin or word2vec's, compressed or not.

    mmap: "r" maps our format or a .bin, so that processes share it and little is held in memory.
    allow_pickle: also open pickles of this package's objects, and attributes that are not plain
        data. A pickle can run any code, so trust its maker.
    encoding: of the words in fastText's and word2vec's files.
    unicode_errors: "strict", "ignore" or "replace", for those words. Left out, no byte is lost.
    limit: keep only so many of the first words.
    """
    found = registry.read(path, Options(mmap, allow_pickle, encoding, unicode_errors, limit=limit))
    if not isinstance(found, ModelState):
        return found
    if found.kind not in _CLASSES:
        raise ValueError(f"{path} holds a {found.kind!r}, which this version does not know")
    return _CLASSES[found.kind].from_state(found)


def load_model(path: BinaryFile, allow_pickle: bool, encoding: str = "utf-8") -> Model:
    """`load`, mapped, for a caller that has no use for a pickle of anything else."""
    model = load(path, "r", allow_pickle=allow_pickle, encoding=encoding)
    if not isinstance(model, Model):
        raise ValueError(f"{path} holds a {type(model).__name__}, and not a model")
    return model
