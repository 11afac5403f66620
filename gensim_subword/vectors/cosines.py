"""Means and cosines. In NumPy, a query's many small steps cost more than its sums."""

import math

import numpy as np

from ..arrays import Bools, Floats
from ..simd.compiling import brief_kernel, inlined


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
