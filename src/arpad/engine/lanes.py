"""A Numba number type that holds one value per parameter set, in vector registers.

A replay is sequential, but parameter sets are independent. A rule that is given lanes in place of floats runs them all
in one pass, from the same source as a single replay. Lanes have the precision of the arrays that they come from.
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


class Vector(types.Type):
    def __init__(self, name: str, element: ir.Type, count: int, number: Any = None) -> None:
        super().__init__(name)
        self.machine_type, self.count, self.number = ir.VectorType(element, count), count, number

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self.number is not None and isinstance(other, types.Number) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


doubles = Vector("doubles", ir.DoubleType(), LANES["float64"], types.float64)
singles = Vector("singles", ir.FloatType(), LANES["float32"], types.float32)
_OF_NUMBER = {each.number: each for each in (doubles, singles)}
_DOUBLED = {doubles: doubles, singles: Vector("doubled singles", ir.DoubleType(), singles.count, types.float64)}
_MASKS = {each: Vector(f"mask of {each}", ir.IntType(1), each.count) for each in (singles, *_DOUBLED.values())}


def is_vector(kind: Any) -> bool:
    return isinstance(kind, Vector)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.machine_type)


@lower_cast(types.Number, Vector)
def _broadcast(context: Any, builder: Any, source: Any, target: Vector, value: Any) -> Any:
    index, blank = ir.IntType(32), target.machine_type(ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, source, target.number), index(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(index, target.count)(None))


def _operator(operation: Any, emit: Callable[..., Any], compares: bool = False, operands: int = 2) -> None:
    @type_callable(operation)
    def typing(_: Any) -> Any:
        def result_type(*given: Any) -> Any:
            kinds = {kind for kind in given if not isinstance(kind, types.Number)}
            if len(kinds) == 1 and kinds <= _MASKS.keys():
                (kind,) = kinds
                return (_MASKS[kind] if compares else kind)(*[kind] * operands)
            return None

        return (lambda a: result_type(a)) if operands == 1 else lambda a, b: result_type(a, b)

    lower_builtin(operation, *[Vector] * operands)(lambda context, builder, signature, values: emit(builder, *values))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operation in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _operator(_operation, partial(getattr(ir.IRBuilder, _instruction), flags=["contract", "arcp"]))
for _operation, _symbol in ((operator.lt, "<"), (operator.le, "<="), (operator.gt, ">"), (operator.ge, ">=")):
    _operator(_operation, lambda builder, a, b, symbol=_symbol: builder.fcmp_ordered(symbol, a, b), True)
_operator(operator.neg, lambda builder, a: builder.fneg(a), operands=1)


def _call(builder: Any, name: str, value: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(value.type, [value.type]), name)
    return builder.call(function, [value])


def _unary(emit: Callable[[Any, Any], Any], result: Callable[[Any], Any] = lambda x: x) -> Any:
    """`result` gives the type of the result from that of the operand."""
    return intrinsic(lambda _, x: (result(x)(x), lambda _, builder, signature, values: emit(builder, values[0])))


def _doubled(builder: Any, x: Any) -> Any:
    return builder.fpext(x, ir.VectorType(ir.DoubleType(), x.type.count))


def _erfc_lane_by_lane(builder: Any, x: Any) -> Any:
    slot = cgutils.alloca_once_value(builder, _doubled(builder, x))
    with cgutils.for_range(builder, cgutils.intp_t(x.type.count)) as loop:
        lane = builder.gep(builder.bitcast(slot, ir.DoubleType().as_pointer()), [loop.index])
        result = _call(builder, "erfc", builder.load(lane))
        result.callee.attributes.add("cold")  # So that the logistic curve keeps its registers.
        builder.store(result, lane)
    return builder.fptrunc(builder.load(slot), x.type)


def _format(x: Any) -> Any:
    return np.finfo(np.float32 if x.type == singles.machine_type else np.float64)


def _as_bits(builder: Any, x: Any) -> tuple[Any, Any]:
    """The bits of each lane as an integer, and the width of the mantissa in each lane."""
    integers = ir.VectorType(ir.IntType(_format(x).bits), x.type.count)
    return builder.bitcast(x, integers), integers([_format(x).nmant] * x.type.count)


doubled = _unary(_doubled, _DOUBLED.get)
_sqrt = _unary(lambda builder, x: _call(builder, f"llvm.sqrt.v{x.type.count}f{_format(x).bits}", x))
_erfc = _unary(_erfc_lane_by_lane)
_as_exponent = _unary(lambda builder, x: builder.bitcast(builder.shl(*_as_bits(builder, x)), x.type))
_biased_exponent = _unary(lambda builder, x: builder.sitofp(builder.lshr(*_as_bits(builder, x)), x.type))
_first = _unary(lambda builder, x: builder.extract_element(x, ir.IntType(32)(0)), lambda x: x.number)
_any = _unary(
    lambda builder, x: cgutils.is_true(builder, builder.bitcast(x, ir.IntType(x.type.count))), lambda _: types.b1
)


@intrinsic
def _select(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    kind = yes if is_vector(yes) else no if is_vector(no) else doubles if condition == _MASKS[doubles] else singles
    return kind(condition, kind, kind), lambda context, builder, signature, values: builder.select(*values)


def _curves(kind: Any, degree: int, largest: float) -> dict[Callable[..., Any], Callable[..., Any]]:
    """The C library's exp and log take one number at a time. These polynomials are good to about the last bit."""
    number, ln_2 = np.finfo(kind), math.log(2.0)
    bias = number.maxexp - 1
    # Adding this rounds a float, and leaves the whole number in its lowest bits as a biased exponent.
    to_whole = 1.5 * 2.0**number.nmant + bias
    fitted = np.polynomial.Chebyshev.interpolate(np.exp2, degree, (-0.5, 0.5))
    exp2 = tuple(fitted.convert(kind=np.polynomial.Polynomial).coef[::-1])
    atanh = tuple(2.0 / power for power in range(2 * degree + 1, 0, -2))

    def exp(x: Any) -> Any:
        power = arithmetic.maximum(arithmetic.minimum(x, largest), -largest) * (1.0 / ln_2)
        whole = power + to_whole
        rest = power - (whole - to_whole)
        square, odd, even = rest * rest, exp2[0], exp2[1]  # Two short chains finish sooner than one long one.
        for index in range(2, len(exp2), 2):
            odd, even = odd * square + exp2[index], even * square + exp2[index + 1]
        return (odd * rest + even) * _as_exponent(whole)

    def log(x: Any) -> Any:
        power = _biased_exponent(x * math.sqrt(2.0)) - bias
        near_one = x * _as_exponent(to_whole - power)
        ratio, total = (near_one - 1.0) / (near_one + 1.0), atanh[0]
        for coefficient in atanh[1:]:
            total = total * (ratio * ratio) + coefficient
        return total * ratio + power * ln_2

    return {arithmetic.exp: exp, arithmetic.log: log}


