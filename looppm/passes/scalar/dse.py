"""dse, dead store elimination: remove the writes that nothing can tell from their absence.

    store 0, %p             ; overwritten on every path before anything reads it
    store 1, %slot          ; never read before the slot's life ends
    %x = load %q
    store %x, %q            ; memory holds that already
    store 2, %p

Algorithm: from each store, memset or copy, follow every path forward, keeping the range of its
bytes that are not yet overwritten. A path is done when none are left, or the object dies. The write
stays if some path may read it first, or may leave the function, by an exception too, while the
caller can see the object. `contents` finds the stores that change nothing.

Each search has a fixed budget, so the time for a function is linear in its writes.
"""

from collections.abc import Iterator
from typing import NamedTuple

from looppm.analyses import (
    AliasAnalysis,
    Aliasing,
    AliasResult,
    DominatorTree,
    DominatorTreeAnalysis,
    Location,
)
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import Block, Constant, Function, Instruction, Value, accessed_type, opcodes
from looppm.ir.cleanup import erase_dead
from looppm.ir.dialect import SsaCore
from looppm.passes.scalar.contents import ContentSearch, Join

_WRITES = opcodes.MEMORY_TRANSFERS | {"store"}
_MOST_STEPS = 500
"""How many instructions and edges one search may pass."""
_MOST_ACCESSES = 64
"""How many of those it may ask alias analysis about."""


