"""The arithmetic that has no neutral opcode: how to evaluate it, and its identities.

It works on neutral views. A float function is computed here only under fast math, since a driver
may round it, or order its sums, in another way.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce

from looppm import ir
from looppm.fold import floats, integers
from looppm.fold.evaluation import evaluate_subject, map_floats, map_integers
from looppm.fold.lanes import assemble, in_every_lane, members_of, numbers_of, splat
from looppm.fold.patterns import Rule, rule, rules
from looppm.fold.subject import Subject
from looppm.ir.types import member_count, member_type
from looppm.spirv.grammar import GLSL

_minimum, _maximum = floats.FUNCTIONS["minimumnum"], floats.FUNCTIONS["maximumnum"]


def _modulo(a: ir.IntegerConstant, b: ir.IntegerConstant) -> int | None:
    """It is defined wherever the remainder is, and has the divisor's sign, as Python's has."""
    return None if integers.OPERATIONS["srem"](a, b) is None else a.signed % b.signed


def _quantize(number: float) -> float:
    """To half precision and back, toward zero, with no subnormals."""
    if math.isnan(number):
        return number
    if not 2.0**-14 <= abs(number) < 2.0**16:
        return math.copysign(math.inf if abs(number) > 1 else 0, number)
    fraction, exponent = math.frexp(number)
    return math.ldexp(math.trunc(math.ldexp(fraction, 11)), exponent - 11)


def _clamp(number: float, low: float, high: float) -> float | None:
    return _minimum(_maximum(number, low), high)


_INTEGER_FUNCTIONS: dict[str, Callable[..., int | None]] = {
    "OpSMod": _modulo,
    "OpBitReverse": integers.FUNCTIONS["bitreverse"],
    f"{GLSL}.SAbs": lambda a: abs(a.signed),
    f"{GLSL}.SClamp": lambda a, low, high: min(max(a.signed, low.signed), high.signed),
    f"{GLSL}.UClamp": lambda a, low, high: min(max(a.value, low.value), high.value),
}

_AS_IN_LLVM = "Sin Cos Tan Asin Acos Atan Atan2 Exp Exp2 Log Log2 Sqrt Pow FAbs Floor Ceil Trunc"
_FLOAT_FUNCTIONS: dict[str, Callable[..., float | None]] = {
    **{f"{GLSL}.{name}": floats.FUNCTIONS[name.lower()] for name in _AS_IN_LLVM.split()},
    # Given a NaN, the F forms may yield either operand, so they may do what the N forms must.
    **{f"{GLSL}.{kind}Min": _minimum for kind in "FN"},
    **{f"{GLSL}.{kind}Max": _maximum for kind in "FN"},
    **{f"{GLSL}.{kind}Clamp": _clamp for kind in "FN"},
    "OpQuantizeToF16": _quantize,
}

# Vectors and matrices. A matrix is a list of columns.

_Lanes = Sequence[ir.Constant]


def _compute(
    subject: Subject, opcode: str, a: ir.Value | None, b: ir.Value | None
) -> ir.Constant | None:
    """One operation on floats of one type, rounded."""
    if a is None or b is None or a.type != b.type:
        return None
    return evaluate_subject(subject._replace(opcode=opcode, type=a.type, operands=(a, b)))


def _inner_product(subject: Subject, left: _Lanes, right: _Lanes) -> ir.Constant | None:
    if not left or len(left) != len(right):
        return None
    products = map(partial(_compute, subject, "fmul"), left, right)
    return reduce(partial(_compute, subject, "fadd"), products)


def _columns(matrix: ir.Value) -> list[_Lanes]:
    return [numbers_of(column) for column in members_of(matrix) or ()]


def _rows(matrix: ir.Value) -> list[_Lanes]:
    return list(zip(*_columns(matrix), strict=False))


def _composite(type: ir.Type | None, members: Sequence[ir.Constant | None]) -> ir.Constant | None:
    if type is None or len(members) != member_count(type):
        return None
    fitting = [each for each in members if each and each.type == member_type(type, 0)]
    return assemble(type, fitting) if len(fitting) == len(members) else None


def _dot(subject: Subject, left: ir.Value, right: ir.Value) -> ir.Constant | None:
    return _inner_product(subject, numbers_of(left), numbers_of(right))


def _scale(subject: Subject, vector: ir.Value, scalar: ir.Constant) -> ir.Constant | None:
    is_fitting = scalar.type == vector.type.scalar
    return _compute(subject, "fmul", vector, splat(vector.type, scalar)) if is_fitting else None


def _times_each(subject: Subject, vector: ir.Value, lines: list[_Lanes]) -> ir.Constant | None:
    lanes = numbers_of(vector)
    return _composite(subject.type, [_inner_product(subject, lanes, line) for line in lines])


def _transpose(subject: Subject, matrix: ir.Value) -> ir.Constant | None:
    column = member_type(subject.type, 0)
    return _composite(subject.type, [_composite(column, row) for row in _rows(matrix)])


_EXACT_ALGEBRA: dict[str, Callable[..., ir.Constant | None]] = {
    "OpVectorTimesScalar": _scale,
    "OpTranspose": _transpose,
}
_ALGEBRA: dict[str, Callable[..., ir.Constant | None]] = {
    **_EXACT_ALGEBRA,
    "OpDot": _dot,
    "OpVectorTimesMatrix": lambda subject, v, matrix: _times_each(subject, v, _columns(matrix)),
    "OpMatrixTimesVector": lambda subject, matrix, v: _times_each(subject, v, _rows(matrix)),
}

LANE_BY_LANE = frozenset({*_INTEGER_FUNCTIONS, *_FLOAT_FUNCTIONS, "OpFMod", f"{GLSL}.FMix"})
"""The operations whose operands all have the shape of the result."""

OPCODES = LANE_BY_LANE.union(_ALGEBRA)


def evaluate(subject: Subject) -> ir.Constant | None:
    """The result of one of `OPCODES`, if its operands are constants."""
    opcode, is_fast = subject.opcode, "afn" in subject.flags
    if not all(isinstance(each, ir.Constant) for each in subject.operands):
        return None
    if opcode in _INTEGER_FUNCTIONS:
        return map_integers(_INTEGER_FUNCTIONS[opcode], subject)
    if opcode in _FLOAT_FUNCTIONS and is_fast:
        return map_floats(_FLOAT_FUNCTIONS[opcode], subject)
    algebra = (_ALGEBRA if is_fast else _EXACT_ALGEBRA).get(opcode)
    result = algebra and algebra(subject, *subject.operands)
    return result if result and result.type == subject.type else None


# Identities


def _float_order(lane: ir.FloatConstant) -> tuple[float, float]:
    number = lane.value
    return number, math.copysign(1, number)


def _is_at_most(kind: str, a: ir.Value, b: ir.Value) -> bool:
    """Whether a <= b in every lane, as a clamp of this kind reads them. It is false of a NaN."""
    if kind in "SU":
        is_integer = isinstance(a.type.scalar, ir.IntegerType)
        return is_integer and in_every_lane(integers.COMPARISONS[f"{kind.lower()}le"], a, b)
    is_ordered = _holds("ord", a, b)
    return is_ordered and in_every_lane(lambda x, y: _float_order(x) <= _float_order(y), a, b)


def _holds(predicate: str, a: ir.Value, b: ir.Value) -> bool:
    def test(*lanes: ir.FloatConstant) -> bool:
        is_flushable = any(map(floats.is_subnormal, lanes))
        return not is_flushable and floats.compare(predicate, *(each.value for each in lanes))

    return floats.is_supported(a.type.scalar) and in_every_lane(test, a, b)


def _clamped_constants(kind: str) -> list[Rule]:
    """A constant that is beyond one bound, whatever the other. The bounds must be in order."""
    return [
        *rule(f"({GLSL}.{kind}Clamp c d x) -> d", when=lambda c, d: _is_at_most(kind, c, d)),
        *rule(f"({GLSL}.{kind}Clamp c x d) -> d", when=lambda c, d: _is_at_most(kind, d, c)),
    ]


def _compared_clamps(bounds: str, order: str, opposite: str) -> list[Rule]:
    """If the bound `c` is on this side of `d`, so is everything that the clamp may yield."""

    def is_decided(c: ir.Value, d: ir.Value) -> bool:
        return _holds(f"o{order}", c, d)

    clamp = f"({GLSL}.FClamp nnan x {bounds})"
    return [
        *rule(f"(fcmp o{order}|u{order} {clamp} d) -> true", when=is_decided),
        *rule(f"(fcmp o{opposite}|u{opposite} {clamp} d) -> false", when=is_decided),
    ]


EXACT_RULES = rules("(OpSMod 0 x) -> 0", "(OpSMod x 1|-1|x) -> 0")

RULES = [
    *rules(
        "(OpSMod x 0) -> 0",
        "(OpFMod 0.0 x) -> 0.0",
        "(OpDot|OpVectorTimesScalar x 0.0) -> 0.0",
        "(OpDot|OpVectorTimesScalar 0.0 x) -> 0.0",
        "(OpVectorTimesScalar (fneg x) (fneg y)) -> (OpVectorTimesScalar x y)",
        f"({GLSL}.FMix x y 0.0) -> x",
        f"({GLSL}.FMix x y 1.0) -> y",
        f"({GLSL}.FMix c d e) -> (fadd (fmul c (fsub 1.0 e)) (fmul d e))",
    ),
    *EXACT_RULES,
    *(each for kind in "SUFN" for each in _clamped_constants(kind)),
    *_compared_clamps("c y", "gt", "le"),
    *_compared_clamps("c y", "ge", "lt"),
    *_compared_clamps("y c", "lt", "ge"),
    *_compared_clamps("y c", "le", "gt"),
]
"""These draw on fast math, or pick a value where the result is undefined."""
