"""Evaluating operations on floating-point constants, exactly as IEEE 754 says.

Python computes in double precision, and the result is then rounded to its own format. Rounding
twice gives the same as rounding once for +, -, *, / and the square root, because a double has over
twice the digits of a float (Figueroa, "When is double rounding innocuous?", 1995). It does not
for a wide integer, which is therefore rounded directly. Every NaN result is the usual quiet one.
"""

import math
import operator
from collections.abc import Callable
from typing import TypeGuard

from looppm.ir import FloatConstant, FloatType, Type
from looppm.ir.constants import FLOAT_CODES
from looppm.ir.float_formats import FRACTION_WIDTHS, nearest_bits


def is_supported(type: Type) -> TypeGuard[FloatType]:
    """Whether `type` is a format that this module computes in."""
    return isinstance(type, FloatType) and type.name in FLOAT_CODES


def from_number(type: FloatType, number: float) -> FloatConstant:
    """The constant nearest to `number`, rounded once, with ties going to the even one."""
    return FloatConstant(type, bits=nearest_bits(type, number))


def is_subnormal(constant: FloatConstant) -> bool:
    """Whether `constant` is so close to zero that some machines take it for zero."""
    magnitude = constant.bits & ((1 << (constant.type.width - 1)) - 1)
    return 0 < magnitude < 1 << FRACTION_WIDTHS[constant.type.name]


def compare(predicate: str, a: float, b: float) -> bool:
    """The answer of an `fcmp`."""
    if predicate in ("true", "false"):
        return predicate == "true"
    if math.isnan(a) or math.isnan(b):
        return predicate[0] == "u"
    if predicate in ("ord", "uno"):
        return predicate == "ord"
    return bool(getattr(operator, predicate[1:])(a, b))


def to_integer(number: float, width: int, *, is_signed: bool) -> int | None:
    """The bits of the whole part of `number`, or None if that does not fit."""
    least = -(1 << (width - 1)) if is_signed else 0
    if not math.isfinite(number) or not least <= math.trunc(number) < least + (1 << width):
        return None
    return math.trunc(number) % (1 << width)


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _remainder(a: float, b: float) -> float:
    return math.nan if b == 0 or math.isinf(a) else math.fmod(a, b)


OPERATIONS: dict[str, Callable[..., float]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _divide,
    "frem": _remainder,
    "fpext": float,
    "fptrunc": float,
}


def _extreme(choose: Callable[..., float]) -> Callable[..., float]:
    """`min` or `max` that ignores a NaN, and puts -0 below +0."""
    return lambda *numbers: choose(
        (number for number in numbers if not math.isnan(number)),
        key=lambda number: (number, math.copysign(1, number)),
        default=math.nan,
    )


def _to_whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda a: math.copysign(rounding(a), a) if math.isfinite(a) else a


def _from_library(name: str) -> Callable[..., float | None]:
    """A function of the C library. Like LLVM, leave it to the program where it reports an error."""

    def call(*numbers: float) -> float | None:
        try:
            return float(getattr(math, name)(*numbers))
        except (ValueError, OverflowError):
            return None

    return call


_TRIGONOMETRY = ("sin", "cos", "tan", "asin", "acos", "atan", "atan2")
_POWERS = ("sqrt", "pow", "exp", "exp2", "log", "log2", "log10")

FUNCTIONS: dict[str, Callable[..., float | None]] = {
    "minimumnum": _extreme(min),
    "maximumnum": _extreme(max),
    "floor": _to_whole(math.floor),
    "ceil": _to_whole(math.ceil),
    "trunc": _to_whole(math.trunc),
    "roundeven": _to_whole(round),
    # Of a NaN it must keep the payload, which a Python float may not.
    "fabs": lambda a: None if math.isnan(a) else abs(a),
    **{name: _from_library(name) for name in _TRIGONOMETRY + _POWERS},
}
