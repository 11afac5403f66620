"""gensim's `FastTextKeyedVectors`, with our table of rows behind its attributes."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.models.keyedvectors import KeyedVectors

from ..foundations.arrays import Floats, Ints
from ..foundations.files import BinaryFile
from ..foundations.machine import require_memory
from ..foundations.ngrams import Word
from ..training.freezing import with_factor
from ..training.inputs import InputTable
from ..training.layout import new_rows, with_words
from ..training.state import Locks
from .conversion import stock_subword_vectors
from .formats.pickles import save_pickle
from .formats.source import reading
from .formats.word2vec import read_word2vec, save_word2vec

_COMPOSED_AT_ONCE = 1 << 25  # numbers in all the known words' vectors: 128 MB


class TableVectors(FastTextKeyedVectors):
    """Overrides each public method that would hash with gensim or build the dense table."""

    def __init__(self, table: InputTable, tokenizer: str | None = None) -> None:
        KeyedVectors.__init__(self, table.vector_size)
        self.tokenizer = tokenizer
        self.compatible_hash = True
        self.vectors_vocab_lockf = np.ones(1, np.float32)
        self.vectors_ngrams_lockf = np.ones(1, np.float32)
        self.use_table(table)

    def use_table(self, table: InputTable) -> None:
        self.table = table
        self.adjust_vectors()

    def adjust_vectors(self) -> None:
        """Forget all that was worked out from the rows. It is worked out again when asked for."""
        self._vectors: Floats | None = None
        self._dense: Floats | None = None
        self.norms = None

    @property
    def min_n(self) -> int:
        return self.table.ngrams.min_n

    @property
    def max_n(self) -> int:
        return self.table.ngrams.max_n

    @property
    def bucket(self) -> int:
        return self.table.ngrams.bucket

    @property
    def vectors(self) -> Floats:
        vectors = self._vectors
        if vectors is None:
            size = 4 * self.table.words * self.vector_size
            require_memory(size, "composing every known word", "Shrink the model: convert --keep.")
            vectors = self._vectors = self.table.compose(self.index_to_key, known=True)
        return vectors

    @vectors.setter
    def vectors(self, vectors: Floats | None) -> None:
        self._vectors = vectors

    @vectors.deleter
    def vectors(self) -> None:
        """gensim sets it aside while it saves an index that holds these vectors."""
        self._vectors = None

    def known_vectors(self, indexes: Ints | Sequence[int]) -> Floats:
        """`vectors[indexes]`, without composing every word of a large table for the sake of few."""
        table = self.table
        if self._vectors is not None or table.words * table.vector_size < _COMPOSED_AT_ONCE:
            return self.vectors[indexes]
        sums = table.own_rows[indexes]
        pieces = table.add_pieces([self.index_to_key[i] for i in indexes], sums)
        if table.composition == "mean":
            sums /= (pieces[:, None] + 1).astype(np.float32)
        return sums

    @property
    def vectors_vocab(self) -> Floats:
        """Each word's own row. As in gensim, call `adjust_vectors()` after writing to it."""
        return self.table.own_rows

    @vectors_vocab.setter
    def vectors_vocab(self, rows: Floats) -> None:
        self._writable_own_rows()[:] = self._shaped("vectors_vocab", rows, self.table.words)
        self.adjust_vectors()

    @property
    def vectors_ngrams(self) -> Floats:
        """A read-only snapshot of every bucket's row. Assigning to it replaces the table."""
        table = self.table
        if self._dense is None:
            if table.index is None:
                dense = table.data[table.words :, : self.vector_size]
            else:
                size = 4 * self.bucket * self.vector_size
                require_memory(size, "the dense bucket table", "Look words up instead.")
                dense = table.bucket_rows(0, self.bucket)
            dense.setflags(write=False)
            self._dense = dense
        return self._dense

    @vectors_ngrams.setter
    def vectors_ngrams(self, rows: Floats) -> None:
        rows, words = self._shaped("vectors_ngrams", rows, self.bucket), self.table.words
        data = new_rows(words + self.bucket, self.vector_size)
        data[:words, : self.vector_size] = self.table.own_rows
        data[words:, : self.vector_size] = rows
        self.use_table(dataclasses.replace(self.table, data=data, index=None))

    @property
    def buckets_word(self) -> list[Ints]:
        starts, buckets = self.table.ngrams.buckets_of_all(self.index_to_key)
        return np.split(buckets, starts[1:])[:-1]

    @buckets_word.setter
    def buckets_word(self, _: object) -> None:
        """Like the deleter, this lets gensim save an index that holds these vectors."""

    @buckets_word.deleter
    def buckets_word(self) -> None:
        pass

    def recalc_char_ngram_buckets(self) -> None:
        """Nothing is stored that could go out of date."""

    def resize_vectors(self, seed: int = 0) -> None:
        """Make rows for words that were appended to `index_to_key`."""
        self.use_table(with_words(self.table, self.index_to_key, seed))
        self.allocate_vecattrs()

    def init_post_load(self, fb_vectors: Floats) -> None:
        """Take fastText's input matrix: the words' rows, and then every bucket's."""
        data = self._shaped("the input matrix", fb_vectors, len(self) + self.bucket).copy()
        self.use_table(dataclasses.replace(self.table, data=data, words=len(self), index=None))

    def add_vectors(
        self, keys: Any, weights: Any, extras: dict[str, Any] | None = None, replace: bool = False
    ) -> None:
        """Set own rows so that the keys compose to `weights`, which then survive being saved."""
        keys = [keys] if isinstance(keys, str | int | np.integer) else list(keys)
        weights = self._shaped("weights", np.atleast_2d(weights), len(keys))
        given = {key: i for i, key in enumerate(keys) if replace or key not in self.key_to_index}
        new = [key for key in given if key not in self.key_to_index]
        vectors = np.pad(self.vectors, ((0, len(new)), (0, 0)))
        if new:
            self.table = with_words(self.table, self.index_to_key + new, seed=0)
            self.key_to_index.update((key, len(self) + i) for i, key in enumerate(new))
            self.index_to_key += new
            self.allocate_vecattrs()
        indexes, sources = [self.key_to_index[key] for key in given], list(given.values())
        self._writable_own_rows()[indexes] = self.table.own_rows_for(list(given), weights[sources])
        vectors[indexes] = weights[sources]
        for name, values in (extras or {}).items():
            self.allocate_vecattrs([name], [np.asarray(values).dtype])
            self.expandos[name][indexes] = np.asarray(values)[sources]
        self.adjust_vectors()
        self.vectors = vectors

    def sort_by_descending_frequency(self) -> None:
        before = self.key_to_index
        super().sort_by_descending_frequency()
        order: Sequence[Word] = self.index_to_key
        self._writable_own_rows()[:] = self.table.own_rows[[before[word] for word in order]]
        self.adjust_vectors()

    def save(self, fname_or_handle: BinaryFile, *args: Any, **kwargs: Any) -> None:
        """Write a stock `FastTextKeyedVectors`, which opens where only gensim is installed."""
        save_pickle(stock_subword_vectors(self.table, self), fname_or_handle, *args, **kwargs)

    save_word2vec_format = save_word2vec

    def intersect_word2vec_format(
        self,
        fname: BinaryFile,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Give known words their vectors in a file, and scale their updates by `lockf`.

        The file's contents tell whether it is binary.
        """
        with reading(fname) as source:
            offered = read_word2vec(source, encoding, unicode_errors)
        places = {w: i for i, w in enumerate(offered.vocabulary.words) if w in self.key_to_index}
        self.add_vectors(places, offered.inputs.own_rows[list(places.values())], replace=True)
        locks = Locks(self.vectors_vocab_lockf, self.vectors_ngrams_lockf)
        locks = with_factor(locks, self.table, {w: self.key_to_index[w] for w in places}, lockf)
        self.vectors_vocab_lockf, self.vectors_ngrams_lockf = locks.words, locks.buckets

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_dense": None}

    def _writable_own_rows(self) -> Floats:
        if not self.table.data.flags.writeable:
            self.table = dataclasses.replace(self.table, data=np.array(self.table.data))
        return self.table.own_rows

    def _shaped(self, name: str, rows: Any, count: int) -> Floats:
        rows = np.asarray(rows, np.float32)
        if rows.shape != (count, self.vector_size):
            raise ValueError(f"{name} must have shape {count, self.vector_size}; got {rows.shape}")
        return rows
