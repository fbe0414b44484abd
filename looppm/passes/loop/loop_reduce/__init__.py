"""loop-reduce, strength reduction: step a value along instead of computing it anew each time.

    preheader:                                  preheader:
      br %loop                                    %end = getelementptr i8, %a, 12 * %n
    loop:                                         br %loop
      %i = phi [0, %preheader], [%next, %loop]  loop:
      %j = mul %i, 3                        ->    %p = phi [%a, %preheader], [%p.next, %loop]
      %p = getelementptr i32, %a, %j              store %x, %p
      store %x, %p                                %p.next = getelementptr i8, %p, 12
      %next = add %i, 1                           br %p.next != %end, %loop, %exit
      br %next < %n, %loop, %exit

`plan` decides which derived induction variables become basic ones, with a phi of their own. Here
they get it, the exit test moves to one of the new phis if that is cheaper, and whatever is left
unused goes, old phis included. The new increments carry no flags, so they may wrap, and may run one
step past the end of an array.

See Allen, Cocke and Kennedy, "Reduction of Operator Strength" (1981), who call the second step
linear function test replacement.
"""

from looppm.analyses import ExitTest, Loop
from looppm.analyses.scalar_evolution import Expression, Iteration, ScalarEvolution, Unknown
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import (
    Builder,
    Instruction,
    IntegerConstant,
    PointerType,
    Value,
    cleanup,
    is_well_defined,
)
from looppm.ir.dialect import SsaCore
from looppm.loops import Expander
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.loop_reduce.plan import Family, Plan, Planner
from looppm.transforms import erase_dead_phis


@loop_pass("loop-reduce", needs=[SsaCore], class_name="LoopStrengthReducePass")
def loop_reduce(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Give addresses and products that grow by a fixed step a phi of their own.

    A loop stays as it is unless that makes it cheaper, counting the work before the loop too.
    Run it last, since the other passes learn more from the original induction variable.
    """
    remarks = analyses.remarks
    if loop.function.dialect.is_tuned_later:
        remarks.declined(loop, because="the next compiler knows what induction variables cost")
        return PreservedAnalyses.all()
    if loop.preheader is None or loop.latch is None:
        remarks.declined(loop, because="a new phi needs a preheader and a single latch")
        return PreservedAnalyses.all()
    planner = Planner(loop, standard)
    if not planner.families:
        remarks.declined(loop, because="nothing that each iteration uses grows by a fixed step")
        return PreservedAnalyses.all()
    if (plan := planner.best_plan()) is None:
        remarks.declined(loop, because="new induction variables would cost what they save")
        return PreservedAnalyses.all()

    for family in plan.families:
        remarks.applied(family.leader, "became a basic induction variable")
    if plan.tested and planner.exit_test:
        remarks.applied(planner.exit_test.comparison, "replaced by a test of a new phi")
    _carry_out(plan, planner, loop, standard.scalar_evolution)
    updater.invalidate_loop_and_parents()
    return PreservedAnalyses.loop_standard()


def _carry_out(plan: Plan, planner: Planner, loop: Loop, evolution: ScalarEvolution) -> None:
    expander, test = planner.expander, planner.exit_test
    replacements: dict[Instruction, Value] = {}
    for family in plan.families:
        expression = family.start + family.step * Expression.of_atom(
            Iteration(loop), family.step.width
        )
        phi = expander.induction_variable(expression, family.leader.type, loop, "reduced")
        for use, offset in family.offsets.items():
            position = use.block.insertion_point if use.is_phi else use
            assert position is not None
            at_use = Expander(evolution, position, trusted=[phi])
            replacements[use] = at_use.expand(_opaque(phi, family) + offset, use.type)
        if test and family is plan.tested:
            replacements[test.comparison] = _new_test(test, phi, family, loop, expander)
    for old, new in replacements.items():
        old.replace_all_uses_with(new)
    blocks = {loop.preheader, *loop.blocks}
    cleanup.erase_dead(replacements, within=blocks)
    erase_dead_phis(loop.header, within=blocks)


def _new_test(
    test: ExitTest, phi: Instruction, family: Family, loop: Loop, expander: Expander
) -> Value:
    """Compare `phi` with the value that it has when `test` leaves the loop."""
    # Both are derived from one frozen start, so they meet even if that start was poison.
    start = phi.value_from(loop.preheader)
    if not is_well_defined(start):
        start = Builder(loop.preheader.terminator).freeze(start)
        phi.set_value_from(loop.preheader, start)
    is_at_latch = test.branch.block is loop.latch
    count = test.backedge_count
    assert count is not None
    steps = (count + 1 if is_at_latch else count).truncated(family.step.width or 0)
    end = expander.expand(_opaque(start, family) + family.step * steps, phi.type)
    predicate = "ne" if test.branch.blocks[0] in loop.blocks else "eq"
    current = phi.value_from(loop.latch) if is_at_latch else phi
    return Builder(test.branch).icmp(predicate, current, end, test.comparison.name)


def _opaque(value: Value, family: Family) -> Expression:
    """`value` itself, so that expanding an offset from it does not compute it again."""
    width = family.step.width or 0
    if isinstance(value, IntegerConstant):
        return Expression.number(value.value, width)
    atom = Unknown(value, width, is_base=isinstance(value.type, PointerType))
    return Expression.of_atom(atom, width)
