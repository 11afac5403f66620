"""The gradient step, in float64 with the true sigmoid. A schedule decides when to take it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..weights import Floats, Weights
from .pieces import Formula


class Target(NamedTuple):
    table: str  # "negative-sampling row" or "tree row"
    row: int
    label: int  # 1 or 0


@dataclass
class Input:
    """A composed vector, and the gradients that its rows are still owed."""

    vector: Floats
    gain: float = 0.0  # how far the vector follows its gradients before they are written back
    owed: Floats | float = 0.0
    slack: float = 0.0
    pushes: int = 0

    def push(self, gradient: Floats | float, slack: float) -> None:
        self.vector = self.vector + self.gain * gradient
        self.owed, self.slack = self.owed + gradient, self.slack + slack
        self.pushes += 1


class Trainer:
    """Holds a copy of the weights, and moves them as a schedule asks.

    `slack` bounds, to first order, how far each row could end up from here if every sigmoid were
    off by one. Times an implementation's sigmoid error, it is the tolerance for that row.
    `roundings` counts the additions behind each row, every one of which float32 would round.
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
        self.roundings = {name: np.zeros(len(table)) for name, table in self._tables.items()}

    def row_count(self, word: int) -> int:
        return 1 + len(self.buckets[word])

    def row_sum(self, word: int) -> Floats:
        """The word's own row plus the rows of its n-grams."""
        return self.weights.word_rows[word] + self.weights.ngram_rows[self.buckets[word]].sum(0)

    def row_gain(self, word: int) -> int:
        """How far add() moves row_sum(). A row that occurs twice moves twice, and counts twice."""
        return 1 + sum(times**2 for times in Counter(self.buckets[word]).values())

    def step(
        self, inputs: Sequence[Input], targets: Sequence[Target], alpha: float, running: bool = True
    ) -> None:
        """Score every input against every target. Then each input and the targets move in turn.

        If `running`, an input sees what the inputs before it have done to the targets.
        """
        outputs = np.array([self._tables[table][row] for table, row, _ in targets])
        scores = np.array([each.vector for each in inputs]) @ outputs.T
        errors = alpha * (np.array([target.label for target in targets]) - expit(scores))
        changes, target_slack = np.zeros_like(outputs), 0.0
        input_slack = alpha * float(np.linalg.norm(outputs, axis=1).sum())
        for each, error in zip(inputs, errors, strict=True):
            gradient = error @ (outputs + running * changes)
            changes += error[:, None] * each.vector
            target_slack += alpha * float(each.vector @ each.vector) ** 0.5
            each.push(gradient, input_slack)
        for (table, row, _), change in zip(targets, changes, strict=True):
            self._write(table, row, change, target_slack, len(inputs))

    def add(self, word: int, source: Input, share: float = 1.0) -> None:
        """Add what an input is owed to every row of a word, once for each time the row occurs."""
        update = source.owed * share, source.slack * share, source.pushes
        self._write("word row", word, *update)
        for bucket in self.buckets[word]:
            self._write("bucket", bucket, *update)

    def _write(
        self, table: str, row: int, change: Floats | float, slack: float, terms: int
    ) -> None:
        self._tables[table][row] += change
        self.slack[table][row] += slack
        self.roundings[table][row] += 1 + terms
