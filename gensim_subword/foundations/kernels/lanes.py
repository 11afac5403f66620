"""SIMD arithmetic for kernels, over LLVM's generic vectors, which it lowers to any CPU.

numba's own loop vectoriser cannot keep a dozen sums in registers; with these it need not try.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .compiling import mark_rolled


def _has_avx512() -> bool:
    if numba.config.CPU_FEATURES is not None:
        return "+avx512f" in numba.config.CPU_FEATURES
    if numba.config.CPU_NAME is not None:
        return False
    return bool(llvmlite.binding.get_host_cpu_features().get("avx512f", False))


# Floats in a register. Rows are padded to a multiple of it.
LANES = 16 if _has_avx512() else 8
# The lanes of the short vector that holds one score for each target of a step.
SCORE_LANES = 8


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        self.llvm = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"float32x{width}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


ROW, SCORES = Vector(LANES), Vector(SCORE_LANES)


def _shuffle(builder: Any, left: Any, right: Any, picks: Sequence[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), list(picks))
    return builder.shuffle_vector(left, right, mask)


def _broadcast(builder: Any, scalar: Any, vector: Vector) -> Any:
    one = builder.insert_element(vector.llvm(ir.Undefined), scalar, ir.IntType(32)(0))
    return _shuffle(builder, one, one, [0] * vector.width)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    name = f"llvm.{name}.v{kind.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), vectors)


def _registers(kind: Any) -> tuple[Vector, int]:
    """A value is one vector, or a tuple of them side by side."""
    return (kind.dtype, kind.count) if isinstance(kind, types.UniTuple) else (kind, 1)


def _unpack(builder: Any, kind: Any, value: Any) -> list[Any]:
    return cgutils.unpack_tuple(builder, value) if isinstance(kind, types.UniTuple) else [value]


def _pack(builder: Any, kind: Any, values: list[Any]) -> Any:
    return cgutils.pack_array(builder, values) if isinstance(kind, types.UniTuple) else values[0]


def _is_simd(kind: Any) -> bool:
    return isinstance(_registers(kind)[0], Vector)


def _addresses(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> list[Any]:
    """Point at each register's place from `matrix[row, column]`, honouring bounds checks."""
    mark_rolled(builder)
    vector, count = _registers(kind)
    matrix = context.make_array(signature.args[0])(context, builder, values[0])
    row, column = (context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2))
    height, width = cgutils.unpack_tuple(builder, matrix.shape)
    if context.enable_boundscheck:
        last = builder.add(column, column.type(vector.width * count - 1))
        for index, limit in (row, height), (column, width), (last, width):
            cgutils.do_boundscheck(context, builder, index, limit)
    first = builder.gep(builder.gep(matrix.data, [builder.mul(row, width)]), [column])
    places = (builder.gep(first, [column.type(i * vector.width)]) for i in range(count))
    return [builder.bitcast(place, vector.llvm.as_pointer()) for place in places]


