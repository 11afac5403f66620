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

from ..arrays import Floats, aligned_zeros

Lanes = Any  # in a kernel: a register of floats, or a tuple of them


def _has_avx512() -> bool:
    if numba.config.CPU_FEATURES is not None:
        return "+avx512f" in numba.config.CPU_FEATURES
    if numba.config.CPU_NAME is not None:
        return False
    return bool(llvmlite.binding.get_host_cpu_features().get("avx512f", False))


LANES = 16 if _has_avx512() else 8  # floats in a register
# The lanes of the short vector that holds one score for each target of an update.
SCORE_LANES = 8


def padded_zeros(rows: int, width: int) -> Floats:
    """Rows of whole registers, the first of which starts on a cache line."""
    return aligned_zeros(rows, -(-width // LANES) * LANES)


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


def shuffle(builder: Any, left: Any, right: Any, picks: Sequence[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), list(picks))
    return builder.shuffle_vector(left, right, mask)


def broadcast(builder: Any, scalar: Any, kind: Any) -> Any:
    one = builder.insert_element(kind(ir.Undefined), scalar, ir.IntType(32)(0))
    return shuffle(builder, one, one, [0] * kind.count)


def call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    name = f"llvm.{name}.v{kind.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), vectors)


def _element(kind: Any) -> Any:
    return kind.dtype if isinstance(kind, types.UniTuple) else kind


def unpack(builder: Any, value: Any, kind: Any) -> list[Any]:
    return cgutils.unpack_tuple(builder, value) if isinstance(kind, types.BaseTuple) else [value]


def pack(builder: Any, values: list[Any], kind: Any) -> Any:
    return cgutils.pack_array(builder, values) if isinstance(kind, types.UniTuple) else values[0]


def zeroer(kind: Any) -> Any:
    values = [_element(kind).llvm(None)] * getattr(kind, "count", 1)
    return intrinsic(lambda _: (kind(), lambda _, builder, *__: pack(builder, values, kind)))


zeros, zero_scores = zeroer(ROW), zeroer(SCORES)


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    """Type an operation on each lane. A scalar goes to every lane, and one value to a tuple."""
    vector = next(kind for kind in map(_element, kinds) if isinstance(kind, Vector))
    count = max(getattr(kind, "count", 1) for kind in kinds)
    result = types.UniTuple(vector, count) if count > 1 else vector

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = []
        for value, kind in zip(values, signature.args, strict=True):
            each = unpack(builder, value, kind)
            if _element(kind) != vector:
                scalars = (context.cast(builder, x, _element(kind), types.float32) for x in each)
                each = [broadcast(builder, scalar, vector.llvm) for scalar in scalars]
            operands.append(each * (count // len(each)))
        return pack(builder, [emit(builder, *row) for row in zip(*operands, strict=True)], result)

    return result(*kinds), generate


@intrinsic
def weighted_sum(typing: Any, weights: Any, vectors: Any) -> Any:
    """Of a tuple of vectors, with a tuple of float32 weights."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        scales = [broadcast(builder, x, ROW.llvm) for x in unpack(builder, values[0], weights)]
        first, *others = zip(scales, unpack(builder, values[1], vectors), strict=True)
        result = builder.fmul(*first)
        for pair in others:
            result = call(builder, "fmuladd", *pair, result)
        return result

    return ROW(weights, vectors), generate


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    return _lanewise(lambda builder, *abc: call(builder, "fmuladd", *abc), a, b, c)


@intrinsic
def magnitude(typing: Any, a: Any) -> Any:
    return _lanewise(lambda builder, a: call(builder, "fabs", a), a)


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
    low, high = (shuffle(builder, vector, vector, range(at, at + half)) for at in (0, half))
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
def totals(typing: Any, six: Any) -> Any:
    """Put the totals of six vectors into the first six lanes of one, with few shuffles."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def add(x: Any, y: Any, picks: list[int], apart: int) -> Any:
            others = [pick + apart for pick in picks]
            return builder.fadd(shuffle(builder, x, y, picks), shuffle(builder, x, y, others))

        # Adding neighbours would be simpler, but x86 turns that into its slow horizontal add.
        interleaved, paired = [0, 8, 1, 9, 4, 12, 5, 13], [0, 1, 8, 9, 4, 5, 12, 13]
        v = unpack(builder, values[0], six)
        v = [_halve(builder, value) for value in v] if LANES > SCORE_LANES else v
        ab, cd, ef = (add(v[i], v[i + 1], interleaved, 2) for i in (0, 2, 4))
        abcd, efef = add(ab, cd, paired, 2), add(ef, ef, paired, 2)
        return add(abcd, efef, [0, 1, 2, 3, 8, 9, 10, 11], 4)

    return SCORES(six), generate
