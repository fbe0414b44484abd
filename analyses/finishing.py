"""Whether each iteration of a loop, once begun, runs on to an exit or to the back edge.

A trip count says when the exit tests end a loop. A pass that counts on all those iterations taking
place must also know that nothing throws, halts or spins on the way.
"""

from looppm.analyses.loop_facts import instructions_in, loop_closed_by, must_progress
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.ir import Block

__all__ = ["obstacle_to_finishing", "obstacle_to_idling"]

_CALLS = ("call", "invoke")


def obstacle_to_finishing(loop: Loop, evolution: ScalarEvolution) -> str | None:
    """Say what may keep an iteration of `loop` from ending, or return None."""
    passed: set[Block] = set()
    for block in loop.blocks:
        passed.add(block)
        for instruction in block:
            effects = instruction.effects
            if effects.is_ordered or (effects.may_stop and instruction.opcode in _CALLS):
                return "the loop has a volatile or atomic access, or a call that may not return"
            if effects.may_stop:
                return "the loop may trap or produce output, which must keep its order"
        for target in block.successors:
            is_cycle = target in passed and target is not loop.header
            if is_cycle and not _is_finite_back_edge(block, target, loop, evolution):
                return "a cycle inside the loop may never end"
    return None


def obstacle_to_idling(loop: Loop, evolution: ScalarEvolution) -> str | None:
    """Say what `loop` may do besides computing values and then ending, or return None."""
    for instruction in instructions_in(loop):
        # An assumption only informs the optimizer, so it may be lost.
        if instruction.effects.is_observable and instruction.opcode != "assume":
            return f"its {instruction.opcode_text} may have an effect"
    if not must_progress(loop) and evolution.backedge_count(loop).maximum is None:
        return "it may never end"
    return obstacle_to_finishing(loop, evolution)


def _is_finite_back_edge(
    source: Block, target: Block, outer: Loop, evolution: ScalarEvolution
) -> bool:
    if (inner := loop_closed_by(source, target, outer.forest)) is None:
        return False
    if must_progress(inner):
        # Printing counts as progress, so a loop that may do that is allowed to go on forever.
        calls = (each for each in instructions_in(inner) if each.opcode in _CALLS)
        if not any(each.effects.writes for each in calls):
            return True
    return evolution.backedge_count(inner).maximum is not None
