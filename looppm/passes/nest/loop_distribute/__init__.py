"""loop-distribute: give the statements of a loop each a loop of their own.

    for (j = 0; j < m; j++) {            for (j = 0; j < m; j++)
      c[j] = 0;                            c[j] = 0;
      for (k = 0; k < n; k++)     ->     for (j = 0; j < m; j++)
        c[j] += a[k] * b[k][j];            for (k = 0; k < n; k++)
    }                                        c[j] += a[k] * b[k][j];

That frees independent work from a recurrence, and makes nests perfect for loop-interchange.
Legality: `partitions` keeps together the statements that depend on each other in a cycle, and puts
the rest in the order of their dependences. Profit: none is asked for, beyond a limit on growth.

Each part but the last gets a copy of the loop, and every loop is then cut down to its part. Outer
loops go first, and the new loops get their follow-up hints, or else `llvm.loop.isdistributed`.
"""

from looppm.analyses import Loop
from looppm.analyses.costs import code_size
from looppm.analyses.dependence import Dependences
from looppm.analyses.loop_facts import follow_up, hints_of, size_of
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined, Remarks
from looppm.ir import Function, Instruction
from looppm.ir.dialect import SsaCore
from looppm.loops import LoopWalk, clone_loop, close_values, obstacle_to_copying, synchronize
from looppm.loops.standard import StandardAnalyses
from looppm.passes.nest.loop_distribute.partitions import partition
from looppm.passes.nest.loop_distribute.slices import Slicer
from looppm.passes.nest.splicing import LARGEST, obstacle_to_splicing
from looppm.transforms import control_flow


@function_pass("loop-distribute", needs=[SsaCore], class_name="LoopDistributePass")
def loop_distribute(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Split each loop, inner or outer, into as many loops as its dependences allow.

    Computations, loads and branches are repeated in each loop that needs them. A loop is left alone
    if `llvm.loop.distribute.enable` is false, or if it would grow by over 2,000 instructions.
    Pointers that may overlap are not tested at run time. The new loops get the hints in
    `llvm.loop.distribute.followup_*`.
    """
    walk = LoopWalk(function, analyses)
    changes = [_visit(loop, analyses.remarks, walk) for loop in walk.outer_first()]
    return walk.preserved(any(changes))


def _visit(loop: Loop, remarks: Remarks, walk: LoopWalk) -> bool:
    standard = walk.standard
    try:
        Declined.raise_if(obstacle_to_splicing(loop, "distribute", standard))
        Declined.raise_if(obstacle_to_copying(loop))
        slicer = Slicer(loop)
        parts = partition(loop, slicer, standard)
        Declined.raise_if(_obstacle_to_growing(loop, parts))
    except Declined as declined:
        remarks.declined(loop, because=declined.reason)
        return False
    remarks.applied(loop, f"distributed into {len(parts)} loops", kind="distributed")
    walk.continue_inside(_distribute(loop, parts, slicer, standard))
    return True


def _obstacle_to_growing(loop: Loop, parts: list[set[Instruction]]) -> str | None:
    growth = sum(code_size(each) for part in parts for each in part) - size_of(loop)
    return f"{len(parts)} loops would repeat {growth} instructions" if growth > LARGEST else None


def _distribute(
    loop: Loop, parts: list[set[Instruction]], slicer: Slicer, standard: StandardAnalyses
) -> list[Loop]:
    *earlier, last = parts
    loops = []
    for number, part in enumerate(earlier, 1):
        copy = clone_loop(loop, standard, suffix=f".part{number}")
        results = []
        for phi in (phi for exit in loop.exit_blocks for phi in exit.phis):
            value = phi.operands[0]
            if value in part and value not in last:
                results.append(copy.copies[value])
                phi.set_operand(0, results[-1])
        synchronize(standard, slicer.cut(part, copy.copies), remove_unreachable=True)
        close_values(results, standard)
        loops.append(copy.loop)
    synchronize(standard, slicer.cut(last, {}), remove_unreachable=True)
    for each in (*loops, loop):
        synchronize(standard, control_flow.merge_into_predecessors(list(each.blocks)))
        role = "sequential" if _is_sequential(each, standard) else "coincident"
        follow_up(each, "distribute", role)
    return [*loops, loop]


def _is_sequential(loop: Loop, standard: StandardAnalyses) -> bool:
    """Whether `loop` carries a dependence. That is only worked out if a follow-up depends on it."""
    if not any(name.startswith("distribute.followup") for name in hints_of(loop)):
        return False
    dependences = Dependences(standard.scalar_evolution, standard.aliasing).in_loop(loop)
    return any(each.is_carried_by(loop) for each in dependences)
