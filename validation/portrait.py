"""What is kept of a trained model: some figures, and how near to its peers' each must be."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np
from scipy.stats import spearmanr

from .protocol import Model
from .weights import Floats, Ints

NEIGHBOURS = 10
# What is too small a gap for a user to mind, even where seeds hardly differ.
_POINTS, _AGREEMENT, _COSINE, _LENGTH = 1.5, 5.0, 0.05, 0.15

Bounds = Literal["floor", "ceiling", "both"]


class Figure(NamedTuple):
    aspect: Literal["scores", "agreement", "scale"]
    label: str
    value: float
    allowance: float
    bounds: Bounds


Figures = dict[str, Figure]


def score(label: str, value: float, items: int, bounds: Bounds = "floor") -> Figure:
    """Out of 100. With few items it is allowed a percentage's standard error."""
    allowance = max(_POINTS, 50 / math.sqrt(items))
    return Figure("scores", label, value, allowance, bounds)


def scale(vectors: Floats, what: str, prefix: str = "") -> Figures:
    """The sizes that thresholds, and code that does not normalise, depend on."""
    similar = to_others(units(vectors), np.arange(len(vectors)))
    mean, tenth = similar[similar > -2].mean(), np.sort(similar, axis=1)[:, -NEIGHBOURS].mean()
    cosines = {
        "mean cosine": (f"Mean cosine between {what}", mean),
        "tenth cosine": (f"Cosine of the tenth neighbour, among {what}", tenth),
    }
    return {
        prefix + name: Figure("scale", label, float(value), _COSINE, "both")
        for name, (label, value) in cosines.items()
    } | {f"{prefix}length": length(vectors, what)}


def length(vectors: Floats, what: str) -> Figure:
    median = float(np.median(np.linalg.norm(vectors, axis=1)))
    return Figure("scale", f"Length of the vectors of {what}", median, _LENGTH * median, "both")


@dataclass(frozen=True)
class Portrait:
    figures: Figures
    neighbours: Ints | None = None
    cosines: Floats | None = None  # of some pairs

    def agreement(self, other: "Portrait") -> Figures:
        if self.neighbours is None or other.neighbours is None:
            return {}
        assert self.cosines is not None and other.cosines is not None
        shared = (self.neighbours[:, :, None] == other.neighbours[:, None, :]).any(axis=2)
        found = {
            "neighbour overlap": ("Neighbours shared with a run of gensim", 100 * shared.mean()),
            "similarity correlation": (
                "Correlation of cosines with a run of gensim",
                spearman(self.cosines, other.cosines),
            ),
        }
        return {
            name: Figure("agreement", label, float(value), _AGREEMENT, "floor")
            for name, (label, value) in found.items()
        }


class Exam(Protocol):
    @property
    def sentences(self) -> list[list[str]]: ...

    def portray(self, model: Model) -> Portrait: ...


def units(vectors: Floats) -> Floats:
    if not np.isfinite(vectors).all():
        raise ValueError("some vectors are not finite")
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)


def to_others(directions: Floats, queries: Ints) -> Floats:
    similar = directions[queries] @ directions.T
    similar[np.arange(len(queries)), queries] = -np.inf
    return similar


def nearest(directions: Floats, queries: int, count: int = NEIGHBOURS) -> Ints:
    similar = to_others(directions, np.arange(min(queries, len(directions))))
    return np.argpartition(-similar, count, axis=1)[:, :count].copy()


def spearman(first: Floats, second: Floats) -> float:
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    return float(100 * spearmanr(first, second).statistic)
