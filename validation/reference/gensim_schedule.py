"""The order in which gensim takes its steps, for a run with no random choices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..protocol import Sentences, Settings
from .update import Input, Target, Trainer

DESCRIPTION = (
    "In skip-gram the centre word is the input and each context word in turn is the target, with "
    "negatives of its own. The input is the sum of the word's n + 1 rows divided by n. Targets are "
    "stepped one at a time, and every row is read and written again for each pair. In CBOW the "
    "input is the mean of all the rows of the context. The sigmoid is a table of 512 values."
)

# The table holds the left ends of 512 steps from -8 to 8, and a sigmoid's slope is at most 1/4.
SIGMOID_ERROR = (16 / 512) / 4


@dataclass(frozen=True)
class GensimSchedule:
    """Full windows, no subsampling, a constant step size, and one word as every negative."""

    sentences: Sentences
    settings: Settings
    negative_word: int
    paths: Sequence[tuple[Sequence[int], Sequence[int]]]  # each word's tree rows and branches

    def __call__(self, trainer: Trainer) -> None:
        index = {word: position for position, word in enumerate(trainer.weights.words)}
        window = self.settings["window"]
        for _ in range(self.settings["epochs"]):
            for sentence in self.sentences:
                words = [index[word] for word in sentence if word in index]
                for at, centre in enumerate(words):
                    context = words[max(at - window, 0) : at] + words[at + 1 : at + 1 + window]
                    if self.settings["sg"]:
                        for target in context:
                            self._predict(trainer, [centre], target)
                    elif context:
                        self._predict(trainer, context, centre)

    def _predict(self, trainer: Trainer, inputs: list[int], target: int) -> None:
        rows = sum(trainer.row_count(word) for word in inputs)
        if self.settings["sg"]:
            input_divisor, change_divisor = max(rows - 1, 1), 1
        else:
            input_divisor, change_divisor = (rows, 1) if self.settings["cbow_mean"] else (1, rows)
        for targets in self._tree_targets(target), self._sampled_targets(target):
            if targets:
                hidden = Input(np.sum([trainer.row_sum(w) for w in inputs], 0) / input_divisor)
                for each in targets:
                    trainer.step([hidden], [each], self.settings["alpha"])
                for word in inputs:
                    trainer.add(word, hidden, 1 / change_divisor)

    def _tree_targets(self, word: int) -> list[Target]:
        path = zip(*self.paths[word], strict=True) if self.settings["hs"] else ()
        return [Target("tree row", row, 1 - branch) for row, branch in path]

    def _sampled_targets(self, word: int) -> list[Target]:
        if not self.settings["negative"]:
            return []
        # A negative that is the target itself is dropped, and not drawn again.
        negatives = self.settings["negative"] if word != self.negative_word else 0
        rows = [(word, 1)] + [(self.negative_word, 0)] * negatives
        return [Target("negative-sampling row", row, label) for row, label in rows]
