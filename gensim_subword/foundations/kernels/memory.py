"""Prefetches, and the atomic counters through which threads share out work without locks."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..arrays import Floats
from .compiling import inlined, mark_rolled

CACHE_LINE = 64


def _prefetcher(lines: int) -> Any:
    @intrinsic
    def prefetch(typing: Any, address: Any) -> Any:
        """Start loading cache lines from an integer address. A wrong address does no harm."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            mark_rolled(builder)
            int32, pointer = ir.IntType(32), cgutils.voidptr_t
            kind = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
            function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
            for_writing, keep_nearest, is_data = int32(1), int32(3), int32(1)
            for line in range(lines):
                at = builder.add(values[0], values[0].type(line * CACHE_LINE))
                line_start = builder.inttoptr(at, pointer)
                builder.call(function, [line_start, for_writing, keep_nearest, is_data])

        return types.void(types.int64), generate

    return prefetch


prefetch, prefetch_four, _prefetch_seven = _prefetcher(1), _prefetcher(4), _prefetcher(7)


@inlined
def address_of(array: np.ndarray, row: int) -> int:
    return int(np.int64(array.ctypes.data)) + row * array.strides[0]


@inlined
def prefetch_row(rows: Floats, row: int) -> None:
    address, stop = address_of(rows, row), address_of(rows, row + 1)
    while address + 6 * CACHE_LINE < stop:  # a row of the default size is seven lines
        _prefetch_seven(address)
        address += 7 * CACHE_LINE
    while address < stop:
        prefetch(address)
        address += CACHE_LINE


def _cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    mark_rolled(builder)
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
