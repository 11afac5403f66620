"""gensim's `FastTextKeyedVectors`, with only the n-gram rows in use stored."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.models.keyedvectors import KeyedVectors

from ..arrays import Floats, Ints, read_only
from ..files import BinaryFile
from ..formats import migrations, native
from ..formats.gensim_saving import write_vectors
from ..formats.word2vec import write_word2vec
from ..keyed import alignment
from ..keyed.states import fill_words, state_of_vectors
from ..keyed.tables import as_rows, bucket_lists, inputs_of, set_locks
from ..machine import require_memory
from ..weights.freezing import Locks
from ..weights.ngram_table import NgramTable
from .keyed_vectors import intersect_word2vec_format
from .queries import Queries

_COMPOSED_UNASKED = 1 << 25  # numbers in all the known words' vectors: 128 MB
_WORDS_A_LOOK_UP = 20  # composing one word alone takes as long as so many among others


class TableVectors(Queries, FastTextKeyedVectors):
    """Overrides each public method that would hash with gensim or build the dense table.

    As in gensim, `vectors` is composed from the rows after training and by `adjust_vectors()`, and
    stays as it is in between. The work waits until it is looked at, or the rows could be changed.
    """

    tokenizer: str | None = None
    compatible_hash = True

    __setattr__ = alignment.set_attribute
    sort_by_descending_frequency = alignment.sort_by_descending_frequency

    def __init__(self, table: NgramTable) -> None:
        KeyedVectors.__init__(self, table.vector_size)
        self.ngram_table, self.__dict__["vectors_vocab"] = table, self.vectors
        set_locks(self, Locks.none())
        self.forget_composed()

    def forget_composed(self) -> None:
        self.__dict__.pop("vectors", None)
        self._derived: dict[str, Any] = {"look-ups": 0}

    def adjust_vectors(self) -> None:
        alignment.align(self)
        alignment.rows_changed(self)

    @property
    def min_n(self) -> int:
        return self.ngram_table.ngrams.min_n

    @property
    def max_n(self) -> int:
        return self.ngram_table.ngrams.max_n

    @property
    def bucket(self) -> int:
        return self.ngram_table.ngrams.bucket

    @cached_property
    def vectors(self) -> Floats:
        words = alignment.row_words(self)
        return inputs_of(self).compose_known(words)

    def known_vectors(self, indexes: Ints | Sequence[int]) -> Floats:
        """`vectors[indexes]`, without composing every word of a large table for the sake of few."""
        if "vectors" in self.__dict__:
            return Queries.known_vectors(self, indexes)
        self._derived["look-ups"] += _WORDS_A_LOOK_UP + len(indexes)
        worthwhile = len(self) < min(
            self._derived["look-ups"], _COMPOSED_UNASKED / self.vector_size
        )
        if worthwhile or not self.bucket:
            return Queries.known_vectors(self, indexes)
        words = alignment.row_words(self)
        indexes = np.asarray(indexes, np.int64) % len(words)
        return inputs_of(self).compose([words[i] for i in indexes], indexes)

    @property
    def vectors_vocab(self) -> Floats:
        """Each word's own row. As in gensim, call `adjust_vectors()` after writing to it."""
        self._take_in_added()
        if self.__dict__["vectors_vocab"].flags.writeable:
            self._keep_vectors()
        return np.asanyarray(self.__dict__["vectors_vocab"])  # quantised rows are decoded

    @vectors_vocab.setter
    def vectors_vocab(self, rows: Floats) -> None:
        self._keep_vectors()
        self.__dict__["vectors_vocab"] = rows

    @property
    def vectors_ngrams(self) -> Floats:
        """A read-only snapshot of every bucket's row. Assigning to it replaces the table."""
        table = self.ngram_table
        if "dense" not in self._derived:
            rows = table.rows
            if table.index is not None:
                size = 4 * self.bucket * self.vector_size
                require_memory(size, "the dense bucket table", "Look words up instead.")
                rows = table.bucket_rows(np.arange(self.bucket, dtype=np.uint32))
            self._derived["dense"] = read_only(rows)
        return self._derived["dense"]

    @vectors_ngrams.setter
    def vectors_ngrams(self, rows: Floats) -> None:
        size = self.__dict__["vectors_vocab"].shape[1]  # a program may be making all narrower
        if np.shape(rows) != (self.bucket, size):
            rows = self._shaped("vectors_ngrams", rows, self.bucket)
        self._keep_vectors()
        self.ngram_table = dataclasses.replace(
            self.ngram_table, data=as_rows(rows), vector_size=np.shape(rows)[1], index=None
        )
        self._derived.pop("dense", None)

    @property
    def buckets_word(self) -> list[Ints]:
        alignment.indexes_of(self, [])
        if "buckets" not in self._derived:
            self._derived["buckets"] = bucket_lists(self.ngram_table.ngrams, self.index_to_key)
        return self._derived["buckets"]

    @buckets_word.setter
    def buckets_word(self, _: Any) -> None:
        """Programs set it to None, to save memory."""
        self._derived.pop("buckets", None)

    def recalc_char_ngram_buckets(self) -> None:
        alignment.align(self)

    def resize_vectors(self, seed: int = 0) -> None:
        """Make rows for words that were appended to `index_to_key`."""
        alignment.align(self, seed)
        alignment.rows_changed(self)

    def init_post_load(self, fb_vectors: Floats) -> None:
        """Take fastText's input matrix: the words' rows, and then every bucket's."""
        rows = self._shaped("the input matrix", fb_vectors, len(self) + self.bucket).copy()
        self.vectors_vocab, self.vectors_ngrams = np.split(rows, [len(self)])
        self.adjust_vectors()

    def add_vectors(
        self, keys: Any, weights: Any, extras: dict[str, Any] | None = None, replace: bool = False
    ) -> None:
        """Set own rows so that the keys compose to `weights`, which then survive training too."""
        keys = [keys] if isinstance(keys, str | int | np.integer) else list(keys)
        weights = self._shaped("weights", np.atleast_2d(weights), len(keys))
        if not self._derived.get("added"):
            alignment.indexes_of(self, keys)
        given = {key: i for i, key in enumerate(keys) if replace or key not in self.key_to_index}
        if old := [key for key in given if key in self.key_to_index]:
            self._take_in_added()
            alignment.set_vectors(self, old, weights[[given[key] for key in old]])
        if new := [key for key in given if key not in self.key_to_index]:
            # The other tables follow when they are next needed, and so once for many calls.
            self.ngram_table.ngrams.cut(new)  # it refuses a word that is too long
            self.vectors = np.vstack([self.vectors, weights[[given[key] for key in new]]])
            self.key_to_index.update(zip(new, range(len(self), len(self.vectors)), strict=True))
            self.index_to_key += new
            self.next_index, self._derived["added"] = len(self), True
            self.allocate_vecattrs()
        indexes, chosen = [self.key_to_index[key] for key in given], list(given.values())
        for name, values in (extras or {}).items():
            self.allocate_vecattrs([name], [np.asarray(values).dtype])
            self.expandos[name][indexes] = np.asarray(values)[chosen]

    def save(self, fname_or_handle: BinaryFile, *args: Any, **kwargs: Any) -> None:
        """Write a stock `FastTextKeyedVectors`, which opens where only gensim is installed."""
        write_vectors(state_of_vectors(self), fname_or_handle, *args, **kwargs)

    def save_word2vec_format(self, fname: BinaryFile, *args: Any, **kwargs: Any) -> None:
        """As in gensim, but atomic, and refusing a word that would corrupt the file."""
        write_word2vec(state_of_vectors(self), fname, *args, **kwargs)

    get_vecattr = alignment.get_vecattr
    intersect_word2vec_format = intersect_word2vec_format

    def __copy__(self) -> "TableVectors":
        alignment.align(self)
        shallow = object.__new__(type(self))
        shallow.__dict__.update(self.__dict__, _derived={"look-ups": 0})
        alignment.note_order(shallow)
        return shallow

    def __getstate__(self) -> dict[str, Any]:
        state = state_of_vectors(self)
        file = native.to_bytes(native.pack(dataclasses.replace(state, attributes={})))
        options = {
            name: value for name, value in self.__dict__.items() if name == "owned_pieces_only"
        }
        return {"file": file, "attributes": state.attributes, **options}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        if "file" in pickled:
            state = native.unpack(native.from_bytes(pickled.pop("file")))
            TableVectors.__init__(self, state.inputs.table)
            fill_words(self, dataclasses.replace(state, attributes=pickled.pop("attributes")))
        else:
            self.forget_composed()
            pickled = migrations.pickled_vectors(pickled)
        self.__dict__.update(pickled)
        alignment.note_order(self, anew=True)

    # When gensim saves an index that holds these vectors, it would take them apart first.
    def _save_specials(self, *_: Any) -> list[Any]:
        return []

    def _load_specials(self, *_: Any) -> None:
        pass

    def _take_in_added(self) -> None:
        if self._derived.pop("added", False):
            alignment.align(self)

    def _keep_vectors(self) -> None:
        self.vectors  # noqa: B018

    def _shaped(self, name: str, rows: Any, count: int) -> Floats:
        if np.shape(rows) != (count, self.vector_size):
            raise ValueError(
                f"{name} must have shape {count, self.vector_size}; got {np.shape(rows)}"
            )
        return as_rows(rows)
