"""Learning a codebook, sharing bytes out among rows, and encoding them."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2

from ..arrays import Bytes, Floats, Ints, lengths_of, starts_of, unit_rows
from ..machine import usable_cores
from ..threads import in_batches
from ..weights.codes import CENTROIDS, SCALE_STEPS, Codebook, Codes
from .projection import principal_axes
from .solver import Listener

SAMPLE = 64 * CENTROIDS  # rows that a codebook learns from
MOST_STAGES = 255  # a row's length is a byte
_WIDTH = 8  # axes that one byte covers, so a bit for each
_ITERATIONS = 6
_ROWS_A_BATCH = 1024  # their distances to the centroids stay in the cache


def blank(size: int, stages: int) -> Codebook:
    """One that takes as much room as a learned one."""
    width = min(_WIDTH, size)
    return Codebook(
        np.zeros((min(size, stages * width), size), np.float16),
        np.zeros((stages, width), np.int32),
        np.zeros((stages, CENTROIDS, width), np.int8),
        np.zeros(stages, np.float32),
    )


def learn(rows: Floats, stages: int, listener: Listener) -> tuple[Codebook, Floats]:
    """Each stage is k-means on the principal axes that have the most error left.

    Also returns the share of a row's squared length that each stage accounts for.
    """
    book, draws = blank(rows.shape[1], stages), np.random.default_rng(0)
    book.axes[:] = principal_axes(rows)[: len(book.axes)]
    errors, gains = unit_rows(rows) @ _onto_axes(book), np.zeros(stages)
    for stage, (columns, centroids) in enumerate(zip(book.columns, book.centroids, strict=True)):
        listener("learning the codebook", stage / stages)
        left = np.mean(errors**2, axis=0)
        columns[:] = np.argsort(-left)[: len(columns)]
        points = errors[:, columns]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "One of the clusters is empty")
            start = points[draws.permutation(len(points))[: CENTROIDS - 1]]
            found = kmeans2(points, start, _ITERATIONS, minit="matrix")[0]
        # The last centroid stays zero, so that a byte never makes a row worse.
        book.steps[stage] = max(np.abs(found).max() / 127, 1e-30)
        centroids[: len(found)] = np.rint(found / book.steps[stage])
        _take_nearest(book, stage, errors)
        gains[stage] = left.sum() - np.mean(errors**2, axis=0).sum()
    return book, np.maximum(np.minimum.accumulate(gains), 1e-30)


def allot(
    importance: Floats, gains: Floats, room: float, costs: Ints | None = None, least: int = 0
) -> Bytes:
    """How many bytes each row gets, such that the last one of every row is worth the same.

    A row that gets any also takes its `costs`, and gets none if it is not worth those.
    """
    totals, scarcity = np.concatenate([[0], np.cumsum(gains)]), -np.log(gains)
    importance = np.maximum(importance, 1e-300, dtype=np.float64)
    logs, low, high = np.log(importance), -200.0, 200.0
    best = np.full(len(importance), least)
    for _ in range(28):
        price = (low + high) / 2
        lengths, extra = np.maximum(np.searchsorted(scarcity, logs - price), least), 0
        if costs is not None:
            lengths[importance * totals[lengths] <= np.exp(price) * (lengths + costs)] = 0
            extra = costs[lengths > 0].sum()
        if lengths.sum() + extra > room:
            low = price
        else:
            high, best = price, lengths
    return best.astype(np.uint8)


def encode(book: Codebook, rows: Floats, lengths: Bytes, listener: Listener) -> Codes:
    norms, onto = lengths_of(rows), _onto_axes(book)
    largest, starts = float(norms.max(initial=0)) or 1.0, starts_of(lengths)
    scales = np.searchsorted(-SCALE_STEPS[1:] * 2 ** (1 / 16), -norms / largest).astype(np.uint8)
    codes = np.empty(starts[-1], np.uint8)

    def encode_batch(batch: slice) -> None:
        listener("quantising", batch.start / len(rows))
        errors = rows[batch] @ onto / (largest * SCALE_STEPS[scales[batch], None])
        firsts, left = starts[:-1][batch], lengths[batch]
        for stage in range(int(left.max())):
            if not (going := left > stage).all():
                errors, firsts, left = errors[going], firsts[going], left[going]
            codes[firsts + stage] = _take_nearest(book, stage, errors)

    in_batches(encode_batch, len(rows), 4 * _ROWS_A_BATCH, usable_cores())
    return Codes(book, largest, scales, lengths, codes)


def _onto_axes(book: Codebook) -> Floats:
    """Rounding has left the axes not quite at right angles."""
    return np.linalg.pinv(book.axes.astype(np.float32))


def _take_nearest(book: Codebook, stage: int, errors: Floats) -> Ints:
    """Subtract from each row the nearest centroid of a stage, and return its number."""
    centroids, points = book.centroids[stage] * book.steps[stage], errors[:, book.columns[stage]]
    halves, nearest = np.sum(centroids**2, axis=1) / 2, np.empty(len(points), np.intp)
    for at in range(0, len(points), _ROWS_A_BATCH):  # several times as fast as scipy's `vq`
        closeness = points[at : at + _ROWS_A_BATCH] @ centroids.T
        closeness -= halves
        nearest[at : at + _ROWS_A_BATCH] = closeness.argmax(axis=1)
    errors[:, book.columns[stage]] = points - centroids[nearest]
    return nearest
