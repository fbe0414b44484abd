"""loop-simplifycfg: the part of simplifycfg that can run between other loop passes.

    header:                                 header:
      br true, %body, %rare                   store %i, %p
    rare:                                     br %more, %header, %exit
      call @log()                     ->
      br %body
    body:
      store %i, %p
      br %more, %header, %exit

Unswitching and unrolling leave such branches behind. simplifycfg would remove them too, but it
keeps neither the loop forest nor the canonical form. This pass edits only the loop's own blocks,
and `updater.sync` works out what that cost: inner loops, exits, or the back edge itself.
"""

from looppm.analyses import Loop
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.ir import Block, cleanup
from looppm.ir.dialect import SsaCore
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.transforms import control_flow


@loop_pass("loop-simplifycfg", needs=[SsaCore], class_name="LoopSimplifyCFGPass")
def loop_simplifycfg(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Fold the constant branches of a loop, delete what they cut off, and merge straight lines.

    Branches on a phi or a comparison stay, even if those could be folded to a constant.
    """
    is_changed = False
    for rewrite in (_fold_terminators, _merge_straight_lines):
        if not loop.is_deleted and (edited := rewrite(loop, analyses.remarks)):
            updater.invalidate_loop_and_parents()
            updater.sync(edited, remove_unreachable=True)
            is_changed = True
    return PreservedAnalyses.loop_standard() if is_changed else PreservedAnalyses.all()


def _fold_terminators(loop: Loop, remarks: Remarks) -> list[Block]:
    """Return the blocks that now end in a jump."""
    folded = []
    for block in loop.own_blocks:
        if target := control_flow.foldable_successor(block):
            remarks.applied(
                block, f"jumps to {target!r}, where it always went", kind="branch folded"
            )
            cleanup.jump_instead(block, target)
            folded.append(block)
    return folded


def _merge_straight_lines(loop: Loop, remarks: Remarks) -> list[Block]:
    """Return the blocks that have taken in their successors."""
    blocks = []
    for start in loop.own_blocks:
        # Each line is listed from its top, so that no instruction moves twice.
        block = None if control_flow.sole_predecessor(start) else start
        while block and block.successors and control_flow.sole_predecessor(block.successors[0]):
            block = block.successors[0]
            remarks.applied(block, "merged into its predecessor")
            blocks.append(block)
    return control_flow.merge_into_predecessors(blocks)
