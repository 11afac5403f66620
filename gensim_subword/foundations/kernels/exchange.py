"""Finding, merging and applying the changes that copies of a table send one another."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .compiling import inlined, kernel
from .merge import merge_scale


class Changes(NamedTuple):
    """Row `rows[i]` moves by `units[i] * steps[i]`.

    A byte a number is a quarter of the traffic, and its rounding is far below the gradients' noise.
    """

    rows: Ints  # uint32
    units: Floats
    steps: Ints  # int8


@inlined
def _write(row: int, change: Floats, bits: Ints, into: Changes, at: int) -> bool:
    """Round `change`, of which `bits` is a view, into place `at`, unless it is zero."""
    # Floats' magnitudes order as their bits do, with NaN on top, and integer loops vectorise.
    top = np.int32(0)
    for column in range(len(bits)):
        top = max(top, np.int32(bits[column] & 0x7FFFFFFF))
    largest = np.int32(top).view(np.float32)
    if largest < 1e-30:
        return False
    into.rows[at], into.units[at] = row, largest / 127
    steps_a_unit = np.float32(127 / largest)
    for column in range(len(change)):
        into.steps[at, column] = np.int32(np.rint(change[column] * steps_a_unit))
    return True


@kernel
def take_changes(
    trained: Floats, agreed: Floats, rows: Ints, change: Floats, bits: Ints, into: Changes
) -> int:
    """List how `rows` of `trained` differ from `agreed`, and undo that. Returns how many do."""
    count = 0
    for row in rows:
        for column in range(len(change)):
            change[column] = trained[row, column] - agreed[row, column]
        if _write(row, change, bits, into, count):
            count += 1
            for column in range(len(change)):
                trained[row, column] = agreed[row, column]
    return count


@kernel
def merge_changes(
    changes: Changes, order: Ints, c: float, change: Floats, bits: Ints, into: Changes
) -> int:
    """Make one change of all those to each row. `order` sorts them by row. Returns how many."""
    count = at = 0
    while at < len(order):
        row, separately = changes.rows[order[at]], 0.0
        for column in range(len(change)):
            change[column] = 0
        while at < len(order) and changes.rows[order[at]] == row:
            unit, steps, squares = changes.units[order[at]], changes.steps[order[at]], 0
            for column in range(len(change)):
                change[column] += unit * np.float32(steps[column])
                squares += steps[column] * steps[column]
            separately += np.float64(unit) ** 2 * squares
            at += 1
        if _write(row, change, bits, into, count):
            squares = 0
            for column in range(len(change)):
                squares += into.steps[count, column] * into.steps[count, column]
            together = np.float64(into.units[count]) ** 2 * squares
            into.units[count] *= merge_scale(separately, together, c)
            count += 1
    return count


@kernel
def apply_changes(changes: Changes, trained: Floats, agreed: Floats) -> None:
    """Move both copies of a table, which are equal."""
    for i in range(len(changes.rows)):
        row, unit = changes.rows[i], changes.units[i]
        for column in range(agreed.shape[1]):
            agreed[row, column] += unit * np.float32(changes.steps[i, column])
        for column in range(agreed.shape[1]):
            trained[row, column] = agreed[row, column]
