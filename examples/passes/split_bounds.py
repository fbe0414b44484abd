"""Bound splitting: a loop around `if (i < m) A else B` becomes a loop of A and then one of B.

The iterations keep their order, so dependences do not matter. Each part is left with a branch on
a constant, which `simplifycfg` removes.
"""

from looppm import (
    AnalysisManager,
    Loop,
    LoopUpdater,
    PreservedAnalyses,
    StandardAnalyses,
    ir,
    loop_pass,
)
from looppm.loops import obstacle_to_splitting, split_iterations


@loop_pass("split-bounds")
def split_bounds(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Split an innermost loop at the iteration where one of its branches changes direction."""
    if loop.children or "split-bounds" in loop.marks:
        return PreservedAnalyses.all()
    reason = None
    for branch in [block.terminator for block in loop.blocks if block not in loop.exiting_blocks]:
        is_conditional = branch.opcode == "br" and branch.operands
        turn = is_conditional and standard.induction.turning_point(branch.operands[0], loop)
        if not turn or (reason := obstacle_to_splitting(loop, turn.iteration, standard)):
            continue
        loop.marks.add("split-bounds")  # The copies inherit this, and so are left alone.
        first = split_iterations(loop, turn.iteration, standard, updater)
        before, after = (ir.TRUE, ir.FALSE) if turn.outcome_before else (ir.FALSE, ir.TRUE)
        first.copies[branch].set_operand(0, before)
        branch.set_operand(0, after)
        analyses.remarks.applied(loop, f"split at iteration {turn.iteration}", kind="split")
        return PreservedAnalyses.loop_standard()
    analyses.remarks.declined(loop, because=reason or "no branch is known to turn just once")
    return PreservedAnalyses.all()
