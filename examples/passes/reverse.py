"""Loop reversal: `for (i = 0; i < n; i++)` becomes `for (i = n - 1; i >= 0; i--)`.

It is legal if no iteration needs another to have run first, through a value or through memory.
A new variable counts the trips, so it does not matter if the old ones wrap around.
"""

from looppm import (
    AnalysisManager,
    Loop,
    LoopUpdater,
    PreservedAnalyses,
    StandardAnalyses,
    loop_pass,
)
from looppm.analyses.dependence import Dependences
from looppm.loops import Expander, set_recurrence, set_trip_count


def obstacle_in_memory(loop: Loop, standard: StandardAnalyses) -> str | None:
    """Name a dependence between two iterations, or return None."""
    for each in Dependences(standard.scalar_evolution, standard.aliasing).in_loop(loop):
        if each.is_carried_by(loop):
            return f"it may carry the {each.kind} dependence {each.vector}"
    return None


@loop_pass("reverse")
def reverse(
    loop: Loop, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Run the iterations from last to first."""
    induction, counted = standard.induction, standard.induction.counted(loop)
    reason = induction.obstacle_to_reordering(loop) or obstacle_in_memory(loop, standard)
    if counted and not reason:
        expander = Expander(standard.scalar_evolution, loop.preheader.terminator)
        backward = [(each, counted.last_value(each), -each.step) for each in counted.variables]
        needed = [counted.trips, *(part for _, last, step in backward for part in (last, step))]
        reason = next(filter(None, map(expander.obstacle, needed)), None)
    if reason:
        analyses.remarks.declined(loop, because=reason)
        return PreservedAnalyses.all()

    assert counted is not None
    for reduction in induction.reductions(loop):
        for update in reduction.updates:
            update.drop_promises()  # In the new order, a partial sum may overflow.
    expand = expander.expand
    recurrences = [
        (each, expand(last, each.value.type), expand(step, each.step_type))
        for each, last, step in backward
    ]
    set_trip_count(counted, expand(counted.trips, counted.trips_type))
    for variable, start, step in recurrences:
        set_recurrence(variable, start, step)
    analyses.remarks.applied(loop, "reversed")
    return PreservedAnalyses.loop_standard()
