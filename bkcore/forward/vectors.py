"""Eight doubles or sixteen singles that kernels treat as one number: periods, or sources, solved at once.

numba vectorises long loops well and short ones poorly, so the kernels say it outright. Arithmetic on
``Lanes`` compiles to LLVM vector instructions, which LLVM fits to whatever registers the processor
has. A plain number beside lanes is spread over them, and a comparison gives a mask. Nothing here
can be called outside a kernel.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any
Emit: TypeAlias = Callable[..., Any]  # (builder, *LLVM values) -> an LLVM value

# Untyped, because a caller leaves out the first argument, numba's typing context.
intrinsic: Callable[..., Any] = extending.intrinsic

_INDEX = ir.IntType(32)


class Vector(types.Type):
    """numba's type for `width` numbers of type `element`, and LLVM's for them and for their bits."""

    def __init__(self, element: Any, width: int) -> None:
        super().__init__(f"{element}x{width}")
        self.element, self.width = element, width

    @property
    def floats(self) -> Any:
        return ir.VectorType(ir.FloatType() if self.element == types.float32 else ir.DoubleType(), self.width)

    @property
    def bits(self) -> Any:
        return ir.VectorType(ir.IntType(self.element.bitwidth), self.width)


class Mask(types.Type):
    """The result of comparing two vectors."""

    def __init__(self, vector: Vector) -> None:
        super().__init__(f"mask of {vector}")
        self.vector = vector


DOUBLES, SINGLES = Vector(types.float64, 8), Vector(types.float32, 16)  # each one cache line
WIDTH = DOUBLES.width
_OF_ELEMENT = {kind.element: kind for kind in (DOUBLES, SINGLES)}

register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.floats))
register_model(Mask)(
    lambda manager, kind: models.PrimitiveModel(
        manager, kind, ir.VectorType(ir.IntType(1), kind.vector.width)
    )
)


def emit_spread(builder: Any, number: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, width)(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, width)(None))


def emit_address(context: Any, builder: Any, array: Any, kind: Any, block: Any) -> Any:
    """The address of a block of lanes in an array of numba's type `kind`."""
    floats = _OF_ELEMENT[kind.dtype].floats
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, floats.as_pointer()), [block], source_etype=floats)


def emit_minimum(builder: Any, left: Any, right: Any) -> Any:
    """Numbers that are not negative sort as their bits do, which is quicker."""
    bits = _bits(builder, left), _bits(builder, right)
    return builder.bitcast(_call(builder, "smin", bits[0].type, *bits), left.type)


def emit_add_product(builder: Any, base: Any, left: Any, right: Any) -> Any:
    """``base + left * right``, as one instruction where there is one."""
    return _call(builder, "fmuladd", base.type, left, right, base)


def emit_some(builder: Any, mask: Any) -> Any:
    packed = ir.IntType(mask.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, packed), packed(0))


def _arithmetic(instruction: str) -> Emit:
    # "contract" allows fused multiply-adds and nothing else: NaN and infinity keep their meaning.
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=["contract"])


def _bits(builder: Any, lanes: Any) -> Any:
    return builder.bitcast(lanes, (SINGLES if lanes.type == SINGLES.floats else DOUBLES).bits)


def _least_bits(builder: Any, lanes: Any) -> Any:
    bits = _bits(builder, lanes)
    return _call(builder, "vector.reduce.smin", bits.type.element, bits)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call one of LLVM's own functions, whose name ends in its operands' type."""
    kind, signature = values[0].type, ir.FunctionType(result, [value.type for value in values])
    name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _common(*kinds: Any) -> Any:
    """The one vector type among some operands' types; None for none, or a mixture."""
    found = {getattr(kind, "vector", kind) for kind in kinds if isinstance(kind, Vector | Mask)}
    return found.pop() if len(found) == 1 else None


