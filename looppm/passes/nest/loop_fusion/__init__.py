"""loop-fusion: do the work of two neighboring loops in one.

    for (i = 0; i < n; i++)              for (i = 0; i < n; i++) {
      y[i] = 2 * x[i];            ->       y[i] = 2 * x[i];
    for (j = 0; j < n; j++)                z[i] = y[i] + 1;
      z[j] = y[j] + 1;                   }

Legality: the loops run under the same condition (`neighbors`) and equally often, the code between
them can make way (`between`), and no dependence leads from an iteration of the first to an earlier
one of the second. Profit: one test goes and data is reused sooner, so every legal pair is fused,
up to sixteen loops, unless that would lose a hint. See Kennedy and McKinley, "Maximizing Loop
Parallelism and Improving Data Locality via Loop Fusion and Distribution" (1993).

The first loop takes in the second, and then tries its new neighbor. Outer loops go first, which
makes neighbors of their inner loops. The induction variables of both remain, for indvars to merge.
"""

from typing import NamedTuple

from looppm.analyses import CountedLoop, Loop
from looppm.analyses.dependence import Dependences
from looppm.analyses.loop_facts import hints_of, is_invariant
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined, Remarks
from looppm.ir import Function, Instruction, Value, cleanup, edges
from looppm.ir.dialect import SsaCore
from looppm.loops import LoopWalk, synchronize
from looppm.loops.standard import StandardAnalyses
from looppm.passes.nest.bands import as_rebuildable
from looppm.passes.nest.loop_fusion.between import Clearing, clear, plan_clearing
from looppm.passes.nest.loop_fusion.neighbors import Neighbors, merge_guards, neighbors_of
from looppm.passes.nest.splicing import obstacle_to_splicing
from looppm.transforms import control_flow, erase_dead_phis

_HINTS_THAT_MAY_DIFFER = ("mustprogress", "distribute.disable", "isdistributed", "peeled.count")
_MOST_IN_ONE = 16
"""Each newcomer is tested against all before it, and competes with them for the cache."""


class _Plan(NamedTuple):
    first: CountedLoop
    second: CountedLoop
    neighbors: Neighbors
    clearing: Clearing


