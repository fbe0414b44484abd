"""The meaning of the operations on integers, for the folder and the interpreter alike.

`operation` and `comparison` give functions on bits, read as unsigned. They compute with Python's
unbounded integers, and the result then wraps. The opcode, not the type, decides whether an operand
is read as signed. None stands for poison or undefined behavior. The tables do the same on
constants.
"""

import operator
from collections.abc import Callable
from functools import lru_cache

from looppm.ir import IntegerConstant, opcodes, predicates

_Entry = Callable[..., int | None]
_OnBits = Callable[[int, int], int | None]


def signed(bits: int, width: int) -> int:
    """`bits` read as two's complement."""
    return bits - (bits >> (width - 1) << width)


def quotient(dividend: int, divisor: int) -> int:
    """Divide, rounding toward zero as machines do. Python rounds down."""
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


EXACT: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    **dict.fromkeys(("lshr", "ashr"), operator.rshift),
    **dict.fromkeys(("umin", "smin"), min),
    **dict.fromkeys(("umax", "smax"), max),
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "sdiv": quotient,
    "srem": lambda a, b: a - quotient(a, b) * b,
}
"""Each operation on numbers of any size."""

_SIGNED = frozenset({"ashr", "smin", "smax", "sdiv", "srem"})


@lru_cache(maxsize=1024)
def operation(opcode: str, width: int, flags: frozenset[str] = frozenset()) -> _OnBits:
    """What `opcode` does to two integers of `width` bits."""
    exact, mask, top = EXACT[opcode], (1 << width) - 1, 1 << (width - 1)

    def on_unsigned(a: int, b: int) -> int | None:
        return exact(a, b) & mask

    def on_signed(a: int, b: int) -> int | None:
        return exact((a ^ top) - top, (b ^ top) - top) & mask

    def without_signed_wrap(a: int, b: int) -> int | None:
        result = exact((a ^ top) - top, (b ^ top) - top)
        return result & mask if -top <= result < top else None

    compute: Callable[[int, int], int | None] = on_signed if opcode in _SIGNED else on_unsigned
    compute = without_signed_wrap if "nsw" in flags else compute
    for condition in _conditions(opcode, width, flags):
        compute = _only_if(condition, compute)
    return compute


def _conditions(opcode: str, width: int, flags: frozenset[str]) -> list[Callable[[int, int], bool]]:
    """What the operands must satisfy. Each condition may rely on those after it."""
    exact, mask, top = EXACT[opcode], (1 << width) - 1, 1 << (width - 1)
    conditions: list[Callable[[int, int], bool]] = []
    if "nuw" in flags:
        conditions.append(lambda a, b: 0 <= exact(a, b) <= mask)
    if "disjoint" in flags:
        conditions.append(lambda a, b: not a & b)
    if "exact" in flags and opcode in opcodes.SHIFTS:
        conditions.append(lambda a, b: a >> b << b == a)
    elif "exact" in flags:
        remainder = operation(opcode.replace("div", "rem"), width)
        conditions.append(lambda a, b: remainder(a, b) == 0)
    if opcode in opcodes.SHIFTS:
        conditions.append(lambda a, b: b < width)
    if opcode in ("sdiv", "srem"):
        conditions.append(lambda a, b: (a, b) != (top, mask))
    if opcode in opcodes.DIVISIONS:
        conditions.append(lambda a, b: b != 0)
    return conditions


def _only_if(condition: Callable[[int, int], bool], compute: _OnBits) -> _OnBits:
    return lambda a, b: compute(a, b) if condition(a, b) else None


@lru_cache(maxsize=1024)
def comparison(predicate: str, width: int, flags: frozenset[str] = frozenset()) -> _OnBits:
    """What an `icmp` answers, as 0 or 1."""
    holds, top = getattr(operator, predicate[-2:]), 1 << (width - 1)
    # Flipping the sign bit puts the signed numbers in unsigned order.
    flip = top if predicate[0] == "s" else 0

    def compare(a: int, b: int) -> int | None:
        return 1 if holds(a ^ flip, b ^ flip) else 0

    return _only_if(lambda a, b: a ^ b < top, compare) if "samesign" in flags else compare


def _operation_entry(opcode: str) -> _Entry:
    return lambda a, b: operation(opcode, a.type.width)(a.value, b.value)


def _comparison_entry(predicate: str) -> Callable[[IntegerConstant, IntegerConstant], bool]:
    return lambda a, b: bool(comparison(predicate, a.type.width)(a.value, b.value))


OPERATIONS: dict[str, _Entry] = {
    **{opcode: _operation_entry(opcode) for opcode in EXACT},
    "trunc": lambda a: a.value,
    "zext": lambda a: a.value,
    "sext": lambda a: a.signed,
}

COMPARISONS = {each: _comparison_entry(each) for each in predicates.OF_INTEGERS}

# A second argument can only make a corner case poison, and any value refines that.
FUNCTIONS: dict[str, _Entry] = {
    "abs": lambda a, _: abs(a.signed),
    "bitreverse": lambda a: int(f"{a.value:0{a.type.width}b}"[::-1], 2),
    "bswap": lambda a: int.from_bytes(a.value.to_bytes((a.type.width + 7) // 8), "little"),
    "ctlz": lambda a, _: a.type.width - a.value.bit_length(),
    "cttz": lambda a, _: trailing_zeros(a.value, a.type.width),
    "ctpop": lambda a: a.value.bit_count(),
}


def trailing_zeros(bits: int, width: int) -> int:
    """How many of the lowest of `width` bits are zero."""
    return (bits & -bits).bit_length() - 1 if bits else width
