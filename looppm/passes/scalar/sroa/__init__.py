"""sroa: scalar replacement of aggregates. Split stack slots into pieces, and promote the pieces.

    %point = alloca {i32, i32}
    memcpy %point, %source, 8                   %x = load i32, %source
    %field = getelementptr %point, 0, 1   ->    %field = getelementptr i8, %source, 4
    %x = load i32, %point                       %y = load i32, %field
    %y = load i32, %field

mem2reg takes only a slot that is loaded and stored as a whole. This pass gives each part that is
accessed a slot of its own, so that mem2reg can take those.

    slices      finds the range of bytes that each use of a slot touches
    choices     moves loads through a select or phi of addresses, which would hide the range
    pieces      cuts the slot where ranges begin and end, and gives each piece a type
    rewriting   turns each access into accesses of whole pieces, with the help of `bytes`
    members     splits by type instead, where the IR has no offsets or the layout is uncertain

Algorithm: split, promote, and repeat, because a piece that was promoted may have held the address
of another slot. Splitting one end of a copy tells how to split the other, so that is tried again.
"""

from collections import deque

from looppm.analyses import DominatorTreeAnalysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import Function, Instruction
from looppm.ir.dialect import SsaCore
from looppm.passes.scalar.mem2reg import drop_records, obstacle_to_promoting, promote_slots
from looppm.passes.scalar.sroa import choices, members, pieces, rewriting, slices
from looppm.passes.scalar.sroa.edits import Edits

_MOST_ROUNDS = 16
_MOST_GENERATIONS = 6
"""Copies between overlapping ranges could otherwise shave one byte after another off a slot."""


@function_pass("sroa", needs=[SsaCore], class_name="SROAPass")
def sroa(
    function: Function,
    analyses: AnalysisManager,
    *,
    modify_cfg: bool = True,
    preserve_cfg: bool = False,
) -> PreservedAnalyses:
    """Split local structures and arrays into their parts, and keep those in SSA values.

    An access through a select of addresses may become a branch, unless preserve-cfg is given.
    """
    splitter = _Splitter(function, analyses, may_branch=modify_cfg and not preserve_cfg)
    version = function.version
    splitter.run()
    if function.version == version:
        return PreservedAnalyses.all()
    preserved = PreservedAnalyses.none()
    return preserved if splitter.edits.has_branched else preserved.preserve_set(AnalysisSet.CFG)


class _Splitter:
    """One run of the pass on one function."""

    def __init__(self, function: Function, analyses: AnalysisManager, *, may_branch: bool) -> None:
        self.edits = Edits(may_branch)
        self._function, self._analyses = function, analyses
        self._obstacles: dict[Instruction, str] = {}
        self._generations: dict[Instruction, int] = {}

    def run(self) -> None:
        for _ in range(_MOST_ROUNDS):
            version = self._function.version
            self._split_all(copies_as_integers=False)
            # An integer hides the fields in it, so this waits until no copy can tell more of them.
            if self._function.version == version and not self._promotable():
                self._split_all(copies_as_integers=True)
            self._promote()
            if self._function.version == version:
                break
        drop_records(self._function, self.edits.stale_records)
        for slot, obstacle in self._obstacles.items():
            if slot.parent is not None:
                self._analyses.remarks.declined(slot, because=obstacle)

    def _slots(self) -> list[Instruction]:
        return list(filter(slices.is_slot, self._function.entry or ()))

    def _promotable(self) -> list[Instruction]:
        slots = (slot for slot in self._slots() if slot.opcode == "alloca")
        return [slot for slot in slots if obstacle_to_promoting(slot) is None]

    def _promote(self) -> None:
        if slots := self._promotable():
            if self.edits.has_branched:
                self._analyses.invalidate(self._function, PreservedAnalyses.none())
            domtree = self._analyses.get_result(DominatorTreeAnalysis, self._function)
            self._obstacles |= promote_slots(slots, domtree, self._analyses.remarks)
        self.edits.tidy()

    def _split_all(self, *, copies_as_integers: bool) -> None:
        pending = deque(self._slots())
        is_pending = set(pending)
        while pending:
            slot = pending.popleft()
            is_pending.remove(slot)
            generation = self._generations.get(slot, 0)
            for affected in self._split(slot, copies_as_integers=copies_as_integers):
                if affected in self.edits.new_slots:
                    self._generations.setdefault(affected, generation + 1)
                if affected not in is_pending and affected.parent is self._function.entry:
                    is_pending.add(affected)
                    pending.append(affected)

    def _split(self, slot: Instruction, *, copies_as_integers: bool) -> list[Instruction]:
        """Split `slot` if that helps, and return the slots that deserve another look."""
        assert slot.element_type is not None
        is_simple = slot.opcode == "alloca" and obstacle_to_promoting(slot) is None
        if is_simple and not slices.is_aggregate(slot.element_type):
            return []
        size = self._function.dialect.pointers.pointee(slot).size
        if size is None:
            return [] if is_simple else self._split_by_type(slot)

        uses = slices.uses_of(slot, size)
        if uses.choices and uses.obstacle is None:
            choices.resolve(uses.choices, self.edits)
            uses = slices.uses_of(slot, size)
        if uses.choices and uses.obstacle is None:
            uses.obstacle = f"it is accessed through a {uses.choices[0].opcode} of addresses"
        if uses.obstacle:
            return self._decline(slot, uses.obstacle)

        partition = pieces.Partition(slot, uses.slices, copies_as_integers=copies_as_integers)
        if obstacle := partition.obstacle():
            return self._decline(slot, obstacle)
        if self._generations.get(slot, 0) >= _MOST_GENERATIONS and partition.leaves_bytes:
            return self._decline(slot, f"it comes of {_MOST_GENERATIONS} splits already")
        self._analyses.remarks.applied(slot, "split by the bytes that are accessed")
        return rewriting.split(slot, uses, partition, self.edits)

    def _split_by_type(self, slot: Instruction) -> list[Instruction]:
        if obstacle := members.obstacle_to_splitting(slot):
            return self._decline(slot, obstacle)
        self._analyses.remarks.applied(slot, "split by its members")
        return members.split(slot, self.edits)

    def _decline(self, slot: Instruction, obstacle: str) -> list[Instruction]:
        self._obstacles[slot] = obstacle
        return []
