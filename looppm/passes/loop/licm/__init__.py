"""licm, loop-invariant code motion: compute once what every iteration would compute alike.

    preheader:                          preheader:
      br %loop                            %square = mul %a, %a
    loop:                       ->        br %loop
      %square = mul %a, %a              loop:
      %sum = add %square, %i              %sum = add %square, %i

An instruction is invariant if the loop assigns none of its operands. Blocks are taken in reverse
postorder, where operands come before their users, so one sweep lifts a whole chain. Inner loops
were visited earlier, and what left them is now in this loop's own blocks.

That sweep serves every host. On the SSA core it knows about memory too, and has three companions,
each in a file beside this one: sinking before it, then promotion and reassociation.
"""

from collections.abc import Sequence
from typing import Any

from looppm.analyses import Aliasing, Assignments, Loop, loop_facts
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import InstructionAccess
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.licm.hoisting import Hoister, PortableHoister, SsaHoister
from looppm.passes.loop.licm.memory import LoopMemory
from looppm.passes.loop.licm.promotion import promote_memory
from looppm.passes.loop.licm.reassociation import reassociate
from looppm.passes.loop.licm.sinking import sink_and_delete


@loop_pass("licm", needs=[InstructionAccess], class_name="LICMPass")
def licm(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    allowspeculation: bool = True,
) -> PreservedAnalyses:
    """Move computations that do not change between iterations out of the loop.

    It also sinks what is used only after the loop, and keeps memory locations in registers.
    Volatile and atomic accesses stay, and so does what may trap unless it is certain to run.
    Without `allowspeculation`, nothing at all is hoisted unless it is certain to run.
    A loop with the hint `llvm.licm.disable` is left alone.
    """
    remarks = analyses.remarks
    if loop_facts.is_disabled(loop, "licm"):
        remarks.declined(loop, because="a hint forbids it")
        return PreservedAnalyses.all()
    if loop.preheader is None:
        remarks.declined(loop, because="it has no preheader to hoist into")
        return PreservedAnalyses.all()
    if isinstance(aliasing := getattr(standard, "aliasing", None), Aliasing):
        memory = LoopMemory(loop, aliasing, may_speculate=allowspeculation)
        changes = [
            sink_and_delete(memory, remarks),
            _hoist_invariants(loop, memory.own_blocks, SsaHoister(memory, standard), remarks),
            promote_memory(memory, standard, remarks),
            reassociate(memory, standard.scalar_evolution, remarks),
        ]
    else:
        variables = Assignments(standard.domtree.graph)
        hoister = PortableHoister(loop, standard, variables, may_speculate=allowspeculation)
        own_blocks = [block for block in loop.blocks if block in loop.own_blocks]
        changes = [_hoist_invariants(loop, own_blocks, hoister, remarks)]
    if not any(changes):
        return PreservedAnalyses.all()
    updater.invalidate_loop_and_parents()
    return PreservedAnalyses.loop_standard()


def _hoist_invariants(
    loop: Loop, blocks: Sequence[Any], hoister: Hoister, remarks: Remarks
) -> bool:
    host, preheader = loop.forest.host, loop.preheader
    is_changed = False
    for block in blocks:
        for instruction in list(host.instructions(loop.function, block)):
            if not hoister.is_candidate(instruction):
                continue
            if reason := hoister.obstacle_to_hoisting(instruction, block):
                remarks.declined(instruction, because=reason)
                continue
            remarks.applied(instruction, "hoisted out of the loop")
            hoister.move(instruction, block, preheader)
            is_changed = True
    return is_changed
