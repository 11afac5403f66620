"""Our rows as files need them, worked out a batch at a time so that saving takes little memory.

gensim and fastText need a full table, under their rule of composition.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..corpus.encoded import Word
from .compose import InputRows
from .ngram_table import NOISE_FLOOR, NgramTable
from .state import ModelState

_NUMBERS_A_BATCH = 1 << 17
_ROUNDING = 1e-6  # of a vector's largest number


@dataclass(frozen=True)
class LazyRows:
    """A matrix whose rows are worked out when they are asked for, by a slice or by number."""

    shape: tuple[int, int]
    rows_at: Callable[[Ints], Floats]

    ndim = 2

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, which: slice | Ints) -> Floats:
        numbers = np.arange(*which.indices(len(self))) if isinstance(which, slice) else which
        return self.rows_at(numbers)


Rows = Floats | LazyRows


def slices_of(rows: Rows) -> Iterator[slice]:
    step = max(_NUMBERS_A_BATCH // max(int(np.prod(rows.shape[1:])), 1), 1)
    return (slice(at, at + step) for at in range(0, len(rows), step))


def batches_of(rows: Rows, dtype: Any = "<f4") -> Iterator[Floats]:
    return (np.ascontiguousarray(rows[batch], dtype) for batch in slices_of(rows))


def in_memory(rows: Rows) -> Floats:
    """A new array."""
    whole = np.empty(rows.shape, np.float32)
    for batch in slices_of(rows):
        whole[batch] = rows[batch]
    return whole


def known_rows(state: ModelState) -> Rows:
    """What `wv.vectors` is."""
    inputs, words = state.inputs, state.vocabulary.words
    if state.vectors is not None or not inputs.table.ngrams.bucket:
        return state.known_vectors()
    shape = len(words), inputs.table.vector_size
    return LazyRows(shape, lambda at: inputs.compose([words[i] for i in at.tolist()], at))


def own_rows_of(state: ModelState, table: NgramTable, spelt: Sequence[Word]) -> LazyRows:
    """The own rows with which `table` composes the words, spelt so, to their present vectors."""
    own, vectors = state.inputs.own, known_rows(state)
    return LazyRows(
        (len(spelt), table.vector_size),
        lambda at: own_rows_under(own[at], vectors[at], table, [spelt[i] for i in at.tolist()]),
    )


def own_rows_under(
    own: Floats, vectors: Floats, table: NgramTable, spelt: Sequence[Word]
) -> Floats:
    """A copy of `own`, changed so that `table` composes each of the words to its vector."""
    rows = InputRows(np.array(own), table)
    errors = np.abs(rows.compose_known(spelt) - vectors).max(axis=1)
    changed = np.flatnonzero(~(errors <= _ROUNDING * np.abs(vectors).max(axis=1)))
    rows.own[changed] = rows.own_rows_for([spelt[i] for i in changed.tolist()], vectors[changed])
    return rows.own


def every_bucket(table: NgramTable) -> LazyRows:
    """Every bucket's row. An untrained one gets faint noise, as gensim turns zeros into NaN."""
    size = table.vector_size
    noise = np.random.default_rng(0).uniform(-1, 1, (_NUMBERS_A_BATCH // size + 1, size))
    noise = (noise * NOISE_FLOOR / 10).astype(np.float32)

    def rows_at(buckets: Ints) -> Floats:
        rows, found = noise.take(buckets % len(noise), 0), table.rows_of(buckets)
        stored = table.rows[found[used := np.flatnonzero(found >= 0)]]
        trained = stored.any(axis=1)
        rows[used[trained]] = stored[trained]
        return rows

    return LazyRows((table.ngrams.bucket, size), rows_at)
