"""What shards tell one another after a round: the rows that changed, and nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, read_only
from ..simd.compiling import inlined, kernel
from ..simd.lanes import padded_zeros
from ..training import merge as merging
from ..training.tuning import OVERLAP


class Changes(NamedTuple):
    """Row `rows[i]` moves by `units[i] * steps[i]`.

    A byte a number is a quarter of the traffic, and its rounding is far below the gradients' noise.
    """

    rows: Ints  # uint32
    units: Floats
    steps: Ints  # int8


# The changes to one slice of the rows of each table. Each worker merges one slice.
Parcel = list[Changes]

# Rows are dealt to slices in runs of this many, since the busy ones lie together.
_RUN = 64


class Weights:
    """Tables that kernels train in place, and a copy of them as all the workers last agreed."""

    def __init__(self, trained: Sequence[Floats]) -> None:
        self._trained = trained
        self.agreed = [table.copy() for table in trained]

    def take(self, slices: int) -> list[Parcel]:
        """Hand over what has been learned, and go back to the agreed weights."""
        parcels: list[Parcel] = [[] for _ in range(slices)]
        for trained, agreed in zip(self._trained, self.agreed, strict=True):
            runs = np.arange(-(-len(agreed) // _RUN), dtype=np.uint32)[:, None] * np.uint32(_RUN)
            for number, parcel in enumerate(parcels):
                rows = (runs[number::slices] + np.arange(_RUN, dtype=np.uint32)).ravel()
                rows = rows[rows < len(agreed)]
                scratch, changes = _room(len(rows), agreed.shape[1], 1)
                count = _take_changes(trained, agreed, rows, *scratch, changes)
                parcel.append(_first(count, changes))
        return parcels

    def apply(self, parcel: Parcel) -> None:
        for changes, trained, agreed in zip(parcel, self._trained, self.agreed, strict=True):
            # Arrays come off the network read-only or not, and each kind would be compiled anew.
            _apply_changes(Changes(*map(read_only, changes)), trained, agreed)


def merge(*parcels: Parcel) -> Parcel:
    """One parcel from the shards' parcels for the same slice."""
    merged = []
    for table in zip(*parcels, strict=True):
        changes = Changes(*map(np.concatenate, zip(*table, strict=True)))
        order = np.argsort(changes.rows, kind="stable")
        scratch, into = _room(len(order), changes.steps.shape[1], len(parcels) + 1)
        chain = np.arange(-1, len(parcels))
        merged.append(_first(_merge_changes(changes, order, chain, *scratch, into), into))
    return merged


def size_of(parcel: Parcel) -> int:
    return sum(array.nbytes for changes in parcel for array in changes)


def _room(rows: int, width: int, scratch: int) -> tuple[tuple[Floats, Ints], Changes]:
    change, steps = padded_zeros(scratch, width), np.empty((rows, width), np.int8)
    changes = Changes(np.empty(rows, np.uint32), np.empty(rows, np.float32), steps)
    return (change, change.view(np.int32)), changes


def _first(count: int, changes: Changes) -> Changes:
    return Changes(changes.rows[:count], changes.units[:count], changes.steps[:count])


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
    for column in range(into.steps.shape[1]):
        into.steps[at, column] = np.int32(np.rint(change[column] * steps_a_unit))
    return True


@kernel
def _take_changes(
    trained: Floats, agreed: Floats, rows: Ints, scratch: Floats, bits: Ints, into: Changes
) -> int:
    """List how `rows` of `trained` differ from `agreed`, and undo that. Returns how many do."""
    count, change = 0, scratch[0]
    for row in rows:
        for column in range(agreed.shape[1]):
            change[column] = trained[row, column] - agreed[row, column]
        if _write(row, change, bits[0], into, count):
            count += 1
            for column in range(agreed.shape[1]):
                trained[row, column] = agreed[row, column]
    return count


@kernel
def _merge_changes(
    changes: Changes, order: Ints, chain: Ints, scratch: Floats, bits: Ints, into: Changes
) -> int:
    """Make one change of all those to each row. `order` sorts them by row. Returns how many."""
    count = at = 0
    while at < len(order):
        row, last = changes.rows[order[at]], 0
        while at < len(order) and changes.rows[order[at]] == row:
            unit, steps, last = changes.units[order[at]], changes.steps[order[at]], last + 1
            for column in range(len(steps)):
                scratch[last, column] = unit * np.float32(steps[column])
            at += 1
        if last > 1:
            _merge_rows(scratch, chain, last)
        count += _write(row, scratch[last], bits[last], into, count)
    return count


@kernel
def _apply_changes(changes: Changes, trained: Floats, agreed: Floats) -> None:
    """Move both copies of a table, which are equal."""
    for i in range(len(changes.rows)):
        row, unit = changes.rows[i], changes.units[i]
        for column in range(agreed.shape[1]):
            agreed[row, column] += unit * np.float32(changes.steps[i, column])
        for column in range(agreed.shape[1]):
            trained[row, column] = agreed[row, column]


@kernel
def _merge_rows(scratch: Floats, chain: Ints, last: int) -> None:
    """Not inlined: its loops are kept rolled, and would keep the caller's from being vectorised."""
    merging.merge(scratch, chain, last, OVERLAP)
