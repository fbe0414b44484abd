"""licm as `default` runs it on a host: on the loops as they are, not in canonical form.

The blocks that loop-simplify adds cost a jump each, some of them in every iteration, and most hosts
have no way to take them out again. Hoisting needs only a preheader, so this pass makes one at the
moment when something is to be put in it. Outer loops go first: an instruction then moves once, to
its final place, and leaves no preheader empty behind it.

What only some iterations compute stays, since it may be that none does. So the one price left is
that of a loop which ends in its first iteration: it has paid for the preheader in vain.
"""

from typing import Any

from looppm.analyses import Loop
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import InstructionAccess
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.loops import LoopWalk, insert_preheader
from looppm.loops.standard import StandardAnalyses
from looppm.passes.loop.licm.hoisting import PortableHoister


@function_pass("licm", needs=[InstructionAccess], class_name="LICMPass")
def licm_in_place(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Move computations that do not change between iterations out of every loop."""
    walk = LoopWalk(function, analyses, canonicalize=False)
    loops = walk.outer_first(walk.standard.loops.top_level)
    changes = [_hoist(loop, walk.standard, analyses.remarks) for loop in loops]
    return walk.preserved(any(changes))


def _hoist(loop: Loop, standard: StandardAnalyses, remarks: Remarks) -> bool:
    hoister = PortableHoister(loop, standard, may_speculate=True)
    is_changed = False
    for block in list(loop.blocks):
        for instruction in list(standard.host.instructions(loop.function, block)):
            if not hoister.is_candidate(instruction):
                continue
            reason = hoister.obstacle_to_hoisting(instruction, block)
            if reason is None and not _runs_in_every_iteration(block, loop, standard):
                reason = "only some iterations compute it"
            if reason is not None:
                if block in loop.own_blocks:  # Otherwise an inner loop is still to have its say.
                    remarks.declined(instruction, because=reason)
                continue
            if loop.preheader is None and not insert_preheader(loop, standard):
                remarks.declined(loop, because="it has no preheader to hoist into")
                return False
            remarks.applied(instruction, "hoisted out of the loop")
            hoister.move(instruction, block, loop.preheader)
            is_changed = True
    return is_changed


def _runs_in_every_iteration(block: Any, loop: Loop, standard: StandardAnalyses) -> bool:
    """Whether each way around `loop` passes `block`, if the loops between them go around too."""
    inner = standard.loops.loop_of(block)
    while inner is not None and all(standard.domtree.dominates(block, b) for b in inner.latches):
        if inner is loop:
            return True
        block, inner = inner.header, inner.parent
    return False
