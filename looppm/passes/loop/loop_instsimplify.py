"""loop-instsimplify: what instsimplify does, for the blocks of one loop.

    loop:                                           loop:
      %step = phi [1, %entry], [%step, %loop]         %next = add %i, %x
      %scaled = mul %x, %step                  ->
      %next = add %i, %scaled

It lets a loop pipeline tidy up between two loop passes. The phis at the exits of inner loops
merge a single value, but they stay, because loop-closed SSA needs them.
"""

from looppm.analyses import Loop
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir.dialect import SsaCore
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.transforms import simplify_blocks


@loop_pass("loop-instsimplify", needs=[SsaCore], class_name="LoopInstSimplifyPass")
def loop_instsimplify(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Fold the instructions of a loop to constants or to existing values.

    It leaves branches alone, and the phis that loop-closed SSA needs.
    """
    forest, domtree = standard.loops, standard.domtree
    if not simplify_blocks(loop.blocks, forest, domtree=domtree, remarks=analyses.remarks):
        return PreservedAnalyses.all()
    updater.invalidate_loop_and_parents()
    return PreservedAnalyses.loop_standard().preserve_set(AnalysisSet.CFG)
