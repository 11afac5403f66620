"""New rows, and rows that kernels can write to."""

from typing import Any

import numpy as np

from ..arrays import Floats, aligned_zeros
from ..machine import require_memory

ROWS_A_BATCH = 8192
_ROWS_IN_THE_CACHE = 512


def new_rows(count: int, width: int) -> Floats:
    purpose = f"a table of {count:,} rows of {width:,} numbers"
    require_memory(count * width * 4, purpose, "Lower vector_size or bucket, or raise min_count.")
    if count >= 2**31:
        raise ValueError(f"{purpose} is over the limit of 2**31 rows; lower bucket")
    return aligned_zeros(count, width)


def trainable(rows: Any) -> Floats:
    """`rows` if kernels can train them where they are, else a copy that they can."""
    if isinstance(rows, np.ndarray) and rows.flags.carray and rows.dtype == np.float32:
        return rows
    copy = new_rows(*np.shape(rows))
    copy[:] = rows
    return copy


def start_randomly(rows: Floats, generator: np.random.Generator, divisor: float) -> None:
    """Fill rows evenly from -1 to 1, over `divisor`. With their length, that is gensim's start."""
    for at in range(0, len(rows), ROWS_A_BATCH):
        batch = rows[at : at + ROWS_A_BATCH]
        batch[:] = (generator.random(batch.shape, np.float32) * 2 - 1) / np.float32(divisor)


def take_rows(source: Any, rows: np.ndarray, into: Any) -> Any:
    """`into[i] = source[rows[i]]`, but for a row that `source` lacks, such as -1."""
    found = np.flatnonzero((rows >= 0) & (rows < len(source)))
    for at in range(0, len(found), _ROWS_IN_THE_CACHE):
        batch = found[at : at + _ROWS_IN_THE_CACHE]
        into[batch] = source[rows[batch]]
    return into
