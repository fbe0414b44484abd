"""Symbolic integers and pointers, and the bytes that pointers lead to.

A pointer carries the extent of its object with it. Memory is one array from addresses to cells,
each a byte with a bit for poison above it. Nothing says that two objects are apart, so the formulas
allow every real layout and some more. What they prove therefore holds of all real ones.
"""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from looppm import ir
from looppm.checks.refinement.solver.terms import Term, joined
from looppm.interpreter.addresses import index_terms
from looppm.interpreter.promises import Promise
from looppm.interpreter.values import unsupported

CELL_WIDTH = 9


class Extent(NamedTuple):
    """An object: its first address, the one after its last, and what may be done to it."""

    low: Term
    high: Term
    is_live: Term
    is_writable: Term

    def equals(self, other: "Extent") -> Term:
        """Whether the two are alike in all."""
        return reduce(and_, (ours.equals(theirs) for ours, theirs in zip(self, other, strict=True)))

    def holds(self, address: Term) -> Term:
        """Whether `address` is within the object or at its end."""
        return self.low.at_most(address) & address.at_most(self.high)


class Scalar(NamedTuple):
    """An integer, or with an `extent` a pointer. Where it is `poison`, the rest means nothing."""

    bits: Term
    poison: Term
    extent: Extent | None = None

    def or_poison(self, condition: Term) -> "Scalar":
        """The same, but poison under `condition` too."""
        return self._replace(poison=self.poison | condition)

    def is_refined_by(self, new: "Scalar") -> Term:
        """Whether `new` may take its place."""
        is_same = ~new.poison & self.bits.equals(new.bits)
        if self.extent and new.extent:
            is_same &= self.extent.equals(new.extent)
        return self.poison | is_same

    def reaches(self, size: int) -> Term:
        """Whether this pointer leads to `size` bytes of a live object."""
        assert self.extent is not None
        has_room = (self.extent.high - self.bits).apply("BV_UGE", size)
        return ~self.poison & self.extent.is_live & self.extent.holds(self.bits) & has_room

    def is_aligned(self, alignment: int) -> Term:
        """Whether it is a multiple of a power of two."""
        return (self.bits & (alignment - 1)).equals(0)

    def keeps(self, promise: Promise) -> Term:
        """Whether it keeps those promises that would make it poison."""
        solver, bits = self.bits.solver, self.bits
        if self.extent:
            is_allowed = ~bits.equals(0) if promise.is_nonnull else solver.true
            return is_allowed & self.is_aligned(promise.alignment)
        is_within = solver.false if promise.ranges else solver.true
        for low, high in promise.ranges:
            is_within |= (bits - low).apply("BV_ULT", high - low)
        return is_within


def select(condition: Term, if_true: Scalar, if_false: Scalar) -> Scalar:
    """One of two values of one type."""
    if if_true is if_false:
        return if_true
    extent = None
    if if_true.extent and if_false.extent:
        extent = Extent(*map(condition.choose, if_true.extent, if_false.extent))
    bits = condition.choose(if_true.bits, if_false.bits)
    return Scalar(bits, condition.choose(if_true.poison, if_false.poison), extent)


def element_address(instruction: ir.Instruction, base: Scalar, indices: Sequence[Term]) -> Scalar:
    """A `getelementptr`, whose flags speak of each index in turn."""
    assert instruction.element_type is not None
    assert base.extent is not None
    layout, flags = instruction.block.function.dialect.layout, instruction.flags
    solver, width = base.bits.solver, base.bits.width
    address, total, poison = base.bits, solver.number(0, width), base.poison
    terms = index_terms(instruction.element_type, instruction.operands[1:], layout)
    for index, (_, stride, field) in zip(indices, terms, strict=True):
        if index.width > width or stride >> (width - 1):
            raise unsupported("an offset that is wider than an address")
        index = index.resized(width, is_signed=True)
        step = index.apply("BV_MUL", stride) + field
        moved = address + step
        if "inbounds" in flags:
            poison |= ~(step.equals(0) | (base.extent.holds(address) & base.extent.holds(moved)))
        if flags & {"inbounds", "nusw"}:
            if stride:
                half = 1 << (width - 1)
                poison |= index.apply("BV_SLT", -(half // stride))
                poison |= index.apply("BV_SGT", (half - 1) // stride)
            poison |= total.apply("BV_SADD_OVERFLOW", step)
            poison |= ~step.is_negative.equals(moved.apply("BV_ULT", address))
        if "nuw" in flags:
            poison |= ~index.at_most(((1 << width) - 1) // max(stride, 1))
            poison |= address.apply("BV_UADD_OVERFLOW", step)
        address, total = moved, total + step
    return Scalar(address, poison, base.extent)


def read(memory: Term, address: Term, size: int) -> Scalar:
    """The integer in `size` bytes, of which the lowest comes first."""
    cells = [memory.apply("ARRAY_SELECT", address + offset) for offset in range(size)]
    poison = ~joined([cell.bits(8) for cell in cells]).equals(0)
    return Scalar(joined([cell.bits(0, 8) for cell in cells]), poison)


def written(memory: Term, address: Term, value: Scalar) -> Term:
    """`memory` after a store."""
    for offset in range(value.bits.width // 8):
        cell = joined([value.bits.bits(8 * offset, 8), value.poison.as_bit()])
        memory = memory.apply("ARRAY_STORE", address + offset, cell)
    return memory
