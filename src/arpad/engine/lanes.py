"""A Numba number type that holds one value per parameter set, in vector registers.

A replay is sequential, but parameter sets are independent. A rule that is given lanes in place of floats runs them all
in one pass, from the same source as a single replay.
"""

import itertools
import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable

from arpad.engine import arithmetic
from arpad.engine.arithmetic import LANES, LARGEST_EXPONENT
from arpad.engine.state import CACHE_LINE

FLOATS, INTEGERS, BITS = (ir.VectorType(kind, LANES) for kind in (ir.DoubleType(), ir.IntType(64), ir.IntType(1)))
MANTISSA_BITS, EXPONENT_BIAS = 52, 1023


class Vector(types.Type):
    def __init__(self, name: str, machine_type: ir.Type) -> None:
        super().__init__(name)
        self.machine_type = machine_type

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self.machine_type == FLOATS and isinstance(other, types.Number) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


lanes, mask = Vector("lanes", FLOATS), Vector("mask", BITS)


def is_vector(kind: Any) -> bool:
    return isinstance(kind, Vector)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.machine_type)


@lower_cast(types.Number, Vector)
def _broadcast(context: Any, builder: Any, source: Any, _: Any, value: Any) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(FLOATS(ir.Undefined), context.cast(builder, value, source, types.float64), index(0))
    return builder.shuffle_vector(first, FLOATS(ir.Undefined), ir.VectorType(index, LANES)(None))


def _operator(operation: Any, result: Vector, emit: Callable[..., Any], operands: int = 2) -> None:
    @type_callable(operation)
    def typing(_: Any) -> Any:
        def result_type(*given: Any) -> Any:
            fits = all(kind == lanes or isinstance(kind, types.Number) for kind in given)
            return result(*[lanes] * operands) if fits and lanes in given else None

        return (lambda a: result_type(a)) if operands == 1 else lambda a, b: result_type(a, b)

    lower_builtin(operation, *[Vector] * operands)(lambda context, builder, signature, values: emit(builder, *values))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operation in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _operator(_operation, lanes, partial(getattr(ir.IRBuilder, _instruction), flags=["contract", "arcp"]))
for _operation, _symbol in ((operator.lt, "<"), (operator.le, "<="), (operator.gt, ">"), (operator.ge, ">=")):
    _operator(_operation, mask, lambda builder, a, b, symbol=_symbol: builder.fcmp_ordered(symbol, a, b))
_operator(operator.neg, lanes, lambda builder, a: builder.fneg(a), operands=1)


def _call(builder: Any, name: str, value: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(value.type, [value.type]), name)
    return builder.call(function, [value])


def _unary(result: Any, emit: Callable[[Any, Any], Any]) -> Any:
    return intrinsic(lambda _, x: (result(x), lambda context, builder, signature, values: emit(builder, values[0])))


def _erfc_lane_by_lane(builder: Any, x: Any) -> Any:
    slot = cgutils.alloca_once_value(builder, x)
    with cgutils.for_range(builder, cgutils.intp_t(LANES)) as loop:
        lane = builder.gep(builder.bitcast(slot, FLOATS.element.as_pointer()), [loop.index])
        result = _call(builder, "erfc", builder.load(lane))
        result.callee.attributes.add("cold")  # So that the logistic curve keeps its registers.
        builder.store(result, lane)
    return builder.load(slot)


def _bits_to_exponent(builder: Any, x: Any) -> Any:
    return builder.bitcast(builder.shl(builder.bitcast(x, INTEGERS), INTEGERS([MANTISSA_BITS] * LANES)), FLOATS)


def _exponent_bits(builder: Any, x: Any) -> Any:
    return builder.sitofp(builder.lshr(builder.bitcast(x, INTEGERS), INTEGERS([MANTISSA_BITS] * LANES)), FLOATS)


_sqrt = _unary(lanes, lambda builder, x: _call(builder, f"llvm.sqrt.v{LANES}f64", x))
_erfc = _unary(lanes, _erfc_lane_by_lane)
_as_exponent = _unary(lanes, _bits_to_exponent)
_biased_exponent = _unary(lanes, _exponent_bits)
_first = _unary(types.float64, lambda builder, x: builder.extract_element(x, ir.IntType(32)(0)))
_any = _unary(types.boolean, lambda builder, x: cgutils.is_true(builder, builder.bitcast(x, ir.IntType(LANES))))


