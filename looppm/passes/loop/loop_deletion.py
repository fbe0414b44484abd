"""loop-deletion: remove a loop that does nothing, never starts, or never repeats.

    preheader:                                  preheader:
      br %loop                                    br %exit
    loop:
      %i = phi [0, %preheader], [%next, %loop]
      %x = load %p                          ->
      %next = add nsw %i, 1
      br (icmp slt %next, %n), %loop, %exit

Running forever is an effect too, so an idle loop goes only if scalar evolution bounds its trip
count, or the language says that it must end. A loop whose results are used is not idle; indvars
may make it so, by computing them without it.
"""

from looppm.analyses import Loop
from looppm.analyses.finishing import obstacle_to_idling
from looppm.analyses.loop_facts import instructions_in
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import VOID, Block, DebugRecord, Instruction, Poison, cleanup, edges
from looppm.ir.dialect import SsaCore
from looppm.loops import delete_loop, obstacle_to_deleting
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater


@loop_pass("loop-deletion", needs=[SsaCore], class_name="LoopDeletionPass")
def loop_deletion(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Delete a loop that is never entered, or that is certain to end without having any effect.

    It may have at most one exit block. A loop that stays but cannot repeat loses its back edge.
    """
    remarks, evolution = analyses.remarks, standard.scalar_evolution
    if not loop.is_simplified:
        remarks.declined(loop, because="it lacks a preheader, a single latch or exits of its own")
        return PreservedAnalyses.all()
    is_changed = _is_never_entered(loop) and _discard_results(loop)
    if not (reason := _obstacle_to_skipping(loop, evolution)):
        why = "it is never entered" if _is_never_entered(loop) else "it has no effect"
        remarks.applied(loop, f"deleted, since {why}", kind="deleted")
        _end_debug_values(loop)
        delete_loop(loop, standard, updater)
    elif _never_repeats(loop, evolution) and _can_be_flattened(loop):
        remarks.applied(loop, "lost its back edge, which is never taken")
        _break_back_edge(loop, updater)
    else:
        remarks.declined(loop, because=reason)
        if not is_changed:
            return PreservedAnalyses.all()
        updater.invalidate_loop_and_parents()
    return PreservedAnalyses.loop_standard()


def _obstacle_to_skipping(loop: Loop, evolution: ScalarEvolution) -> str | None:
    if len(loop.exit_blocks) > 1:
        return "it decides which of several exit blocks runs next"
    if _is_never_entered(loop):
        return obstacle_to_deleting(loop)
    return obstacle_to_idling(loop, evolution) or obstacle_to_deleting(loop)


def _is_never_entered(loop: Loop) -> bool:
    """Whether each branch to the preheader is certain to go elsewhere."""
    preheader: Block = loop.preheader
    taken = [cleanup.known_successor(guard.terminator) for guard in preheader.predecessors]
    return bool(taken) and all(target not in (None, preheader) for target in taken)


def _discard_results(loop: Loop) -> bool:
    """A loop that never runs may yield anything. Return whether it yielded something before."""
    phis = [phi for exit in loop.exit_blocks for phi in exit.phis]
    results = [phi for phi in phis if any(not isinstance(each, Poison) for each in phi.operands)]
    for phi in results:
        phi.set_operands([Poison(phi.type)] * len(phi.operands))
    return bool(results)


def _end_debug_values(loop: Loop) -> None:
    """Keep a debugger from showing the loop's variables as they were before it."""
    records = [record for each in instructions_in(loop) for record in each.debug_records]
    unknown = tuple(
        DebugRecord(record.kind, [Poison(each.type) for each in record.operands], record.details)
        for record in records
        if record.kind == "value"
    )
    loop.preheader.terminator.debug_records += unknown


def _never_repeats(loop: Loop, evolution: ScalarEvolution) -> bool:
    is_plain = loop.latch.terminator.opcode == "br"
    return is_plain and evolution.backedge_count(loop).maximum == 0


def _can_be_flattened(loop: Loop) -> bool:
    structure = loop.function.dialect.structure
    return structure.obstacle_to_flattening(loop.header, loop.exit_edges, [loop.latch]) is None


def _break_back_edge(loop: Loop, updater: LoopUpdater) -> None:
    header, latch = loop.header, loop.latch
    loop.function.dialect.structure.unmark(header)
    condition = latch.terminator.operands
    onward = [target for target in latch.successors if target is not header]
    opcode = "br" if onward else "unreachable"
    edges.replace_terminator(latch, Instruction(opcode, VOID, blocks=onward))
    cleanup.erase_dead(condition, loop.blocks)
    cleanup.fold_trivial_phis(header)
    updater.sync([latch])
