"""The input rows, and how words' vectors are composed from them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..foundations.arrays import Floats, Ints
from ..foundations.kernels.pieces import add_rows, find_rows
from ..foundations.ngrams import Ngrams, Word

# Exports fill untrained rows with noise below this, so that gensim never divides by zero. When such
# a table comes back, a vector made only of that noise is still no vector.
NOISE_FLOOR = 1e-11

_WORDS_A_BATCH = 4096


@dataclass(frozen=True, eq=False)
class InputTable:
    """A row for each of `words` words, and then the rows of the buckets.

    A table trained here is *sparse*. Its `index` lists the (bucket, row) pairs in use, by rising
    bucket; any other bucket is zero. Buckets that belong to exactly the same words start at zero
    and get the same updates, so they share a row. An imported table is *dense*: it has no index,
    and bucket b is row `words + b`.
    """

    data: Floats  # C-contiguous; columns past `vector_size` are zero padding
    vector_size: int
    words: int
    ngrams: Ngrams
    composition: str = "mean"
    index: Ints | None = None

    def __post_init__(self) -> None:
        if self.index is None:
            fits = len(self.data) == self.words + self.ngrams.bucket
        else:
            buckets, rows = self.index.T
            fits = (
                len(self.data) >= self.words
                and bool((np.diff(buckets, prepend=-1, append=self.ngrams.bucket) > 0).all())
                and bool(((self.words <= rows) & (rows < len(self.data))).all())
            )
        if not fits or self.data.shape[1] < self.vector_size:
            raise ValueError("the table of input rows does not fit its words and buckets")

    @classmethod
    def empty(cls, vector_size: int, ngrams: Ngrams, composition: str = "mean") -> "InputTable":
        data = np.zeros((0, vector_size), np.float32)
        return cls(data, vector_size, 0, ngrams, composition, np.zeros((0, 2), np.int32))

    @property
    def own_rows(self) -> Floats:
        return self.data[: self.words, : self.vector_size]

    def rows_of(self, buckets: Ints) -> Ints:
        """The row of each bucket, or -1 for one that is not in use."""
        if self.index is None:
            return buckets.astype(np.int64) + self.words
        rows = np.full(len(buckets), -1, np.int64)
        if len(self.index):
            find_rows(buckets.astype(np.uint32, copy=False), self.index, *self._directory, rows)
        return rows

    def bucket_rows(self, start: int, stop: int) -> Floats:
        """A copy of rows `[start, stop)` of the full bucket table."""
        if self.index is None:
            return np.array(self.data[self.words + start : self.words + stop, : self.vector_size])
        dense = np.zeros((stop - start, self.vector_size), np.float32)
        buckets, rows = self.index[slice(*np.searchsorted(self._buckets, [start, stop]))].T
        dense[buckets - start] = self.data[rows, : self.vector_size]
        return dense

    def compose_unseen(self, word: Word) -> Floats:
        """One word's vector from its pieces alone, with the bits that `compose` gives."""
        buckets = np.array(self.ngrams.buckets(word), np.int32)
        if self.index is None:
            rows = self.rows_of(buckets)
        elif len(self.index):
            found = self.index[np.searchsorted(self._buckets, buckets) % len(self.index)]
            rows = found[found[:, 0] == buckets, 1]
        else:
            rows = buckets[:0]
        vector = np.zeros(self.vector_size, np.float32)
        for row in self.data[rows, : self.vector_size]:
            vector += row
        return self._finish(vector[None], np.array([len(buckets)]), unseen=True)[0]

    def compose(self, words: Sequence[Word], known: bool, threads: int = 1) -> Floats:
        """The vectors of unseen words or, if `known`, of the table's own words, in order."""
        vectors = np.zeros((len(words), self.vector_size), np.float32)
        if known:
            vectors[:] = self.own_rows

        def compose_batch(at: int) -> None:
            sums = vectors[at : at + _WORDS_A_BATCH]
            pieces = self.add_pieces(words[at : at + _WORDS_A_BATCH], sums)
            self._finish(sums, pieces + known, unseen=not known)

        batches = range(0, len(words), _WORDS_A_BATCH)
        if threads > 1 and len(batches) > 1:
            with ThreadPoolExecutor(threads, "gensim-subword") as pool:
                list(pool.map(compose_batch, batches))
        else:
            for at in batches:
                compose_batch(at)
        return vectors

    def add_pieces(self, words: Sequence[Word], sums: Floats) -> Ints:
        """Add the rows of each word's pieces to its row of `sums`; return how many it has."""
        starts, buckets = self.ngrams.buckets_of_all(words)
        if len(buckets):
            add_rows(self.data, starts, self.rows_of(buckets), sums)
        return np.diff(starts)

    def own_rows_for(self, words: Sequence[Word], vectors: Floats) -> Floats:
        """The own rows that, with today's pieces, would give these words these vectors."""
        sums = np.zeros((len(words), self.vector_size), np.float32)
        pieces = self.add_pieces(words, sums)
        divisors = pieces[:, None] + 1 if self.composition == "mean" else 1
        return (vectors * divisors - sums).astype(np.float32)

    def _finish(self, sums: Floats, rows: Ints, unseen: bool) -> Floats:
        divisors = np.maximum(rows, 1).astype(np.float32)
        if unseen and self.index is None:
            sums[np.abs(sums).max(axis=1) < NOISE_FLOOR * divisors] = 0
        if self.composition == "mean":
            sums /= divisors[:, None]
        return sums

    @cached_property
    def _buckets(self) -> Ints:
        assert self.index is not None
        return np.ascontiguousarray(self.index[:, 0])

    @cached_property
    def _directory(self) -> tuple[Ints, int]:
        shift = (self.ngrams.bucket // (len(self._buckets) + 1) // 2).bit_length()
        firsts = np.arange(0, self.ngrams.bucket + 1, 1 << shift)
        return np.searchsorted(self._buckets, firsts).astype(np.int32), shift
