"""loop-reduce, strength reduction: step a value along instead of computing it from the counter.

    preheader:                                  preheader:
      br %loop                                    %end = getelementptr i8, %a, 12 * %n
    loop:                                         br %loop
      %i = phi [0, %preheader], [%next, %loop]  loop:
      %j = mul %i, 3                        ->    %p = phi [%a, %preheader], [%p.next, %loop]
      %p = getelementptr i32, %a, %j              store %x, %p
      store %x, %p                                %p.next = getelementptr i8, %p, 12
      %next = add %i, 1                           br %p.next != %end, %loop, %exit
      br %next < %n, %loop, %exit

`reduce_plan` decides which values get a counter. Here they get it, the exit test moves to one of
the new counters if that is cheaper, and whatever is left unused goes, old counters included. The
new counters carry no flags, so they may wrap, and may run one step past the end of an array.

See Allen, Cocke and Kennedy, "Reduction of Operator Strength" (1981), who call the second step
linear function test replacement.
"""

from looppm.analyses import Loop
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution, Unknown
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
from looppm.passes.loop.loop_reduce.plan import ExitTest, Family, Plan, Planner
from looppm.transforms import erase_dead_phis


@loop_pass("loop-reduce", needs=[SsaCore], class_name="LoopStrengthReducePass")
def loop_reduce(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Give addresses and products that grow by a fixed step a counter of their own.

    A loop stays as it is unless that makes it cheaper, counting the work before the loop too.
    Run it last, since the other passes learn more from the original counter.
    """
    remarks = analyses.remarks
    if loop.function.dialect.is_tuned_later:
        remarks.declined(loop, because="the compiler that comes next knows what counters cost")
        return PreservedAnalyses.all()
    if loop.preheader is None or loop.latch is None:
        remarks.declined(loop, because="a new counter needs a preheader and a single latch")
        return PreservedAnalyses.all()
    planner = Planner(loop, standard)
    if not planner.families:
        remarks.declined(loop, because="nothing that each iteration uses grows by a fixed step")
        return PreservedAnalyses.all()
    if (plan := planner.best_plan()) is None:
        remarks.declined(loop, because="new counters would cost as much as they save")
        return PreservedAnalyses.all()

    for family in plan.families:
        remarks.applied(family.leader, "got a counter of its own")
    if plan.tested and planner.exit_test:
        remarks.applied(planner.exit_test.comparison, "replaced by a test of a new counter")
    _carry_out(plan, planner, loop, standard.scalar_evolution)
    updater.invalidate_loop_and_parents()
    return PreservedAnalyses.loop_standard()


def _carry_out(plan: Plan, planner: Planner, loop: Loop, evolution: ScalarEvolution) -> None:
    expander, test = planner.expander, planner.exit_test
    replacements: dict[Instruction, Value] = {}
    for family in plan.families:
        counter = expander.counter(family.expression, family.leader.type, loop, "reduced")
        for use, offset in family.offsets.items():
            position = use.block.insertion_point if use.is_phi else use
            assert position is not None
            at_use = Expander(evolution, position, trusted=[counter])
            replacements[use] = at_use.expand(_opaque(counter, family) + offset, use.type)
        if test and family is plan.tested:
            replacements[test.comparison] = _new_test(test, counter, family, loop, expander)
    for old, new in replacements.items():
        old.replace_all_uses_with(new)
    blocks = {loop.preheader, *loop.blocks}
    cleanup.erase_dead(replacements, within=blocks)
    erase_dead_phis(loop.header, within=blocks)


def _new_test(
    test: ExitTest, counter: Instruction, family: Family, loop: Loop, expander: Expander
) -> Value:
    """Compare `counter` with the value that it has when `test` leaves the loop."""
    # Both are derived from one frozen start, so they meet even if that start was poison.
    start = counter.value_from(loop.preheader)
    if not is_well_defined(start):
        start = Builder(loop.preheader.terminator).freeze(start)
        counter.set_value_from(loop.preheader, start)
    is_at_latch = test.branch.block is loop.latch
    steps = (test.backedges + 1 if is_at_latch else test.backedges).truncated(
        family.step.width or 0
    )
    end = expander.expand(_opaque(start, family) + family.step * steps, counter.type)
    predicate = "ne" if test.branch.blocks[0] in loop.blocks else "eq"
    current = counter.value_from(loop.latch) if is_at_latch else counter
    return Builder(test.branch).icmp(predicate, current, end, test.comparison.name)


def _opaque(value: Value, family: Family) -> Expression:
    """`value` itself, so that expanding an offset from it does not compute it again."""
    width = family.step.width or 0
    if isinstance(value, IntegerConstant):
        return Expression.number(value.value, width)
    atom = Unknown(value, width, is_base=isinstance(value.type, PointerType))
    return Expression.of_atom(atom, width)
