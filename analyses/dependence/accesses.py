"""Accesses: what an instruction reads or writes, as a range of bytes after a base pointer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from looppm.analyses.memory.aliasing import Aliasing
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.analyses.scalar_evolution.atoms import Unknown
from looppm.ir import Block, Instruction, Value, opcodes
from looppm.ir.pointers import Location, Reach, Region


class Span(NamedTuple):
    """The integers from `first` to `last`, both included, as exact expressions."""

    first: Expression
    last: Expression

    def less(self, amount: Expression) -> "Span":
        """The same span, moved down."""
        return Span(self.first - amount, self.last - amount)


@dataclass(frozen=True, eq=False)
class Access:
    """One read or one write. A `memcpy` makes one of each."""

    instruction: Instruction
    is_write: bool
    region: Region
    """The memory, as alias analysis sees it."""
    base: Value | None = None
    """The pointer that its address is computed from; None if that cannot be told, as for a call."""
    bytes: Span | None = None
    """The `Span` of bytes that it touches, counted from `base`; None if unknown."""

    @property
    def block(self) -> Block:
        """The block of its instruction."""
        return self.instruction.block

    def __str__(self) -> str:
        opcode = self.instruction.opcode
        if self.base is None:
            return f"the {opcode} in {self.block!r}"
        return f"the {opcode} {'to' if self.is_write else 'of'} {self.base!r} in {self.block!r}"


def accesses_of(
    instruction: Instruction, evolution: ScalarEvolution, aliasing: Aliasing
) -> Iterator[Access]:
    """What `instruction` reads, and then what it writes."""
    read, written = aliasing.footprint(instruction)
    if instruction.effects.is_ordered:
        # Even a volatile read must keep its place among all the accesses that others can see.
        written = Region(read.locations + written.locations, Reach.SHARED)
        yield Access(instruction, True, written)
        return
    for is_write, region in ((False, read), (True, written)):
        if region.locations or region.reach is not Reach.NOTHING:
            access = Access(instruction, is_write, region)
            is_located = instruction.opcode in {"load", "store", *opcodes.MEMORY_TRANSFERS}
            yield _located(access, region.locations[0], evolution) if is_located else access


def _located(access: Access, location: Location, evolution: ScalarEvolution) -> Access:
    size = None if location.size is None else Expression.number(location.size)
    if size is None and access.instruction.opcode in opcodes.MEMORY_TRANSFERS:
        size = evolution.exact(access.instruction.operands[2], is_signed=False)
    start = _base_and_offset(location.pointer, evolution)
    if size is None or start is None:
        return access
    base, offset = start
    return replace(access, base=base, bytes=Span(offset, offset + size - 1))


def _base_and_offset(pointer: Value, evolution: ScalarEvolution) -> tuple[Value, Expression] | None:
    bits, exact = evolution.of(pointer), evolution.exact(pointer, is_signed=False)
    if bits is None or exact is None:
        return None
    match [atom for atom in bits.atoms if isinstance(atom, Unknown) and atom.is_base]:
        case [base] if bits.terms.get((base,)) == 1:
            address = base._replace(is_signed=False, is_base=False)
            if exact.terms.get((address,)) == 1:
                return base.value, exact - Expression.of_atom(address)
            # Without `inbounds` the offset may wrap, unless its bounds show that it does not.
            offset = bits - Expression.of_atom(base, bits.width)
            return base.value, evolution.algebra.extend(offset, is_signed=True)
    return None
