"""simplifycfg: do the same work with fewer blocks and branches.

    entry:                                  entry:
      br %is_small, %test, %done              %is_even = icmp eq %low, 0
    test:                                     %both = select %is_small, %is_even, false
      %is_even = icmp eq %low, 0      ->      %result = select %both, 1, 0
      br %is_even, %then, %done               ret %result
    then:
      br %done
    done:
      %result = phi [0, %entry], [0, %test], [1, %then]
      ret %result

The pass is a table of small rewrites, each of which may make room for another. A *sweep* tries
them on every block, then in rounds on the blocks near the last round's edits. The pass ends after
a sweep that changes nothing, so the worklist decides only how fast it gets there.

Invariant: every rewrite leaves valid IR. A cycle that an edit has cut off stays until the next
sweep, so a rewrite must end even on code that cannot run.
"""

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Function
from looppm.ir.dialect import SsaCore
from looppm.passes.scalar.simplifycfg import (
    endings,
    forwarding,
    jump_threading,
    speculation,
    switches,
    tidying,
)
from looppm.passes.scalar.simplifycfg.worklist import BlockWorklist, Options

# Where two rewrites fit the same blocks, the earlier one gives the better code.
REWRITES = (
    tidying.fold_constant_terminators,
    tidying.erase_orphans,
    tidying.fold_phis,
    tidying.merge_straight_lines,
    endings.prune_dead_ends,
    switches.shrink_switches,
    switches.gather_comparisons,
    speculation.turn_branches_into_selects,
    jump_threading.thread_known_branches,
    speculation.fold_into_common_destination,
    forwarding.bypass_empty_blocks,
)
# These ask the dialect about each edit, so they suit an IR that restricts the shape of the CFG.
CAREFUL_REWRITES = (
    tidying.fold_constant_terminators,
    tidying.erase_orphans,
    tidying.drop_needless_marks,
    tidying.fold_phis,
    tidying.merge_straight_lines,
    forwarding.bypass_empty_blocks,
)
_REWRITES_OF_BRANCHES = (
    switches.gather_comparisons,
    speculation.turn_branches_into_selects,
    jump_threading.thread_known_branches,
    speculation.fold_into_common_destination,
)


@function_pass("simplifycfg", needs=[SsaCore], class_name="SimplifyCFGPass")
def simplifycfg(
    function: Function,
    analyses: AnalysisManager,
    *,
    bonus_inst_threshold: int = 1,
    keep_loops: bool = True,
    speculate_blocks: bool = True,
    simplify_cond_branch: bool | None = None,
) -> PreservedAnalyses:
    """Remove needless blocks and branches, and turn cheap branches into selects.

    It never runs a load, a store or anything that may trap where the program did not. With
    keep-loops, an empty block stays if it is the only thing that joins several edges on their way
    into a loop header. bonus-inst-threshold is how many instructions besides its condition a
    branch may bring along when it joins the one before it. With no-speculate-blocks, no `if`
    becomes a select. With no-simplify-cond-branch, no conditional branch is threaded, joined with
    another, or turned into a select or a switch.
    """
    version = function.version
    options = Options(bonus_inst_threshold, keep_loops, speculate_blocks)
    work = BlockWorklist(function, analyses.remarks, options)
    if obstacle := function.dialect.structure.obstacle_to_reshaping(function):
        analyses.remarks.declined(function, because=f"it only tidies; as for more, {obstacle}")
    else:
        endings.call_what_cannot_throw(work)
        endings.cut_after_calls_that_never_return(work)
        endings.merge_returns(work)
    rewrites = list(CAREFUL_REWRITES if obstacle else REWRITES)
    if simplify_cond_branch is False:
        rewrites = [each for each in rewrites if each not in _REWRITES_OF_BRANCHES]
    is_straight = _is_straight_line(function)
    while not is_straight and work.start_sweep():
        while work.start_round():
            for rewrite in rewrites:
                rewrite(work)
    work.report_obstacles()
    return PreservedAnalyses.all() if function.version == version else PreservedAnalyses.none()


def _is_straight_line(function: Function) -> bool:
    """Whether it is one block that returns, as most small functions are. No rewrite fits that."""
    entry = function.entry
    return entry is not None and entry.next is None and entry.terminator.opcode == "ret"
