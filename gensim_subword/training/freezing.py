"""Holding words still while others train."""

import numpy as np

from ..foundations.arrays import Floats
from ..foundations.ngrams import Word
from .inputs import InputTable
from .state import Locks


def no_locks() -> Locks:
    return Locks(np.ones(1, np.float32), np.ones(1, np.float32))


def covering(factors: Floats, count: int) -> Floats:
    """A factor for each of `count` rows. One factor serves all; rows added later are free."""
    if len(factors) == 1:
        return np.full(count, factors[0], np.float32)
    return np.pad(factors[:count], (0, max(count - len(factors), 0)), constant_values=1)


def with_factor(locks: Locks, table: InputTable, words: dict[Word, int], factor: float) -> Locks:
    """Scale the updates of every row that makes up these words, given with their indexes."""
    own = covering(locks.words, table.words)
    own[list(words.values())] = factor
    if not table.ngrams.bucket:
        return Locks(own, locks.buckets)
    shared = covering(locks.buckets, table.ngrams.bucket)
    shared[table.ngrams.buckets_of_all(list(words))[1]] = factor
    return Locks(own, shared)
