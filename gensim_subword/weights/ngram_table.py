"""The rows of the n-grams' buckets: the one table that is not stored as gensim stores it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..corpus.encoded import Word
from ..settings import Settings
from ..simd.compiling import kernel
from ..simd.lanes import LANES
from ..simd.memory import address_of, prefetch
from ..vocabulary.ngrams import Buckets, Ngrams
from .allocation import new_rows, take_rows
from .codes import Codes

# Exports fill untrained rows with noise below this, so that gensim never divides by zero. When such
# a table comes back, a vector made only of that noise is still no vector.
NOISE_FLOOR = 1e-11

_AHEAD = 12  # look-ups between a prefetch and its use


@dataclass(frozen=True, eq=False)
class NgramTable:
    """A table trained here is *sparse*. Its `index` lists the (bucket, row) pairs in use, by rising
    bucket; any other bucket is zero. Buckets that belong to exactly the same words start at zero
    and get the same updates, so they share a row. An imported table is *dense*: it has no index,
    and bucket b is row b. A *quantised* table is sparse, and its `data` is `Codes`, not an array.
    """

    data: Floats  # C-contiguous; columns past `vector_size` are padding
    vector_size: int
    ngrams: Ngrams
    composition: str = "mean"
    index: Ints | None = None

    def __post_init__(self) -> None:
        fits = len(self.data) == self.ngrams.bucket
        if self.index is not None:
            buckets, rows = self.index.T
            rising = (np.diff(buckets, prepend=-1, append=self.ngrams.bucket) > 0).all()
            fits = bool(rising and ((rows >= 0) & (rows < len(self.data))).all())
        if not fits or self.data.shape[1] < self.vector_size:
            raise ValueError(f"the n-gram rows do not fit their {self.ngrams.bucket:,} buckets")

    @classmethod
    def empty(cls, size: int, ngrams: Ngrams, composition: str = "mean") -> "NgramTable":
        index = np.zeros((0, 2), np.int32) if ngrams.bucket else None
        return cls(np.zeros((0, size), np.float32), size, ngrams, composition, index)

    @classmethod
    def of(cls, settings: Settings) -> "NgramTable":
        return cls.empty(settings.vector_size, Ngrams.of(settings), settings.composition)

    @property
    def rows(self) -> Floats:
        return self.data if self.is_quantised else self.data[:, : self.vector_size]

    @property
    def is_quantised(self) -> bool:
        return isinstance(self.data, Codes)

    @property
    def shares_rows(self) -> bool:
        return self.index is not None and len(self.index) > len(self.data)

    @cached_property
    def sharers(self) -> Ints:
        """How many buckets each row stands for."""
        if self.index is None:
            return np.ones(len(self.data), np.int32)
        return np.bincount(self.index[:, 1], minlength=len(self.data)).astype(np.int32)

    def rows_of(self, buckets: Ints) -> Ints:
        """The row of each bucket, or -1 for one that is not in use."""
        if self.index is None:
            return buckets.astype(np.int32)
        rows = np.full(len(buckets), -1, np.int32)
        if len(self.index):
            find_rows(buckets.astype(np.uint32, copy=False), self.index, *self.directory, rows)
        return rows

    def bucket_rows(self, buckets: Ints) -> Floats:
        """A copy of some rows of the full table."""
        return take_rows(self.rows, self.rows_of(buckets), new_rows(len(buckets), self.vector_size))

    def sums(self, words: Buckets) -> Floats:
        """The sum of each word's rows in a quantised table, which decodes no other."""
        data: Any = self.data
        return data.sums(words.starts, self.rows_of(words.buckets))

    def check_trainable(self) -> None:
        if self.is_quantised:
            raise RuntimeError(
                "this model was shrunk with --size and its rows are quantised, so it cannot go on "
                "training. Train the original, and shrink it again."
            )

    def with_words(self, words: Sequence[Word]) -> "NgramTable":
        """With rows for the n-grams of more words. No bucket's value changes."""
        if self.index is None or not words:
            return self
        return self._taking(*_share_rows(self.index, *self.ngrams.buckets(words)))

    def only(self, buckets: Ints) -> "NgramTable":
        """With some buckets, given in rising order. The others become zero."""
        if len(buckets) == self.ngrams.bucket:
            return self
        sources, rows = np.unique(self.rows_of(buckets), return_inverse=True)
        return self._taking(buckets, rows, sources)

    def without_sharing(self) -> "NgramTable":
        assert self.index is not None
        return self._taking(self.index[:, 0], np.arange(len(self.index)), self.index[:, 1])

    def _taking(self, buckets: Ints, rows: Ints, sources: Ints) -> "NgramTable":
        # Rows of whole registers train faster, and nobody else sees these.
        data = new_rows(len(sources), -(-self.vector_size // LANES) * LANES)
        take_rows(self.rows, sources, data[:, : self.vector_size])
        return replace(self, data=data, index=np.stack([buckets, rows], axis=1).astype(np.int32))

    @cached_property
    def directory(self) -> tuple[Ints, int]:
        assert self.index is not None
        shift = (self.ngrams.bucket // (len(self.index) + 1) // 2).bit_length()
        firsts = np.arange(0, self.ngrams.bucket + 1, 1 << shift)
        return np.searchsorted(self.index[:, 0], firsts).astype(np.int32), shift


def _share_rows(index: Ints, starts: Ints, buckets: Ints) -> tuple[Ints, Ints, Ints]:
    """The old buckets and new words' buckets, and their rows: those whose owners now differ part.

    Also returns, for each row, the old row that it continues, or -1 if it is new.
    """
    used, members = np.unique(
        np.concatenate([index[:, 0], buckets.view(np.int32)]), return_inverse=True
    )
    before = np.zeros(len(used), np.int64)
    before[members[: len(index)]] = index[:, 1] + 1
    classes, count = before.copy(), int(before.max(initial=0)) + 1
    scratch = np.zeros((count + len(buckets), 2), np.int64)
    _split_by_owners(starts, members[len(index) :], classes, count, scratch)
    _, examples, rows = np.unique(classes, return_index=True, return_inverse=True)
    # Rows are stored in the order of their first use, so that a word's own n-grams lie side by side
    # and those of common words share a few pages: 6% of training. Old rows stay in front.
    first_use = np.full(len(examples), len(members))
    np.minimum.at(first_use, rows[members], np.arange(len(members)))
    first_use[before[examples] > 0] = -1
    order = np.lexsort((before[examples], first_use))
    return used, np.argsort(order)[rows], before[examples[order]] - 1


@kernel
def _split_by_owners(starts: Ints, members: Ints, classes: Ints, count: int, scratch: Ints) -> None:
    """Refine `classes` until two members share one only if every word has both equally often.

    Classes are numbered from `count` up. `scratch` has two columns of zeros, and a row for each
    old class and each entry of `members`.
    """
    for word in range(len(starts) - 1):
        for member in members[starts[word] : starts[word + 1]]:
            old = classes[member]
            if scratch[old, 0] != word + 1:
                scratch[old, 0], scratch[old, 1] = word + 1, count
                count += 1
            classes[member] = scratch[old, 1]


@kernel
def find_rows(buckets: Ints, index: Ints, directory: Ints, shift: int, rows: Ints) -> None:
    """Look buckets up in `index`, whose (bucket, row) pairs rise; a missing one gets row -1.

    `index` is not empty. Bucket b would be at or soon after `directory[b >> shift]`.
    """
    last, final = len(buckets) - 1, np.uint64(len(index) - 1)
    for i in range(len(buckets)):
        prefetch(address_of(directory, buckets[min(i + 2 * _AHEAD, last)] >> shift))
        prefetch(address_of(index, directory[buckets[min(i + _AHEAD, last)] >> shift]))
        at = min(np.uint64(directory[buckets[i] >> shift]), final)
        # One step without a branch is mostly enough, so the loop is rarely entered.
        at = min(at + np.uint64(index[at, 0] < buckets[i]), final)
        while index[at, 0] < buckets[i] and at < final:
            at += np.uint64(1)
        rows[i] = np.int64(index[at, 1]) | -np.int64(index[at, 0] != buckets[i])