@function_pass("dse", needs=[SsaCore], class_name="DSEPass")
def dse(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Remove stores, memsets and copies that nothing reads, or that change nothing.

    It leaves volatile and atomic writes alone, and those that may trap visibly. The search for one
    write gives up after 500 instructions, or 64 that touch memory.
    """
    writes = [each for each in function.instructions() if each.opcode in _WRITES]
    if not writes:
        return PreservedAnalyses.all()
    version = function.version
    domtree = analyses.get_result(DominatorTreeAnalysis, function)
    aliasing = analyses.get_result(AliasAnalysis, function)
    # Last first, since a dead copy or store may be all that kept an earlier one alive.
    for write in reversed(writes):
        if write.effects.is_ordered or write.block not in domtree:
            continue
        if _Lifetime(write, aliasing, domtree).is_never_read():
            what = "removed, since nothing reads what it writes"
        elif _changes_nothing(write, aliasing, domtree):
            what = "removed, since memory holds that value already"
        else:
            continue
        if write.effects.may_stop:
            analyses.remarks.declined(write, because="it may trap, and that would be seen")
            continue
        analyses.remarks.applied(write, what)
        operands = write.operands
        write.erase()
        erase_dead(operands)
    if function.version == version:
        return PreservedAnalyses.all()
    return PreservedAnalyses.none().preserve_set(AnalysisSet.CFG)


def _changes_nothing(write: Instruction, aliasing: Aliasing, domtree: DominatorTree) -> bool:
    value = write.operands[0]
    is_loaded = isinstance(value, Instruction) and value.opcode == "load"
    if write.opcode != "store" or not (is_loaded or isinstance(value, Constant)):
        return False
    with ContentSearch(write, aliasing, domtree) as search:
        found = search.run()
    if found is None:
        return False
    # A store of the same bits still matters if it gives the memory another type.
    tags_of = write.block.function.dialect.pointers.tags_of
    return all(
        supply.value == value and tags_of(supply.origin) in (None, tags_of(write))
        for supply in (found.supplies.values() if isinstance(found, Join) else [found])
    )


class _Place(NamedTuple):
    """Where a path has got to, and which of the written bytes are still there."""

    instruction: Instruction
    remaining: range
    has_moved: bool = False
    """The path has gone round a loop, so the write's pointer may now stand for another address."""


class _Lifetime:
    """Follows the bytes of one write forward."""

    def __init__(self, write: Instruction, aliasing: Aliasing, domtree: DominatorTree) -> None:
        self._write, self._aliasing, self._domtree = write, aliasing, domtree
        self._facts = write.block.function.dialect.pointers
        (self._location,) = aliasing.footprint(write).written.locations
        self._base = aliasing.address_of(self._location.pointer).base
        objects = aliasing.underlying_objects(self._location.pointer)
        self._is_on_stack = all(aliasing.pointee(each).is_on_stack for each in objects)
        self._accesses = 0

    def is_never_read(self) -> bool:
        """Whether on every path its bytes are overwritten or die before anything can see them."""
        assert self._write.next is not None
        pending = [_Place(self._write.next, range(self._location.size or 1))]
        seen = set(pending)
        while pending:
            place = pending.pop()
            if self._ends_life(place):
                continue
            if len(seen) > _MOST_STEPS or self._may_be_seen(place):
                return False
            for following in self._places_after(place):
                if following not in seen:
                    seen.add(following)
                    pending.append(following)
        return True

    def _places_after(self, place: _Place) -> Iterator[_Place]:
        instruction, remaining, has_moved = place
        if instruction.opcode in _WRITES and not has_moved:
            remaining = self._left_by(instruction, remaining)
        if remaining and instruction.next is not None:
            yield _Place(instruction.next, remaining, has_moved)
        for block in instruction.successors:
            yield _Place(
                block.first or block.terminator, remaining, has_moved or self._moves(block)
            )

    def _moves(self, block: Block) -> bool:
        """Whether entering `block` may redefine something that the address is computed from."""
        base, _, strides, _ = self._aliasing.address_of(self._location.pointer)
        parts = (base, *(term.value for term in strides), *self._write.operands[2:])
        is_fixed = all(map(self._is_computed_once, parts))
        return not is_fixed and self._domtree.dominates(block, self._write.block)

    def _is_computed_once(self, value: Value) -> bool:
        return not isinstance(value, Instruction) or value.block is self._domtree.root

    def _ends_life(self, place: _Place) -> bool:
        if place.instruction.opcode in opcodes.COMPUTATIONS:
            return False
        is_same = not place.has_moved or self._is_computed_once(self._base)
        return is_same and self._facts.freed_by(place.instruction) == self._base

    def _may_be_seen(self, place: _Place) -> bool:
        instruction = place.instruction
        if instruction.opcode in opcodes.COMPUTATIONS:
            return False
        effects = instruction.effects
        may_leave = effects.may_stop or (instruction.next is None and not instruction.successors)
        # In a loop that never ends, a write that overwrites itself is all there is to see.
        if not self._is_on_stack and (may_leave or place.has_moved or instruction is self._write):
            return True
        if effects.may_stop and self._facts.has_long_jumps():
            return True
        if not effects.touches_memory:
            return False
        self._accesses += 1
        if self._accesses > _MOST_ACCESSES:
            return True
        location = self._location._replace(size=None) if place.has_moved else self._location
        return effects.reads and self._may_read(instruction, location)

    def _may_read(self, reader: Instruction, location: Location) -> bool:
        # A load that is promised never to change has no footprint, and yet it reads.
        if reader.opcode == "load" and not reader.effects.is_ordered:
            loaded = self._facts.location_of(reader)
            return self._aliasing.alias(loaded, location) is not AliasResult.NO
        return self._aliasing.may_read(reader, location)

    def _left_by(self, later: Instruction, remaining: range) -> range:
        """The bytes of `remaining`, less those at either end that `later` overwrites."""
        if later.effects.is_ordered:
            return remaining
        (written,) = self._aliasing.footprint(later).written.locations
        start = self._aliasing.distance(self._location.pointer, written.pointer)
        if start is None:
            return remaining
        if written.size is None or self._location.size is None:
            is_covered = start == 0 and _extent(later) == _extent(self._write)
            return range(0) if is_covered else remaining
        stop = start + written.size
        if start <= remaining.start:
            return range(max(stop, remaining.start), remaining.stop)
        if stop >= remaining.stop:
            return range(remaining.start, min(start, remaining.stop))
        return remaining


def _extent(write: Instruction) -> object:
    """What tells how much it writes, where that is no known number of bytes."""
    return accessed_type(write) if write.opcode == "store" else write.operands[2]
