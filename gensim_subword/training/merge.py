"""Merging changes that were made to one row at the same time, each blind to the others."""

import numpy as np

from ..arrays import Floats, Ints
from ..simd.addresses import row_address
from ..simd.compiling import inlined
from ..simd.rows import add_row, squared_length


@inlined
def merge_scale(
    sum_of_squared_lengths: float, squared_length_of_sum: float, overlap: float
) -> float:
    """What to multiply the changes' sum by.

    Independent changes are added in full. Parallel ones mend the same error, so their sum would
    overshoot it: they come to `overlap` times their mean.
    """
    if squared_length_of_sum <= overlap * sum_of_squared_lengths:
        return 1.0
    return overlap * sum_of_squared_lengths / squared_length_of_sum


@inlined
def merge(changes: Floats, earlier: Ints, latest: int, overlap: float) -> None:
    """Merge into row `latest` of some scratch rows those that `earlier` chains to it, up to a 0."""
    width, merged = changes.shape[1], row_address(changes, latest)
    apart, slot = squared_length(merged, width), earlier[latest]
    while slot:
        apart += squared_length(row_address(changes, slot), width)
        add_row(np.float32(1), row_address(changes, slot), merged, width)
        slot = earlier[slot]
    scale = merge_scale(apart, squared_length(merged, width), overlap)
    if scale < 1:
        add_row(np.float32(scale - 1), merged, merged, width)