def _lowering(emit: Emit) -> Callable[..., Any]:
    """Wrap ``emit`` for numba, spreading plain numbers over the lanes first."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _common(*signature.args, signature.return_type)

        def widen(value: Any, kind: Any) -> Any:
            if isinstance(kind, Vector | Mask):
                return value
            return emit_spread(builder, context.cast(builder, value, kind, vector.element), vector.width)

        return emit(builder, *map(widen, values, signature.args))

    return lower


def _unary(function: Any, family: type, emit: Emit) -> None:
    type_callable(function)(lambda _: lambda value: value if isinstance(value, family) else None)
    lower_builtin(function, family)(_lowering(emit))


def _binary(function: Any, family: type, result: type, emit: Emit) -> None:
    def typer(left: Any, right: Any) -> Any:
        vector = _common(left, right) if family in (type(left), type(right)) else None
        return Mask(vector) if vector and result is Mask else vector

    type_callable(function)(lambda _: typer)
    for pair in (family, family), (family, types.Number), (types.Number, family):
        lower_builtin(function, *pair)(_lowering(emit))


def _comparison(symbol: str) -> Emit:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _binary(getattr(operator, _name), Vector, Vector, _arithmetic(_instruction))
    _binary(getattr(operator, f"i{_name}"), Vector, Vector, _arithmetic(_instruction))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _binary(getattr(operator, _name), Vector, Mask, _comparison(_symbol))
for _name in "and_", "or_", "xor":
    _binary(getattr(operator, _name), Mask, Mask, getattr(ir.IRBuilder, _name))
_unary(operator.invert, Mask, lambda builder, mask: builder.xor(mask, mask.type([1] * mask.type.count)))
_unary(operator.neg, Vector, ir.IRBuilder.fneg)
_unary(abs, Vector, lambda builder, lanes: _call(builder, "fabs", lanes.type, lanes))


def _lanewise(emit: Emit, *kinds: Any) -> Any:
    """An intrinsic's signature and code, where the result is lanes."""
    return _common(*kinds)(*kinds), _lowering(emit)


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """The same number in every lane: singles for a float32, and doubles for any other."""
    return _OF_ELEMENT.get(value, DOUBLES)(value), _lowering(lambda builder, lanes: lanes)


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    """The square root of each lane."""
    return _lanewise(lambda builder, lanes: _call(builder, "sqrt", lanes.type, lanes), value)


@intrinsic
def hypot(_: Any, across: Any, up: Any) -> Any:
    """√(across² + up²), with no care for overflow."""

    def emit(builder: Any, x: Any, y: Any) -> Any:
        return _call(builder, "sqrt", x.type, emit_add_product(builder, builder.fmul(x, x), y, y))

    return _lanewise(emit, across, up)


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Choose lane by lane, as ``numpy.where`` does."""
    return _lanewise(ir.IRBuilder.select, mask, chosen, otherwise)


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    """The larger in each lane; ``right`` where either is NaN."""
    return _lanewise(lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y), left, right)


@intrinsic
def minimum(_: Any, left: Any, right: Any) -> Any:
    """The smaller in each lane, neither being negative."""
    return _lanewise(emit_minimum, left, right)


@intrinsic
def some(_: Any, mask: Any) -> Any:
    """Whether any lane is true."""
    return types.boolean(mask), _lowering(emit_some)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum over the lanes."""

    def emit(builder: Any, lanes: Any) -> Any:
        terms = [builder.extract_element(lanes, _INDEX(lane)) for lane in range(value.width)]
        while len(terms) > 1:
            terms = [builder.fadd(*pair) for pair in zip(terms[::2], terms[1::2], strict=True)]
        return terms[0]

    return value.element(value), _lowering(emit)


@intrinsic
def smallest(_: Any, value: Any) -> Any:
    """The smallest lane, none being negative."""

    def emit(builder: Any, lanes: Any) -> Any:
        return builder.bitcast(_least_bits(builder, lanes), lanes.type.element)

    return value.element(value), _lowering(emit)


@intrinsic
def at_smallest(_: Any, keys: Any, values: Any) -> Any:
    """``values[np.argmin(keys)]``, no key being negative."""

    def emit(builder: Any, lanes: Any, choices: Any) -> Any:
        least = emit_spread(builder, _least_bits(builder, lanes), keys.width)
        ties = builder.bitcast(
            builder.icmp_signed("==", _bits(builder, lanes), least), ir.IntType(keys.width)
        )
        return builder.extract_element(choices, builder.cttz(ties, ir.IntType(1)(0)))

    return keys.element(keys, values), _lowering(emit)


def _held_by(array: Any) -> Any:
    """The vector type that fits an array; None unless it is packed floats."""
    return _OF_ELEMENT.get(array.dtype) if isinstance(array, types.Array) and array.layout == "C" else None


@intrinsic
def load(_: Any, array: Any, block: Any) -> Any:
    """Read ``array.flat[block * width : (block + 1) * width]``. Bounds are not checked."""
    vector = _held_by(array)

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = emit_address(context, builder, values[0], array, values[1])
        return builder.load(address, align=vector.element.bitwidth // 8, typ=vector.floats)

    return (vector(array, types.intp), lower) if vector else None


@intrinsic
def store(_: Any, array: Any, block: Any, value: Any) -> Any:
    """Write ``array.flat[block * width : (block + 1) * width]``. Bounds are not checked."""
    vector = _held_by(array)

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = emit_address(context, builder, values[0], array, values[1])
        builder.store(values[2], address, align=vector.element.bitwidth // 8)
        return context.get_dummy_value()

    return (types.none(array, types.intp, vector), lower) if vector else None
