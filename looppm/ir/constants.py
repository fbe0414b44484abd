"""Constants: values that are the same everywhere in a module.

Constants are immutable and compare by content, so test them with `==`, not `is`. Globals are
constants too, because their addresses are, but each is equal only to itself.
"""

from __future__ import annotations

import struct
from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from looppm.ir.float_formats import FRACTION_WIDTHS, nearest_bits
from looppm.ir.types import BOOLEAN, FloatType, IntegerType, Type
from looppm.ir.values import Value

FLOAT_CODES = {"half": ">e", "float": ">f", "double": ">d"}
"""What the `struct` module calls each format that a Python float holds exactly."""


class Constant(Value):
    """The base of all constants."""

    __slots__ = ()


@dataclass(slots=True, unsafe_hash=True, init=False)
class IntegerConstant(Constant):
    """An integer. `value` is its bits read as unsigned; the constructor wraps what it is given."""

    type: IntegerType
    value: int

    def __init__(self, type: IntegerType, value: int) -> None:
        if not isinstance(type, IntegerType):
            raise TypeError("the type comes first, as in IntegerConstant(IntegerType(32), 7)")
        self.type = type
        self.value = value & ((1 << type.width) - 1)

    @property
    def signed(self) -> int:
        """The bits read as two's complement."""
        width = self.type.width
        return self.value - (self.value >> (width - 1) << width)

    def __repr__(self) -> str:
        return str(bool(self.value)).lower() if self.type.width == 1 else str(self.signed)


@dataclass(slots=True, unsafe_hash=True, init=False)
class FloatConstant(Constant):
    """The floating-point number nearest to a `value` such as `2.0`, or the one with these `bits`.

    It is kept as bits, so that the sign of zero and NaN payloads survive.
    """

    type: FloatType
    bits: int

    def __init__(self, type: FloatType, value: float | None = None, *, bits: int | None = None):
        if not isinstance(type, FloatType):
            raise TypeError("the type comes first, as in FloatConstant(FloatType('half', 16), 1.5)")
        self.type = type
        if value is None and bits is not None:
            self.bits = bits
        elif value is None or bits is not None:
            raise TypeError("a FloatConstant takes either a value, such as 1.5, or `bits=`")
        elif isinstance(value, Integral):
            self.bits = _unlabeled_bits(type, int(value))
        else:
            self.bits = nearest_bits(type, float(value))

    @property
    def value(self) -> float:
        """The number, exactly, if it is a half, a float or a double."""
        if (code := FLOAT_CODES.get(self.type.name)) is None:
            raise ValueError(
                f"only a half, float or double has a value; use the bits of a {self.type.name}"
            )
        return float(struct.unpack(code, self.bits.to_bytes(self.type.width // 8))[0])


def _unlabeled_bits(type: FloatType, integer: int) -> int:
    """An integer in the place of a value counts as bits only if it looks like bits."""
    if integer == 0:
        return 0
    advice = f"write {integer}.0 for the number, or bits={integer:#x} for the bits of a {type}"
    least_normal = 1 << FRACTION_WIDTHS.get(type.name, 0)
    if not least_normal <= integer < 1 << type.width:
        raise TypeError(f"the integer {integer} is ambiguous in a FloatConstant; {advice}")
    return integer


@dataclass(slots=True, unsafe_hash=True)
class NullConstant(Constant):
    """The null pointer, or a vector or aggregate that is zero throughout."""

    type: Type


@dataclass(slots=True, unsafe_hash=True)
class Undef(Constant):
    """Any value of the type, possibly a different one at each use."""

    type: Type


@dataclass(slots=True, unsafe_hash=True)
class Poison(Constant):
    """The result of an invalid operation. It spreads to whatever is computed from it."""

    type: Type


@dataclass(slots=True, unsafe_hash=True)
class AggregateConstant(Constant):
    """A vector, array or structure, member by member."""

    type: Type
    members: tuple[Constant, ...]


@dataclass(slots=True, unsafe_hash=True)
class ConstantExpression(Constant):
    """An operation on constants that only the linker can finish, such as an address in a global.

    The fields mean what they mean on an `Instruction`.
    """

    type: Type
    opcode: str
    operands: tuple[Constant, ...]
    element_type: Type | None = None
    flags: frozenset[str] = frozenset()
    details: Hashable = None


@dataclass(slots=True, unsafe_hash=True)
class OpaqueConstant(Constant):
    """A constant that only its dialect understands. Passes treat it as an unknown value."""

    type: Type
    details: Hashable


class GlobalValue(Constant):
    """The address of something in a module. `details` belongs to the dialect.

    Variables and functions have subclasses. A plain `GlobalValue`, such as an alias, may be the
    address of anything.
    """

    __slots__ = ("details", "name", "type")

    def __init__(self, type: Type, name: str) -> None:
        self.type = type
        self.name = name
        """Its name, without the `@`."""
        self.details: Any = None
        """What only the dialect understands about it. A pass may copy or compare this."""

    def __repr__(self) -> str:
        return f"@{self.name.removeprefix('@')}"


class GlobalVariable(GlobalValue):
    """The address of an object of type `value_type` that exists for the whole run."""

    __slots__ = ("is_constant", "value_type")

    def __init__(self, type: Type, name: str, value_type: Type, is_constant: bool = False) -> None:
        super().__init__(type, name)
        self.value_type = value_type
        """The type of the object."""
        self.is_constant = is_constant
        """Whether the object is never written."""


def zero_of(type: Type) -> Constant:
    """The constant of `type` whose bits are all zero."""
    if isinstance(type, IntegerType):
        return IntegerConstant(type, 0)
    return FloatConstant(type, bits=0) if isinstance(type, FloatType) else NullConstant(type)


TRUE = IntegerConstant(BOOLEAN, 1)
"""The condition that holds."""
FALSE = IntegerConstant(BOOLEAN, 0)
"""The condition that does not hold."""
