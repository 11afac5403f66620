"""What shards tell one another after a round: the rows that changed, and nothing else."""

from collections.abc import Sequence

import numpy as np

from ..foundations.arrays import Floats, Ints
from ..foundations.kernels.exchange import Changes, apply_changes, merge_changes, take_changes

# The changes to one slice of the rows of each table. Each worker merges one slice.
Parcel = list[Changes]

# Parallel changes come to this many times their mean. From 2, a row that every shard has fully
# corrected would swing ever wider.
_OVERSHOOT = 1.8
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
                scratch, changes = _room(len(rows), agreed.shape[1])
                count = take_changes(trained, agreed, rows, *scratch, changes)
                parcel.append(_first(count, changes))
        return parcels

    def apply(self, parcel: Parcel) -> None:
        for changes, trained, agreed in zip(parcel, self._trained, self.agreed, strict=True):
            # Arrays come off the network read-only or not, and each kind would be compiled anew.
            apply_changes(Changes(*map(_read_only, changes)), trained, agreed)


def merge(*parcels: Parcel) -> Parcel:
    """One parcel from the shards' parcels for the same slice."""
    merged = []
    for table in zip(*parcels, strict=True):
        changes = Changes(*map(np.concatenate, zip(*table, strict=True)))
        order = np.argsort(changes.rows, kind="stable")
        scratch, into = _room(len(order), changes.steps.shape[1])
        merged.append(_first(merge_changes(changes, order, _OVERSHOOT, *scratch, into), into))
    return merged


def size_of(parcel: Parcel) -> int:
    return sum(array.nbytes for changes in parcel for array in changes)


def _room(rows: int, width: int) -> tuple[tuple[Floats, Ints], Changes]:
    change, steps = np.empty(width, np.float32), np.empty((rows, width), np.int8)
    changes = Changes(np.empty(rows, np.uint32), np.empty(rows, np.float32), steps)
    return (change, change.view(np.int32)), changes


def _first(count: int, changes: Changes) -> Changes:
    return Changes(changes.rows[:count], changes.units[:count], changes.steps[:count])


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
