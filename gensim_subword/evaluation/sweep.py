"""Training one model for each n-gram range and bucket count, on a corpus with words held out."""

import math
import time
from dataclasses import dataclass
from typing import Any

from ..models.fasttext import FastText
from .held_out import HeldOut


@dataclass(frozen=True)
class Trial:
    min_n: int
    max_n: int
    bucket: int
    recovery: float  # see `HeldOut.recovery`
    standard_error: float
    empty: float  # the share of the held-out words that got no vector
    collision_rate: float
    size: int  # of the input rows in use, in bytes
    dense_size: int  # of all input rows, as gensim and fastText keep them
    seconds: float


def run_trial(held: HeldOut, **arguments: Any) -> Trial:
    """Train a `FastText` with these arguments on the text that is left, and judge it."""
    started = time.perf_counter()
    model = FastText(held.rest, **arguments)
    seconds, wv = time.perf_counter() - started, model.wv
    vectors, row = wv.get_vectors(held.words), 4 * model.vector_size
    recovery = held.recovery(vectors, wv.get_vectors(held.context_words))
    return Trial(
        min_n=wv.min_n,
        max_n=wv.max_n,
        bucket=wv.bucket,
        recovery=float(recovery.mean()),
        standard_error=float(recovery.std(ddof=1) / math.sqrt(len(recovery))),
        empty=float((~vectors.any(axis=1)).mean()),
        collision_rate=wv.explain_table().collision_rate,
        size=(len(wv) + len(wv.ngram_table.data)) * row,
        dense_size=(len(wv) + wv.bucket) * row,
        seconds=seconds,
    )


def warm_up(**arguments: Any) -> None:
    """Load or compile the kernels, so that the first trial's time is its own."""
    tiny = {"min_count": 1, "sample": 0, "epochs": 1, "max_final_vocab": None}
    FastText([["warm", "up"]], **{**arguments, **tiny})
