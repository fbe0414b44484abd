"""indvars: simplify a loop's induction variables, and what is computed from them.

    loop:                                       loop:
      %i = phi i32 [0, ..], [%next, %loop]        %i = phi i64 [0, ..], [%next, %loop]
      %sum = phi i32 [0, ..], [%more, %loop]      store 0, (getelementptr %a, %i)
      %index = sext %i to i64                     %next = add nsw %i, 1
      store 0, (getelementptr %a, %index)   ->    br (icmp slt %next, 100), %loop, %exit
      %more = add %sum, 3                       exit:
      %next = add nsw %i, 1                       ret 300
      br (icmp slt %next, 100), %loop, %exit
    exit:
      ret %more

An induction variable is a header phi that changes by a fixed step. Scalar evolution
knows its value in every iteration, and each job here, in a file of its own, puts that to one use.

Scalar evolution forgets all it knew at every edit, so a job decides everything before it rewrites
anything. No job changes an edge: a branch that is decided gets a constant condition.
"""

from looppm.analyses import Loop
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir.dialect import SsaCore
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.indvars.exit_values import remove_needless_phis, rewrite_exit_values
from looppm.passes.loop.indvars.exits import fold_exits
from looppm.passes.loop.indvars.ranges import simplify_by_range
from looppm.passes.loop.indvars.redundant import merge_variables, remove_dead_variables
from looppm.passes.loop.indvars.widening import widen_variables


@loop_pass("indvars", needs=[SsaCore], class_name="IndVarSimplifyPass")
def indvars(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    widen: bool = True,
) -> PreservedAnalyses:
    """Compute a loop's results without it, and fold and widen its induction variables.

    A variable that may wrap around stays narrow, and without `widen` they all do. Those that always
    agree become one. Exit tests keep their form, and floating-point variables are left alone.
    """
    remarks, evolution = analyses.remarks, standard.scalar_evolution
    if not loop.is_simplified:
        remarks.declined(loop, because="it lacks a preheader, a single latch or exits of its own")
        return PreservedAnalyses.all()
    changes = [
        simplify_by_range(loop, evolution, remarks),
        fold_exits(loop, evolution, remarks),
        rewrite_exit_values(loop, evolution, remarks),
        remove_needless_phis(loop, remarks),
        remove_dead_variables(loop, remarks),
        widen and widen_variables(loop, standard, remarks),
        merge_variables(loop, standard.domtree, remarks),
    ]
    if not any(changes):
        return PreservedAnalyses.all()
    updater.invalidate_loop_and_parents()
    return PreservedAnalyses.loop_standard()
