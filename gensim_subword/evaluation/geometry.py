"""How alike two sets of vectors are: their neighbours, their drift and the scale of cosines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..arrays import Floats, Ints
from .rotation import best_rotation, shared_directions

_QUERIES, _NEIGHBOURS, _BATCH = 5000, 10, 250
_EDGES = np.linspace(-1, 1, 20_001)  # of the bins that cosines are counted in
_FEWEST_WORDS, _FEWEST_PAIRS = 3, 20


@dataclass(frozen=True)
class Scale:
    mean_cosine: float  # between two common words
    last_neighbour_cosine: float
    median_length: float


@dataclass(frozen=True)
class Neighbours:
    word: Any
    old: list[Any]
    new: list[Any]
    shared: int
    aligned_cosine: float  # between its two vectors, once the spaces are aligned


@dataclass(frozen=True)
class Threshold:
    old: float
    new: float  # as many pairs of words reach it in the new model
    share_of_pairs: float


class _Space:
    def __init__(self, units: Floats, queries: int, count: int) -> None:
        self.units, self.queries, self.count = units, queries, count
        self.nearest = np.zeros((self.queries, self.count), np.int64)
        self.last, self.pairs = np.zeros(self.queries), np.zeros(len(_EDGES) - 1)
        for at in range(0, self.queries, _BATCH):
            rows = np.arange(at, min(at + _BATCH, self.queries))
            cosines = self.units[rows] @ self.units.T
            bins = ((cosines + 1) * (len(self.pairs) / 2)).astype(np.int32)
            bins.clip(0, len(self.pairs) - 1, out=bins)
            self.pairs += np.bincount(bins.ravel(), minlength=len(self.pairs))
            np.subtract.at(self.pairs, bins[rows - at, rows], 1)  # a word and itself
            self.nearest[rows] = self._best(cosines, rows)
            self.last[rows] = cosines[rows - at, self.nearest[rows, -1]]

    def neighbours(self, row: int) -> list[int]:
        return self._best(self.units[[row]] @ self.units.T, np.array([row]))[0].tolist()

    def _best(self, cosines: Floats, rows: Ints) -> Ints:
        cosines[np.arange(len(rows)), rows] = -np.inf
        best = np.argpartition(cosines, -self.count, axis=1)[:, -self.count :]
        return np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1)), 1)

    @property
    def reaching(self) -> Floats:
        """How many pairs have at least the cosine of each edge."""
        return np.append(np.cumsum(self.pairs[::-1])[::-1], 0)

    def scale(self, vectors: Floats) -> Scale:
        common, n = self.units[: self.queries].sum(axis=0, dtype=np.float64), self.queries
        length = np.median(np.linalg.norm(vectors, axis=1))
        mean = (common @ common - n) / (n * (n - 1))
        return Scale(float(mean), float(self.last.mean()), float(length))


class Geometry:
    """Neighbours are sought among `words`, which both have, for the first `queries` of them."""

    def __init__(self, old: KeyedVectors, new: KeyedVectors) -> None:
        self.words, *units = shared_directions(old, new)
        if len(self.words) < _FEWEST_WORDS:
            raise ValueError(
                f"the models have {len(self.words)} words in common, too few to compare. The old "
                f"one has {old.index_to_key[:3]!r:.80}, and the new {new.index_to_key[:3]!r:.80}"
            )
        self.queries = min(_QUERIES, len(self.words))
        self.neighbours = min(_NEIGHBOURS, len(self.words) // 2)
        self._old, self._new = (_Space(each, self.queries, self.neighbours) for each in units)
        self._aligned = np.einsum("ij,ij->i", units[0], units[1] @ best_rotation(*units))
        self.old_scale, self.new_scale = (
            space.scale(wv.vectors[[wv.key_to_index[w] for w in self.words[: self.queries]]])
            for space, wv in ((self._old, old), (self._new, new))
        )

    @property
    def overlap(self) -> float:
        """The percentage of a word's old neighbours that it still has."""
        same = self._old.nearest[:, :, None] == self._new.nearest[:, None, :]
        return 100 * float(same.any(axis=2).mean())

    def threshold(self, old: float) -> Threshold | None:
        """What this cosine corresponds to, unless too few pairs lie on one side of it to tell."""
        before, after = self._old.reaching, self._new.reaching
        pairs = float(np.interp(old, _EDGES, before))
        if not _FEWEST_PAIRS <= pairs <= before[0] - _FEWEST_PAIRS:
            return None
        matching = np.flatnonzero(np.abs(after - pairs) == np.abs(after - pairs).min())
        new = float(np.clip(old, _EDGES[matching[0]], _EDGES[matching[-1]]))
        return Threshold(old, round(new, 4), pairs / before[0])

    def examples(self, count: int) -> list[Neighbours]:
        """From common words to rarer ones."""
        places = np.geomspace(self.queries / 50 + 1, self.queries, count).astype(int) - 1
        return [self._at(place) for place in dict.fromkeys(places.tolist())]

    def drifted(self, count: int) -> list[Neighbours]:
        return [self._at(place) for place in np.argsort(self._aligned[: self.queries])[:count]]

    def _at(self, place: int) -> Neighbours:
        old, new = ([self.words[at] for at in s.neighbours(place)] for s in (self._old, self._new))
        cosine = float(self._aligned[place])
        return Neighbours(self.words[place], old, new, len({*old} & {*new}), cosine)
