"""Quantised rows: a matrix kept as a few bytes a row, and decoded only where it is read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Floats, Ints, read_only, starts_of
from ..machine import require_memory
from ..simd.compiling import kernel

CENTROIDS = 256  # so that a code is a byte
# A row's scale is a byte too. Scales are an eighth of an octave apart, and codes make up the rest.
SCALE_STEPS = (2 ** (-np.arange(256) / 8)).astype(np.float32)


class Codebook(NamedTuple):
    """Byte k of a row adds `centroids[k, byte] * steps[k]` along the `axes` numbered `columns[k]`.

    Each byte corrects what those before it left, so a row may stop after any number of them.
    """

    axes: Floats  # float16; a unit vector in each row
    columns: Ints
    centroids: Ints  # int8
    steps: Floats

    def checked(self) -> "Codebook":
        (count, _), (stages, width) = self.axes.shape, self.columns.shape
        if (
            self.centroids.shape != (stages, CENTROIDS, width)
            or self.steps.shape != (stages,)
            or not ((self.columns >= 0) & (self.columns < count)).all()
        ):
            raise ValueError("the parts of the codebook do not fit one another")
        return self


@dataclass(frozen=True, eq=False)
class Codes:
    """It stands in for a read-only float32 matrix. Row i has `lengths[i]` of the `codes`."""

    book: Codebook
    largest: float  # row i is scaled by `largest * SCALE_STEPS[scales[i]]`
    scales: Bytes
    lengths: Bytes
    codes: Bytes

    ndim = 2

    def __post_init__(self) -> None:
        """The kernel trusts these."""
        parts = self.scales, self.lengths, self.codes
        if (
            any(part.dtype != np.uint8 or part.ndim != 1 for part in parts)
            or len(self.scales) != len(self.lengths)
            or self.lengths.max(initial=0) > len(self.book.checked().steps)
            or self.lengths.sum(dtype=np.int64) != len(self.codes)
        ):
            raise ValueError("the quantised rows do not fit their codebook")

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.book.axes.shape[1]

    @property
    def nbytes(self) -> int:
        """As floats."""
        return 4 * len(self) * self.shape[1]

    def sums(self, starts: Ints, rows: Ints) -> Floats:
        """For each i, the sum of the rows `rows[starts[i] : starts[i + 1]]`. Row -1 is zero."""
        if rows.max(initial=-1) >= len(self):
            raise IndexError(f"there are only {len(self):,} rows")
        sums = np.zeros((len(starts) - 1, self.shape[1]), np.float32)
        scratch = np.empty(len(self.book.axes), np.float32)
        _add_up(starts.astype(np.int64), rows.astype(np.int64), *self._for_kernel, scratch, sums)
        return sums

    def only(self, rows: Ints) -> "Codes":
        """Some of the rows, still quantised."""
        lengths = self.lengths[rows]
        shifts = starts_of(self.lengths)[rows] - starts_of(lengths)[:-1]
        codes = self.codes[np.repeat(shifts, lengths) + np.arange(lengths.sum(dtype=np.int64))]
        return Codes(self.book, self.largest, self.scales[rows], lengths, codes)

    def __getitem__(self, which: Any) -> Floats:
        if isinstance(which, tuple):
            return self._widened[which]
        plain = isinstance(which, np.ndarray) and which.dtype != bool and (which >= 0).all()
        rows = np.asarray(which if plain else np.arange(len(self))[which])
        return self.sums(np.arange(rows.size + 1), rows.ravel()).reshape(*rows.shape, self.shape[1])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return self._widened.astype(dtype or np.float32, copy=bool(copy))

    def __getattr__(self, name: str) -> Any:
        """Whatever else is asked of a matrix is answered by the whole, decoded once."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(self._widened, name)

    @cached_property
    def _widened(self) -> Floats:
        require_memory(self.nbytes, "decoding every quantised row", "Look words up instead.")
        return read_only(self[:])

    @cached_property
    def _for_kernel(self) -> tuple[Any, ...]:
        axes, columns, centroids, steps = self.book
        scale_values = SCALE_STEPS * np.float32(self.largest)
        parts = [starts_of(self.lengths), self.codes, self.scales, scale_values]
        parts += [axes.astype(np.float32), columns.astype(np.uint32)]
        parts += [centroids.astype(np.int8, copy=False), steps.astype(np.float32)]
        return tuple(read_only(np.ascontiguousarray(part)) for part in parts)


@kernel
def _add_up(
    starts: Ints,
    rows: Ints,
    firsts: Ints,
    codes: Bytes,
    scales: Bytes,
    scale_values: Floats,
    axes: Floats,
    columns: Ints,
    centroids: Ints,
    steps: Floats,
    total: Floats,
    into: Floats,
) -> None:
    """Rows are added along the axes, so that only their sum has to be turned back."""
    for i in range(len(into)):
        total[:] = 0
        for row in rows[starts[i] : starts[i + 1]]:
            if row < 0:
                continue
            for stage in range(firsts[row + 1] - firsts[row]):
                step = scale_values[scales[row]] * steps[stage]
                centroid = centroids[stage, codes[firsts[row] + stage]]
                for j in range(len(centroid)):
                    total[columns[stage, j]] += step * np.float32(centroid[j])
        vector = into[i]
        for j in range(len(total)):
            amount, axis = total[j], axes[j]
            for k in range(len(vector)):
                vector[k] += amount * axis[k]