CURVES = dict.fromkeys(_DOUBLED.values(), _curves(np.float64, 9, LARGEST_EXPONENT))
CURVES[singles] = _curves(np.float32, 5, 80.0)
OPERATIONS: dict[Callable[..., Any], Callable[..., Any]] = {
    arithmetic.erfc: lambda x: _erfc(x),
    arithmetic.sqrt: lambda x: _sqrt(x),
    arithmetic.minimum: lambda a, b: _select(a < b, a, b),
    arithmetic.maximum: lambda a, b: _select(a > b, a, b),
    arithmetic.where: lambda condition, yes, no: _select(condition, yes, no),
    arithmetic.anywhere: lambda condition: _any(condition),
    arithmetic.in_lanes: lambda x: True,
    arithmetic.first_lane: lambda x: np.float64(_first(x)),
}


def _lanes_in(array: Any) -> Vector:
    """The type of the lanes along an array's last axis, which are loaded as one block of memory."""
    if array.layout != "C":
        raise TypeError("Lanes must come from a C-contiguous array.")
    return _OF_NUMBER[array.dtype]


@intrinsic
def as_lanes(_: Any, array: Any, values: Any) -> Any:
    """A float array, seen as an array of lanes. Its last axis has an entry for each lane of the rule's `values`."""
    lanes = _lanes_in(values)
    lanes = {each.number: each for each in (lanes, _DOUBLED[lanes])}[_lanes_in(array).number]
    result = types.Array(lanes, array.ndim - 1, "C", aligned=False)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = context.make_array(array)(context, builder, arguments[0])
        view = context.make_array(result)(context, builder)
        shape, strides = (cgutils.unpack_tuple(builder, axes)[:-1] for axes in (floats.shape, floats.strides))
        data = builder.bitcast(floats.data, view.data.type)
        size = array.dtype.bitwidth // 8 * lanes.count
        context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
        return view._getvalue()

    return result(array, values), generate


def _align_stack(builder: Any) -> None:
    """LLVM aligns the stack only for a variable that needs it. Without one, spilled lanes straddle cache lines."""
    slot = cgutils.alloca_once(builder, ir.IntType(8))
    slot.align = CACHE_LINE
    builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], side_effect=True)


@intrinsic
def widened(_: Any, rule: Any, values: Any) -> Any:
    """A rule whose floats are replaced by lanes. `values` has a row for each field, those of inner rules included."""
    lanes = _lanes_in(values)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _align_stack(builder)
        data = context.make_array(values)(context, builder, arguments[1]).data
        rows = builder.bitcast(data, lanes.machine_type.as_pointer())
        places = itertools.count()

        def filled(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.BaseNamedTuple):
                return context.make_tuple(builder, kind, list(map(filled, kind, cgutils.unpack_tuple(builder, value))))
            row = cgutils.gep(builder, rows, next(places))
            return builder.load(row, align=4) if kind == lanes else value

        return filled(signature.return_type, arguments[0])

    return _with_lanes(rule, lanes)(rule, values), generate


def _with_lanes(kind: Any, lanes: Vector) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return types.NamedTuple([_with_lanes(each, lanes) for each in kind], kind.instance_class)
    return lanes if kind == types.float64 else kind