@function_pass("loop-fusion", needs=[SsaCore], class_name="LoopFusePass")
def loop_fusion(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Join neighboring loops that run equally often, and nests level by level.

    Both must be rotated, or neither. Straight-line code between them moves before or after the
    fused loop. An integer sum may run through both.
    """
    walk = LoopWalk(function, analyses)
    changes = [_visit(loop, analyses.remarks, walk.standard) for loop in walk.outer_first()]
    return walk.preserved(any(changes))


def _visit(loop: Loop, remarks: Remarks, standard: StandardAnalyses) -> bool:
    members = 1
    try:
        while len(standard.loops.tree.children(loop.parent)) > 1:
            if members == _MOST_IN_ONE:
                raise Declined(f"it does the work of {members} loops already")
            plan = _plan(loop, standard)
            remarks.applied(loop, f"fused with loop {plan.second.loop.name}", kind="fused")
            _fuse(plan, standard)
            members += 1
        if members == 1:
            remarks.declined(loop, because="no other loop is beside it")
    except Declined as declined:
        remarks.declined(loop, because=declined.reason)
    return members > 1


# Deciding


def _plan(loop: Loop, standard: StandardAnalyses) -> _Plan:
    first = _as_candidate(loop, standard)
    neighbors = neighbors_of(loop, standard)
    second = _as_candidate(neighbors.second, standard)
    Declined.raise_if(_obstacle_in_hints(loop, second.loop) or _obstacle(first, second, standard))
    return _Plan(first, second, neighbors, plan_clearing(neighbors, standard))


def _as_candidate(loop: Loop, standard: StandardAnalyses) -> CountedLoop:
    Declined.raise_if(obstacle_to_splicing(loop, "fusion", standard))
    return as_rebuildable(loop, standard)


def _obstacle_in_hints(first: Loop, second: Loop) -> str | None:
    one, other = hints_of(first), hints_of(second)
    for name in (*one, *other):
        if name == "parallel_accesses":
            return "a loop is declared parallel, which may not be true of the two together"
        if ".followup" in name:
            return f"a loop has the hint {name}, which is about that loop alone"
        may_differ = name in _HINTS_THAT_MAY_DIFFER or name.startswith("looppm.")
        if one.get(name) != other.get(name) and not may_differ:
            return f"it and loop {second.name} differ in the hint {name}"
    return None


def _obstacle(first: CountedLoop, second: CountedLoop, standard: StandardAnalyses) -> str | None:
    """Say why the iterations of two loops cannot take turns, or return None."""
    evolution, name = standard.scalar_evolution, second.loop.name
    if first.is_rotated != second.is_rotated:
        return f"either it or loop {name} is rotated, and the other is not"
    gap = first.trips - second.trips
    if not all(evolution.is_not_negative(each, second.loop.preheader) for each in (gap, -gap)):
        return f"it runs {first.trips} times, but loop {name} runs {second.trips} times"
    if not second.is_rotated and any(each.effects.touches_memory for each in second.loop.header):
        return f"the header of loop {name} accesses memory, and runs once more than its body"
    analysis = Dependences(evolution, standard.aliasing)
    dependence = next(analysis.against_fusing(first.loop, second.loop), None)
    return f"{dependence} would be reversed" if dependence else None


# Rewriting


def _fuse(plan: _Plan, standard: StandardAnalyses) -> None:
    first, second, neighbors, clearing = plan
    merge_guards(neighbors, standard)
    for level in (first, second):
        for phi in level.exit.phis:
            if is_invariant(phi.operands[0], level.loop):
                phi.replace_with(phi.operands[0])
    clear(clearing, neighbors)
    edited = [first.loop.latch, second.loop.preheader, second.exiting, second.loop.latch]
    old_test = _splice(first, second)
    synchronize(standard, edited)
    cleanup.erase_dead([old_test], within=first.loop.blocks)
    erase_dead_phis(first.loop.header, within=first.loop.blocks)
    blocks = [*first.loop.blocks, *neighbors.line[1:], second.exit]
    synchronize(standard, control_flow.merge_into_predecessors(blocks))


def _splice(first: CountedLoop, second: CountedLoop) -> Value:
    """Chain the bodies, and return the test that is no longer made.

    The blocks between the loops now come between the fused loop and the second loop's exit.
    """
    entry, header, latch = first.loop.preheader, first.loop.header, first.loop.latch
    between, middle, end = second.loop.preheader, second.loop.header, second.loop.latch
    kept, dropped = (second, first) if first.is_rotated else (first, second)
    old_test = dropped.exiting.terminator.operands[0]
    edges.move_loop_hints([latch], end)
    for phi in header.phis:
        phi.replace_block(latch, end)
    for phi in middle.phis:
        phi.replace_block(between, entry)
        _move(phi, header.insertion_point)
    for phi in second.exit.phis:
        _move(phi, first.exit.insertion_point)
    for phi in first.exit.phis:
        phi.set_blocks([kept.exiting])
    between.terminator.replace_block(middle, second.exit)
    end.terminator.replace_block(middle, header)
    if first.is_rotated:
        end.terminator.replace_block(second.exit, first.exit)
        latch.terminator.set_blocks([middle, middle])
    else:
        # What a header computes may be used after the loop, so it must precede the test.
        for each in list(middle)[:-1]:
            _move(each, header.terminator)
        latch.terminator.replace_block(header, middle)
        body = next(each for each in middle.successors if each is not second.exit)
        middle.terminator.replace_block(second.exit, body)
    control_flow.fold_terminator(dropped.exiting)
    return old_test


def _move(instruction: Instruction, before: Instruction | None) -> None:
    assert before is not None
    instruction.move_before(before, is_speculated=False)
