"""For indvars: computing what a loop yields from its trip count, without running it.

    sum = 0;                                    for (i = 0; i < n; i++) a[i] = 0;
    for (i = 0; i < n; i++) {           ->      return 3 * n;
      a[i] = 0;
      sum += 3;
    }
    return sum;

In LCSSA form every result passes through a phi in an exit block, so only those are looked at. The
formula goes in the preheader. It pays if it is free, or if the loop can then stop computing the
value, or best of all if loop-deletion can then delete the loop.
"""

from typing import NamedTuple

from looppm.analyses import Loop
from looppm.analyses.finishing import obstacle_to_idling
from looppm.analyses.loop_facts import instructions_in, is_invariant
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.core.remarks import Remarks
from looppm.ir import Block, Instruction, IntegerType, Value, cleanup
from looppm.loops import Expander
from looppm.transforms import keeps_lcssa

_CHEAP = 8
"""What a formula may cost if the loop stays."""


class _Result(NamedTuple):
    """The `value` that `phi` gets from `exiting`, and how to compute it before the loop."""

    phi: Instruction
    exiting: Block
    value: Instruction
    formula: Expression
    expander: Expander


def rewrite_exit_values(loop: Loop, evolution: ScalarEvolution, remarks: Remarks) -> bool:
    """Compute the results of `loop` before it, where that pays. Return whether any was."""
    results, is_complete = _computable_results(loop, evolution, remarks)
    if not results:
        return False
    if not is_complete or len(loop.exiting_blocks) > 1 or obstacle_to_idling(loop, evolution):
        results = _worth_computing(results, loop, remarks)
    for phi, exiting, value, formula, expander in results:
        remarks.applied(
            value,
            f"is {formula} when the loop is left from {exiting!r}",
            kind="exit value computed outside the loop",
        )
        phi.set_value_from(exiting, expander.expand(formula, phi.type))
    cleanup.erase_dead([result.value for result in results], loop.blocks)
    return bool(results)


def remove_needless_phis(loop: Loop, remarks: Remarks) -> bool:
    """Erase the phis in and after `loop` that neither choose nor close. Return whether any went.

    Rotation and rewritten results leave such phis, which hide an induction variable from its users.
    """
    own, is_changed = [block for block in loop.blocks if block in loop.own_blocks], False
    for phi in [phi for block in (*own, *loop.exit_blocks) for phi in block.phis]:
        value, *others = phi.operands
        if all(each == value for each in others) and keeps_lcssa(phi, value, loop.forest):
            remarks.applied(
                phi, f"replaced by {value!r}, its only value", kind="replaced by its only value"
            )
            phi.replace_with(value)
            is_changed = True
    return is_changed


def _computable_results(
    loop: Loop, evolution: ScalarEvolution, remarks: Remarks
) -> tuple[list[_Result], bool]:
    """The results that have a formula, and whether that is all of them."""
    results, is_complete = [], True
    for phi in (phi for exit in loop.exit_blocks for phi in exit.phis):
        for value, exiting in phi.incoming:
            if not isinstance(value, Instruction) or is_invariant(value, loop):
                continue
            formula = evolution.exit_value(value, loop, exiting)
            expander = _expander_for(value, loop, evolution)
            type = phi.type if isinstance(phi.type, IntegerType) else None
            reason = (
                expander.obstacle(formula, type) if formula else "its last value has no formula"
            )
            if formula is None or reason:
                remarks.declined(value, because=reason or "")
                is_complete = False
            else:
                results.append(_Result(phi, exiting, value, formula, expander))
    return results, is_complete


def _expander_for(value: Value, loop: Loop, evolution: ScalarEvolution) -> Expander:
    """An input needs no freezing if its poison would have reached `value`, or a branch."""
    bits = evolution.of(value)
    trusted = evolution.backedge_count(loop).tested | (bits.strict_unknowns if bits else set())
    return Expander(evolution, loop.preheader.terminator, trusted)


def _worth_computing(results: list[_Result], loop: Loop, remarks: Remarks) -> list[_Result]:
    needed, chosen = _needed_anyway(loop), []
    for result in results:
        cost = result.expander.cost(result.formula)
        if cost > 0 and result.value in needed:
            remarks.declined(result.value, because="the loop has to compute it anyway")
        elif cost > _CHEAP:
            remarks.declined(result.value, because="the formula for its last value is too costly")
        else:
            chosen.append(result)
    return chosen


def _needed_anyway(loop: Loop) -> set[Value]:
    """The instructions that the branches and effects of `loop` depend on."""
    pending = [each for each in instructions_in(loop) if not cleanup.is_removable(each)]
    needed: set[Value] = set(pending)
    while pending:
        for operand in pending.pop().operands:
            is_new = operand not in needed and not is_invariant(operand, loop)
            if is_new and isinstance(operand, Instruction):
                needed.add(operand)
                pending.append(operand)
    return needed
