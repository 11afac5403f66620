"""Prefetches, and the atomic counters through which threads share out work without locks."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..arrays import Floats, Ints
from .compiling import inlined, keep_loops_rolled

CACHE_LINE = 64


@intrinsic
def prefetch(typing: Any, address: Any) -> Any:
    """Start loading the cache line at an integer address. A wrong address does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        keep_loops_rolled(builder)
        int32, pointer = ir.IntType(32), cgutils.voidptr_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for_writing, keep_nearest, is_data = int32(1), int32(3), int32(1)
        line = builder.inttoptr(values[0], pointer)
        builder.call(function, [line, for_writing, keep_nearest, is_data])

    return types.void(types.int64), generate


@inlined
def address_of(array: np.ndarray, row: int) -> int:
    return int(np.int64(array.ctypes.data)) + row * array.strides[0]


@inlined
def prefetch_span(address: int, size: int) -> None:
    stop = address + size
    while address < stop:
        prefetch(address)
        address += CACHE_LINE


@inlined
def prefetch_row(rows: Floats, row: int) -> None:
    prefetch_span(address_of(rows, row), rows.strides[0])


# A queue of rows to prefetch is a ring of addresses, followed by these cells. Asking for many rows
# at once stalls the CPU; taking one off now and then hides their wait behind arithmetic.
_RING = 256
_PUSHED, _TAKEN, _ROW_SIZE = _RING, _RING + 1, _RING + 2


def new_queue(width: int) -> Ints:
    queue = np.zeros(_RING + CACHE_LINE, np.int64)
    queue[_ROW_SIZE] = 4 * width
    return queue


@inlined
def enqueue(queue: Ints, rows: Floats, row: int) -> None:
    queue[queue[_PUSHED] & (_RING - 1)] = address_of(rows, row)
    queue[_PUSHED] += 1


@inlined
def prefetch_next(queue: Ints) -> None:
    if queue[_TAKEN] < queue[_PUSHED]:
        prefetch_span(queue[queue[_TAKEN] & (_RING - 1)], queue[_ROW_SIZE])
        queue[_TAKEN] += 1


@inlined
def catch_up(queue: Ints, backlog: int) -> None:
    while queue[_PUSHED] - queue[_TAKEN] > backlog:
        prefetch_next(queue)


def _cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    keep_loops_rolled(builder)
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


@intrinsic
def fetch_add(typing: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to an int64 atomically, and return what it was."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cell = _cell(context, builder, signature, values)
        return builder.atomic_rmw("add", cell, values[2], "seq_cst")

    return types.int64(counters, types.intp, types.int64), generate


@intrinsic
def peek(typing: Any, counters: Any, index: Any) -> Any:
    """Read an int64 that another thread may be writing."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_cell(context, builder, signature, values), "acquire", 8)

    return types.int64(counters, types.intp), generate
