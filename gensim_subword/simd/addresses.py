"""Rows by their addresses, and moving their columns to and from registers.

A model's rows lie end to end, as gensim has them, so a row's last register is only partly its own.
Scratch rows are padded to whole registers.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiling import mark_rolled
from .lanes import LANES, ROW, SCORES, broadcast, call, pack, shuffle, unpack

_INT32 = ir.IntType(32)
_SHORT = 4  # floats in the narrowest register, and in the end of a row of 100 dimensions


@intrinsic
def row_address(typing: Any, tables: Any, row: Any) -> Any:
    """Where a row is, in one array or in a tuple of them that are numbered as if stacked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mark_rolled(builder)
        kinds = tables if isinstance(tables, types.BaseTuple) else [tables]
        row, arrays = values[1], unpack(builder, values[0], tables)
        # Selects, since no branch could guess the table. An origin is where row 0 would be.
        first, origin, stride = row.type(0), None, None
        for kind, value in zip(kinds, arrays, strict=True):
            table = context.make_array(kind)(context, builder, value)
            own_stride = builder.extract_value(table.strides, 0)
            start = builder.ptrtoint(table.data, row.type)
            own_origin = builder.sub(start, builder.mul(first, own_stride))
            reached = builder.icmp_unsigned(">=", row, first)
            origin = builder.select(reached, own_origin, origin or own_origin)
            stride = builder.select(reached, own_stride, stride or own_stride)
            first = builder.add(first, builder.extract_value(table.shape, 0))
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, row, first)
        return builder.add(origin, builder.mul(row, stride))

    return types.int64(tables, types.int64), generate


def _pointer(builder: Any, address: Any, column: Any) -> Any:
    floats = builder.inttoptr(address, ir.FloatType().as_pointer())
    return builder.bitcast(builder.gep(floats, [column]), ROW.llvm.as_pointer())


def _masked(builder: Any, name: str, left: Any, pointer: Any, value: Any = None) -> Any:
    """LLVM's masked load or store of the first `left` lanes. The others' memory is not touched."""
    lanes = ir.VectorType(_INT32, LANES)
    limit = broadcast(builder, builder.trunc(left, _INT32), lanes)
    arguments = [pointer, _INT32(4), builder.icmp_signed("<", lanes(list(range(LANES))), limit)]
    arguments = [*arguments, ROW.llvm(None)] if value is None else [value, *arguments]
    kind = ir.FunctionType(
        ROW.llvm if value is None else ir.VoidType(), [a.type for a in arguments]
    )
    name = f"llvm.masked.{name}.v{LANES}f32.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _by_lanes_left(builder: Any, left: Any, *emitters: Callable[[], Any]) -> list[Any]:
    """Emit for a whole register, a short one, or any part.

    A mask is the last resort: a masked load waits for the cache lines of its unused lanes too.
    """
    whole, short, part, end = (builder.append_basic_block() for _ in range(4))
    lanes = builder.select(builder.icmp_signed("<", left, left.type(LANES)), left, left.type(LANES))
    switch, results = builder.switch(lanes, part), []
    switch.add_case(left.type(LANES), whole)
    switch.add_case(left.type(_SHORT), short)
    for block, emit in zip((whole, short, part), emitters, strict=True):
        builder.position_at_end(block)
        results.append(emit())
        builder.branch(end)
    builder.position_at_end(end)
    joined = [builder.phi(ROW.llvm) for _ in results[0]]
    for block, result in zip((whole, short, part), results, strict=True):
        for phi, value in zip(joined, result, strict=True):
            phi.add_incoming(value, block)
    return joined


def _load_parts(builder: Any, pointers: list[Any], left: Any) -> list[Any]:
    short = ir.VectorType(ir.FloatType(), _SHORT)

    def load_short(pointer: Any) -> Any:
        low = builder.load(builder.bitcast(pointer, short.as_pointer()), align=4)
        return shuffle(builder, low, short(None), [min(i, _SHORT) for i in range(LANES)])

    return _by_lanes_left(
        builder,
        left,
        lambda: [builder.load(pointer, align=4) for pointer in pointers],
        lambda: list(map(load_short, pointers)),
        lambda: [_masked(builder, "load", left, pointer) for pointer in pointers],
    )


def _store_part(builder: Any, pointer: Any, left: Any, value: Any) -> None:
    def store(lanes: int) -> list[Any]:
        low = shuffle(builder, value, value, range(lanes))
        builder.store(low, builder.bitcast(pointer, low.type.as_pointer()), align=4)
        return []

    def store_masked() -> list[Any]:
        _masked(builder, "store", left, pointer, value)
        return []

    _by_lanes_left(builder, left, lambda: store(LANES), lambda: store(_SHORT), store_masked)


