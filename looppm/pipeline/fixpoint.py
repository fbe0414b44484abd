"""`fixpoint<N>(...)`: running passes again and again, until they change nothing.

A round has changed nothing if its passes preserve everything, or if they only undid each other's
work, as lcssa and instsimplify do. After N rounds with a change, one more must confirm that.
"""

from typing import Any

from looppm.core import events
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import ContractError
from looppm.core.level import Level
from looppm.core.pass_manager import Container
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses
from looppm.pipeline.net_change import Likeness

DEFAULT_ROUNDS = 10


class FixpointPass(Container):
    """Runs a manager until a round changes nothing. At most `rounds` may change something."""

    name = "FixpointPass"

    def __init__(self, rounds: int, manager: Pass) -> None:
        self.rounds = rounds
        self.level = manager.level
        self.passes = [manager]
        self.spelling = f"fixpoint<{rounds}>"

    def run(self, unit: Any, analyses: AnalysisManager, *others: Any) -> PreservedAnalyses:
        preserved = PreservedAnalyses.all()
        for _ in range(self.rounds):
            if self._is_last_round(preserved, unit, analyses, *others):
                return preserved
        context, restless = analyses.context, _Changers()
        standing, context.listeners = context.listeners, [*context.listeners, restless]
        try:
            if self._is_last_round(preserved, unit, analyses, *others):
                return preserved
        finally:
            context.listeners = standing
        raise ContractError(
            f"{self.spelling} did not settle on {analyses.describe(unit)}: changes still came from "
            f"{', '.join(restless.names)} in round {self.rounds + 1}. Allow more rounds, or look "
            "for passes that undo each other, or that claim a change without making one."
        )

    def _is_last_round(
        self, total: PreservedAnalyses, unit: Any, analyses: AnalysisManager, *others: Any
    ) -> bool:
        """Run one round, and add its claim to `total`."""
        before = self._look(unit, analyses)
        preserved = self.passes[0].run(unit, analyses, *others)
        total.intersect(preserved)
        if preserved.are_all_preserved or (
            self.level is Level.LOOP and others[1].skip_current_loop
        ):
            return True
        return before is not None and before.is_restored()

    def _look(self, unit: Any, analyses: AnalysisManager) -> Likeness | None:
        """Smaller units are taken at their word: reading a whole function for each is too slow."""
        return Likeness(analyses, unit) if self.level in (Level.MODULE, Level.FUNCTION) else None


class _Changers:
    """A listener that gathers the names of the passes that claim a change."""

    needs_live_run = True

    def __init__(self) -> None:
        self.names: dict[str, None] = {}

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.PassReturned(pass_=pass_, preserved=preserved):
                if not (pass_.is_container or preserved.are_all_preserved):
                    self.names[pass_.name] = None
