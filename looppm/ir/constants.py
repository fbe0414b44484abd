"""Constants: values that are the same everywhere in a module.

Constants are immutable and compare by content, so test them with `==`, not `is`. Globals are
constants too, because their addresses are, but each is equal only to itself.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from looppm.core.errors import ContractError
from looppm.ir.annotations import MetadataNode
from looppm.ir.float_formats import FRACTION_WIDTHS, infinity_bits, nearest_bits
from looppm.ir.symbols import Linkage
from looppm.ir.types import (
    BOOLEAN,
    FloatType,
    IntegerType,
    OpaqueType,
    PointerType,
    Type,
    VectorType,
)
from looppm.ir.values import Value

if TYPE_CHECKING:
    from looppm.ir.dialect import Dialect
    from looppm.ir.function import Module

FLOAT_CODES = {"half": ">e", "float": ">f", "double": ">d"}
"""What the `struct` module calls each format that a Python float holds exactly."""


class Constant(Value):
    """The base of all constants."""

    __slots__ = ()


@dataclass(slots=True, init=False)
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

    def __hash__(self) -> int:
        return self.value + self.type.width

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

    __slots__ = ("details", "name", "parent", "type")

    def __init__(self, type: Type, name: str) -> None:
        self.type = type
        self.name = name
        """Its name, without the `@`."""
        self.parent: Module | None = None
        """The module it is in, or None if it was removed or is not yet added."""
        self.details: Any = None
        """What only the dialect understands about it. A pass may copy or compare this."""

    @property
    def linkage(self) -> Linkage:
        """Its `Linkage`. It can be assigned."""
        return self._dialect.symbols.linkage(self)

    @linkage.setter
    def linkage(self, linkage: Linkage) -> None:
        self._dialect.symbols.set_linkage(self, Linkage(linkage))

    @property
    def is_interposable(self) -> bool:
        """Whether the linker or loader may put any other definition in the place of this one."""
        return self._dialect.symbols.is_interposable(self)

    @property
    def may_be_replaced(self) -> bool:
        """Whether it is interposable, or may give way to another translation of the same source.

        What is true of this copy of a function, such as that it writes nothing, may then be false.
        """
        copies = (Linkage.LINKONCE_ODR, Linkage.WEAK_ODR, Linkage.AVAILABLE_EXTERNALLY)
        return self.is_interposable or self.linkage in copies

    @property
    def is_thread_local(self) -> bool:
        """Whether each thread has its own."""
        return self._dialect.symbols.is_thread_local(self)

    @property
    def comdat(self) -> str | None:
        """The name of the group of globals that the linker keeps or discards together, if any."""
        return self._dialect.symbols.comdat(self)

    @property
    def initializer(self) -> Constant | None:
        """What a variable holds at first, or an alias stands for. It can be assigned.

        It is None for a variable that another module defines.
        """
        return self._dialect.symbols.initializer(self)

    @initializer.setter
    def initializer(self, initializer: Constant | float | None) -> None:
        if initializer is not None:
            type = self.value_type if isinstance(self, GlobalVariable) else self.type
            constant = constant_of(type, initializer)
            self._dialect.symbols.set_initializer(self, constant)
        else:
            self._dialect.symbols.set_initializer(self, None)

    def references(self) -> list[GlobalValue]:
        """The globals that its initializer, heading or code names, each once."""
        return list(dict.fromkeys(globals_in(self._used_values(), self._dialect)))

    def attachments(self, kind: str) -> list[MetadataNode]:
        """The metadata of a `kind` such as "dbg". A global may have several nodes of one kind."""
        return [node for each, node in self._dialect.annotations.attachments(self) if each == kind]

    def attach(self, kind: str, node: MetadataNode | None) -> None:
        """Make `node` its only metadata of that `kind`, or leave none."""
        self._dialect.annotations.attach(self, kind, node)

    def _used_values(self) -> Iterator[Value]:
        yield from self._dialect.symbols.constants_of(self)

    @property
    def _dialect(self) -> Dialect:
        if self.parent is None:
            raise ContractError(f"{self!r} is in no module; call module.add_global with it first")
        return self.parent.dialect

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


def constant_of(type: Type, number: Constant | float) -> Constant:
    """A Python number or bool as a constant of `type`; a constant of that type stays as it is.

    A vector gets it in every lane. Zero also stands for a null pointer or an aggregate of zeros.
    An integer must fit, as signed or as unsigned; a float is rounded, but must not overflow.
    """
    if isinstance(number, Constant):
        if number.type != type:
            raise TypeError(f"a constant of type {type} is needed, not one of type {number.type}")
        return number
    if not isinstance(number, int | float | Real):
        raise TypeError(f"{number!r} is not a value of the IR, nor a number")
    if isinstance(type, VectorType):
        lane = constant_of(type.element, number)
        if type.is_scalable:
            return ConstantExpression(type, "splat", (lane,))
        return AggregateConstant(type, (lane,) * type.count)
    if isinstance(type, FloatType):
        return _float_of(type, number)
    if isinstance(type, IntegerType) and isinstance(number, int | Integral):
        if not -(1 << type.width - 1) <= int(number) < 1 << type.width:
            raise ValueError(
                f"{number} does not fit in {type}; use a wider type, or IntegerConstant to wrap it"
            )
        return IntegerConstant(type, int(number))
    if number == 0 and not isinstance(type, IntegerType | OpaqueType):
        return NullConstant(type)
    raise TypeError(f"{number!r} cannot be a constant of type {type}; give a value of that type")


def _float_of(type: FloatType, number: float) -> FloatConstant:
    number = int(number) if isinstance(number, Integral) else float(number)
    if abs(number) != math.inf and nearest_bits(type, abs(number)) == infinity_bits(type):
        raise ValueError(f"{number} does not fit in {type}; use a wider type, or math.inf")
    return FloatConstant(type, bits=nearest_bits(type, number))


def pointer_cast(address: Constant, pointee: Type) -> Constant:
    """`address` as that of a `pointee`. Only a module with typed pointers needs the cast."""
    type = address.type
    if not isinstance(type, PointerType) or type.pointee in (None, pointee):
        return address
    return ConstantExpression(PointerType(type.address_space, pointee), "bitcast", (address,))


def globals_in(values: Iterable[Value], dialect: Dialect) -> Iterator[GlobalValue]:
    """The globals that are among `values`, or inside those that are constants."""
    pending = list(values)
    for value in pending:
        if isinstance(value, GlobalValue):
            yield value
        elif isinstance(value, ConstantExpression):
            pending += value.operands
        elif isinstance(value, AggregateConstant):
            pending += value.members
        elif isinstance(value, OpaqueConstant):
            pending += dialect.symbols.globals_inside(value)