def _strip(builder: Any, address: Any, column: Any, registers: int) -> list[Any]:
    starts = (builder.add(column, column.type(i * LANES)) for i in range(registers))
    return [_pointer(builder, address, start) for start in starts]


def _kind(registers: int) -> Any:
    return ROW if registers == 1 else types.UniTuple(ROW, registers)


def strip_access(registers: int) -> tuple[Any, ...]:
    """`load`, `store`, `load_part` and `store_part` for some registers side by side in one row.

    The last two take the row's width, which may end within the last register.
    """
    kind, word = _kind(registers), types.int64

    def last_lanes(builder: Any, column: Any, width: Any) -> Any:
        return builder.sub(builder.sub(width, column), width.type((registers - 1) * LANES))

    def load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointers = _strip(builder, values[0], values[1], registers)
        partial = len(values) > 2
        loaded = [builder.load(pointer, align=4) for pointer in pointers[: registers - partial]]
        if partial:
            loaded += _load_parts(builder, pointers[-1:], last_lanes(builder, *values[1:]))
        return pack(builder, loaded, kind)

    def store(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointers, partial = _strip(builder, values[0], values[1], registers), len(values) > 3
        stored = unpack(builder, values[-1], kind)
        for pointer, value in zip(pointers[: registers - partial], stored, strict=False):
            builder.store(value, pointer, align=4)
        if partial:
            _store_part(builder, pointers[-1], last_lanes(builder, *values[1:3]), stored[-1])

    return (
        intrinsic(lambda _, row, column: (kind(word, word), load)),
        intrinsic(lambda _, row, column, value: (types.void(word, word, kind), store)),
        intrinsic(lambda _, row, column, width: (kind(word, word, word), load)),
        intrinsic(lambda _, row, column, width, value: (types.void(word, word, word, kind), store)),
    )


load, store, load_part, store_part = strip_access(1)


@intrinsic
def load_each(typing: Any, rows: Any, column: Any, width: Any) -> Any:
    """`load_part` from each of some rows."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointers = [_pointer(builder, row, values[1]) for row in unpack(builder, values[0], rows)]
        loaded = _load_parts(builder, pointers, builder.sub(values[2], values[1]))
        return cgutils.pack_array(builder, loaded)

    return _kind(rows.count)(rows, types.int64, types.int64), generate


@intrinsic
def add_products(typing: Any, rows: Any, column: Any, width: Any, vectors: Any, sums: Any) -> Any:
    """Add to `sums[v][r]` the product of scratch vector v and row r, in one register's columns.

    It finishes with each row before it loads the next, or AVX2 would run out of registers.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        at, left = values[1], builder.sub(values[2], values[1])
        loaded = [
            builder.load(_pointer(builder, v, at), align=4)
            for v in unpack(builder, values[3], vectors)
        ]
        totals = [unpack(builder, each, sums.dtype) for each in unpack(builder, values[4], sums)]
        for r, row in enumerate(unpack(builder, values[0], rows)):
            (part,) = _load_parts(builder, [_pointer(builder, row, at)], left)
            for vector, total in zip(loaded, totals, strict=True):
                total[r] = call(builder, "fmuladd", vector, part, total[r])
        return pack(builder, [pack(builder, total, sums.dtype) for total in totals], sums)

    return sums(rows, types.int64, types.int64, vectors, sums), generate


@intrinsic
def add_to_each(typing: Any, rows: Any, column: Any, width: Any, changes: Any) -> Any:
    """Add to some rows one after another, so that a row may be among them twice."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        left, added = builder.sub(values[2], values[1]), unpack(builder, values[3], changes)
        for row, change in zip(unpack(builder, values[0], rows), added, strict=True):
            pointer = _pointer(builder, row, values[1])
            (old,) = _load_parts(builder, [pointer], left)
            _store_part(builder, pointer, left, builder.fadd(old, change))

    return types.void(rows, types.int64, types.int64, changes), generate


@intrinsic
def load_scores(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(builder.inttoptr(values[0], SCORES.llvm.as_pointer()), align=4)

    return SCORES(types.int64), generate


@intrinsic
def store_scores(typing: Any, address: Any, scores: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[1], builder.inttoptr(values[0], SCORES.llvm.as_pointer()), align=4)

    return types.void(types.int64, SCORES), generate
