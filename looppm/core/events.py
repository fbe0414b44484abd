"""The event stream: everything the managers do, in order, with its cause.

A listener is any callable that takes an event. Every trace, check and report in looppm is one, and
the managers know none of them. With no listener, no event is built.

A pass that runs gives `PassProposed` (unless it is required), `PassStarted`, `PassReturned`, the
invalidations that its claim causes, and `PassFinished`. Managers and adaptors give these like any
other pass, except the outermost, which gives `RunStarted` and `RunFinished`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from looppm.core.analysis import AnalysisLike
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.store import ResultStore

__all__ = [
    "AnalysisFinished",
    "AnalysisInvalidated",
    "AnalysisStarted",
    "CacheHit",
    "CacheMiss",
    "ClearReason",
    "ComponentsChanged",
    "Counted",
    "Event",
    "FunctionDeleted",
    "InvalidationStarted",
    "LoopDeleted",
    "LoopScheduled",
    "LoopVisited",
    "PassFinished",
    "PassProposed",
    "PassReturned",
    "PassSkipped",
    "PassStarted",
    "RelayStarted",
    "Remark",
    "ResultsCleared",
    "RunFinished",
    "RunStarted",
    "ScheduleReason",
]


@dataclass(eq=False)
class Event:
    """Something that happened to `unit`, such as a module, function or loop."""

    analyses: ResultStore
    """The analysis manager of the unit's level, which also leads to the host."""
    unit: Any

    @property
    def level(self) -> Level:
        """What kind of unit it is."""
        return self.analyses.level

    @property
    def function(self) -> Any:
        """The function that is, or holds, the unit; None for a module."""
        return self.analyses.function_of(self.unit)

    @property
    def where(self) -> str:
        """`[module]`, a function's name, or `loop %header in function name`."""
        return self.analyses.describe(self.unit)


Listener = Callable[[Event], object]


def hears_relayed_runs(listener: Listener) -> bool:
    """Whether to tell `listener` what follows a `RelayStarted`. One that checks, times or vetoes
    passes has no use for a run that is over, and says so by setting `needs_live_run`.
    """
    return not getattr(listener, "needs_live_run", False)


# Passes


@dataclass(eq=False)
class RunStarted(Event):
    """`looppm.run` is about to run `pipeline` on a module."""

    pipeline: Pass


@dataclass(eq=False)
class RunFinished(Event):
    """The whole pipeline has run."""

    pipeline: Pass
    preserved: PreservedAnalyses


@dataclass(eq=False)
class RelayStarted(Event):
    """The running pass has had LLVM run `pipeline`, and tells of that until it returns.

    Those events have units and a host of their own, which show the code only as text. Their
    preserved sets say only whether the code changed, and their results are None.
    """

    pipeline: Pass


@dataclass(eq=False)
class PassProposed(Event):
    """An optional pass is next. Every listener hears this, even after another has vetoed it."""

    pass_: Pass
    vetoes: list[str]

    def veto(self, because: str) -> None:
        """Skip the pass this time."""
        self.vetoes.append(because)


@dataclass(eq=False)
class PassSkipped(Event):
    """A pass was vetoed. "optnone" is among the reasons if the function asked for that."""

    pass_: Pass
    vetoes: list[str]


@dataclass(eq=False)
class PassStarted(Event):
    """A pass is about to run."""

    pass_: Pass


@dataclass(eq=False)
class PassReturned(Event):
    """A pass has made its claim, and nothing has been invalidated yet."""

    pass_: Pass
    preserved: PreservedAnalyses
    is_cut_short: bool
    """The loop was deleted or put back on the worklist, so its results will not be asked."""


@dataclass(eq=False)
class PassFinished(Event):
    """A pass's claim has been applied to the results of its unit."""

    pass_: Pass
    preserved: PreservedAnalyses
    is_cut_short: bool


@dataclass(eq=False)
class Remark(Event):
    """A pass said what it did to `subject`, or why it declined."""

    pass_: Pass
    subject: Any
    message: str
    is_declined: bool
    kind: str | None = None
    """What statistics count it as, if not as its message."""


@dataclass(eq=False)
class Counted(Event):
    """A pass added `amount` to its statistic `what`."""

    pass_: Pass
    what: str
    amount: int


# Analyses


@dataclass(eq=False)
class AnalysisStarted(Event):
    """A result was not cached and is being computed."""

    analysis: AnalysisLike[Any]


@dataclass(eq=False)
class AnalysisFinished(Event):
    """A result has entered the cache."""

    analysis: AnalysisLike[Any]
    result: Any


@dataclass(eq=False)
class CacheHit(Event):
    """A cached result was read."""

    analysis: AnalysisLike[Any]
    result: Any


@dataclass(eq=False)
class CacheMiss(Event):
    """`get_cached_result` found nothing."""

    analysis: AnalysisLike[Any]


@dataclass(eq=False)
class InvalidationStarted(Event):
    """A unit's results are about to be asked whether they survive `preserved`."""

    preserved: PreservedAnalyses


@dataclass(eq=False)
class AnalysisInvalidated(Event):
    """A result was dropped under the claim of the pass that returned last."""

    analysis: AnalysisLike[Any]
    preserved: PreservedAnalyses
    dependency: AnalysisLike[Any] | None
    """The result whose loss took this one along; None if the claim itself was not enough."""
    was_recorded: bool
    """Whether the manager had recorded that dependency. In LLVM, it would have needed code."""


class ClearReason(StrEnum):
    """Why results were dropped without being asked."""

    REQUESTED = "a pass cleared them"
    LOOP_DELETED = "the loop was deleted"
    UNIT_GONE = "the level's list of units has changed"
    LOOP_PROXY_LOST = "the function's loops may have changed"
    WHOLE_LEVEL = "the whole level was cleared"


@dataclass(eq=False)
class ResultsCleared(Event):
    """All the results for a unit were dropped without being asked."""

    cleared: tuple[AnalysisLike[Any], ...]
    reason: ClearReason


# The worklist of components


@dataclass(eq=False)
class ComponentsChanged(Event):
    """A pass changed calls in a way that changes the walk. The pipeline goes on with `unit`."""

    queued: tuple[Any, ...]
    """The components that were put on top of the worklist, in the order of their visits."""


@dataclass(eq=False)
class FunctionDeleted(Event):
    """A call-graph pass told the updater that it is deleting a function."""


# The loop worklist


class ScheduleReason(StrEnum):
    """Why a loop is on the worklist."""

    INITIAL = "it was in the function when the adaptor started"
    REVISIT = "a pass asked to revisit it"
    GAINED_CHILDREN = "it gained child loops, which go first"
    NEW_CHILD = "it is a new child loop"
    NEW_SIBLING = "it is a new sibling loop"
    MOVED = "it was waiting, and must still come before the loop now around it"


@dataclass(eq=False)
class LoopScheduled(Event):
    """A loop was pushed onto the worklist, or moved to its top."""

    reason: ScheduleReason


@dataclass(eq=False)
class LoopVisited(Event):
    """A loop was popped from the top of the worklist."""


@dataclass(eq=False)
class LoopDeleted(Event):
    """A pass told the updater that it is deleting a loop."""
