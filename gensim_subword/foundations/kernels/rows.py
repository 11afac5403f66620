"""Adding many rows into one vector, and one vector's change into many rows.

A *slot* is two rows of scratch memory: a vector as it is now, and as it was gathered.
"""

import numpy as np
from numba import types

from ..arrays import Floats
from .compiling import Compiled, inlined, keep_loops_rolled
from .lanes import LANES, ROW, loader, multiply_add, store, zeroer

# A vector is the sum of `weight * rows[row]` over its parts. When the vector changes, each part's
# row moves by `rate` times as much.
PART = np.dtype([("row", np.uint32), ("weight", np.float32), ("rate", np.float32)])


def _strip_routines(registers: int) -> tuple[Compiled, Compiled]:
    """Routines that keep a strip of columns in registers while they visit every part.

    Each does as many whole strips as fit from column `at`, and returns where it stopped.
    """
    kind, floats = types.UniTuple(ROW, registers), registers * LANES
    load, zeros = loader(kind), zeroer(kind)

    def gather(rows: Floats, parts: np.ndarray, held: Floats, slot: int, at: int) -> int:
        for _ in range(np.uint64(rows.shape[1] - at) // np.uint64(floats)):
            strip = zeros()
            for i in range(len(parts)):
                strip = multiply_add(parts[i].weight, load(rows, parts[i].row, at), strip)
            store(held, slot, at, strip)
            store(held, slot + 1, at, strip)
            at += floats
        return at

    def scatter(rows: Floats, parts: np.ndarray, held: Floats, slot: int, at: int) -> int:
        for _ in range(np.uint64(rows.shape[1] - at) // np.uint64(floats)):
            change = multiply_add(-1.0, load(held, slot + 1, at), load(held, slot, at))
            for i in range(len(parts)):
                row = parts[i].row
                store(rows, row, at, multiply_add(parts[i].rate, change, load(rows, row, at)))
            at += floats
        return at

    return inlined(gather), inlined(scatter)


# The widest strip is a whole row of the default 100 dimensions, and leaves AVX2 three registers.
_gather_wide, _scatter_wide = _strip_routines(-(-100 // LANES))
_gather_middle, _scatter_middle = _strip_routines(4)
_gather_narrow, _scatter_narrow = _strip_routines(1)


@inlined
def gather(rows: Floats, parts: np.ndarray, held: Floats, slot: int) -> None:
    """Compose the parts' vector into a slot."""
    keep_loops_rolled()
    at = _gather_wide(rows, parts, held, slot, 0)
    _gather_narrow(rows, parts, held, slot, _gather_middle(rows, parts, held, slot, at))


@inlined
def scatter(rows: Floats, parts: np.ndarray, held: Floats, slot: int) -> None:
    """Spread what a slot has learned since it was gathered over the parts."""
    keep_loops_rolled()
    at = _scatter_wide(rows, parts, held, slot, 0)
    _scatter_narrow(rows, parts, held, slot, _scatter_middle(rows, parts, held, slot, at))
