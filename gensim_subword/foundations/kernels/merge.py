"""Merging changes that were made to one row at the same time, each blind to the others."""

from .compiling import kernel


@kernel
def merge_scale(sum_of_squared_lengths: float, squared_length_of_sum: float, c: float) -> float:
    """What to multiply the changes' sum by.

    Independent changes are added in full. Parallel ones mend the same error, so their sum would
    overshoot it: they come to `c` times their mean.
    """
    if squared_length_of_sum <= c * sum_of_squared_lengths:
        return 1.0
    return c * sum_of_squared_lengths / squared_length_of_sum
