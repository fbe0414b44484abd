"""Whether the iterations of a counted loop may run in another order, as far as values go.

An iteration can compute its induction variables from its number alone, and reductions come out
the same in any order. Nothing else may pass from one iteration to the next, or out of the last.
What passes through memory is left to dependence analysis.
"""

from looppm.analyses.finishing import obstacle_to_finishing
from looppm.analyses.induction.counted_loops import CountedLoop
from looppm.analyses.induction.reductions import find_reduction
from looppm.analyses.loop_facts import instructions_in, is_convergent, is_invariant
from looppm.analyses.scalar_evolution import ScalarEvolution


def obstacle_to_reordering(counted: CountedLoop, evolution: ScalarEvolution) -> str | None:
    """Say what, apart from memory, ties the iterations to their order, or return None."""
    loop = counted.loop
    for phi in counted.carried:
        if find_reduction(phi, loop) is None:
            return f"{phi} is neither an induction variable nor a reduction"
    results = [counted.result_of(phi) for phi in counted.carried]
    for phi in counted.exit.phis:
        value = phi.value_from(counted.exiting)
        if not is_invariant(value, loop) and value not in results:
            return f"the last value of {value} is used after the loop"
    if not counted.is_rotated:
        # Its extra run would see other induction variables, and come after another iteration.
        for each in loop.header:
            is_pure = not each.effects.touches_memory and not each.effects.may_trap
            if not (is_pure or each.is_phi or each.is_terminator):
                return f"the header runs once more than the body, and has a {each.opcode_text}"
    if any(each.opcode == "alloca" for each in instructions_in(loop)):
        return "the loop allocates on the stack"
    if is_convergent(loop):
        return "the loop cooperates with other threads"
    return obstacle_to_finishing(loop, evolution)
