"""Inner proxies: how the invalidation of a unit reaches the results of the units inside it.

An analysis manager hears only about passes of its own level. The proxy is a result cached on the
*outer* unit, so it is asked along with the others, and it uses the question to pass the news on.
A pass that does not preserve the proxy may have added or deleted units, so that nothing cached
inside can be trusted even to answer, and the inner results are cleared.

As in LLVM, all functions share one manager, and so do all loops. Any other level gets a manager
for each outer unit, so its units need to differ only within that one, as the labels of blocks do.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from looppm.core.analysis import Analysis, AnalysisLike, Invalidator
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.cache import InnerAccess
from looppm.core.level import Level
from looppm.core.preserved import PreservedAnalyses
from looppm.core.store import ResultStore

Store = TypeVar("Store", bound=ResultStore)


class InnerProxy(Analysis[Any]):
    """Preserve this in a pass that cleared the results of every unit of `inner` it deleted."""

    is_checked = False

    def __init__(self, inner: Level) -> None:
        if inner.parent is None:
            raise ValueError("nothing encloses a module, so it has no proxy")
        self.name = self.key = f"{inner}-proxy"
        self.level = inner.parent
        self._inner = inner

    def run(self, unit: Any, analyses: AnalysisManager, *_: Any) -> InnerAccess:
        context, proxy_for = analyses.context, analyses._proxy_for
        return InnerAccess(
            AnalysisManager(self._inner, context, proxy_for, analyses, owner_of=lambda _: unit)
        )

    def invalidate(
        self, result: Any, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        if not invalidator.is_claimed(self.level.all_analyses):
            self.cleared(result)
            return True
        relay(result.manager, self._units_to_tell(result, unit), preserved, invalidator)
        return False

    def cleared(self, result: Any) -> None:
        result.manager.clear_all()

    def _units_to_tell(self, result: InnerAccess, unit: Any) -> list[Any]:
        return list(result.manager.units())


class FunctionProxy(InnerProxy):
    """Preserve this in a module pass that cleared the results of every function it deleted."""

    name = key = "function-proxy"
    level = Level.MODULE
    class_name = "InnerAnalysisManagerProxy<FunctionAnalysisManager, Module>"

    def __init__(self) -> None:
        super().__init__(Level.FUNCTION)

    def run(self, module: Any, analyses: AnalysisManager, *_: Any) -> InnerAccess:
        return InnerAccess(shared_manager(analyses))

    def _units_to_tell(self, result: InnerAccess, unit: Any) -> list[Any]:
        return list(result.manager.context.functions(unit))


def share_manager(
    outer: AnalysisManager,
    level: Level,
    owner_of: Callable[[Any], Any],
    arguments_for: Callable[[Any], tuple[Any, ...]] = lambda unit: (),
) -> AnalysisManager:
    """Make the one manager for the units of `level` in all the units of `outer`."""
    outer._shared = AnalysisManager(
        level, outer.context, outer._proxy_for, outer, owner_of, arguments_for
    )
    return outer._shared


def manager_between(
    outer: AnalysisManager,
    owner: Any,
    level: Level,
    proxy_for: Callable[[Level], AnalysisLike[Any]],
    arguments: tuple[Any, ...],
) -> AnalysisManager:
    """A manager for a `level` whose units group those of the usual inner level of `outer`."""
    manager = AnalysisManager(
        level, outer.context, proxy_for, outer, lambda _: owner, lambda _: arguments
    )
    manager._shared = outer._shared
    return manager


def shared_manager(outer: Store) -> Store:
    """What `share_manager` made for `outer`."""
    assert outer._shared is not None
    return outer._shared


def relay(
    manager: AnalysisManager,
    units: Iterable[Any],
    preserved: PreservedAnalyses,
    outer: Invalidator,
    level: Level | None = None,
) -> None:
    """Pass on the invalidation of a unit of `level`, by default the parent, to `units` inside."""
    for unit in units:
        manager._relay(unit, preserved, outer, level or manager.level.parent)


def disown(manager: AnalysisManager, units: Iterable[Any], level: Level) -> None:
    """Drop the results of `units` that depend on their unit of `level`, which is gone."""
    for unit in units:
        cache = manager._caches.get(id(unit))
        registrations = {} if cache is None else cache.registrations
        lost = [own for own, outer in registrations.items() if any(e.level == level for e in outer)]
        manager.invalidate(unit, PreservedAnalyses.all().abandon(*lost))
        for analysis in lost:
            registrations.pop(analysis, None)
