"""A word's vector: the mean, or the sum, of its own row and the rows of its n-grams.

Training, queries, exports and `embedding_bag` all take a word's parts from `list_parts`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, read_only
from ..corpus.encoded import Word
from ..machine import require_memory
from ..simd.addresses import row_address
from ..simd.compiling import kernel
from ..simd.lanes import LANES
from ..simd.memory import prefetch_row
from ..simd.rows import PART, Tables, copy_row, gather
from ..threads import in_batches
from ..vocabulary.ngrams import Buckets
from .ngram_table import NOISE_FLOOR, NgramTable

_WORDS_A_BATCH = 4096
_AHEAD = 16  # rows between a prefetch and its use


class Parts(NamedTuple):
    """Word i is the sum of `parts[starts[i] : starts[i + 1]]`, over `divisors[i]`."""

    starts: Ints
    parts: np.ndarray  # of PART; the n-gram rows are numbered after the words' own
    divisors: Floats


class InputRows(NamedTuple):
    """All the rows that words are made of."""

    own: Floats
    table: NgramTable

    def list_parts(self, buckets: Buckets, indexes: Ints) -> Parts:
        """`indexes` has each word's own row, or -1 for an unseen word."""
        rows, words = self.table.rows_of(buckets.buckets), len(indexes)
        starts, parts = np.zeros(words + 1, np.int64), np.empty(len(rows) + words, PART)
        divisors, mean = np.empty(words, np.float32), self.table.composition == "mean"
        list_parts(indexes, buckets.starts, rows, len(self.own), mean, starts, parts, divisors)
        return Parts(starts, parts[: starts[-1]], divisors)

    def compose(
        self,
        words: Sequence[Word],
        indexes: Ints | None = None,
        threads: int = 1,
        buckets_of: Callable[[Sequence[Word]], Buckets] | None = None,
    ) -> Floats:
        """The vectors of known words, whose own rows are at `indexes`, or else of unseen ones."""
        table, size = self.table, self.table.vector_size
        own = np.full(len(words), -1) if indexes is None else np.asarray(indexes, np.int64)
        if table.is_quantised:
            return self._decode((buckets_of or table.ngrams.buckets)(words), own)
        vectors = np.empty((len(words), size), np.float32)
        tables = read_only(self.own), read_only(table.data)

        def compose_batch(batch: slice) -> None:
            buckets = (buckets_of or table.ngrams.buckets)(words[batch])
            starts, parts, divisors = self.list_parts(buckets, own[batch])
            add_up(tables, starts, parts, np.empty((1, size + LANES), np.float32), vectors[batch])
            vectors[batch] /= divisors[:, None]
            if indexes is None and table.index is None:
                vectors[batch][np.abs(vectors[batch]).max(axis=1) < NOISE_FLOOR] = 0

        in_batches(compose_batch, len(words), _WORDS_A_BATCH, threads)
        return vectors

    def _decode(self, buckets: Buckets, own: Ints) -> Floats:
        """From quantised rows, of which only those that are asked for are decoded."""
        vectors, known = self.table.sums(buckets), own >= 0
        vectors[known] += self.own[own[known]]
        if self.table.composition == "mean":
            vectors /= np.maximum(np.diff(buckets.starts) + known, 1).astype(np.float32)[:, None]
        return vectors

    def compose_known(self, words: Sequence[Word]) -> Floats:
        """The vectors of the words that own these rows. Without n-grams, they are the rows."""
        if len(words) != len(self.own):
            raise ValueError(f"there are {len(words):,} words, but rows for {len(self.own):,}")
        if not self.table.ngrams.bucket:
            return self.own
        require_memory(
            self.own.nbytes, "composing every known word", "Shrink the model: convert --keep."
        )
        return self.compose(words, np.arange(len(words)))

    def own_rows_for(self, words: Sequence[Word], vectors: Floats) -> Floats:
        """The own rows that, with today's n-gram rows, would give these words these vectors."""
        blank = InputRows(np.zeros((1, self.table.vector_size), np.float32), self.table)
        first = np.zeros(len(words), np.int64)
        divisors = blank.list_parts(self.table.ngrams.buckets(words), first).divisors
        return ((vectors - blank.compose(words, first)) * divisors[:, None]).astype(np.float32)


@kernel
def list_parts(
    own: Ints,
    bounds: Ints,
    rows: Ints,
    first_row: int,
    mean: bool,
    starts: Ints,
    parts: np.ndarray,
    divisors: Floats,
) -> None:
    size = 0
    for word in range(len(own)):
        known = int(own[word] >= 0)
        # An n-gram whose bucket is not in use adds nothing, but still counts.
        divisors[word] = max(known + bounds[word + 1] - bounds[word], 1) if mean else 1
        for at in range(bounds[word] - known, bounds[word + 1]):
            if at < bounds[word] or rows[at] >= 0:
                parts[size].row = own[word] if at < bounds[word] else first_row + rows[at]
                parts[size].weight = 1
                size += 1
        starts[word + 1] = size


@kernel
def add_up(rows: Tables, starts: Ints, parts: np.ndarray, scratch: Floats, into: Floats) -> None:
    width, vector, fetched = into.shape[1], row_address(scratch, 0), 0
    for word in range(len(into)):
        while fetched < min(starts[word + 1] + _AHEAD, len(parts)):
            prefetch_row(row_address(rows, parts[fetched].row), width)
            fetched += 1
        gather(rows, parts[starts[word] : starts[word + 1]], width, vector, vector)
        copy_row(vector, row_address(into, word), width)
