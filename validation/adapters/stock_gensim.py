"""gensim: the standard that subjects are held to, and a subject itself."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gensim
import numpy as np

from ..protocol import Replay, Sentences, Settings
from ..reference import gensim_schedule
from ..stock import models
from .drop_in import DropIn, DropInModel


class Gensim(DropIn):
    name = "gensim"
    version = gensim.__version__
    schedule = gensim_schedule.DESCRIPTION
    differences = Path(__file__).with_name("stock_gensim.json")

    def gensim_api(self) -> Any:
        return models

    def from_gensim(self, model: Any) -> DropInModel:
        return self.wrap(model)

    def ngrams(self, words: Sequence[str], min_n: int, max_n: int) -> list[list[bytes]]:
        return [models.compute_ngrams_bytes(word, min_n, max_n) for word in words]

    def buckets(self, ngrams: Sequence[str], bucket: int) -> list[int]:
        return [models.ft_hash_bytes(ngram.encode()) % bucket for ngram in ngrams]

    def build_at_random(self, sentences: Sentences, settings: Settings) -> DropInModel:
        """A model with no zero in any table, so that every row shows in what is computed."""
        built = self.build(sentences, settings)
        model, random = built.model, np.random.default_rng(settings["seed"])
        tables = [model.wv.vectors_vocab, model.wv.vectors_ngrams]
        tables += [getattr(model, name) for name in ("syn1", "syn1neg") if hasattr(model, name)]
        for table in tables:
            table[:] = random.uniform(-0.25, 0.25, table.shape)
        model.wv.adjust_vectors()
        return built

    def replay(self, sentences: Sentences, settings: Settings) -> Replay:
        """gensim does not show its draws, so this run has none to make."""
        settings = {**settings, "sample": 0, "shrink_windows": False}
        # With steps this short the table's error does not feed on itself, so its bound holds.
        settings["alpha"] = settings["min_alpha"] = 0.001
        built = self.build_at_random(sentences, settings)
        model, start = built.model, built.weights()
        negative_word = len(start.words) // 2
        if model.negative:
            model.cum_table[:negative_word], model.cum_table[negative_word:] = 0, 2**31 - 1
        model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
        paths = [
            (model.wv.get_vecattr(w, "point").tolist(), model.wv.get_vecattr(w, "code").tolist())
            for w in (start.words if model.hs else [])
        ]
        schedule = gensim_schedule.GensimSchedule(sentences, settings, negative_word, paths)
        return Replay(start, built.weights(), schedule, gensim_schedule.SIGMOID_ERROR)