def _is_matrix(kind: Any) -> bool:
    return (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


@intrinsic
def row_of(typing: Any, upper: Any, lower: Any, row: Any) -> Any:
    """A one-row view into two equally wide matrices, numbered as if stacked. It does not branch."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view, other = (context.make_array(upper)(context, builder, value) for value in values[:2])
        row, (height, width) = values[2], cgutils.unpack_tuple(builder, view.shape)
        if context.enable_boundscheck:
            both = builder.add(height, builder.extract_value(other.shape, 0))
            cgutils.do_boundscheck(context, builder, row, both)
        lower_start = builder.gep(other.data, [builder.neg(builder.mul(height, width))])
        start = builder.select(builder.icmp_unsigned("<", row, height), view.data, lower_start)
        view.data = builder.gep(start, [builder.mul(row, width)])
        view.shape = cgutils.pack_array(builder, [height.type(1), width])
        return view._getvalue()

    return (upper(upper, upper, types.intp), generate) if _is_matrix(upper) else None


def loader(kind: Any) -> Any:
    @intrinsic
    def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            places = _addresses(context, builder, signature, values, kind)
            return _pack(builder, kind, [builder.load(place, align=4) for place in places])

        return (kind(matrix, row, column), generate) if _is_matrix(matrix) else None

    return load


def zeroer(kind: Any) -> Any:
    vector, count = _registers(kind)

    @intrinsic
    def zeros(typing: Any) -> Any:
        return kind(), lambda _, builder, *__: _pack(builder, kind, [vector.llvm(None)] * count)

    return zeros


load, load_scores = loader(ROW), loader(SCORES)
zeros, zero_scores = zeroer(ROW), zeroer(SCORES)


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        places = _addresses(context, builder, signature, values, kind)
        for value, place in zip(_unpack(builder, kind, values[3]), places, strict=True):
            builder.store(value, place, align=4)

    return (types.void(matrix, row, column, kind), generate) if _is_matrix(matrix) else None


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    """Type an operation on each lane; a scalar operand goes to every lane."""
    result = next(filter(_is_simd, kinds))
    vector, count = _registers(result)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [
            _unpack(builder, kind, value)
            if _is_simd(kind)
            else [_broadcast(builder, context.cast(builder, value, kind, types.float32), vector)]
            * count
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return _pack(builder, result, [emit(builder, *row) for row in zip(*operands, strict=True)])

    return result(*kinds), generate


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    return _lanewise(lambda builder, *abc: _call(builder, "fmuladd", *abc), a, b, c)


@intrinsic
def magnitude(typing: Any, a: Any) -> Any:
    return _lanewise(lambda builder, a: _call(builder, "fabs", a), a)


@intrinsic
def if_positive(typing: Any, test: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, test: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", test, test.type(None)), then, otherwise)

    return _lanewise(emit, test, then, otherwise)


@intrinsic
def at_least(typing: Any, floor: Any, a: Any) -> Any:
    """The larger of the two; a NaN in `a` comes through, so that divergence is seen."""

    def emit(builder: Any, floor: Any, a: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", floor, a), floor, a)

    return _lanewise(emit, floor, a)


@intrinsic
def shift_into_exponent(typing: Any, a: Any) -> Any:
    """Make each lane's lowest nine bits the sign and exponent of a new float."""

    def emit(builder: Any, a: Any) -> Any:
        bits = ir.VectorType(ir.IntType(32), a.type.count)
        shifted = builder.shl(builder.bitcast(a, bits), bits([23] * bits.count))
        return builder.bitcast(shifted, a.type)

    return _lanewise(emit, a)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Define an operator directly: with `overload`, numba would compile a function for each use."""

    @type_callable(operation)
    def result_type(typing: Any) -> Any:
        return lambda a, b: next((kind for kind in (a, b) if isinstance(kind, Vector)), None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _, apply = _lanewise(lambda _, a, b: getattr(builder, instruction)(a, b), *signature.args)
        return apply(context, builder, signature, values)

    for kinds in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(operation, *kinds)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _halve(builder: Any, vector: Any) -> Any:
    half = vector.type.count // 2
    low, high = (_shuffle(builder, vector, vector, range(at, at + half)) for at in (0, half))
    return builder.fadd(low, high)


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = values[0]
        while value.type.count > 1:
            value = _halve(builder, value)
        return builder.extract_element(value, ir.IntType(32)(0))

    return types.float32(vector), generate


@intrinsic
def totals(typing: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Any:
    """Put the totals of six vectors into the first six lanes of one, with few shuffles."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def add(x: Any, y: Any, picks: list[int], apart: int) -> Any:
            others = [pick + apart for pick in picks]
            return builder.fadd(_shuffle(builder, x, y, picks), _shuffle(builder, x, y, others))

        # Adding neighbours would be simpler, but x86 turns that into its slow horizontal add.
        interleaved, paired = [0, 8, 1, 9, 4, 12, 5, 13], [0, 1, 8, 9, 4, 5, 12, 13]
        v = [_halve(builder, value) if LANES > SCORE_LANES else value for value in values]
        ab, cd, ef = (add(v[i], v[i + 1], interleaved, 2) for i in (0, 2, 4))
        abcd, efef = add(ab, cd, paired, 2), add(ef, ef, paired, 2)
        return add(abcd, efef, [0, 1, 2, 3, 8, 9, 10, 11], 4)

    return SCORES(a, b, c, d, e, f), generate
