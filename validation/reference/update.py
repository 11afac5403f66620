"""The gradient step, in float64 with the true sigmoid. A schedule decides when to take it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from ..weights import Floats, Weights
from .pieces import Formula


class Trainer:
    """Holds a copy of the weights, and moves them as a schedule asks.

    `slack` bounds, to first order, how far each row could end up from here if every sigmoid were
    off by one. Times an implementation's sigmoid error, it is the tolerance for that row.
    """

    def __init__(self, start: Weights, sum_rule: bool = False) -> None:
        def copy(table: Floats | None) -> Floats | None:
            return None if table is None else table.astype(np.float64)

        self.weights = replace(
            start,
            word_rows=start.word_rows.astype(np.float64),
            ngram_rows=start.ngram_rows.astype(np.float64),
            negative_rows=copy(start.negative_rows),
            tree_rows=copy(start.tree_rows),
        )
        self.sum_rule = sum_rule
        self.buckets = [Formula(start, sum_rule).buckets(word) for word in start.words]
        self._tables = self.weights.tables()
        self.slack = {name: np.zeros(len(table)) for name, table in self._tables.items()}
        self.writes = {name: np.zeros(len(table)) for name, table in self._tables.items()}

    def row_count(self, word: int) -> int:
        return 1 + len(self.buckets[word])

    def row_sum(self, word: int) -> Floats:
        """The word's own row plus the rows of its n-grams."""
        return self.weights.word_rows[word] + self.weights.ngram_rows[self.buckets[word]].sum(0)

    def step(
        self, inputs: Floats, table: str, targets: Sequence[int], labels: Floats, alpha: float
    ) -> tuple[Floats, float]:
        """Score every input against every target, then move the targets.

        Returns the change that each input is owed, and its slack. A label is 1 or 0.
        """
        outputs = self._tables[table][targets]
        gradients = alpha * (labels - expit(inputs @ outputs.T))
        slack = alpha * np.linalg.norm(inputs, axis=1).sum()
        self._write(table, targets, gradients.T @ inputs, slack)
        return gradients @ outputs, alpha * float(np.linalg.norm(outputs, axis=1).sum())

    def add(self, word: int, change: Floats, slack: float = 0.0) -> None:
        """Add a change, undivided, to every row of a word, once for each time the row occurs."""
        self._write("word row", [word], change, slack)
        self._write("bucket", self.buckets[word], change, slack)

    def _write(self, table: str, rows: Sequence[int], change: Floats, slack: float) -> None:
        at = np.array(rows, dtype=np.intp)
        np.add.at(self._tables[table], at, change)
        np.add.at(self.slack[table], at, slack)
        np.add.at(self.writes[table], at, 1)
