"""gensim-subword, by its public names. This is the only file of the suite that imports it."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import gensim_subword
from gensim_subword.evaluation import inspection

from ..protocol import Replay, Sentences, Settings
from ..reference import held_schedule
from ..reference.update import Target
from .drop_in import DropIn, DropInModel

_HELD_USES = 4


class _Model(DropInModel):
    def epoch_losses(self) -> Sequence[float]:
        return self.model.epoch_losses

    def to_gensim(self) -> Any:
        return self.model.to_gensim()


class GensimSubword(DropIn):
    name = "gensim-subword"
    version = version("gensim-subword")
    schedule = held_schedule.DESCRIPTION
    differences = Path(__file__).with_name("ours.json")
    sum_rule = {"composition": "sum", "whole_word_ngram": False}
    reproducible = {"reproducible": True}
    model_class = _Model

    def gensim_api(self) -> Any:
        return gensim_subword

    def patch_gensim(self) -> None:
        gensim_subword.patch_gensim()

    def ngrams(self, words: Sequence[str], min_n: int, max_n: int) -> list[list[bytes]]:
        return inspection.ngrams(words, min_n, max_n)

    def buckets(self, ngrams: Sequence[str], bucket: int) -> list[int]:
        return inspection.buckets(ngrams, bucket)

    def from_gensim(self, model: Any) -> DropInModel:
        return self.wrap(gensim_subword.FastText.from_gensim(model))

    def replay(self, sentences: Sentences, settings: Settings) -> Replay:
        built = self.build(sentences, settings)
        model, random = built.model, np.random.default_rng(settings["seed"])
        for name in ("syn1", "syn1neg"):
            if (rows := getattr(model, name, None)) is not None:
                rows[:] = random.uniform(-0.25, 0.25, rows.shape)  # zeros would hide first steps
        start = built.weights()
        # So small a corpus would not have its words held, and holding is what there is to check.
        trace = inspection.trace(model, sentences, _HELD_USES)
        blocks = _blocks(trace, first_node=len(model.wv) if model.negative else 0)
        steps = held_schedule.HeldSchedule(
            blocks,
            settings,
            trace.max_uses,
            trace.span,
            trace.minibatch,
            trace.push,
            trace.running_targets,
        )
        return Replay(start, built.weights(), steps)


def _blocks(
    trace: inspection.Trace, first_node: int
) -> list[tuple[list[int], list[held_schedule.Centre]]]:
    def target(row: int, sign: float) -> Target:
        if row < first_node:
            return Target("negative-sampling row", row, int(sign > 0))
        return Target("tree row", row - first_node, int(sign > 0))

    def centre(drawn: Any) -> held_schedule.Centre:
        steps = [[target(row, sign) for row, sign in group if sign] for group in drawn.groups]
        window = range(drawn.start, drawn.stop)
        return held_schedule.Centre(drawn.place, window, drawn.alpha, list(filter(None, steps)))

    return [(block.words, list(map(centre, block.centres))) for block in trace.blocks]
