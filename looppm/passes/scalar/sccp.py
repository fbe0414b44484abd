"""sccp: sparse conditional constant propagation.

    loop:                                       loop:
      %x = phi [1, %entry], [%y, %latch]          br %latch
      %changed = icmp ne %x, 1
      br %changed, %reset, %latch       ->
    reset:
      br %latch
    latch:                                      latch:
      %y = phi [2, %reset], [%x, %loop]           ...  (%x and %y are 1)

`%x` is 1 only if `%reset` never runs, and `%reset` never runs only if `%x` is 1. Folding constants
and removing dead blocks in turn would prove neither. So this pass is *optimistic*: it assumes that
no edge is taken and no value varies, and gives up only what the program contradicts.

Invariant: what is known of a value only moves down a lattice, so the search ends.

    not computed yet  >  poison  >  undef  >  one constant  >  varying

Algorithm: visit a block when an edge first leads to it, and an instruction again when an operand
moves down. A phi counts only the edges that are taken. See Wegman and Zadeck, "Constant Propagation
with Conditional Branches" (1991).
"""

from collections import defaultdict, deque
from functools import reduce

from looppm.analyses import reverse_postorder
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.fold import simplify
from looppm.ir import (
    VOID,
    Block,
    Constant,
    Function,
    Instruction,
    Poison,
    Undef,
    Value,
    cleanup,
    is_well_defined,
)
from looppm.ir.dialect import SsaCore
from looppm.transforms import control_flow


@function_pass("sccp", needs=[SsaCore], class_name="SCCPPass")
def sccp(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Find the values that are constant on all paths that can run, and remove the other paths."""
    version, remarks = function.version, analyses.remarks
    solver = _Solver(function)
    for instruction, constant in solver.constants.items():
        if constant is not None and instruction.users:
            remarks.applied(instruction, "replaced with a constant")
            instruction.replace_all_uses_with(constant)
            if cleanup.is_removable(instruction):
                instruction.erase()

    is_reshaped = False
    for block in solver.reached:
        if control_flow.fold_terminator(block):
            remarks.applied(block, "always goes the same way")
            is_reshaped = True
    if is_reshaped or len(solver.reached) < len(function.blocks):
        # Structured control flow may have had to keep an edge that is never taken.
        reachable = set(reverse_postorder(analyses.host, function))
        for block in (dead := [each for each in function.blocks if each not in reachable]):
            remarks.applied(block, "removed, since it never runs")
            is_reshaped = True
        function.erase_blocks(dead)

    if function.version == version:
        return PreservedAnalyses.all()
    preserved = PreservedAnalyses.none()
    return preserved if is_reshaped else preserved.preserve_set(AnalysisSet.CFG)


class _Solver:
    """Finds the blocks of a function that may run, and what their instructions yield."""

    def __init__(self, function: Function) -> None:
        assert function.entry is not None
        self.constants: dict[Instruction, Constant | None] = {}
        """For each instruction that has been visited, its value, or None if that varies."""
        self.reached = {function.entry: None}
        self._taken: set[tuple[Block, Block]] = set()
        self._fed_phis: dict[Value, list[Instruction]] = defaultdict(list)
        """For each value, the phis that receive it along an edge that is taken."""
        self._arrivals: dict[Instruction, list[Value]] = defaultdict(list)
        """For each phi, what is new or lower since its last visit. It may have thousands more."""
        self._pending = deque(function.entry)
        self._is_pending = set(self._pending)
        # First in, first out: so a definition is visited before the code that it dominates.
        while self._pending:
            instruction = self._pending.popleft()
            self._is_pending.remove(instruction)
            self._visit(instruction)

    def _visit(self, instruction: Instruction) -> None:
        if instruction.type != VOID:
            self._lower(instruction, self._evaluate(instruction))
        if instruction.successors:
            selector = self._stand_in(instruction.operands[0]) if instruction.operands else None
            only = cleanup.known_successor(instruction, selector)
            for target in instruction.successors if only is None else [only]:
                self._take_edge(instruction.block, target)

    def _evaluate(self, instruction: Instruction) -> Constant | None:
        if instruction.is_phi:
            return reduce(_meet, map(self._constant, self._arrivals.pop(instruction)))
        # The folder may need only some operands to be constants, as for `x * 0`.
        result = simplify(instruction, [self._stand_in(each) for each in instruction.operands])
        return result if isinstance(result, Constant) else None

    def _lower(self, instruction: Instruction, constant: Constant | None) -> None:
        if instruction in self.constants:
            constant = _meet(self.constants[instruction], constant)
            if constant == self.constants[instruction]:
                return
            for user in instruction.users:
                if user.block in self.reached and not user.is_phi:
                    self._schedule(user)
            for phi in self._fed_phis[instruction]:
                self._send(instruction, phi)
        self.constants[instruction] = constant

    def _take_edge(self, source: Block, target: Block) -> None:
        if (source, target) in self._taken:
            return
        self._taken.add((source, target))
        for phi in target.phis:
            value = phi.value_from(source)
            self._fed_phis[value].append(phi)
            self._send(value, phi)
        if target not in self.reached:
            self.reached[target] = None
            for instruction in target:
                self._schedule(instruction)

    def _send(self, value: Value, phi: Instruction) -> None:
        self._arrivals[phi].append(value)
        self._schedule(phi)

    def _schedule(self, instruction: Instruction) -> None:
        is_at_bottom = instruction in self.constants and self.constants[instruction] is None
        if not is_at_bottom and instruction not in self._is_pending:
            self._is_pending.add(instruction)
            self._pending.append(instruction)

    def _constant(self, value: Value) -> Constant | None:
        if isinstance(value, Instruction):
            return self.constants[value]
        return value if isinstance(value, Constant) else None

    def _stand_in(self, value: Value) -> Value:
        return self._constant(value) or value


def _meet(first: Constant | None, second: Constant | None) -> Constant | None:
    """The highest point of the lattice that can stand for both."""
    if first is None or second is None:
        return None
    for vague, other in ((first, second), (second, first)):
        if isinstance(vague, Poison) or (isinstance(vague, Undef) and is_well_defined(other)):
            return other
    return first if first == second else None
