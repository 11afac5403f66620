"""Floats to and from signed bytes, a register at a time, at integer addresses."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .lanes import LANES, ROW, call

_BYTES, _INTEGERS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (8, 32))


@intrinsic
def load_uint32(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(builder.inttoptr(values[0], ir.IntType(32).as_pointer()), align=1)

    return types.uint32(types.int64), generate


@intrinsic
def load_bytes(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(builder.inttoptr(values[0], _BYTES.as_pointer()), align=1)
        return builder.sitofp(loaded, ROW.llvm)

    return ROW(types.int64), generate


@intrinsic
def store_bytes(typing: Any, address: Any, floats: Any) -> Any:
    """Each to its nearest integer, which must fit."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rounded = builder.fptosi(call(builder, "rint", values[1]), _INTEGERS)
        pointer = builder.inttoptr(values[0], _BYTES.as_pointer())
        builder.store(builder.trunc(rounded, _BYTES), pointer, align=1)

    return types.void(types.int64, ROW), generate


# Floats that are not negative order as their bits do, with NaN on top. So these two keep a NaN.


@intrinsic
def larger(typing: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        x, y = (builder.bitcast(value, _INTEGERS) for value in values)
        return builder.select(builder.icmp_signed(">", x, y), *values)

    return ROW(ROW, ROW), generate


@intrinsic
def largest(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, name = ir.FunctionType(ir.IntType(32), [_INTEGERS]), "llvm.vector.reduce.smax"
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"{name}.v{LANES}i32")
        top = builder.call(reduce, [builder.bitcast(values[0], _INTEGERS)])
        return builder.bitcast(top, ir.FloatType())

    return types.float32(ROW), generate
