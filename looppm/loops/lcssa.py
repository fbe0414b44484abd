"""Loop-closed SSA: a value leaves its loop only through a phi in an exit block.

    loop:                               loop:
      %next = add %i, 1                   %next = add %i, 1
      br %more, %loop, %exit      ->      br %more, %loop, %exit
    exit:                               exit:
      ret %next                           %next.lcssa = phi [%next, %loop]
                                          ret %next.lcssa

The phis compute nothing, but they make a loop self-contained. A pass that copies or deletes it has
only the exit phis to repair, and never has to look at the rest of the function.
"""

from collections.abc import Iterable
from functools import cache

from looppm.analyses import DominatorTreeAnalysis, Loop, LoopAnalysis
from looppm.analyses.verifier import normal_successor
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import Block, Function, Instruction
from looppm.ir.dialect import SsaCore
from looppm.ir.opcodes import LIFETIME_MARKERS
from looppm.loops.standard import StandardAnalyses, standard_preserved
from looppm.transforms.ssa_updater import SsaUpdater, add_phi, uses_of


@function_pass("lcssa", needs=[SsaCore], class_name="LCSSAPass")
def lcssa(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Route every value that is used outside its loop through a phi at the loop's exits."""
    forest = analyses.get_result(LoopAnalysis, function)
    standard = StandardAnalyses(forest, analyses.get_result(DominatorTreeAnalysis, function))
    if not close_loops(forest, standard):
        return PreservedAnalyses.all()
    return standard_preserved().preserve_set(AnalysisSet.CFG)


def close_loops(loops: Iterable[Loop], standard: StandardAnalyses) -> bool:
    """Close whatever is defined in the own blocks of `loops`, and say whether anything changed."""
    return close_values(
        [value for loop in loops for block in loop.own_blocks for value in block if value.users],
        standard,
    )


def close_values(values: Iterable[Instruction], standard: StandardAnalyses) -> bool:
    """Restore LCSSA for `values`, which may have gained users outside their loops.

    The phis that this makes are closed in turn. Return whether anything changed.
    """

    @cache
    def exits_of(loop: Loop) -> list[Block]:
        return loop.exit_blocks

    is_changed = False
    pending = list(values)
    for value in pending:
        if uses := escaping_uses(value, standard):
            uses = _without_lifetime_markers(value, uses)
            loop = standard.loops.loop_of(value.block)
            pending += _close(value, uses, exits_of(loop), standard)
            is_changed = True
    return is_changed


def escaping_uses(
    value: Instruction, standard: StandardAnalyses
) -> list[tuple[Instruction, Block]]:
    """The reachable uses of `value` outside its innermost loop, if a phi could carry it there."""
    home = value.block
    loop = standard.loops.loop_of(home)
    if loop is None:
        return []
    # A phi in the loop reads in the loop too, so its entries, which may be many, need no search.
    blocks = loop.blocks
    if all(user.parent is home or user.block in blocks for user in value.users):
        return []
    uses = [use for use in uses_of(value) if use[1] not in blocks and use[1] in standard.domtree]
    # A use that the value does not reach is a bug, which the verifier must still be able to see.
    uses = [use for use in uses if standard.domtree.dominates(home, use[1])]
    return uses if uses and home.function.dialect.can_phi_carry(value) else []


def _without_lifetime_markers(
    value: Instruction, uses: list[tuple[Instruction, Block]]
) -> list[tuple[Instruction, Block]]:
    """A marker must name its allocation itself, not a phi. Without any, it just lives longer."""
    if any(user.opcode in LIFETIME_MARKERS for user, _ in uses):
        for marker in [user for user in value.users if user.opcode in LIFETIME_MARKERS]:
            marker.erase()
    return [use for use in uses if use[0].parent is not None]


def _close(
    value: Instruction,
    uses: list[tuple[Instruction, Block]],
    exits: list[Block],
    standard: StandardAnalyses,
) -> list[Instruction]:
    """Give `uses` a phi in place of `value`, and return the new phis."""
    name = f"{value.name}.lcssa" if value.name else ""
    updater = SsaUpdater(value.type, name)
    loop = standard.loops.loop_of(value.block)
    assert loop is not None
    phis = []
    for exit in exits:
        if _is_available_at(exit, value, standard):
            phis.append(add_phi(exit, value.type, name))
            phis[-1].set_incoming((value, source) for source in exit.predecessors)
            updater.define_by_phi(phis[-1])
            # An exit that is not dedicated is also entered from outside, which is a use out there.
            uses += [(phis[-1], p) for p in exit.predecessors if p not in loop.blocks]
    updater.rewrite_uses(value, uses)
    for phi in phis:
        if not phi.users:
            phi.erase()
    return [phi for phi in (*phis, *updater.inserted_phis) if phi.parent is not None]


def _is_available_at(exit: Block, value: Instruction, standard: StandardAnalyses) -> bool:
    return standard.domtree.dominates(normal_successor(value) or value.block, exit)
