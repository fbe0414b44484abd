"""loop-idiom: replace the stores that fill or copy an array by one memset, memcpy or memmove.

    preheader:                              preheader:
      br %loop                                memset %a, 0, 4 * %n
    loop:                                     br %loop
      %p = getelementptr i32, %a, %i   ->   loop:
      store i32 0, %p                         br %more, %loop, %exit
      br %more, %loop, %exit

`sweeps` finds the writes that cover memory without a gap. Doing them all before the loop is
right if every iteration is certain to take place, and nothing else in any iteration can tell the
difference. The length cannot overflow, since the loop would have written it all within one object.

The loop stays, for loop-deletion to remove. The loop around it then finds a memset or a copy in
its own body, which may sweep in turn, so that a whole nest becomes one call.
"""

from functools import cached_property

from looppm.analyses import Location, Loop, Reach
from looppm.analyses.finishing import obstacle_to_finishing
from looppm.analyses.loop_facts import instructions_in
from looppm.analyses.scalar_evolution import Expression
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined, Remarks
from looppm.ir import Block, Builder, Instruction, IntegerType, PointerType, Value, cleanup
from looppm.ir.dialect import SsaCore
from looppm.ir.opcodes import MEMORY_TRANSFERS
from looppm.loops import Expander
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.loop_idiom.sweeps import BYTE, Stream, Write, describe, join_neighbors
from looppm.transforms import erase_dead_phis

_WRITERS = MEMORY_TRANSFERS | {"store"}
_MOST_SWEEPS = 32
"""Each is compared with every access of the loop, which without a limit would be quadratic."""


