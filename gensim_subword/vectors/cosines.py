"""Means, cosines and nearest rows. In NumPy, a query's many small steps cost more than its sums."""

import math

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..simd.compiling import brief_kernel, inlined, kernel

# A tile of scores stays in the cache between the matrix product and the search of it.
_QUERIES_A_TILE, _SCORES_A_TILE = 512, 1 << 19
_RUN = 64  # scores that are passed over at once if none is good enough


@inlined
def _dot(first: Floats, second: Floats) -> float:
    # Four sums, so that each addition need not wait for the one before.
    a = b = c = d = 0.0
    whole = len(first) & -4
    for at in range(0, whole, 4):
        i = np.uint64(at)
        a += float(first[i]) * second[i]
        b += float(first[i + np.uint64(1)]) * second[i + np.uint64(1)]
        c += float(first[i + np.uint64(2)]) * second[i + np.uint64(2)]
        d += float(first[i + np.uint64(3)]) * second[i + np.uint64(3)]
    for at in range(whole, len(first)):
        a += float(first[at]) * second[at]
    return a + b + c + d


@brief_kernel
def weighted_mean(
    rows: Floats, weights: Floats, as_given: Bools, unit_rows: bool, unit_mean: bool, mean: Floats
) -> None:
    """Add the mean to zeros. With `unit_rows`, a row counts by its direction unless `as_given`.

    Either of `weights` and `as_given` may be empty, for ones and for none.
    """
    mass = 0.0
    for i in range(len(rows)):
        weight, length = weights[i] if len(weights) else 1.0, 1.0
        if unit_rows and not (len(as_given) and as_given[i]):
            length = math.sqrt(_dot(rows[i], rows[i]))
        if length != 0:
            mass, factor = mass + abs(weight), np.float32(weight / length)
            for at in range(len(mean)):
                mean[at] += factor * rows[i, at]
    divisor = np.float32(math.sqrt(_dot(mean, mean)) if unit_mean else mass)
    for at in range(len(mean) if divisor else 0):
        mean[at] /= divisor


@brief_kernel
def cosine_of_sums(rows: Floats, split: int) -> float:
    """Of the rows before `split` and the rest, which it adds up in place. 0 if either is zero."""
    for i in range(len(rows)):
        into = 0 if i < split else split
        for at in range(rows.shape[1] if i != into else 0):
            rows[into, at] += rows[i, at]
    lengths = math.sqrt(_dot(rows[0], rows[0]) * _dot(rows[split], rows[split]))
    return _dot(rows[0], rows[split]) / lengths if lengths else 0.0


def nearest_rows(queries: Floats, rows: Floats, norms: Floats, count: int) -> tuple[Ints, Floats]:
    """For each unit query, the places and cosines of the nearest rows, the nearest first.

    A zero row is never among them. Where there are too few, the places are -1.
    """
    if len(norms) != len(rows):
        raise ValueError("norms and vectors differ in length; call fill_norms(force=True)")
    places = np.empty((len(queries), count), np.int64)
    cosines, norms = np.empty(places.shape, np.float32), np.ascontiguousarray(norms, np.float32)
    step = _SCORES_A_TILE // min(len(queries), _QUERIES_A_TILE)
    for start in range(0, len(queries), _QUERIES_A_TILE):
        some = slice(start, start + _QUERIES_A_TILE)
        for at in range(0, max(len(rows), 1), step):
            products = np.asarray(queries[some] @ rows[at : at + step].T, np.float32)
            _keep_nearest(products, norms, at, places[some], cosines[some])
    return places, cosines


def highest(scores: Floats, count: int) -> Ints:
    """The places of the highest scores, the highest first."""
    places = np.empty((1, max(min(count, len(scores)), 0)), np.int64)
    if places.size:
        ones, found = np.ones(len(scores), np.float32), np.empty(places.shape, np.float32)
        _keep_nearest(np.asarray(scores[None], np.float32), ones, 0, places, found)
    return places[0]


@inlined
def _replace_farthest(places: Ints, cosines: Floats, size: int, place: int, cosine: float) -> None:
    """In a heap of `size`, whose first is the farthest. Of equals, the later row is farther."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            tie = cosines[child + 1] == cosines[child] and places[child + 1] > places[child]
            child += cosines[child + 1] < cosines[child] or tie
        if cosines[child] > cosine or (cosines[child] == cosine and places[child] <= place):
            break
        places[at], cosines[at], at = places[child], cosines[child], child
    places[at], cosines[at] = place, cosine


@kernel
def _keep_nearest(products: Floats, norms: Floats, first: int, best: Ints, scores: Floats) -> None:
    """Offer rows from `first` on to each query's heap. After the last row, sort the heaps."""
    count, width = best.shape[1], products.shape[1]
    for query in range(len(products)):
        places, cosines = best[query], scores[query]
        for i in range(0 if first else count):
            places[i], cosines[i] = -1, -np.inf
        for start in range(0, width, _RUN):
            run, lengths = products[query, start : start + _RUN], norms[first + start :]
            bar, promising = cosines[0], 0
            for i in range(len(run)):
                promising |= run[i] > bar * lengths[i]
            for i in range(len(run) if promising else 0):
                if run[i] > cosines[0] * lengths[i]:
                    place = first + start + i
                    _replace_farthest(places, cosines, count, place, run[i] / lengths[i])
        for size in range(count - 1 if first + width == len(norms) else 0, 0, -1):
            farthest = places[0], cosines[0]
            _replace_farthest(places, cosines, size, places[size], cosines[size])
            places[size], cosines[size] = farthest
