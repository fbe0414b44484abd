"""Handles: real passes and analyses whose methods are mocks.

They go through the same managers as any other, so a test sees exactly what a pass would.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from looppm.analyses import LoopNest
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses
from looppm.testing.expectations import Behavior, Call, Expectation, Journal, Method

if TYPE_CHECKING:
    from looppm.testing.spy import Spy

_NOT_GIVEN: Any = object()


class _Handle:
    """What passes and analyses share: a `run` that takes the unit and its analysis manager."""

    run: Spy
    """The `unittest.mock.Mock` that the managers call."""

    def __init__(self, journal: Journal, name: str, level: Level, default: Behavior) -> None:
        self.name = name
        self.level = level
        self.run = _spy(f"{name}.run", default, self._announce_run)
        self._journal = journal
        self._running = Method(f"{name} runs on")

    def runs(
        self,
        unit: str | None = None,
        *,
        times: int = 1,
        does: Behavior | None = None,
        returns: Any = _NOT_GIVEN,
    ) -> Expectation:
        """Expect `run` on the unit of that name, or on any. Give this to `expect_in_order`.

        `does` takes the arguments of `run` and stands in for it. `returns` fixes the result.
        """
        return self._journal.draft(
            Expectation(Call(self._running, unit), times, _script(does, returns))
        )

    def _announce_run(self, unit: Any, analyses: AnalysisManager, *_: Any) -> Behavior | None:
        self._analyses = analyses
        return self._announce(self._running, unit)

    def _announce(self, method: Method, unit: Any) -> Behavior | None:
        return self._journal.note(Call(method, self._analyses.name_of(unit)))


class PassHandle(_Handle, Pass):
    """A pass whose `run` is a mock. Unless told otherwise it does nothing and preserves all."""

    run: Spy

    def __init__(
        self,
        journal: Journal,
        name: str,
        level: Level,
        default: Behavior | None,
        is_required: bool,
        takes_nest: bool = False,
    ) -> None:
        super().__init__(journal, name, level, default or (lambda *_: PreservedAnalyses.all()))
        self.is_required = is_required
        self.takes_nest = takes_nest


class AnalysisHandle(_Handle, Analysis[Any]):
    """An analysis whose `run` and `invalidate` are mocks. Its default result is a new object."""

    run: Spy
    invalidate: Spy
    """The `unittest.mock.Mock` that is asked whether a result must go."""
    may_be_read_stale = True  # As for any analysis with an `invalidate` of its own.

    def __init__(self, journal: Journal, name: str, level: Level, default: Behavior | None) -> None:
        super().__init__(journal, name, level, default or (lambda *_: object()))
        self.invalidate = _spy(f"{name}.invalidate", super().invalidate, self._announce_question)
        self._asking = Method(f"{name} is asked about")
        self._has_scripted_answer = False

    @property
    def records_dependencies(self) -> bool:
        """Scripting `invalidate` turns recording off, as overriding it does."""
        return not (self._has_scripted_answer or self.invalidate.is_scripted)

    def is_asked(
        self,
        unit: str | None = None,
        *,
        times: int = 1,
        does: Behavior | None = None,
        returns: Any = _NOT_GIVEN,
    ) -> Expectation:
        """Expect `invalidate`, as `runs` expects `run`. An answer of True drops the result."""
        script = _script(does, returns)
        self._has_scripted_answer |= script is not None
        return self._journal.draft(Expectation(Call(self._asking, unit), times, script))

    def fetch(self, unit: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        """Get this analysis and preserve everything: something for another handle to do."""
        analyses.get_result(self, unit.outermost if isinstance(unit, LoopNest) else unit)
        return PreservedAnalyses.all()

    def _announce_question(self, result: Any, unit: Any, *_: Any) -> Behavior | None:
        return self._announce(self._asking, unit)


def _script(does: Behavior | None, returns: Any) -> Behavior | None:
    if does is not None and not callable(does):
        raise TypeError(f"does= takes a function; to fix the result, write returns={does!r}")
    if returns is _NOT_GIVEN:
        return does

    def perform(*arguments: Any) -> Any:
        if does is not None:
            does(*arguments)
        return returns

    return perform


def _spy(name: str, default: Behavior, announce: Callable[..., Behavior | None]) -> Spy:
    # Every pytest session imports this module, and `unittest.mock` brings all of asyncio with it.
    from looppm.testing.spy import Spy

    return Spy.on(name, default, announce)
