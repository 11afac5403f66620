"""A model's hyperparameters, checked once so that kernels can trust them."""

import dataclasses
import math
import secrets
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from .corpus.tokenizers import TOKENIZERS
from .files import check_encoding
from .machine import usable_cores

_INT32, _INT64 = 2**31 - 1, 2**63 - 1
_WHOLE_NUMBERS = {
    "vector_size": (1, 100_000),
    "window": (0, _INT32),
    "min_count": (0, _INT64),
    "max_vocab_size": (0, _INT64),
    "max_final_vocab": (1, _INT64),
    "seed": (0, 2**64 - 1),
    "workers": (-1, 1024),
    "negative": (0, 10_000),
    "epochs": (1, _INT32),
    "min_n": (0, 1000),
    "max_n": (0, 1000),
    "bucket": (0, _INT32),
    "batch_words": (1, _INT32),
    "sg": (0, 1),
    "hs": (0, 1),
    "cbow_mean": (0, 1),
    "null_word": (0, 1),
    "sorted_vocab": (0, 1),
    "dm_concat": (0, 1),
    "dm_tag_count": (0, 10_000),
}
_REAL_NUMBERS = {
    "alpha": (-100.0, 100.0),
    "min_alpha": (-100.0, 100.0),
    "sample": (0.0, 1e18),
    "ns_exponent": (-100.0, 100.0),
}
_SWITCHES = ("shrink_windows", "whole_word_ngram", "reproducible")
_OPTIONAL = ("max_vocab_size", "max_final_vocab")

# These give the weights their shape and meaning, so they are fixed when a model is made.
STRUCTURAL = frozenset(
    {"vector_size", "min_n", "max_n", "bucket", "composition", "whole_word_ngram", "tokenizer"}
    | {"dm_concat", "dm_tag_count"}
)


@dataclass(frozen=True)
class Settings:
    """gensim's FastText arguments, with its defaults, and then ours."""

    sg: int = 0
    hs: int = 0
    vector_size: int = 100
    alpha: float = 0.025
    window: int = 5
    min_count: int = 5
    max_vocab_size: int | None = None
    sample: float = 1e-3
    seed: int = 1
    workers: int = 3
    min_alpha: float = 0.0001
    negative: int = 5
    ns_exponent: float = 0.75
    cbow_mean: int = 1
    epochs: int = 5
    null_word: int = 0
    min_n: int = 3
    max_n: int = 6
    sorted_vocab: int = 1
    bucket: int = 2_000_000
    batch_words: int = 10_000
    max_final_vocab: int | None = None
    shrink_windows: bool = True
    composition: str = "mean"
    whole_word_ngram: bool = True
    reproducible: bool = False
    encoding: str = "utf-8-sig"
    tokenizer: str | None = None
    dm_concat: int = 0
    dm_tag_count: int = 1

    def __post_init__(self) -> None:
        if isinstance(self.min_count, float) and math.isfinite(self.min_count):
            self._set("min_count", math.ceil(self.min_count))  # such as a share of the corpus
        for name, limits in _WHOLE_NUMBERS.items():
            if getattr(self, name) is not None or name not in _OPTIONAL:
                self._set(name, whole_number(name, getattr(self, name), *limits))
        self._set("sample", 0.0 if self.sample is None else self.sample)
        for name, bounds in _REAL_NUMBERS.items():
            self._set(name, real_number(name, getattr(self, name), *bounds))
        for name in _SWITCHES:
            self._set(name, bool(whole_number(name, getattr(self, name), 0, 1)))
        if self.max_n < self.min_n:
            self._set("bucket", 0)

        if self.workers == 0:
            raise ValueError("workers must be at least 1, or -1 for every core; got 0")
        if self.composition not in ("mean", "sum"):
            raise ValueError(f"composition must be 'mean' or 'sum'; got {self.composition!r}")
        if self.tokenizer is not None and self.tokenizer not in TOKENIZERS:
            names = ", ".join(map(repr, TOKENIZERS))
            raise ValueError(f"tokenizer must be None or one of {names}; got {self.tokenizer!r}")
        check_encoding(self.encoding)

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def replace(self, **changes: Any) -> "Settings":
        same = all(value is getattr(self, name) for name, value in changes.items())
        return self if same else dataclasses.replace(self, **changes)

    def given(self, **changes: Any) -> "Settings":
        """With the changes that are not None."""
        return self.replace(**{name: value for name, value in changes.items() if value is not None})

    def check_trainable(self, uses_windows: bool = True) -> None:
        """Not checked on assignment: as in gensim, a model may hold settings that cannot train."""
        if not self.hs and not self.negative:
            raise ValueError("with hs=0 and negative=0 nothing is learned; set one of them")
        if uses_windows and not self.window:
            raise ValueError("with window=0 a word has no context; only plain DBOW needs none")
        if self.alpha <= 0:
            raise ValueError(f"alpha must be above 0, or nothing is learned; got {self.alpha:g}")
        if self.min_alpha < 0:
            raise ValueError(f"min_alpha must not be below 0; got {self.min_alpha:g}")

    @property
    def concatenates(self) -> bool:
        return bool(self.dm_concat and not self.sg)

    @property
    def layer1_size(self) -> int:
        """The width of the output rows."""
        return self.vector_size * (self.dm_tag_count + 2 * self.window if self.concatenates else 1)

    @property
    def threads(self) -> int:
        return usable_cores() if self.workers == -1 else self.workers


NAMES = tuple(field.name for field in dataclasses.fields(Settings))


def chosen_seed(seed: int | None) -> int:
    """None asks for a new one. The model keeps it, so that the run can be repeated."""
    return secrets.randbits(32) if seed is None else seed


def whole_number(name: str, value: Any, low: int, high: int = _INT64) -> int:
    """`value` as an int. Floats such as 2e6 pass, since people write them."""
    if not isinstance(value, Real | np.bool_):
        raise TypeError(f"{name} must be a whole number; got {value!r}")
    number: Any = value
    whole = isinstance(value, Integral) or float(number).is_integer()
    if not whole or not low <= int(number) <= high:
        span = f"of at least {low}" if high == _INT64 else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be a whole number {span}; got {value!r}")
    return int(number)


def real_number(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number; got {value!r}")
    if math.isnan(value) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}; got {value!r}")
    return float(value)
