"""What an integer can be, judged from the few instructions that compute it.

    %byte = zext i8 %x to i32       from 0 to 255
    %even = shl i32 %byte, 1        from 0 to 510, and its lowest bit is zero

Two descriptions are kept, and each sharpens the other: which bits can be one, and a signed range.

Invariant: the bounds hold for every lane of the value, unless that lane is poison.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, reduce
from typing import NamedTuple

from looppm.fold.integers import quotient, trailing_zeros
from looppm.fold.lanes import members_of
from looppm.ir import Constant, Instruction, IntegerConstant, IntegerType, Value

_DEPTH = 3
_MOST_PHI_ENTRIES = 4


class Bounds(NamedTuple):
    """A set that holds every value of some integer."""

    width: int
    possible: int
    """The bits that may be one."""
    certain: int
    """The bits that must be one."""
    low: int
    high: int
    """With `low`, the inclusive range when the bits are read as signed."""

    @property
    def unsigned_low(self) -> int:
        """The least value when the bits are read as unsigned."""
        return self.certain if self.low < 0 <= self.high else self.low % (1 << self.width)

    @property
    def unsigned_high(self) -> int:
        """The greatest value when the bits are read as unsigned."""
        return self.possible if self.low < 0 <= self.high else self.high % (1 << self.width)

    @property
    def trailing_zeros(self) -> int:
        """How many of the lowest bits must be zero."""
        return trailing_zeros(self.possible, self.width)

    @property
    def is_exact(self) -> bool:
        """Whether only one value is possible."""
        return self.low == self.high


def bounds_of(value: Value, depth: int = _DEPTH) -> Bounds:
    """The bounds of an integer, or of all the lanes of a vector of integers."""
    if isinstance(value, IntegerConstant):
        signed = value.signed
        return Bounds(value.type.width, value.value, value.value, signed, signed)
    scalar = value.type.scalar
    assert isinstance(scalar, IntegerType)
    if isinstance(value, Instruction) and depth:
        opcode, operands = value.opcode, value.operands
        if transfer := _TRANSFERS.get(opcode):
            return transfer(value, *[bounds_of(operand, depth - 1) for operand in operands])
        if opcode == "select":
            return _either(bounds_of(operands[1], depth - 1), bounds_of(operands[2], depth - 1))
        if opcode == "phi" and 0 < len(operands) <= _MOST_PHI_ENTRIES:
            return reduce(_either, [bounds_of(operand, 0) for operand in operands])
    elif isinstance(value, Constant) and (lanes := members_of(value)):
        return reduce(_either, map(bounds_of, lanes))
    return _anything(scalar.width)


@cache
def _anything(width: int) -> Bounds:
    sign = 1 << (width - 1)
    return Bounds(width, 2 * sign - 1, 0, -sign, sign - 1)


def _from_bits(width: int, possible: int, certain: int = 0) -> Bounds:
    sign = 1 << (width - 1)
    possible, certain = possible % (2 * sign), certain % (2 * sign)
    low, high = certain % sign - (possible & sign), possible % sign - (certain & sign)
    return Bounds(width, possible, certain, low, high)


def _from_range(width: int, low: int, high: int, zeros: int = 0) -> Bounds:
    """The multiples of 2**`zeros` from `low` to `high`, which may wrap around."""
    sign = 1 << (width - 1)
    if not -sign <= low <= high < sign:
        return _from_bits(width, -1 << zeros)
    possible = (1 << high.bit_length()) - 1 if low >= 0 else 2 * sign - 1
    return Bounds(width, possible >> zeros << zeros, sign if high < 0 else 0, low, high)


def _either(a: Bounds, b: Bounds) -> Bounds:
    low, high = min(a.low, b.low), max(a.high, b.high)
    return Bounds(a.width, a.possible | b.possible, a.certain & b.certain, low, high)


def _arithmetic(instruction: Instruction, width: int, results: list[int], zeros: int) -> Bounds:
    """The bounds of an operation whose extremes, before wrapping, are among `results`."""
    low, high = min(results), max(results)
    if "nsw" in instruction.flags:
        everything = _anything(width)
        low, high = max(low, everything.low), min(high, everything.high)
    return _from_range(width, low, high, zeros)


def _add(add: Instruction, a: Bounds, b: Bounds) -> Bounds:
    zeros = min(a.trailing_zeros, b.trailing_zeros)
    return _arithmetic(add, a.width, [a.low + b.low, a.high + b.high], zeros)


def _subtract(sub: Instruction, a: Bounds, b: Bounds) -> Bounds:
    zeros = min(a.trailing_zeros, b.trailing_zeros)
    return _arithmetic(sub, a.width, [a.low - b.high, a.high - b.low], zeros)


def _multiply(mul: Instruction, a: Bounds, b: Bounds) -> Bounds:
    corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    return _arithmetic(mul, a.width, corners, a.trailing_zeros + b.trailing_zeros)


def _xor(_: Instruction, a: Bounds, b: Bounds) -> Bounds:
    possible = (a.possible | b.possible) & ~(a.certain & b.certain)
    return _from_bits(a.width, possible, a.certain & ~b.possible | b.certain & ~a.possible)


def _shift(shift: Instruction, a: Bounds, amount: Bounds) -> Bounds:
    width, least = a.width, min(amount.unsigned_low, a.width)
    if shift.opcode == "ashr":
        return _from_range(width, min(a.low >> least, 0), max(a.high >> least, -1))
    if shift.opcode == "lshr":
        if amount.is_exact:
            return _from_bits(width, a.possible >> least, a.certain >> least)
        return _from_range(width, 0, a.unsigned_high >> least)
    if amount.is_exact:
        return _from_bits(width, a.possible << least, a.certain << least)
    return _from_bits(width, -1 << (a.trailing_zeros + least))


def _signed_quotient(_: Instruction, a: Bounds, b: Bounds) -> Bounds:
    if b.low <= 0:
        return _anything(a.width)
    return _from_range(a.width, min(quotient(a.low, b.low), 0), max(quotient(a.high, b.low), 0))


def _signed_remainder(_: Instruction, a: Bounds, b: Bounds) -> Bounds:
    largest = max(-b.low, b.high) - 1
    return _from_range(a.width, -largest if a.low < 0 else 0, largest if a.high > 0 else 0)


def _resize(cast: Instruction, a: Bounds) -> Bounds:
    scalar = cast.type.scalar
    assert isinstance(scalar, IntegerType)
    if cast.opcode == "sext":
        return _from_range(scalar.width, a.low, a.high, a.trailing_zeros)
    if cast.opcode == "zext":
        return Bounds(scalar.width, a.possible, a.certain, a.unsigned_low, a.unsigned_high)
    return _from_bits(scalar.width, a.possible, a.certain)


_TRANSFERS: dict[str, Callable[..., Bounds]] = {
    "add": _add,
    "sub": _subtract,
    "mul": _multiply,
    "udiv": lambda _, a, b: _from_range(a.width, 0, a.unsigned_high // max(b.unsigned_low, 1)),
    "urem": lambda _, a, b: _from_range(a.width, 0, min(a.unsigned_high, b.unsigned_high - 1)),
    "sdiv": _signed_quotient,
    "srem": _signed_remainder,
    "and": lambda _, a, b: _from_bits(a.width, a.possible & b.possible, a.certain & b.certain),
    "or": lambda _, a, b: _from_bits(a.width, a.possible | b.possible, a.certain | b.certain),
    "xor": _xor,
    "smin": lambda _, a, b: _from_range(a.width, min(a.low, b.low), min(a.high, b.high)),
    "smax": lambda _, a, b: _from_range(a.width, max(a.low, b.low), max(a.high, b.high)),
    "umin": lambda _, a, b: _from_range(a.width, 0, min(a.unsigned_high, b.unsigned_high)),
    "umax": lambda _, a, b: _either(a, b),
    "shl": _shift,
    "lshr": _shift,
    "ashr": _shift,
    "zext": _resize,
    "sext": _resize,
    "trunc": _resize,
}
