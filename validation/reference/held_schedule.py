"""The order in which gensim-subword takes its steps, as docs/training.md states it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..protocol import Settings
from .update import Input, Target, Trainer

DESCRIPTION = (
    "The context words are the inputs and the centre word is the target. A window shares its "
    "negatives, and a set of them serves several windows. An input meets the targets as "
    "the inputs before it left them. Up to ten inputs, or fewer long ones, are scored against six "
    "targets at once. A word's vector is composed once for several occurrences, and its change is "
    "written back after the last. Blocks are taken from several places in the corpus in turn. The "
    "sigmoid is exact."
)


@dataclass(frozen=True)
class Centre:
    """A kept word, and what was drawn for it. Places count in the words of its block."""

    place: int
    window: range
    alpha: float
    steps: list[list[Target]]


@dataclass(frozen=True)
class HeldSchedule:
    blocks: Sequence[tuple[list[int], list[Centre]]]  # the kept words, margins included
    settings: Settings
    max_uses: int  # occurrences that share one held vector
    span: int  # more do, while each comes this soon after the one before
    max_inputs: int
    max_push: float  # alpha times the sum of a step's inputs' squared lengths
    running: bool  # whether an input sees what those before it did to the targets

    def __call__(self, trainer: Trainer) -> None:
        for words, centres in self.blocks:
            self._train_block(trainer, words, centres)

    def _train_block(self, trainer: Trainer, words: list[int], centres: list[Centre]) -> None:
        holds = self._holds(words)
        last_use = {hold: place for place, hold in enumerate(holds)}
        starts = [len(words)] + [centre.window.start for centre in centres[:0:-1]]
        earliest_later_starts = list(accumulate(starts, min))[::-1]
        held: dict[int, Input] = {}
        entered = left = 0
        for centre, needed_from in zip(centres, earliest_later_starts, strict=False):
            while entered < max(centre.window.stop, needed_from):
                if holds[entered] == entered:
                    word, divisor = words[entered], self._divisor(trainer, words[entered])
                    gain = trainer.row_gain(word) / divisor
                    held[entered] = Input(trainer.row_sum(word) / divisor, gain)
                entered += 1
            self._check_draws(centre, words[centre.place])
            context = [place for place in centre.window if place != centre.place]
            inputs = [held[holds[place]] for place in context]
            if self.settings["sg"]:
                self._skip_gram(trainer, inputs, centre)
            elif context:
                self._cbow(
                    trainer, inputs, [self._divisor(trainer, words[p]) for p in context], centre
                )
            while left < needed_from:
                if last_use[holds[left]] == left:
                    trainer.add(words[left], held.pop(holds[left]))
                left += 1

    def _holds(self, words: list[int]) -> list[int]:
        """For each occurrence, the place of the one whose vector it shares."""
        sharing: dict[int, list[int]] = {}
        holds = []
        for place, word in enumerate(words):
            group = sharing.setdefault(word, [])
            if len(group) >= self.max_uses and place - group[-1] > self.span:
                group.clear()
            group.append(place)
            holds.append(group[0])
        return holds

    def _check_draws(self, centre: Centre, word: int) -> None:
        """The draws are the subject's word, so make sure that they describe this objective."""
        sampled = [t for step in centre.steps for t in step if t.table == "negative-sampling row"]
        positives = [row for _, row, label in sampled if label or row == word]
        reach = max(centre.place - centre.window.start, centre.window.stop - 1 - centre.place)
        if (
            positives != ([word] if self.settings["negative"] else [])
            or len(sampled) > 1 + self.settings["negative"]
            or reach > self.settings["window"]
        ):
            raise ValueError(f"the draws for word {word} do not fit the settings: {centre}")

    def _skip_gram(self, trainer: Trainer, inputs: list[Input], centre: Centre) -> None:
        while inputs:
            squares = (float(each.vector @ each.vector) for each in inputs[: self.max_inputs])
            size = max(sum(centre.alpha * s <= self.max_push for s in accumulate(squares)), 1)
            batch, inputs = inputs[:size], inputs[size:]
            for targets in centre.steps:
                trainer.step(batch, targets, centre.alpha, self.running)

    def _cbow(self, trainer: Trainer, words: list[Input], rows: list[int], centre: Centre) -> None:
        total = np.array(rows) @ np.array([word.vector for word in words])
        share = 1.0 if self.settings["cbow_mean"] else 1 / sum(rows)
        context = Input(total / sum(rows) if self.settings["cbow_mean"] else total, share)
        for targets in centre.steps:
            trainer.step([context], targets, centre.alpha)
        for word in words:
            word.push(context.owed * share, context.slack * share)

    def _divisor(self, trainer: Trainer, word: int) -> int:
        return 1 if trainer.sum_rule else max(trainer.row_count(word) - self.settings["sg"], 1)
