"""Evaluating operations on integer constants.

Each table entry computes with Python's unbounded integers, and the result then wraps to its
type. The opcode, not the type, decides whether an operand is read as signed. An entry gives None
where the result is poison or the operation is undefined behavior.
"""

from collections.abc import Callable

from looppm.ir import IntegerConstant

_Entry = Callable[..., int | None]


def quotient(dividend: int, divisor: int) -> int:
    """Divide, rounding toward zero as machines do. Python rounds down."""
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


def _signed_quotient(a: IntegerConstant, b: IntegerConstant) -> int | None:
    overflows = b.signed == -1 and a.value == 1 << (a.type.width - 1)
    return None if b.value == 0 or overflows else quotient(a.signed, b.signed)


def _signed_remainder(a: IntegerConstant, b: IntegerConstant) -> int | None:
    times = _signed_quotient(a, b)
    return None if times is None else a.signed - times * b.signed


OPERATIONS: dict[str, _Entry] = {
    "add": lambda a, b: a.value + b.value,
    "sub": lambda a, b: a.value - b.value,
    "mul": lambda a, b: a.value * b.value,
    "udiv": lambda a, b: a.value // b.value if b.value else None,
    "urem": lambda a, b: a.value % b.value if b.value else None,
    "sdiv": _signed_quotient,
    "srem": _signed_remainder,
    "and": lambda a, b: a.value & b.value,
    "or": lambda a, b: a.value | b.value,
    "xor": lambda a, b: a.value ^ b.value,
    "shl": lambda a, b: a.value << b.value if b.value < a.type.width else None,
    "lshr": lambda a, b: a.value >> b.value if b.value < a.type.width else None,
    "ashr": lambda a, b: a.signed >> b.value if b.value < a.type.width else None,
    "umin": lambda a, b: min(a.value, b.value),
    "umax": lambda a, b: max(a.value, b.value),
    "smin": lambda a, b: min(a.signed, b.signed),
    "smax": lambda a, b: max(a.signed, b.signed),
    "trunc": lambda a: a.value,
    "zext": lambda a: a.value,
    "sext": lambda a: a.signed,
}

COMPARISONS: dict[str, Callable[[IntegerConstant, IntegerConstant], bool]] = {
    "eq": lambda a, b: a.value == b.value,
    "ne": lambda a, b: a.value != b.value,
    "ult": lambda a, b: a.value < b.value,
    "ule": lambda a, b: a.value <= b.value,
    "ugt": lambda a, b: a.value > b.value,
    "uge": lambda a, b: a.value >= b.value,
    "slt": lambda a, b: a.signed < b.signed,
    "sle": lambda a, b: a.signed <= b.signed,
    "sgt": lambda a, b: a.signed > b.signed,
    "sge": lambda a, b: a.signed >= b.signed,
}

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
