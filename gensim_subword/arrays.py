"""Names for the array types that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

_ALIGNMENT = 16  # floats in a cache line


def aligned_zeros(rows: int, width: int) -> Floats:
    """A float32 matrix that starts on a cache line, and takes memory only as it is written."""
    flat = np.zeros(rows * width + _ALIGNMENT, np.float32)
    start = -flat.ctypes.data // 4 % _ALIGNMENT
    return flat[start : start + rows * width].reshape(rows, width)


def starts_of(lengths: Ints | Bools) -> Ints:
    """Where each of some runs starts when they are laid end to end, and where the last stops."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view for a kernel that only reads: it would be compiled anew for a mapped array."""
    view = array.view()
    view.setflags(write=False)
    return view


def lengths_of(rows: Floats) -> Floats:
    """Unlike `np.linalg.norm`, it makes no squared copy of the rows."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def unit_rows(rows: Floats) -> Floats:
    """Rows of length 1, but for zero rows, which stay zero."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)
