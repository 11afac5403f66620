"""Arithmetic on whole rows, given by their addresses: sums of many, and products with six."""

import numpy as np
from numba import types

from ..arrays import Floats, Ints
from .addresses import (
    add_products,
    load,
    load_each,
    load_part,
    row_address,
    store_part,
    store_scores,
    strip_access,
)
from .compiling import Compiled, inlined, keep_loops_rolled
from .lanes import LANES, ROW, multiply_add, total, totals, zeroer, zeros
from .prefetch_queue import fetch_next

Tables = Floats | tuple[Floats, ...]  # a tuple's rows are numbered as if stacked

# A vector is the sum of `weight * rows[row]` over its parts. When the vector changes, each part's
# row moves by `rate` times as much.
PART = np.dtype([("row", np.uint32), ("weight", np.float32), ("rate", np.float32)])

# Six targets and their six changes, with an input, fill the sixteen registers of AVX2. It is also
# the default's count: one word and five negatives.
TARGETS = 6
Targets = tuple[int, ...]
zero_for_each_target = zeroer(types.UniTuple(ROW, TARGETS))


def _strip_routines(registers: int) -> tuple[Compiled, Compiled]:
    """Routines that keep a strip of columns in registers while they visit every part.

    Each does as many strips as are needed from column `at`, and returns where it stopped.
    """
    load, store, load_part, store_part = strip_access(registers)
    zeros = zeroer(types.UniTuple(ROW, registers) if registers > 1 else ROW)
    floats = registers * LANES

    def gather(rows: Tables, parts: np.ndarray, width: int, now: int, origin: int, at: int) -> int:
        while at + floats - LANES < width:
            strip = zeros()
            for i in range(len(parts)):
                row = load_part(row_address(rows, parts[i].row), at, width)
                strip = multiply_add(parts[i].weight, row, strip)
            store(now, at, strip)
            store(origin, at, strip)
            at += floats
        return at

    def scatter(rows: Tables, parts: np.ndarray, width: int, now: int, origin: int, at: int) -> int:
        while at + floats - LANES < width:
            change = multiply_add(-1.0, load(origin, at), load(now, at))
            for i in range(len(parts)):
                row = row_address(rows, parts[i].row)
                moved = multiply_add(parts[i].rate, change, load_part(row, at, width))
                store_part(row, at, width, moved)
            at += floats
        return at

    return inlined(gather), inlined(scatter)


# The widest strip is a whole row of the default 100 dimensions, and leaves AVX2 three registers.
_WIDE = -(-100 // LANES)
_load_wide, _store_wide = strip_access(_WIDE)[2:]
_gather_wide, _scatter_wide = _strip_routines(_WIDE)
_gather_middle, _scatter_middle = _strip_routines(4)
_gather_narrow, _scatter_narrow = _strip_routines(1)


@inlined
def gather(rows: Tables, parts: np.ndarray, width: int, now: int, origin: int) -> None:
    """Write the parts' vector to two scratch rows: one to train, and one to compare that with."""
    keep_loops_rolled()
    at = _gather_wide(rows, parts, width, now, origin, 0)
    at = _gather_middle(rows, parts, width, now, origin, at)
    _gather_narrow(rows, parts, width, now, origin, at)


@inlined
def scatter(rows: Tables, parts: np.ndarray, width: int, now: int, origin: int) -> None:
    """Spread what a vector has learned since it was gathered over its parts."""
    keep_loops_rolled()
    at = _scatter_wide(rows, parts, width, now, origin, 0)
    at = _scatter_middle(rows, parts, width, now, origin, at)
    _scatter_narrow(rows, parts, width, now, origin, at)


@inlined
def copy_row(source: int, into: int, width: int) -> None:
    at = 0
    while at + (_WIDE - 1) * LANES < width:
        _store_wide(into, at, width, _load_wide(source, at, width))
        at += _WIDE * LANES
    while at < width:
        store_part(into, at, width, load_part(source, at, width))
        at += LANES


@inlined
def add_row(scale: float, source: int, into: int, width: int) -> None:
    at = 0
    while at + (_WIDE - 1) * LANES < width:
        added = multiply_add(scale, _load_wide(source, at, width), _load_wide(into, at, width))
        _store_wide(into, at, width, added)
        at += _WIDE * LANES
    while at < width:
        added = multiply_add(scale, load_part(source, at, width), load_part(into, at, width))
        store_part(into, at, width, added)
        at += LANES


@inlined
def squared_length(scratch_row: int, width: int) -> float:
    squares = zeros()
    for at in range(0, width, LANES):
        squares = multiply_add(load(scratch_row, at), load(scratch_row, at), squares)
    return total(squares)


@inlined
def target_addresses(tables: Tables, rows: Ints) -> Targets:
    return (
        row_address(tables, rows[0]), row_address(tables, rows[1]), row_address(tables, rows[2]),
        row_address(tables, rows[3]), row_address(tables, rows[4]), row_address(tables, rows[5]),
    )  # fmt: skip


@inlined
def for_each_target(numbers: Floats, i: int) -> tuple[float, ...]:
    return numbers[i, 0], numbers[i, 1], numbers[i, 2], numbers[i, 3], numbers[i, 4], numbers[i, 5]


@inlined
def dot_products(
    inputs: Ints, count: int, targets: Targets, width: int, products: Floats, queue: Ints
) -> None:
    """Each input's product with each target. Two at a time, a target is read half as often."""
    whole = width & -LANES
    for i in range(0, count - 1, 2):
        fetch_next(queue)
        first = second = zero_for_each_target()
        pair, at = (inputs[i], inputs[i + 1]), 0
        while at < whole:
            first, second = add_products(targets, at, at + LANES, pair, (first, second))
            at += LANES
        if at < width:
            first, second = add_products(targets, at, width, pair, (first, second))
        store_scores(row_address(products, i), totals(first))
        store_scores(row_address(products, i + 1), totals(second))
    if count & 1:
        last, x, at = zero_for_each_target(), inputs[count - 1], 0
        while at < whole:
            last = multiply_add(load(x, at), load_each(targets, at, at + LANES), last)
            at += LANES
        if at < width:
            last = multiply_add(load(x, at), load_each(targets, at, width), last)
        store_scores(row_address(products, count - 1), totals(last))
    fetch_next(queue)