@loop_pass("loop-idiom", needs=[SsaCore], class_name="LoopIdiomRecognizePass")
def loop_idiom(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Turn stores that fill or copy a range of memory into memset, memcpy or memmove.

    The loop must have a known trip count and test it after the store, so run loop-rotate first.
    A store stays if it is conditional, or if the rest of the loop may touch the same range.
    """
    remarks = analyses.remarks
    sweeps = _find_sweeps(loop, standard, remarks)
    if not sweeps:
        return PreservedAnalyses.all()
    if reason := _obstacle_in_loop(loop, standard):
        remarks.declined(loop, because=reason)
        return PreservedAnalyses.all()

    idioms = _Idioms(loop, standard)
    chosen = []
    for number, sweep in enumerate(sweeps):
        is_surplus = number >= _MOST_SWEEPS
        if reason := "the loop has too many such stores" if is_surplus else idioms.obstacle(sweep):
            remarks.declined(sweep.target.access, because=reason)
        else:
            chosen.append((sweep, idioms.opcode_for(sweep)))
            remarks.applied(sweep.target.access, f"became a {chosen[-1][1]} before the loop")
    if not chosen:
        return PreservedAnalyses.all()
    idioms.replace(chosen)
    updater.invalidate_loop_and_parents()
    return PreservedAnalyses.loop_standard()


def _find_sweeps(loop: Loop, standard: StandardAnalyses, remarks: Remarks) -> list[Write]:
    writes, exiting_blocks = [], loop.exiting_blocks
    for block in loop.own_blocks:
        writers = [each for each in block if each.opcode in _WRITERS]
        runs_always = writers and all(standard.domtree.dominates(block, e) for e in exiting_blocks)
        for writer in writers:
            try:
                if not runs_always:
                    raise Declined("an iteration may end without running it")
                writes.append(describe(writer, loop, standard))
            except Declined as declined:
                remarks.declined(writer, because=declined.reason)
    sweeps = []
    for write in join_neighbors(writes):
        if write.direction:
            sweeps.append(write)
        else:
            remarks.declined(write.target.access, because="it is not as wide as its step")
    return sweeps


def _obstacle_in_loop(loop: Loop, standard: StandardAnalyses) -> str | None:
    if loop.preheader is None:
        return "it has no preheader to put a call in"
    count = standard.scalar_evolution.backedge_count(loop)
    if count.exact is None:
        return "its trip count is unknown"
    if count.constant == 0:
        return "it runs only once"
    return obstacle_to_finishing(loop, standard.scalar_evolution)


class _Idioms:
    """Judges and replaces the sweeps of a loop that is certain to run a known number of times."""

    def __init__(self, loop: Loop, standard: StandardAnalyses) -> None:
        self._loop = loop
        self._aliasing = standard.aliasing
        self._evolution = standard.scalar_evolution
        count = self._evolution.backedge_count(loop)
        assert count.exact is not None
        self._backedges = count.exact
        self._trusted = set(count.tested)
        self._expander = Expander(self._evolution, loop.preheader.terminator, self._trusted)

    # Deciding

    def obstacle(self, sweep: Write) -> str | None:
        """Say why `sweep` cannot be done before the loop, or return None."""
        opcode, function = self.opcode_for(sweep), self._loop.function
        if not function.dialect.has_builtin(function, opcode):
            return f"{opcode} may not be introduced in this function"
        source = sweep.contents if isinstance(sweep.contents, Stream) else None
        if source and opcode == "memmove" and (reason := _obstacle_to_moving(sweep, source)):
            return reason
        own = {*sweep.writers, *([source.access] if source else [])}
        if any(map(function.dialect.is_nontemporal, own)):
            return f"it is to bypass the cache, which a {opcode} would not do"
        for other in self._accesses:
            if other in own:
                continue
            if self._may_touch(other, sweep, sweep.target, counts_reads=True):
                return f"a {other.opcode_text} in the loop may touch what it writes"
            if source and self._may_touch(other, sweep, source):
                return f"a {other.opcode_text} in the loop may change what it copies"
        needed = [self._length(sweep), *(self._lowest(sweep, each) for each in _streams(sweep))]
        return next(filter(None, map(self._expander.obstacle, needed)), None)

    def opcode_for(self, sweep: Write) -> str:
        """What can stand for `sweep`, if anything can."""
        source, writer = sweep.contents, sweep.target.access
        if not isinstance(source, Stream):
            return "memset"
        return "memmove" if self._may_touch(writer, sweep, source) else "memcpy"

    @cached_property
    def _accesses(self) -> list[Instruction]:
        return [each for each in instructions_in(self._loop) if each.effects.touches_memory]

    def _may_touch(
        self, other: Instruction, sweep: Write, stream: Stream, *, counts_reads: bool = False
    ) -> bool:
        """Whether `other` may, in any iteration, write any byte that `stream` ever passes over."""
        aliasing, loop = self._aliasing, self._loop
        tags = stream.access.block.function.dialect.pointers.tags_of(stream.access)
        # Where several stores fill the stream, the tags of one do not speak for the others.
        is_alone = len(sweep.writers) == 1
        location = Location(stream.pointer, sweep.size.constant, tags if is_alone else None)
        footprint = aliasing.footprint(other)
        suspects = []
        if aliasing.may_write(other, location, across=loop):
            suspects.append(footprint.written)
        if counts_reads and aliasing.may_read(other, location, across=loop):
            suspects.append(footprint.read)
        return not all(
            region.reach is Reach.NOTHING
            and all(self._is_beyond(each, other.block, sweep, stream) for each in region.locations)
            for region in suspects
        )

    def _is_beyond(self, location: Location, block: Block, sweep: Write, stream: Stream) -> bool:
        """Whether `location`, as `block` uses it, is wholly below or above all of `stream`."""
        evolution = self._evolution
        swept = evolution.exact(stream.pointer, is_signed=False)
        address = evolution.exact(location.pointer, is_signed=False)
        recurrence = swept.affine(self._loop) if swept else None
        if recurrence is None or address is None or location.size is None:
            return False
        low = recurrence.start + (recurrence.step * self._backedges if sweep.direction < 0 else 0)
        gaps = (low - address - location.size, address - low - self._length(sweep))
        return any(evolution.is_not_negative(gap, block) for gap in gaps)

    def _length(self, sweep: Write) -> Expression:
        return sweep.size * (self._backedges + 1)

    def _lowest(self, sweep: Write, stream: Stream) -> Expression:
        """Where the range starts: at the first address going up, and at the last going down."""
        if sweep.direction > 0:
            return stream.start
        return stream.start + stream.step * self._backedges.truncated(stream.step.width or 0)

    # Rewriting

    def replace(self, chosen: list[tuple[Write, str]]) -> None:
        """Put each sweep before the loop, with the opcode that was chosen for it."""
        for sweep, _ in chosen:
            # The first iteration was going to write there, so none of this is poison.
            if sweep.size.constant:
                self._trusted.update(*(each.start.strict_unknowns for each in _streams(sweep)))
        for sweep, opcode in chosen:
            self._insert(sweep, opcode)
        for writer in (writer for sweep, _ in chosen for writer in sweep.writers):
            operands = writer.operands
            writer.erase()
            cleanup.erase_dead(operands, within=self._loop.blocks)
        erase_dead_phis(self._loop.header, within=self._loop.blocks)

    def _insert(self, sweep: Write, opcode: str) -> None:
        expand, streams = self._expander.expand, _streams(sweep)
        operands = [expand(self._lowest(sweep, s), _byte_pointer(s.pointer)) for s in streams]
        if not isinstance(sweep.contents, Stream):
            operands.append(sweep.contents)
        operands.append(expand(self._length(sweep), IntegerType(sweep.target.step.width or 0)))
        transfer = Builder(self._loop.preheader).transfer(opcode, *operands)
        transfer.derive_from(*(each.access for each in streams))


def _streams(sweep: Write) -> list[Stream]:
    """Where it writes and, for a copy, where it reads."""
    return [each for each in (sweep.target, sweep.contents) if isinstance(each, Stream)]


def _byte_pointer(pointer: Value) -> PointerType:
    assert isinstance(pointer.type, PointerType)
    return PointerType(pointer.type.address_space, pointer.type.pointee and BYTE)


def _obstacle_to_moving(sweep: Write, source: Stream) -> str | None:
    """memmove copies the old contents, so the loop must read each byte before it overwrites it."""
    lead = (source.start - sweep.target.start).constant
    if lead is None or lead * sweep.direction < 0:
        return "it may read what an earlier iteration wrote"
    if len(source.access.users) > 1:
        return "its load has other users, which would see the bytes already moved"
    return None
