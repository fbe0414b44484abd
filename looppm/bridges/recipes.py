"""Recipes: how to compute an operation from others, for an IR that lacks it.

Each recipe takes a `Maker` and the operands, and is right for all of them in wrapping arithmetic.
Several may be listed; `expansion` picks the shortest whose ingredients can be had. The shifts are
only ever by a constant. A condition is 0 or 1 in whatever type the bridge has for that, so the
operations on conditions have names of their own: negation, both, either and differ.

For the divisions, see Warren, "Hacker's Delight", section 9-3.
"""

from collections.abc import Callable
from typing import Any, Protocol

from looppm.ir import predicates


class Maker(Protocol):
    """Makes one operation. A Python integer takes the type of the other operands."""

    def __call__(self, meaning: str, *operands: Any) -> Any: ...


Recipe = Callable[..., Any]


def _least(value: Any) -> int:
    """The least signed number of its type, which has only the top bit set."""
    return int(-(1 << value.type.width - 1))


def _swapped(predicate: str) -> Recipe:
    return lambda make, a, b: make(predicates.swapped(predicate), b, a)


def _inverted(opposite: str) -> Recipe:
    return lambda make, a, b: make("negation", make(opposite, a, b))


def _with_other_sign(predicate: str) -> Recipe:
    """Flipping the top bits turns the signed order into the unsigned one, and back."""
    other = ("u" if predicate[0] == "s" else "s") + predicate[1:]
    return lambda make, a, b: make(other, make("add", a, _least(a)), make("add", b, _least(a)))


def _either(first: str, second: str) -> Recipe:
    return lambda make, a, b: make("either", make(first, a, b), make(second, a, b))


def _extreme(predicate: str) -> Recipe:
    return lambda make, a, b: make("select", make(predicate, a, b), a, b)


def _remainder(division: str) -> Recipe:
    return lambda make, a, b: make("sub", a, make("mul", make(division, a, b), b))


def _shift_in_zeros(make: Maker, a: Any, amount: Any) -> Any:
    if amount.value in (0, a.type.width - 1):
        return make("select", make("slt", a, 0), make("like", a, 1), 0) if amount.value else a
    is_large = make("slt", a, 0)
    low_bits = make("select", is_large, make("add", a, _least(a)), a)
    shifted = make("sdiv", low_bits, 1 << amount.value)
    return make("select", is_large, make("sub", shifted, _least(a) >> amount.value), shifted)


def _shift_in_signs(make: Maker, a: Any, amount: Any) -> Any:
    shifted = make("lshr", make("add", a, _least(a)), amount)
    return make("add", shifted, _least(a) >> amount.value)


def _divide_unsigned(make: Maker, a: Any, b: Any) -> Any:
    """Half the dividend is not negative, and twice its quotient is at most one too small."""
    half = make("sdiv", make("lshr", a, 1), b)
    estimate = make("select", make("slt", b, 0), 0, make("add", half, half))
    is_short = make("uge", make("sub", a, make("mul", estimate, b)), b)
    return make("select", is_short, make("add", estimate, 1), estimate)


ON_INTEGERS: dict[str, list[Recipe]] = {
    "add": [lambda make, a, b: make("sub", a, make("neg", b))],
    "sub": [lambda make, a, b: make("add", a, make("neg", b))],
    "neg": [lambda make, a: make("sub", 0, a), lambda make, a: make("mul", a, -1)],
    "not": [lambda make, a: make("xor", a, -1), lambda make, a: make("sub", -1, a)],
    "or": [lambda make, a, b: make("sub", make("add", a, b), make("and", a, b))],
    "xor": [lambda make, a, b: make("sub", make("or", a, b), make("and", a, b))],
    "shl": [lambda make, a, amount: make("mul", a, 1 << amount.value)],
    "lshr": [lambda make, a, amount: make("udiv", a, 1 << amount.value), _shift_in_zeros],
    "ashr": [_shift_in_signs],
    "udiv": [_divide_unsigned],
    "srem": [_remainder("sdiv")],
    "urem": [_remainder("udiv")],
    "smin": [_extreme("slt")],
    "smax": [_extreme("sgt")],
    "umin": [_extreme("ult")],
    "umax": [_extreme("ugt")],
    "eq": [_inverted("ne")],
    "ne": [_inverted("eq"), _either("slt", "sgt")],
    **{
        order: [_swapped(order), _inverted(predicates.inverse(order)), _with_other_sign(order)]
        for order in ("slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
    },
}

ON_POINTERS: dict[str, list[Recipe]] = {
    predicate: [_swapped(predicate), _inverted(predicates.inverse(predicate))]
    for predicate in predicates.OF_INTEGERS
}

ON_FLOATS: dict[str, list[Recipe]] = {
    **{
        each: [_swapped(each), _inverted(predicates.float_inverse(each))]
        for each in predicates.FLOAT_ORDERS
    },
    "one": [_inverted("ueq"), _either("olt", "ogt")],
    "ord": [_either("olt", "oge")],
    "uno": [_inverted("ord")],
    "fneg": [lambda make, a: make("fsub", -0.0, a)],
}

ON_CONDITIONS: dict[str, list[Recipe]] = {
    "both": [
        lambda make, a, b: make("and", a, b),
        lambda make, a, b: make("mul", a, b),
        lambda make, a, b: make("select", a, b, 0),
    ],
    "either": [lambda make, a, b: make("or", a, b), lambda make, a, b: make("select", a, 1, b)],
    "differ": [
        lambda make, a, b: make("xor", a, b),
        lambda make, a, b: make("ne", a, b),
        lambda make, a, b: make("select", a, make("negation", b), b),
    ],
}
