"""The questions about pointers that a dialect answers, reached as `dialect.pointers`.

Each is about one value or one instruction; alias analysis puts the answers together. The base
class knows the neutral operations and gives the cautious answer for everything else.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from looppm.ir import opcodes
from looppm.ir.constants import Constant, GlobalVariable, IntegerConstant, Undef
from looppm.ir.instruction import Instruction
from looppm.ir.types import IntegerType, PointerType, Type
from looppm.ir.values import Value

if TYPE_CHECKING:
    from looppm.ir.dialect import Dialect
    from looppm.ir.function import Function


class AccessType(NamedTuple):
    """The type that the source language accesses memory as. Each type is given by a number."""

    path: tuple[tuple[int, int], ...]
    """The types that it goes through, outermost first, each with the offset into it."""
    ancestors: tuple[int, ...]
    """The scalar type, then the ever more general ones that may access the same memory."""
    is_immutable: bool = False
    """Nothing writes the memory."""


class Scope(NamedTuple):
    """A group of accesses, such as those through one `restrict` pointer, and its `domain`."""

    number: int
    domain: int


class Tags(NamedTuple):
    """What the front end promises about an access, as LLVM's `!tbaa` and alias scopes do."""

    type: AccessType | None = None
    scopes: frozenset[Scope] = frozenset()
    apart_from: frozenset[Scope] = frozenset()


class Location(NamedTuple):
    """Exactly `size` bytes from `pointer` on; or, without a size, any part of its object."""

    pointer: Value
    size: int | None = None
    tags: Tags | None = None
    """The `Tags` of the access that it stands for."""


class Reach(IntEnum):
    """How much memory an instruction can find without being given its address.

    Hidden memory is what only other modules can name, such as the state of an allocator. C's
    `errno` comes next. Shared memory adds every object but the local ones that never escape.
    """

    NOTHING = 0
    HIDDEN = 1
    ERRNO = 2
    SHARED = 3
    EVERYTHING = 4


class Region(NamedTuple):
    """Some locations, and whatever else is within `reach`."""

    locations: tuple[Location, ...] = ()
    reach: Reach = Reach.NOTHING


class Footprint(NamedTuple):
    """The memory that an instruction may read, and that it may write."""

    read: Region = Region()
    written: Region = Region()


class Pointee(NamedTuple):
    """What is known about the memory that a value points to. Every default is the safe answer."""

    is_distinct: bool = False
    """It is an object that overlaps no other distinct one."""
    is_local: bool = False
    """It is distinct, and while the function runs, its address is known only if it escapes."""
    is_owned: bool = False
    """It is local, writable, and was made for this call of the function."""
    is_on_stack: bool = False
    """It is gone when the function returns or unwinds."""
    is_constant: bool = False
    """Nothing writes it while the function runs."""
    size: int | None = None
    """The size of the whole object, which starts at the pointer."""
    dereferenceable: int = 0
    """How many bytes can be read from the pointer on without trapping."""
    alignment: int = 1
    """A number of bytes that the address is a multiple of."""


_NO_FOOTPRINT = Footprint()
_KEEP_NO_ADDRESS = opcodes.MEMORY_TRANSFERS | opcodes.LIFETIME_MARKERS | {"load", "icmp", "ret"}


