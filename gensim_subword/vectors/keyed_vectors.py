"""The `wv` of a model without subwords, and `dv`."""

import copy
from typing import Any

import gensim.models

from ..files import BinaryFile
from ..formats import registry
from ..formats.gensim_saving import save_pickle
from ..formats.source import Options
from ..formats.word2vec import write_word2vec
from ..keyed.alignment import (
    align,
    get_vecattr,
    indexes_of,
    set_attribute,
    set_vectors,
    sort_by_descending_frequency,
)
from ..keyed.states import state_of_vectors
from ..keyed.tables import inputs_of, locks_of, set_locks
from .queries import Queries


def intersect_word2vec_format(
    self: Any,
    fname: BinaryFile,
    lockf: float = 0.0,
    binary: bool = False,
    encoding: str = "utf8",
    unicode_errors: str | None = None,
) -> None:
    """Give known words their vectors in a file, and scale their updates by `lockf`.

    The file's contents tell whether it is binary.
    """
    offered = registry.read(fname, Options(encoding=encoding, errors=unicode_errors))
    if (size := offered.settings.vector_size) != self.vector_size:
        raise ValueError(f"{fname} has vectors of size {size}, and not {self.vector_size}")
    indexes_of(self, offered.vocabulary.words)
    places = {w: i for i, w in enumerate(offered.vocabulary.words) if w in self.key_to_index}
    set_vectors(self, list(places), offered.known_vectors()[list(places.values())])
    words = {word: self.key_to_index[word] for word in places}
    set_locks(self, locks_of(self).with_factor(inputs_of(self), words, lockf))


class KeyedVectors(Queries):
    """gensim's class, with the same attributes. It is saved and pickled as gensim's."""

    tokenizer: str | None = None

    __setattr__ = set_attribute
    get_vecattr = get_vecattr
    intersect_word2vec_format = intersect_word2vec_format
    sort_by_descending_frequency = sort_by_descending_frequency

    def __reduce__(self) -> tuple[Any, ...]:
        return gensim.models.KeyedVectors, (self.vector_size,), vars(self)

    def save(self, fname_or_handle: BinaryFile, *args: Any, **kwargs: Any) -> None:
        """gensim's files, with large arrays beside them, each replaced in one step."""
        align(self)
        save_pickle(copy.copy(self), fname_or_handle, *args, **kwargs)

    def save_word2vec_format(self, fname: BinaryFile, *args: Any, **kwargs: Any) -> None:
        """As in gensim, but atomic, and refusing a word that would corrupt the file."""
        write_word2vec(state_of_vectors(self), fname, *args, **kwargs)
