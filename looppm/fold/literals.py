"""The constants that rules can name. A name stands for a vector too, if every lane has it."""

from collections.abc import Callable
from functools import cache

from looppm.fold import floats
from looppm.fold.lanes import common_lane, splat
from looppm.ir import (
    Constant,
    FloatConstant,
    IntegerConstant,
    IntegerType,
    NullConstant,
    Poison,
    Type,
    Undef,
    Value,
)

_INTEGERS: dict[str, Callable[[int], int]] = {
    "0": lambda width: 0,
    "1": lambda width: 1,
    "-1": lambda width: (1 << width) - 1,
    "MIN": lambda width: 1 << (width - 1),
    "MAX": lambda width: (1 << (width - 1)) - 1,
}
_BOOLEANS = ("false", "true")
_FLOATS = ("0.0", "-0.0", "1.0", "-1.0", "inf", "-inf", "nan")
NAMES = frozenset({*_INTEGERS, *_BOOLEANS, *_FLOATS, "undef", "poison"})


def names_of(value: Value) -> tuple[str, ...]:
    """Every name of a constant. The one-bit integer 1 is also -1, MIN and true."""
    lane = common_lane(value)
    if isinstance(lane, IntegerConstant):
        return _named_integers(lane.type.width).get(lane.value, ())
    match lane:
        case FloatConstant(type=type) as constant if floats.is_supported(type):
            name = repr(constant.value)
            return (name,) if name in _FLOATS else ()
        case NullConstant():
            return ("0",)
        case Undef():
            return ("undef",)
        case Poison():
            return ("poison",)
    return ()


@cache
def _named_integers(width: int) -> dict[int, tuple[str, ...]]:
    """By their bits, the names of those integers that have any."""
    bits = {name: at(width) for name, at in _INTEGERS.items()}
    if width == 1:
        bits |= {name: value for value, name in enumerate(_BOOLEANS)}
    return {value: tuple(name for name in bits if bits[name] == value) for value in bits.values()}


def constant_named(name: str, type: Type) -> Constant | None:
    """The constant of `type` that has this name, if there is one."""
    scalar = type.scalar
    if name in ("undef", "poison"):
        return Undef(type) if name == "undef" else Poison(type)
    if name in _FLOATS and floats.is_supported(scalar):
        return splat(type, floats.from_number(scalar, float(name)))
    if name in _INTEGERS and isinstance(scalar, IntegerType):
        return splat(type, IntegerConstant(scalar, _INTEGERS[name](scalar.width)))
    if name in _BOOLEANS and isinstance(scalar, IntegerType) and scalar.width == 1:
        return splat(type, IntegerConstant(scalar, name == "true"))
    return None


def _logarithm(power: Value, type: Type) -> Constant | None:
    if not isinstance(power, IntegerConstant) or power.value.bit_count() != 1:
        return None
    return IntegerConstant(power.type, power.value.bit_length() - 1)


def _mask(narrow: Value, type: Type) -> Constant | None:
    if not isinstance(narrow.type, IntegerType) or not isinstance(type, IntegerType):
        return None
    return IntegerConstant(type, (1 << narrow.type.width) - 1)


FUNCTIONS: dict[str, Callable[[Value, Type], Constant | None]] = {"log2": _logarithm, "mask": _mask}
"""For right sides: the exponent of a power of two, and as many ones as a value has bits."""
