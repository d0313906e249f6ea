"""Sixteen single-precision numbers as one value inside kernels.

numba vectorises long loops well and short ones poorly, so the travel-time kernels say it outright.
LLVM maps the value to whatever registers the processor has. A plain number may stand for
lanes in any operation. Nothing here checks bounds.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from bkcore.arrays import Array
from bkcore.jit import kernel

intrinsic: Any = extending.intrinsic  # Its declared type keeps the first argument, which numba supplies.

WIDTH = 16
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
BITS = ir.VectorType(ir.IntType(32), WIDTH)
MASK = ir.IntType(WIDTH)


class Lanes(types.Type):
    """numba's name for the value."""


LANES = Lanes("Lanes")


@extending.register_model(Lanes)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, VECTOR)


def emit_spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Emit code that copies a number to every lane; lanes pass through."""
    if kind == LANES:
        return value
    return _everywhere(builder, context.cast(builder, value, kind, types.float32))


def _everywhere(builder: Any, single: Any) -> Any:
    first = builder.insert_element(ir.VectorType(single.type, WIDTH)(None), single, BITS.element(0))
    return builder.shuffle_vector(first, first, BITS(None))


def emit_address(context: Any, builder: Any, array: Any, kind: Any, row: Any) -> Any:
    """Emit the address of a row of a contiguous float32 array of shape (rows, WIDTH)."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, VECTOR.as_pointer()), [row], source_etype=VECTOR)


def emit_minimum(builder: Any, left: Any, right: Any) -> Any:
    """Emit the smaller of two that are not negative: those sort as their bits do, which is quicker."""
    bits = _call(builder, "llvm.smin.v16i32", BITS, builder.bitcast(left, BITS), builder.bitcast(right, BITS))
    return builder.bitcast(bits, VECTOR)


def emit_add_product(builder: Any, base: Any, left: Any, right: Any) -> Any:
    """Emit ``base + left * right``, as one instruction where there is one."""
    return _call(builder, "llvm.fmuladd.v16f32", VECTOR, left, right, base)


def _lanewise(kinds: tuple[Any, ...], emit: Any, result: Any = LANES) -> Any:
    """Signature and code generator of an operation whose operands are all spread to lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(emit_spread(context, builder, *pair) for pair in pairs))

    return result(*kinds), generate


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """``array[row]``."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(emit_address(context, builder, values[0], array, values[1]), align=4, typ=VECTOR)

    return LANES(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """``array[row] = value``."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = emit_address(context, builder, values[0], array, values[1])
        builder.store(emit_spread(context, builder, values[2], value), address, align=4)

    return types.void(array, types.intp, value), generate


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """The same number in every lane."""
    return _lanewise((value,), lambda builder, lanes: lanes)


@intrinsic
def minimum(_: Any, left: Any, right: Any) -> Any:
    """The smaller of two, lane by lane, neither being negative."""
    return _lanewise((left, right), emit_minimum)


@intrinsic
def where_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """``np.where(left < right, then, otherwise)``."""
    return _lanewise(
        (left, right, then, otherwise),
        lambda builder, a, b, *choices: builder.select(builder.fcmp_ordered("<", a, b), *choices),
    )


@intrinsic
def smallest(_: Any, value: Any) -> Any:
    """The smallest lane, none being negative."""

    def emit(builder: Any, lanes: Any) -> Any:
        bits = _call(builder, "llvm.vector.reduce.smin.v16i32", BITS.element, builder.bitcast(lanes, BITS))
        return builder.bitcast(bits, VECTOR.element)

    return _lanewise((value,), emit, types.float32)


@intrinsic
def add_product(_: Any, base: Any, left: Any, right: Any) -> Any:
    """``base + left * right``."""
    return _lanewise((base, left, right), emit_add_product)


@intrinsic
def quotient(_: Any, top: Any, bottom: Any) -> Any:
    """``top / bottom``."""
    return _lanewise((top, bottom), lambda builder, a, b: builder.fdiv(a, b))


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, ... 15."""
    return _lanewise((), lambda builder: VECTOR([float(lane) for lane in range(WIDTH)]))


@intrinsic
def distance(_: Any, x: Any, y: Any, to_x: Any, to_y: Any) -> Any:
    """``np.hypot(x - to_x, y - to_y)``."""

    def emit(builder: Any, *points: Any) -> Any:
        across, up = builder.fsub(points[0], points[2]), builder.fsub(points[1], points[3])
        square = emit_add_product(builder, builder.fmul(across, across), up, up)
        return _call(builder, "llvm.sqrt.v16f32", VECTOR, square)

    return _lanewise((x, y, to_x, to_y), emit)


@intrinsic
def at_smallest(_: Any, keys: Any, values: Any) -> Any:
    """``values[np.argmin(keys)]``, no key being negative."""

    def emit(builder: Any, keys: Any, values: Any) -> Any:
        bits = builder.bitcast(keys, BITS)
        least = _call(builder, "llvm.vector.reduce.smin.v16i32", BITS.element, bits)
        ties = builder.icmp_signed("==", bits, _everywhere(builder, least))
        return builder.extract_element(values, builder.cttz(builder.bitcast(ties, MASK), ir.IntType(1)(0)))

    return _lanewise((keys, values), emit, types.float32)


@kernel
def aligned_rows(count: int) -> Array:
    """An empty (count, WIDTH) array whose rows each fill one cache line."""
    room = np.empty((count + 1) * WIDTH, np.float32)
    start = WIDTH - np.intp(room.ctypes.data) // 4 % WIDTH
    return room[start : start + count * WIDTH].reshape(count, WIDTH)