class PointerFacts:
    """What one dialect knows about pointers, reached as `dialect.pointers`."""

    selections: frozenset[str] = frozenset()
    """Its own opcodes that take a pointer and indices, and yield the address of that member."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        """The dialect that it answers for."""

    def pointee(self, pointer: Value) -> Pointee:
        """What the definition of `pointer` says, without looking at its operands."""
        if isinstance(pointer, GlobalVariable):
            return Pointee(is_constant=pointer.is_constant)
        if not isinstance(pointer, Instruction) or pointer.opcode != "alloca":
            return Pointee()
        assert pointer.element_type is not None
        layout = self.dialect.layout
        size = layout.allocated_size(pointer.element_type)
        for count in pointer.operands:
            size = size and (size * count.value if isinstance(count, IntegerConstant) else None)
        return self.stack_slot(size, pointer.alignment or layout.alignment(pointer.element_type))

    def are_apart(self, one: Value, other: Value) -> bool:
        """Whether two different pointers lead into separate memory, distinct objects or not."""
        return False

    def may_members_overlap(self, pointer: Value) -> bool:
        """Whether two members of what `pointer` points to may be names for the same memory."""
        return False

    def exists(self, pointer: Value) -> bool:
        """Whether every member that `selections` can name in what it points to can be read."""
        return False

    def initial_value(self, slot: Instruction) -> Value | None:
        """What `slot` holds at first, if it is a stack slot that comes with a value."""
        return None

    def footprint(self, instruction: Instruction) -> Footprint:
        """The memory that `instruction` may touch.

        An atomic access counts as touching all shared memory, since it may be the signal after
        which another thread does.
        """
        opcode, operands = instruction.opcode, instruction.operands
        if opcode in opcodes.COMPUTATIONS:
            return _NO_FOOTPRINT
        if opcode in ("load", "store") and "atomic" not in instruction.flags:
            region = Region((self.location_of(instruction),))
            return Footprint(read=region) if opcode == "load" else Footprint(written=region)
        if opcode in opcodes.MEMORY_TRANSFERS:
            size = operands[2].value if isinstance(operands[2], IntegerConstant) else None
            tags = self.tags_of(instruction)
            sources = () if opcode == "memset" else (Location(operands[1], size, tags),)
            return Footprint(Region(sources), Region((Location(operands[0], size, tags),)))
        effects = instruction.effects
        if not effects.touches_memory:
            return _NO_FOOTPRINT
        region = Region(
            tuple(Location(each) for each in operands if isinstance(each.type, PointerType)),
            Reach.SHARED if effects.reaches_any_memory or effects.is_ordered else Reach.NOTHING,
        )
        return Footprint(
            region if effects.reads else Region(), region if effects.writes else Region()
        )

    def location_of(self, access: Instruction) -> Location:
        """What a load reads or a store writes."""
        size = self.dialect.layout.stored_size(accessed_type(access))
        return Location(access.operands[-1], size, self.tags_of(access))

    def tags_of(self, instruction: Instruction) -> Tags | None:
        """What is promised about all the memory that `instruction` accesses."""
        return None

    def share_tags(self, new: Instruction, accesses: Sequence[Instruction]) -> None:
        """Give `new`, which runs only if one of `accesses` would, the tags that they all have."""

    def scopes_declared_by(self, instruction: Instruction) -> frozenset[Scope]:
        """The scopes whose promises start afresh each time that `instruction` runs."""
        return frozenset()

    def initial_byte(self, allocation: Instruction) -> Constant | None:
        """What each byte of the memory that `allocation` yields is at first: zero, or undef."""
        is_blank = allocation.opcode == "alloca" and self.dialect.can_load_uninitialized
        return Undef(IntegerType(8)) if is_blank else None

    def freed_by(self, instruction: Instruction) -> Value | None:
        """The pointer to the object whose life `instruction` ends, without reading it."""
        if instruction.opcode != "lifetime.end":
            return None
        slot = instruction.operands[0]
        return slot if self.pointee(slot).is_on_stack else None

    def may_capture(self, user: Instruction, pointer: Value) -> bool:
        """Whether `user` may let other code reach `pointer`'s object while the function runs."""
        if "volatile" in user.flags:
            return True
        if user.opcode == "store":
            return user.operands[0] is pointer
        return user.opcode not in _KEEP_NO_ADDRESS

    def may_speculate(self, access: Instruction) -> bool:
        """Whether it is harmless to read valid memory where `access` would not have run."""
        return True

    def has_long_jumps(self) -> bool:
        """Whether a call that never returns may resume its caller elsewhere, as `longjmp` does."""
        return False

    def is_never_null(self, pointer: Value, function: Function) -> bool:
        """Whether the definition of `pointer` rules out that `function` sees it as null."""
        return False

    def fixed_contents(self, variable: GlobalVariable) -> Constant | None:
        """What `variable` holds throughout every run, if that is known."""
        return None

    def constant_address(self, base: Constant, offset: int, is_in_bounds: bool) -> Constant | None:
        """The address `offset` bytes after `base`, if the IR can write it as a constant."""
        return None

    @staticmethod
    def stack_slot(size: int | None, alignment: int | None) -> Pointee:
        """What is known about any stack slot of this size and alignment."""
        return Pointee(
            is_distinct=True,
            is_local=True,
            is_owned=True,
            is_on_stack=True,
            size=size,
            dereferenceable=size or 0,
            alignment=alignment or 1,
        )


def accessed_type(access: Instruction) -> Type:
    """The type of what a load reads or a store writes."""
    return access.type if access.opcode == "load" else access.operands[0].type
