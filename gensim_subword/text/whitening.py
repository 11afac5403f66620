"""Word vectors crowd into a narrow cone, where all are close. This opens it."""

import numpy as np

from ..arrays import Floats
from .kernels import project

_SAMPLE = 20_000  # The frequent words, from which the shape of the space is estimated.


class Whitening:
    """Centres the cone and shortens its long axes. Short axes are noise, and stay short.

    With more than `most_axes`, the longest are kept.
    """

    def __init__(self, vectors: Floats, most_axes: int | None = None) -> None:
        sample = vectors[:_SAMPLE].astype(np.float64)
        centre = sample.mean(axis=0)
        sample -= centre
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        # An axis has no sign of its own, and rows from two machines must agree.
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
        axes *= (variances + (variances.mean() or 1)) ** -0.5
        self._centre = centre.astype(np.float32)
        self._matrix = np.ascontiguousarray(axes[:, -(most_axes or len(axes)) :], np.float32)

    def apply(self, vectors: Floats, to_sphere: bool = False) -> Floats:
        results = np.zeros((len(vectors), self._matrix.shape[1]), np.float32)
        project(vectors - self._centre, self._matrix, to_sphere, results)
        return results
