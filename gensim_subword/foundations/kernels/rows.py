"""Adding many rows into one vector, and one vector's change into many rows.

A *slot* is two rows of scratch memory: a vector as it is now, and as it was gathered. A part
whose row is numbered past the end of its table is a copy in that scratch memory.
"""

import numpy as np
from numba import types

from ..arrays import Floats
from .compiling import Compiled, inlined, keep_loops_rolled
from .lanes import LANES, ROW, load, loader, multiply_add, row_of, store, zeroer

# A vector is the sum of `weight * rows[row]` over its parts. When the vector changes, each part's
# row moves by `rate` times as much.
PART = np.dtype([("row", np.uint32), ("weight", np.float32), ("rate", np.float32)])


def _strip_routines(registers: int) -> tuple[Compiled, Compiled]:
    """Routines that keep a strip of columns in registers while they visit every part.

    Each does as many whole strips as fit from column `at`, and returns where it stopped.
    """
    kind, floats = types.UniTuple(ROW, registers), registers * LANES
    load_strip, zeros = loader(kind), zeroer(kind)

    def compose(
        rows: Floats, parts: np.ndarray, into: Floats, i: int, spare: Floats, j: int, at: int
    ) -> int:
        for _ in range(np.uint64(rows.shape[1] - at) // np.uint64(floats)):
            strip = zeros()
            for part in range(len(parts)):
                row = row_of(rows, into, parts[part].row)
                strip = multiply_add(parts[part].weight, load_strip(row, 0, at), strip)
            store(into, i, at, strip)
            store(spare, j, at, strip)
            at += floats
        return at

    def scatter(rows: Floats, parts: np.ndarray, held: Floats, slot: int, at: int) -> int:
        for _ in range(np.uint64(rows.shape[1] - at) // np.uint64(floats)):
            change = multiply_add(-1.0, load_strip(held, slot + 1, at), load_strip(held, slot, at))
            for i in range(len(parts)):
                row = row_of(rows, held, parts[i].row)
                store(row, 0, at, multiply_add(parts[i].rate, change, load_strip(row, 0, at)))
            at += floats
        return at

    return inlined(compose), inlined(scatter)


# The widest strip is a whole row of the default 100 dimensions, and leaves AVX2 three registers.
_WIDE = -(-100 // LANES)
_load_wide = loader(types.UniTuple(ROW, _WIDE))
_compose_wide, _scatter_wide = _strip_routines(_WIDE)
_compose_middle, _scatter_middle = _strip_routines(4)
_compose_narrow, _scatter_narrow = _strip_routines(1)


@inlined
def compose(rows: Floats, parts: np.ndarray, into: Floats, i: int, spare: Floats, j: int) -> None:
    """Write the parts' vector to both `into[i]` and `spare[j]`."""
    keep_loops_rolled()
    at = _compose_wide(rows, parts, into, i, spare, j, 0)
    at = _compose_middle(rows, parts, into, i, spare, j, at)
    _compose_narrow(rows, parts, into, i, spare, j, at)


@inlined
def gather(rows: Floats, parts: np.ndarray, held: Floats, slot: int) -> None:
    """Compose the parts' vector into a slot."""
    compose(rows, parts, held, slot, held, slot + 1)


@inlined
def scatter(rows: Floats, parts: np.ndarray, held: Floats, slot: int) -> None:
    """Spread what a slot has learned since it was gathered over the parts."""
    keep_loops_rolled()
    at = _scatter_wide(rows, parts, held, slot, 0)
    _scatter_narrow(rows, parts, held, slot, _scatter_middle(rows, parts, held, slot, at))


# In these two, wide strips save reproducible training 1 to 2% of its time.
@inlined
def copy_row(source: Floats, i: int, into: Floats, j: int) -> None:
    at = 0
    while at + _WIDE * LANES <= into.shape[1]:
        store(into, j, at, _load_wide(source, i, at))
        at += _WIDE * LANES
    while at < into.shape[1]:
        store(into, j, at, load(source, i, at))
        at += LANES


@inlined
def add_row(scale: np.float32, source: Floats, i: int, into: Floats, j: int) -> None:
    at = 0
    while at + _WIDE * LANES <= into.shape[1]:
        store(into, j, at, multiply_add(scale, _load_wide(source, i, at), _load_wide(into, j, at)))
        at += _WIDE * LANES
    while at < into.shape[1]:
        store(into, j, at, multiply_add(scale, load(source, i, at), load(into, j, at)))
        at += LANES
