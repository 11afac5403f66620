"""Changes to some rows of a table, in the form in which they travel.

A line of uint32 has a row's number, a float32 unit, and then each column's change in units, as a
signed byte. That is a quarter of the traffic, and its rounding is far below the gradients' noise.
Tables are padded to whole cache lines, so the form is the same on every CPU.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, aligned_zeros, read_only
from ..simd.addresses import load, row_address, store
from ..simd.compiling import inlined, kernel
from ..simd.lanes import LANES, magnitude, multiply_add, zeros
from ..simd.memory import prefetch_row
from ..simd.rounding import larger, largest, load_bytes, load_uint32, store_bytes
from ..simd.rows import copy_row
from ..training import merge as merging
from ..training.tuning import OVERLAP

Changes = Ints

_ROW, _UNIT, _STEPS = range(3)
_NO_ROW = 2**32
_SMALLEST = 1e-30  # a unit of less could not be inverted
_AHEAD = 8  # rows between a prefetch and its use


def room_for(rows: int, table: Floats) -> Changes:
    return np.empty((rows, _STEPS + table.shape[1] // 4), np.uint32)


def find(trained: Floats, agreed: Floats, rows: Ints, room: Changes) -> Changes:
    """How these rows of `trained` differ from `agreed`, for those that do. They must rise."""
    return room[: _find(trained, agreed, rows, aligned_zeros(1, agreed.shape[1]), room)]


def merge(shards: Sequence[Changes], room: Changes) -> Changes:
    """One change from all those to each row."""
    starts = np.array([lines.ctypes.data for lines in shards])
    stops = starts + [lines.nbytes for lines in shards]
    scratch = aligned_zeros(len(shards) + 1, 4 * (room.shape[1] - _STEPS))
    return room[: _merge(starts, stops, np.arange(-1, len(shards)), scratch, room)]


def add(changes: Changes, table: Floats, sign: int = 1) -> None:
    # Arrays come off the network read-only or not, and each kind would be compiled anew.
    _add(read_only(changes), table, np.float32(sign))


def copy_changed(changes: Changes, source: Floats, into: Floats) -> None:
    _copy_changed(read_only(changes), source, into)


@inlined
def _write(row: int, change: int, width: int, into: Changes, at: int) -> bool:
    """Round the scratch row `change` into line `at`. Returns whether it is more than zeros."""
    peaks = zeros()
    for column in range(0, width, LANES):
        peaks = larger(peaks, magnitude(load(change, column)))
    peak = largest(peaks)
    unit = np.float32((_SMALLEST if peak < _SMALLEST else peak) / 127)
    into[at, _ROW], into[at, _UNIT] = row, unit.view(np.uint32)
    steps, steps_a_unit = row_address(into, at) + 4 * _STEPS, np.float32(1) / unit
    for column in range(0, width, LANES):
        store_bytes(steps + column, load(change, column) * steps_a_unit)
    return bool(peak != 0)


@inlined
def _add_line(line: int, sign: np.float32, row: int, width: int) -> None:
    unit, steps = (
        sign * np.uint32(load_uint32(line + 4 * _UNIT)).view(np.float32),
        line + 4 * _STEPS,
    )
    for column in range(0, width, LANES):
        store(row, column, multiply_add(unit, load_bytes(steps + column), load(row, column)))


@kernel
def _find(trained: Floats, agreed: Floats, rows: Ints, scratch: Floats, into: Changes) -> int:
    count, change, width = 0, row_address(scratch, 0), agreed.shape[1]
    for i in range(len(rows)):
        coming = rows[min(i + _AHEAD, len(rows) - 1)]
        prefetch_row(row_address(trained, coming), width)
        prefetch_row(row_address(agreed, coming), width)
        now, before = row_address(trained, rows[i]), row_address(agreed, rows[i])
        for column in range(0, width, LANES):
            store(change, column, load(now, column) - load(before, column))
        count += _write(rows[i], change, width, into, count)
    return count


@kernel
def _merge(lines: Ints, stops: Ints, chain: Ints, scratch: Floats, into: Changes) -> int:
    """`lines` has the address of each shard's next one.

    Changes that cancel out keep a line, so that the shards that made them reset the row.
    """
    width = scratch.shape[1]
    for count in range(len(into)):
        row, last = _NO_ROW, 0
        for shard in range(len(lines)):
            if lines[shard] < stops[shard]:
                row = min(row, int(np.int64(load_uint32(lines[shard]))))
        if row == _NO_ROW:
            return count
        for shard in range(len(lines)):
            if lines[shard] < stops[shard] and load_uint32(lines[shard]) == row:
                last += 1
                for column in range(0, width, LANES):
                    store(row_address(scratch, last), column, zeros())
                _add_line(lines[shard], np.float32(1), row_address(scratch, last), width)
                lines[shard] += into.strides[0]
        merging.merge(scratch, chain, last, OVERLAP)
        _write(row, row_address(scratch, last), width, into, count)
    return len(into)


@kernel
def _add(changes: Changes, table: Floats, sign: np.float32) -> None:
    for i in range(len(changes)):
        coming = changes[min(i + _AHEAD, len(changes) - 1), _ROW]
        prefetch_row(row_address(table, coming), table.shape[1])
        _add_line(
            row_address(changes, i), sign, row_address(table, changes[i, _ROW]), table.shape[1]
        )


@kernel
def _copy_changed(changes: Changes, source: Floats, into: Floats) -> None:
    for i in range(len(changes)):
        coming, row = changes[min(i + _AHEAD, len(changes) - 1), _ROW], changes[i, _ROW]
        prefetch_row(row_address(into, coming), into.shape[1])
        copy_row(row_address(source, row), row_address(into, row), into.shape[1])
