"""Where the parts of a value lie in memory.

An answer of None means that the layout is unknown, or that the IR has no addresses to count in.
Passes then treat the type, or the pointer, as opaque.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from looppm.ir.constants import ConstantExpression, IntegerConstant
from looppm.ir.instruction import Instruction
from looppm.ir.types import ArrayType, IntegerType, PointerType, Type, member_count, member_type
from looppm.ir.values import Value


class Offset(NamedTuple):
    """A distance in bytes: a constant, plus some signed indices, each times its stride."""

    constant: int
    scaled: tuple[tuple[Value, int], ...]


class DataLayout:
    """Sizes and offsets in bytes, reached as `dialect.layout`. None means unknown."""

    is_big_endian: bool | None = False
    """Whether the most significant byte of a number has the lowest address."""

    def stored_size(self, type: Type) -> int | None:
        """How many bytes a load or store of `type` touches."""
        return None

    def allocated_size(self, type: Type) -> int | None:
        """How far apart the elements of an array of `type` are."""
        return None

    def alignment(self, type: Type) -> int | None:
        """The alignment that an access of `type` has unless it states one."""
        return None

    def field_offset(self, structure: Type, index: int) -> int | None:
        """How far into `structure` a field starts."""
        return None

    def index_width(self, pointer: PointerType) -> int | None:
        """How many bits an address has, if addresses are plain integers."""
        return None

    def is_native_width(self, width: int) -> bool:
        """Whether the machine computes with integers of `width` bits."""
        return width == 32

    def has_integers_of(self, width: int) -> bool:
        """Whether a pass may introduce integers of `width` bits, however slow they are."""
        return self.is_native_width(width)

    def width_of(self, type: Type) -> int | None:
        """The bits in an integer or an address."""
        if isinstance(type, PointerType):
            return self.index_width(type)
        return type.width if isinstance(type, IntegerType) else None

    def member_offset(self, aggregate: Type, index: int) -> int | None:
        """How far into an array or a structure a member starts."""
        if not isinstance(aggregate, ArrayType):
            return self.field_offset(aggregate, index)
        stride = self.allocated_size(aggregate.element)
        return None if stride is None else stride * index

    def member_index_at(self, aggregate: Type, offset: int) -> int:
        """The index of the last element or field that starts at `offset` or before."""
        if isinstance(aggregate, ArrayType):
            return offset // (self.allocated_size(aggregate.element) or 1)
        fields = range(member_count(aggregate) or 0)
        return bisect_right(fields, offset, key=lambda i: self.field_offset(aggregate, i) or 0) - 1

    def constant_offset(self, address: Instruction | ConstantExpression) -> int | None:
        """What `address` adds to its pointer, if it is a getelementptr with a fixed step."""
        if address.opcode != "getelementptr" or address.element_type is None:
            return None
        offset = self.offset_of(address.element_type, address.operands[1:])
        return None if offset is None or offset.scaled else offset.constant

    def offset_of(self, element_type: Type, indices: Sequence[Value]) -> Offset | None:
        """What a getelementptr over `element_type` adds to its pointer."""
        constant, scaled = 0, []
        type: Type | None = ArrayType(element_type, 0)
        for index in indices:
            if type is None or not isinstance(index.type, IntegerType):
                return None
            if isinstance(type, ArrayType):
                is_zero = isinstance(index, IntegerConstant) and index.value == 0
                if (stride := 0 if is_zero else self.allocated_size(type.element)) is None:
                    return None
                if isinstance(index, IntegerConstant):
                    constant += index.signed * stride
                else:
                    scaled.append((index, stride))
                type = type.element
                continue
            field = index.value if isinstance(index, IntegerConstant) else -1
            if (start := self.field_offset(type, field)) is None:
                return None
            constant += start
            type = member_type(type, field)
        return Offset(constant, tuple(scaled))
