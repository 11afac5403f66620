"""The methods, as ways of weighing a text's words. "hybrid" takes its weights from `fit`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Floats
from ..corpus.tokenizers import Tokenizer
from . import dominant
from .hybrid import Counts, Hybrid
from .inputs import Text
from .lexicon import Bags, Lexicon
from .stop_words import CONTRACTIONS, ENGLISH, StopWords
from .tally import Tally

METHODS = ("sif", "average", "dominant", "hybrid")


class Weighting:
    """Gives each word of a text the weight that a method assigns to it."""

    def __init__(
        self,
        wv: Any,
        method: str,
        stop_words: StopWords,
        tokenizer: str | Tokenizer | None,
        smoothing: float,
        set_cutoff: float,
    ) -> None:
        if method not in METHODS:
            raise ValueError(f"method must be one of {list(METHODS)}, not {method!r}")
        if not 0 < smoothing < np.inf:
            raise ValueError(f"smoothing must be above 0, not {smoothing}")
        if not 0 <= set_cutoff <= 1:
            raise ValueError(f"set_cutoff must be between 0 and 1, not {set_cutoff}")
        if not len(wv.vectors):
            raise ValueError("the model has no words; train it first")
        self._settings = (method, stop_words, tokenizer, smoothing, set_cutoff)
        self.finder = None
        self._hybrid: Hybrid | None = None
        if method == "dominant":
            stop_words = "english" if stop_words is None else stop_words
            self.lexicon = Lexicon(wv, tokenizer, stop_words, dominant.SMOOTHING)
            self.finder = dominant.SetFinder(self.lexicon, set_cutoff)
        else:
            rarity = smoothing if method == "sif" else None
            self.lexicon = Lexicon(wv, tokenizer, stop_words, rarity)

    def is_for(self, wv: Any, settings: tuple[Any, ...]) -> bool:
        same = all(old is new for old, new in zip(self._settings, settings, strict=True))
        return same and self.lexicon.is_for(wv)

    def bags(self, texts: list[Text]) -> Bags:
        tokens = self.lexicon.bags(texts)
        return self.finder.find(tokens).bags if self.finder else tokens

    def encoder(self, counts: Counts | None) -> Callable[[list[Text], Floats], Tally]:
        """A function that writes the rows of some texts, and that threads may share."""
        method, stop_words, *_ = self._settings
        if method != "hybrid":
            return self._average
        assert counts is not None
        if self._hybrid is None or self._hybrid.counts is not counts:
            function_words = ENGLISH | CONTRACTIONS if stop_words is None else frozenset()
            self._hybrid = Hybrid(self.lexicon, counts, function_words)
        return self._hybrid.encode

    def _average(self, texts: list[Text], rows: Floats) -> Tally:
        self.lexicon.average(bags := self.bags(texts), rows)
        return bags.tally
