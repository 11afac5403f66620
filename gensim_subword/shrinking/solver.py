"""Least squares: the table whose rows, averaged as a recipe says, best give some vectors."""

import dataclasses
import math
from collections.abc import Callable
from functools import cache
from itertools import count

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints, lengths_of, unit_rows
from ..machine import require_memory, usable_cores
from ..threads import in_batches
from ..vocabulary.ngrams import Ngrams
from ..weights.compose import InputRows
from ..weights.exporting import known_rows
from ..weights.state import ModelState
from .examples import Examples

# Called with the name of a step, and the share of it that is done.
Listener = Callable[[str, float], object]
# For the shortest and the longest n-gram, a matrix with a row of weights for each example.
Recipes = Callable[[int, int], sparse.csr_array]

_ITERATIONS = 20
_RIDGE = 3  # a row is held to its start as if by so many more examples
_COLUMNS_A_BLOCK = 50
_TRIAL_COLUMNS, _TRIAL_ITERATIONS, _HELD_OUT = 16, 10, 10
_WORDS_A_BATCH = 1 << 15


def unheard(step: str, share: float) -> None:
    """The `Listener` of a caller who gave none."""


def mean_of(starts: Ints, rows: Ints, table_rows: int) -> sparse.csr_array:
    """Example i is the mean of `rows[starts[i] : starts[i + 1]]`, where row -1 counts as zero."""
    sizes = np.diff(starts)
    weights = np.repeat(1 / np.maximum(sizes, 1).astype(np.float32), sizes) * (rows >= 0)
    parts = weights, np.maximum(rows, 0).astype(np.int32), starts.astype(np.int32)
    recipes = sparse.csr_array(parts, (len(sizes), table_rows))
    recipes.eliminate_zeros()
    return recipes


def targets_of(state: ModelState, examples: Examples, listener: Listener) -> Floats:
    """The examples' vectors, each as the mean of its rows whatever the model's rule."""
    (own, table), (spellings, _, places) = state.inputs, examples
    size, known = table.vector_size, known_rows(state)
    require_memory(6 * len(spellings) * size, "fitting a smaller table", "Lower --vector-size.")
    inputs = InputRows(own, dataclasses.replace(table, composition="mean"))
    vectors = np.empty((len(spellings), size), np.float32)
    for at in range(0, len(places), _WORDS_A_BATCH):
        listener("composing examples", at / len(spellings))
        batch = slice(at, min(at + _WORDS_A_BATCH, len(places)))
        vectors[batch] = known[places[batch]]
        if table.composition == "sum":
            vectors[batch] /= np.diff(table.ngrams.cut(spellings[batch]).starts)[:, None] + 1
    for at in range(len(places), len(spellings), _WORDS_A_BATCH):
        listener("composing examples", at / len(spellings))
        batch = slice(at, at + _WORDS_A_BATCH)
        vectors[batch] = inputs.compose(spellings[batch], threads=usable_cores())
    return vectors


def finite_lengths(rows: Floats) -> Floats:
    lengths = lengths_of(rows)
    if not np.isfinite(lengths).all():
        raise ValueError("the model has weights that are not finite, so it cannot be shrunk")
    return lengths


def cosine_weights(vectors: Floats, shares: Floats | float = 1) -> Floats:
    """Under these, an error counts by its angle. A very short vector has little to say."""
    lengths = finite_lengths(vectors)
    floor = np.median(lengths[lengths > 0]) / 4 if lengths.any() else 1
    return (np.sqrt(shares) / np.maximum(lengths, floor)).astype(np.float32)


def refit(
    recipes: sparse.csr_array,
    targets: Floats,
    weights: Floats,
    table: Floats,
    listener: Listener = unheard,
    iterations: int = _ITERATIONS,
) -> Floats:
    """Move `table`, in place, by preconditioned conjugate gradients on the normal equations."""
    scaled = (sparse.diags_array(weights) @ recipes).tocsr()
    if not scaled.nnz:
        return table
    ridge = np.float32(_RIDGE * np.mean(scaled.data**2))
    inverse = 1 / (uses(recipes, weights)[:, None] + ridge)
    size, threads, done = table.shape[1], usable_cores(), count(1)
    width = math.ceil(size / max(threads, size // _COLUMNS_A_BLOCK))

    def solve(block: slice) -> None:
        rows = np.array(table[:, block])
        residual = scaled.T @ (targets[:, block] * weights[:, None] - scaled @ rows)
        direction = residual * inverse
        norms = _dots(residual, direction)
        for _ in range(iterations):
            change = scaled.T @ (scaled @ direction) + ridge * direction
            step = _ratio(norms, _dots(direction, change))
            rows += step * direction
            residual -= step * change
            downhill = residual * inverse
            before, norms = norms, _dots(residual, downhill)
            direction = downhill + _ratio(norms, before) * direction
            listener("fitting the table", next(done) / (iterations * math.ceil(size / width)))
        table[:, block] = rows

    in_batches(solve, size, width, threads)
    return table


def uses(recipes: sparse.csr_array, weights: Floats) -> Floats:
    """How much squared error a unit of change in each row would cause."""
    return recipes.power(2).T @ weights**2


def best_lengths(
    recipes: Recipes, ngrams: Ngrams, examples: Examples, targets: Floats, listener: Listener
) -> tuple[int, int]:
    """The range of n-grams that suits a hashed table of this size.

    Long n-grams are many, and in a small table they mostly collide. Ranges are tried from the
    shortest up, on a few directions, while known words and made-up ones that were left out improve.
    """
    directions = np.random.default_rng(0).normal(size=(targets.shape[1], _TRIAL_COLUMNS))
    sketch = targets @ np.linalg.qr(directions)[0].astype(np.float32)
    known = np.arange(len(targets)) < len(examples.places)
    held = ~known & (np.arange(len(targets)) % _HELD_OUT == 0)
    weights = cosine_weights(targets, examples.shares * ~held)
    counted = examples.shares * (known + _HELD_OUT * held)
    shortest = min(max(ngrams.min_n, 1), 3, ngrams.max_n)
    tops = range(min(shortest + 1, ngrams.max_n), ngrams.max_n + 1)

    @cache
    def score(lengths: tuple[int, int]) -> float:
        listener("choosing the n-grams", tops.index(lengths[1]) / len(tops))
        tried = recipes(*lengths)
        table = np.zeros((tried.shape[1], sketch.shape[1]), np.float32)
        refit(tried, sketch, weights, table, iterations=_TRIAL_ITERATIONS)
        return float(counted @ np.sum(unit_rows(tried @ table) * unit_rows(sketch), axis=1))

    best = shortest, tops[0]
    while best[1] < ngrams.max_n and score((shortest, best[1] + 1)) > score(best):
        best = shortest, best[1] + 1
    return max(best, (ngrams.min_n, ngrams.max_n), key=score) if ngrams.min_n > shortest else best


def _dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->j", first, second)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
