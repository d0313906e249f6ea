"""Eight floats that kernels treat as one number, so that eight periods are solved at once.

Arithmetic on ``Lanes`` compiles to LLVM vector instructions, which LLVM fits to whatever
registers the processor has. A plain number on either side is spread over the lanes, and a
comparison gives a mask. Nothing here can be called outside a kernel.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ..jit import kernel

WIDTH = 8

Lanes: TypeAlias = Any

# Untyped, because a caller leaves out the first argument, numba's typing context.
intrinsic: Callable[..., Any] = extending.intrinsic

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)


class _LanesType(types.Type):
    pass


class _MaskType(types.Type):
    pass


_lanes, _mask = _LanesType("float64x8"), _MaskType("boolx8")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
register_model(_MaskType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BITS))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap ``emit(builder, *vectors)`` for numba, spreading plain numbers over the lanes first."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def widen(value: Any, kind: Any) -> Any:
            if kind in (_lanes, _mask):
                return value
            number = context.cast(builder, value, kind, types.float64)
            first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

        return emit(builder, *map(widen, values, signature.args))

    return lower


def _unary(function: Any, kind: Any, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda value: kind if value == kind else None)
    lower_builtin(function, type(kind))(_lowering(emit))


def _binary(function: Any, kind: Any, result: Any, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda left, right: result if kind in (left, right) else None)
    for pair in (type(kind), type(kind)), (type(kind), types.Number), (types.Number, type(kind)):
        lower_builtin(function, *pair)(_lowering(emit))


def _arithmetic(instruction: str) -> Callable[..., Any]:
    # "contract" allows fused multiply-adds and nothing else: NaN and infinity keep their meaning.
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=["contract"])


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
        return builder.call(function, [value])

    return emit


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _binary(getattr(operator, _name), _lanes, _lanes, _arithmetic(_instruction))
    _binary(getattr(operator, f"i{_name}"), _lanes, _lanes, _arithmetic(_instruction))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _binary(getattr(operator, _name), _lanes, _mask, _comparison(_symbol))
_binary(operator.and_, _mask, _mask, lambda builder, left, right: builder.and_(left, right))
_binary(operator.or_, _mask, _mask, lambda builder, left, right: builder.or_(left, right))
_binary(operator.xor, _mask, _mask, lambda builder, left, right: builder.xor(left, right))
_unary(operator.invert, _mask, lambda builder, value: builder.xor(value, _BITS([1] * WIDTH)))
_unary(operator.neg, _lanes, lambda builder, value: builder.fneg(value))
_unary(abs, _lanes, _llvm("fabs"))


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """The same number in every lane."""
    return _lanes(value), _lowering(lambda builder, vector: vector)


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    """The square root of each lane."""
    return _lanes(value), _lowering(_llvm("sqrt"))


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Choose lane by lane, as ``numpy.where`` does."""
    return _lanes(mask, chosen, otherwise), _lowering(lambda builder, *values: builder.select(*values))


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    """The larger in each lane; ``right`` where either is NaN."""
    return _lanes(left, right), _lowering(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


@intrinsic
def some(_: Any, mask: Any) -> Any:
    """Whether any lane is true."""

    def emit(builder: Any, bits: Any) -> Any:
        packed = ir.IntType(WIDTH)
        return builder.icmp_unsigned("!=", builder.bitcast(bits, packed), packed(0))

    return types.boolean(mask), _lowering(emit)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum over the lanes."""

    def emit(builder: Any, vector: Any) -> Any:
        terms = [builder.extract_element(vector, ir.IntType(32)(lane)) for lane in range(WIDTH)]
        while len(terms) > 1:
            terms = [builder.fadd(*pair) for pair in zip(terms[::2], terms[1::2], strict=True)]
        return terms[0]

    return types.float64(value), _lowering(emit)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [values[1]], source_etype=_FLOATS)


def _is_packed(array: Any) -> bool:
    return isinstance(array, types.Array) and array.layout == "C" and array.dtype == types.float64


@intrinsic
def load(_: Any, array: Any, block: Any) -> Any:
    """Read ``array.flat[block * WIDTH : (block + 1) * WIDTH]``. Bounds are not checked."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8, typ=_FLOATS)

    return (_lanes(array, types.intp), lower) if _is_packed(array) else None


@intrinsic
def store(_: Any, array: Any, block: Any, value: Any) -> Any:
    """Write ``array.flat[block * WIDTH : (block + 1) * WIDTH]``. Bounds are not checked."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=8)
        return context.get_dummy_value()

    return (types.none(array, types.intp, _lanes), lower) if _is_packed(array) else None


@kernel(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def rescaling(size: Lanes) -> Lanes:
    """A factor, nearly always 1, that keeps a long product from overflowing."""
    return where(abs(size) > 1e60, 1e-60, 1.0)
