"""licm, loop-invariant code motion: compute once what every iteration would compute alike.

    preheader:                          preheader:
      br %loop                            %square = mul %a, %a
    loop:                       ->        br %loop
      %square = mul %a, %a              loop:
      %sum = add %square, %i              %sum = add %square, %i

An instruction is invariant if the loop assigns none of its operands. Blocks are taken in reverse
postorder, where operands come before their users, so one sweep lifts a whole chain. Inner loops
were visited earlier, and what left them is now in this loop's own blocks.
"""

from collections import Counter
from typing import Any

from looppm.analyses import Loop
from looppm.analyses.assignments import Assignments, assigned_in
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import InstructionAccess
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater


@loop_pass("licm", needs=[InstructionAccess], class_name="LICMPass")
def licm(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Move computations that do not change between iterations out of the loop."""
    if loop.preheader is None:
        analyses.remarks.declined(loop, because="it has no preheader to hoist into")
        return PreservedAnalyses.all()
    if not _hoist_invariants(loop, analyses, standard):
        return PreservedAnalyses.all()
    updater.invalidate_loop_and_parents()
    return PreservedAnalyses.loop_standard()


def _hoist_invariants(loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses) -> bool:
    host, function, preheader = analyses.host, loop.function, loop.preheader
    blocks = list(loop.blocks)
    assigned = Counter(value for block in blocks for value in assigned_in(host, function, block))
    is_changed = False
    for block in filter(loop.own_blocks.__contains__, blocks):
        for instruction in list(host.instructions(function, block)):
            results = list(host.results(instruction))
            if not results or any(map(assigned.get, host.operands(instruction))):
                continue
            if reason := _obstacle_to_hoisting(instruction, loop, assigned, standard):
                analyses.remarks.declined(instruction, because=reason)
                continue
            analyses.remarks.applied(instruction, "hoisted out of the loop")
            host.move_instruction(function, instruction, block, preheader)
            assigned.subtract(results)
            is_changed = True
    return is_changed


def _obstacle_to_hoisting(
    instruction: Any, loop: Loop, assigned: Counter[Any], standard: StandardAnalyses
) -> str | None:
    """Say what keeps an instruction with invariant operands in the loop, or return None."""
    host = standard.host
    # The preheader runs even on executions that never reach the instruction.
    if not host.is_pure(instruction):
        return "it may trap, or depend on or affect more than its operands"
    if getattr(host, "is_ssa", False):
        return None
    variables = Assignments(standard.domtree.graph)
    for result in host.results(instruction):
        if assigned[result] > 1:
            return f"the loop assigns {result} elsewhere too"
        if variables.is_live_into(result, loop.header):
            return f"the value that {result} has before the loop may still be read"
    for operand in host.operands(instruction):
        if variables.may_be_unassigned_after(operand, loop.preheader):
            return f"{operand} may have no value yet before the loop"
    return None
