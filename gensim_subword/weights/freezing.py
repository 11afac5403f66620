"""Holding words still while others train."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..corpus.encoded import Word
from .compose import InputRows


class Locks(NamedTuple):
    """gensim's `lockf` arrays: factors on each row's updates, repeated if they are short."""

    words: Floats
    buckets: Floats

    @classmethod
    def none(cls) -> "Locks":
        return cls(np.ones(1, np.float32), np.ones(1, np.float32))

    def with_factor(self, rows: InputRows, words: Mapping[Word, int], factor: float) -> "Locks":
        """Scale the updates of every row that makes up these words, given with their indexes."""
        own, ngrams = np.resize(self.words, len(rows.own)), rows.table.ngrams
        own[list(words.values())] = factor
        shared = np.resize(self.buckets, ngrams.bucket or 1)
        shared[ngrams.buckets(list(words)).buckets] = factor
        return Locks(own, shared)
