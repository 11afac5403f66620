"""gensim-subword. This is the only file of the suite that imports it."""

import dataclasses
from collections.abc import Sequence
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

import gensim_subword
from gensim_subword.training import draws
from gensim_subword.training.tuning import MINIBATCH
from gensim_subword.vocabulary.ngrams import Ngrams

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
    model_class = _Model

    def gensim_api(self) -> Any:
        return gensim_subword

    def ngrams(self, words: Sequence[str], min_n: int, max_n: int) -> list[list[bytes]]:
        cut = Ngrams(min_n, max_n, bucket=1).cut(words, with_spans=True)
        return [list(map(cut.spelling, range(*span))) for span in pairwise(cut.starts)]

    def buckets(self, ngrams: Sequence[str], bucket: int) -> list[int]:
        found: dict[str, int] = {}
        for length in set(map(len, ngrams)):
            group = [ngram for ngram in ngrams if len(ngram) == length]
            starts, buckets = Ngrams(length, length, bucket).buckets(group)
            # Taken as a word, a string is its own second n-gram, or its first if "<" is dropped.
            found.update(zip(group, buckets[starts[:-1] + (length > 1)].tolist(), strict=True))
        return [found[ngram] for ngram in ngrams]

    def from_gensim(self, model: Any) -> DropInModel:
        return self.wrap(gensim_subword.FastText.from_gensim(model))

    def replay(self, sentences: Sentences, settings: Settings) -> Replay:
        built = self.build(sentences, settings)
        model, random = built.model, np.random.default_rng(settings["seed"])
        for name in ("syn1", "syn1neg"):
            if hasattr(model, name):  # zeros would hide the inputs' first gradients
                setattr(model, name, random.uniform(-0.25, 0.25, getattr(model, name).shape))
        backend = model._backend(model.read_corpus(sentences))
        # So small a corpus would not have its words held, and holding is what there is to check.
        backend.schedule = dataclasses.replace(backend.schedule, max_uses=_HELD_USES)
        model._backend = lambda _: backend
        start, blocks = built.weights(), _drawn_blocks(model, backend)
        model.train(sentences)
        steps = held_schedule.HeldSchedule(blocks, settings, _HELD_USES, MINIBATCH)
        return Replay(start, built.weights(), steps)


def _drawn_blocks(model: Any, backend: Any) -> list[tuple[list[int], list[held_schedule.Centre]]]:
    first_node = len(model.wv) if model.negative else 0

    def target(row: int, sign: float) -> Target:
        if row < first_node:
            return Target("negative-sampling row", row, int(sign > 0))
        return Target("tree row", row - first_node, int(sign > 0))

    def centre(drawn: draws.Centre) -> held_schedule.Centre:
        steps = [[target(row, sign) for row, sign in group if sign] for group in drawn.groups]
        window = range(drawn.start, drawn.stop)
        return held_schedule.Centre(drawn.place, window, drawn.alpha, list(filter(None, steps)))

    epochs = (backend.schedule.epoch(backend.job.settings, n, n) for n in range(model.epochs))
    return [
        (block.words, list(map(centre, block.centres)))
        for epoch in epochs
        for block in draws.drawn_blocks(backend.job, epoch)
    ]
