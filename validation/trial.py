"""One comparison's corpus and settings, and what is worked out from them for any subject."""

import inspect
import math
from functools import cached_property
from typing import Any

from .corpus import Corpus
from .protocol import Settings
from .stock import FastText
from .yardsticks import Yardsticks

MODES: dict[str, Settings] = {
    "skip-gram-ns": {"sg": 1, "hs": 0, "negative": 5},
    "cbow-ns": {"sg": 0, "hs": 0, "negative": 5},
    "skip-gram-hs": {"sg": 1, "hs": 1, "negative": 0},
    "cbow-hs": {"sg": 0, "hs": 1, "negative": 0},
}

# gensim's defaults, but for a smaller model, longer steps and one worker: a run has some twenty
# trainings, which must learn something from little text and give the same result each time.
DEFAULTS: Settings = {
    "vector_size": 32,
    "bucket": 50_000,
    "alpha": 0.05,
    "workers": 1,
    "window": 5,
    "min_count": 5,
    "sample": 0.001,
    "min_n": 3,
    "max_n": 6,
    "seed": 1,
}
# At the common step size, gensim's CBOW with negatives has barely begun to learn by the end.
_CBOW_NS_ALPHA = 0.15
_WORDS_TO_TRAIN_ON = 600_000  # epochs default to what reaches this, from 5 to 50

# gensim hangs, crashes or trains nothing below these.
_LEAST = {"vector_size": 1, "window": 1, "epochs": 1, "workers": 1, "batch_words": 1}
_LEAST |= dict.fromkeys(("bucket", "min_n", "max_n", "negative", "seed", "sample", "alpha"), 0)
_SMALL_TABLE = 20_000


class Trial:
    """Use one for several subjects or checks, and gensim's side is trained only once."""

    def __init__(self, corpus: Corpus | None = None, settings: Settings | None = None) -> None:
        given = dict(settings or {})
        _refuse_bad(given)
        self.is_default = corpus is None and not given
        self.corpus = corpus or Corpus.shipped()
        self.modes = _modes(given)
        if "cbow-ns" in self.modes and "alpha" not in given:
            self.modes["cbow-ns"] = {**self.modes["cbow-ns"], "alpha": _CBOW_NS_ALPHA}
        epochs = min(max(math.ceil(_WORDS_TO_TRAIN_ON / self.corpus.counts.total()), 5), 50)
        shared = {key: given[key] for key in given if key not in ("sg", "hs", "negative")}
        self.settings = {**DEFAULTS, "epochs": epochs, **shared}
        if max(self.corpus.counts.values()) < self.settings["min_count"]:
            raise ValueError(
                f"no word of {self.corpus.name} occurs min_count={self.settings['min_count']} times"
            )

    @property
    def first_mode(self) -> Settings:
        """Full settings, for the checks in which the mode plays no part."""
        return {**self.settings, **next(iter(self.modes.values()))}

    def small(self, **changes: Any) -> Settings:
        """Settings for a short, repeatable run on an excerpt, in which every word is known."""
        bucket = min(self.settings["bucket"], _SMALL_TABLE) or _SMALL_TABLE
        small = {key: self.settings[key] for key in DEFAULTS} | dict(MODES["skip-gram-ns"])
        small |= {"bucket": bucket, "min_count": 1, "workers": 1, "epochs": 2, "alpha": 0.025}
        return small | {"sample": 0.01} | changes

    @cached_property
    def yardsticks(self) -> Yardsticks:
        return Yardsticks(self.corpus, self.settings, self.modes)


def _refuse_bad(given: Settings) -> None:
    known = inspect.signature(FastText).parameters.keys() - {"sentences", "corpus_file"}
    if unknown := given.keys() - known:
        raise ValueError(f"gensim's FastText has no setting {', '.join(sorted(unknown))}")
    for name, least in _LEAST.items():
        if not least <= given.get(name, least) < math.inf:
            raise ValueError(f"{name} must be at least {least} for gensim, not {given[name]}")


def _modes(given: Settings) -> dict[str, Settings]:
    """The modes to train in full: all four, or those that sg, hs and negative leave."""
    negative = given.get("negative")
    hs = given.get("hs", 1 if negative == 0 else None)
    if hs is not None and not hs and negative == 0:
        raise ValueError("with hs=0 and negative=0 there is nothing to train")
    modes: dict[str, Settings] = {}
    for name, mode in MODES.items():
        if bool(given.get("sg", mode["sg"])) != mode["sg"] or hs not in (None, mode["hs"]):
            continue
        if negative and hs:
            modes[f"{name}-ns"] = {**mode, "negative": negative}
        else:
            modes[name] = {**mode, "negative": negative} if negative and not mode["hs"] else mode
    if not modes:
        raise ValueError(f"hs must be 0 or 1, not {hs}")
    return modes
