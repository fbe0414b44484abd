"""Finding a function that never ended, and now does.

A run that merely goes on for long shows nothing. One that comes back to an earlier state, having
written nothing and made no free choice since, is certain to repeat itself for ever. To notice that,
each state is held against the one that was kept when the count of steps was last a power of two
(Brent, "An improved Monte Carlo factorization algorithm", 1980).
"""

from typing import Any

from looppm.checks.refinement.inputs import Versions
from looppm.checks.refinement.oracle import Run
from looppm.checks.refinement.outcomes import Difference
from looppm.checks.refinement.sampling import Sampler
from looppm.interpreter import Ending, Stop
from looppm.interpreter.code import Site

_REPEATS = "it repeats itself"


def lost_endless_loop(versions: Versions, sampler: Sampler) -> tuple[Run, Difference] | None:
    """The first version's run, and the difference, if only that version is caught in a loop."""
    if versions.before.routine.must_progress:
        return None
    limit = sampler.input.step_limit
    after = Run(versions, versions.after, sampler, limit // 2).outcome()
    if after.ending in (Ending.OUT_OF_STEPS, Ending.UNSUPPORTED):
        return None
    first = Run(versions, versions.before, sampler, limit)
    first.claims, first.watcher = {}, _RepetitionWatcher(first)
    before = first.outcome()
    if before.reason != _REPEATS or first.doubt or first.has_chosen:
        return None
    return first, Difference(f"never ends: it repeats `{before.place}`", str(after), after.place)


class _RepetitionWatcher:
    def __init__(self, run: Run) -> None:
        self._run, self._steps = run, 0
        self._site: Site | None = None
        self._state: object = None

    def __call__(self, site: Site, result: Any) -> None:
        if site is self._site and self._present_state() == self._state:
            raise Stop(Ending.OUT_OF_STEPS, _REPEATS)
        self._steps += 1
        if self._steps.bit_count() == 1:
            self._site, self._state = site, self._present_state()

    def _present_state(self) -> object:
        run = self._run
        values = [*run.frame, *run.variables.values()]
        # Only their text tells 0.0 from -0.0.
        return values, repr(values), run.writes, len(run.events), run.next_address
