"""A model's vocabulary and tables, as plain arrays that belong to no implementation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Weights:
    """Word `i` has `counts[i]` and `word_rows[i]`; bucket `b` has `ngram_rows[b]`."""

    words: list[str]
    counts: Ints
    word_rows: Floats
    ngram_rows: Floats
    min_n: int
    max_n: int
    negative_rows: Floats | None = None  # gensim's syn1neg
    tree_rows: Floats | None = None  # gensim's syn1
    keep: Floats | None = None  # the chance that subsampling keeps each word

    @property
    def bucket(self) -> int:
        return len(self.ngram_rows)

    @property
    def vector_size(self) -> int:
        return self.word_rows.shape[1]

    def tables(self) -> dict[str, Floats]:
        """The tables that training changes, by the names that reports use."""
        tables = {
            "word row": self.word_rows,
            "bucket": self.ngram_rows,
            "negative-sampling row": self.negative_rows,
            "tree row": self.tree_rows,
        }
        return {name: table for name, table in tables.items() if table is not None}
