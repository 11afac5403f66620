"""Prefetches, and the atomic counters through which threads share out work without locks."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiling import Compiled, inlined, mark_rolled

CACHE_LINE = 64


def _prefetcher(lines: int, for_writing: bool = False) -> Any:
    @intrinsic
    def prefetch(typing: Any, address: Any) -> Any:
        """Start loading cache lines from an integer address. A wrong address does no harm."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            mark_rolled(builder)
            int32, pointer = ir.IntType(32), cgutils.voidptr_t
            kind = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
            function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
            intent, keep_nearest, is_data = int32(int(for_writing)), int32(3), int32(1)
            for line in range(lines):
                at = builder.add(values[0], values[0].type(line * CACHE_LINE))
                line_start = builder.inttoptr(at, pointer)
                builder.call(function, [line_start, intent, keep_nearest, is_data])

        return types.void(types.int64), generate

    return prefetch


# Six lines hold the list of a long word's parts, wherever in a line it starts.
prefetch, prefetch_six = _prefetcher(1), _prefetcher(6)


@intrinsic
def address_of(typing: Any, array: Any, row: Any) -> Any:
    """Where `array[row]` is, or would be. As a function, it would be compiled for every dtype."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(array)(context, builder, values[0])
        offset = builder.mul(values[1], builder.extract_value(view.strides, 0))
        return builder.add(builder.ptrtoint(view.data, offset.type), offset)

    return types.int64(array, types.int64), generate


def _row_prefetcher(for_writing: bool) -> Compiled:
    one_line, seven_lines = _prefetcher(1, for_writing), _prefetcher(7, for_writing)

    def prefetch_row(address: int, width: int) -> None:
        stop, address = address + 4 * width, address & -CACHE_LINE
        while address + 6 * CACHE_LINE < stop:  # a row of the default size is seven lines
            seven_lines(address)
            address += 7 * CACHE_LINE
        while address < stop:
            one_line(address)
            address += CACHE_LINE

    return inlined(prefetch_row)


# A claim takes memory out of other cores' caches, so it is only for what is about to be written.
prefetch_row, claim_row = _row_prefetcher(False), _row_prefetcher(True)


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