@intrinsic
def _select(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    return lanes(condition, lanes, lanes), lambda context, builder, signature, values: builder.select(*values)


# The C library's exp and log take one number at a time. These polynomials are good to about 1e-14.
_WHOLE = 1.5 * 2.0**MANTISSA_BITS + EXPONENT_BIAS
"""Adding this rounds a float, and leaves the whole number in its lowest bits as a biased exponent."""
_LN_2 = math.log(2.0)
_EXP2 = tuple(
    np.polynomial.Chebyshev.interpolate(np.exp2, 9, (-0.5, 0.5)).convert(kind=np.polynomial.Polynomial).coef[::-1]
)
_ATANH = tuple(2.0 / power for power in range(19, 0, -2))


def _exp(x: Any) -> Any:
    power = arithmetic.maximum(arithmetic.minimum(x, LARGEST_EXPONENT), -LARGEST_EXPONENT) * (1.0 / _LN_2)
    whole = power + _WHOLE
    rest = power - (whole - _WHOLE)
    square, odd, even = rest * rest, _EXP2[0], _EXP2[1]  # Two short chains finish sooner than one long one.
    for index in range(2, len(_EXP2), 2):
        odd, even = odd * square + _EXP2[index], even * square + _EXP2[index + 1]
    return (odd * rest + even) * _as_exponent(whole)


def _log(x: Any) -> Any:
    power = _biased_exponent(x * math.sqrt(2.0)) - EXPONENT_BIAS
    near_one = x * _as_exponent(_WHOLE - power)
    ratio, total = (near_one - 1.0) / (near_one + 1.0), _ATANH[0]
    for coefficient in _ATANH[1:]:
        total = total * (ratio * ratio) + coefficient
    return total * ratio + power * _LN_2


OPERATIONS: dict[Callable[..., Any], Callable[..., Any]] = {
    arithmetic.exp: _exp,
    arithmetic.log: _log,
    arithmetic.erfc: lambda x: _erfc(x),
    arithmetic.sqrt: lambda x: _sqrt(x),
    arithmetic.minimum: lambda a, b: _select(a < b, a, b),
    arithmetic.maximum: lambda a, b: _select(a > b, a, b),
    arithmetic.where: lambda condition, yes, no: _select(condition, yes, no),
    arithmetic.anywhere: lambda condition: _any(condition),
    arithmetic.in_lanes: lambda x: True,
    arithmetic.first_lane: lambda x: _first(x),
}


@intrinsic
def as_lanes(_: Any, array: Any) -> Any:
    """A float array whose last axis has `LANES` entries, seen as an array of lanes."""
    result = types.Array(lanes, array.ndim - 1, "C", aligned=False)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = context.make_array(array)(context, builder, values[0])
        view = context.make_array(result)(context, builder)
        shape, strides = (cgutils.unpack_tuple(builder, axes)[:-1] for axes in (floats.shape, floats.strides))
        data = builder.bitcast(floats.data, view.data.type)
        context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=8 * LANES, meminfo=None)
        return view._getvalue()

    return result(array), generate


def _align_stack(builder: Any) -> None:
    """LLVM aligns the stack only for a variable that needs it. Without one, spilled lanes straddle cache lines."""
    slot = cgutils.alloca_once(builder, ir.IntType(8))
    slot.align = CACHE_LINE
    builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], side_effect=True)


@intrinsic
def widened(_: Any, rule: Any, values: Any) -> Any:
    """A rule whose floats are replaced by lanes. `values` has a row for each field, those of inner rules included."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _align_stack(builder)
        rows = builder.bitcast(context.make_array(values)(context, builder, arguments[1]).data, FLOATS.as_pointer())
        places = itertools.count()

        def filled(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.BaseNamedTuple):
                return context.make_tuple(builder, kind, list(map(filled, kind, cgutils.unpack_tuple(builder, value))))
            row = cgutils.gep(builder, rows, next(places))
            return builder.load(row, align=8) if kind == lanes else value

        return filled(signature.return_type, arguments[0])

    return _with_lanes(rule)(rule, values), generate


def _with_lanes(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return types.NamedTuple(list(map(_with_lanes, kind)), kind.instance_class)
    return lanes if kind == types.float64 else kind
