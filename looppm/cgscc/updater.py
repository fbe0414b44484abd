"""The worklist of components, which survives passes that add, remove and redirect calls.

After each pass that changes something, the functions of the current component are read again. Most
edits leave the components as they are. Two kinds do not:

- A call within the component goes, which may split it.
- A call appears to a function that has not been visited, which must then come first, or which
  closes a cycle and so joins several components into one.

Either way, the components that the current one leads to are found anew, and pushed bottom-up. The
pipeline goes on with the one that holds the edited function, and is later run on it once more.

Invariant: a *settled* component has been visited, and so has everything that it calls.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Generic

from looppm.analyses import CallGraph, Component
from looppm.analyses.calls.graph import FunctionT
from looppm.cgscc import guards
from looppm.core import events
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.budget import Budget
from looppm.core.errors import ContractError
from looppm.core.preserved import PreservedAnalyses
from looppm.core.proxies import shared_manager


class CGSCCUpdater(Generic[FunctionT]):
    """What call-graph passes receive as `updater`. LLVM calls it CGSCCUpdateResult."""

    _current: Component[FunctionT]

    def __init__(self, analyses: AnalysisManager, graph: CallGraph[FunctionT]) -> None:
        self._analyses = analyses
        self._graph = graph
        self._waiting = dict.fromkeys(reversed(graph.bottom_up()))
        self._settled: set[Component[FunctionT]] = set()
        self._retired: list[Component[FunctionT]] = []
        """Those that are no more, but have yet to hear the claim of the running pass."""
        self._deleted: list[tuple[FunctionT, list[FunctionT]]] = []
        """What the running pass has marked as deleted, each with the users that it had."""
        self._visits: Counter[int] = Counter()
        self._claims_so_far = PreservedAnalyses.all()

    @property
    def current(self) -> Component[FunctionT]:
        """The component being visited, which changes when it is split or joined with others."""
        return self._current

    def mark_function_as_deleted(self, function: FunctionT) -> None:
        """Forget `function` and its results. Call this before removing it from the module."""
        component, inner = self._graph.component_of(function), shared_manager(self._analyses)
        if function in self._graph:
            self._deleted.append((function, list(self._graph.users(function))))
            inner.context.emit(events.FunctionDeleted(inner, function))
        inner.clear(function)
        self._graph.remove(function)
        if component is None:
            return
        if not len(component):
            self._retire([component])
        elif component is self._current:
            self._regroup(component.functions)
        else:
            self._requeue(component)

    def add_function(self, function: FunctionT) -> None:
        """Visit a new function that nothing calls. One that is called is found by itself."""
        if len(self._current):
            self._regroup(self._current.functions, [function])
        else:
            self._push(self._find([function]))

    def sync(self, edited: Iterable[FunctionT] | None = None) -> None:
        """Catch up with edits to the calls of these functions, by default the current ones.

        The managers do this after each pass. A pass needs it only to see the graph up to date, or
        after editing a function of another component.
        """
        graph = self._graph
        # Each component is found anew only once, however many of its functions were edited.
        stale: dict[Component[FunctionT], FunctionT] = {}
        for function in self._current.functions if edited is None else edited:
            gained, lost = graph.reread(function)
            own = graph.component_of(function)
            is_split = any(graph.component_of(each) is own for each in lost) and len(own or ()) > 1
            # A new call from another component may close a cycle even among the settled ones.
            is_elsewhere = own is not self._current
            is_reordered = any(is_elsewhere or self._is_ahead(each, own) for each in gained)
            if own is not None and (is_split or is_reordered):
                stale.setdefault(own, function)
        if self._current in stale:
            self._regroup([stale.pop(self._current), *self._current.functions])
        for function in stale.values():
            if (own := graph.component_of(function)) is not None:
                self._requeue(own)

    def _is_ahead(self, function: FunctionT, own: Component[FunctionT] | None) -> bool:
        component = self._graph.component_of(function)
        return component is not own and component not in self._settled

    def _regroup(self, functions: list[FunctionT], others: Iterable[FunctionT] = ()) -> None:
        """The first of `functions` says which component the pipeline goes on with."""
        found = self._find([*others, *functions])
        old, self._current = self._current, self._graph.component_of(functions[0]) or self._current
        if self._current is old and found[0] is old:
            found.remove(old)
        self._push(found)

    def _requeue(self, component: Component[FunctionT]) -> None:
        """A pass has edited another component. That is rare, so the order is found from scratch."""
        graph, old = self._graph, self._current
        settled, self._settled = self._settled - {component}, set()
        visited = [each for each in graph if graph.component_of(each) in settled]
        others = [each for part in (component, old, *reversed(self._waiting)) for each in part]
        found = self._find(visited + others)
        for each in found:
            if each in settled and self._has_settled_callees(each):
                self._settled.add(each)
        self._current = next(filter(None, map(graph.component_of, old)), old)
        goes_on = old not in self._waiting and self._has_settled_callees(old)
        unsettled = (each for each in found if each not in self._settled)
        self._waiting = {}
        self._push([each for each in unsettled if not (goes_on and each is old)])

    def _has_settled_callees(self, component: Component[FunctionT]) -> bool:
        callees = (callee for each in component for callee in self._graph.callees(each))
        return not any(self._is_ahead(each, component) for each in callees)

    def _find(self, functions: list[FunctionT]) -> list[Component[FunctionT]]:
        found, replaced = self._graph.regroup(functions, self._settled)
        self._retire(replaced)
        return found

    def _retire(self, components: list[Component[FunctionT]]) -> None:
        self._retired += components
        for component in components:
            self._waiting.pop(component, None)
            self._settled.discard(component)

    def _push(self, bottom_up: list[Component[FunctionT]]) -> None:
        for component in reversed(bottom_up):
            self._waiting.pop(component, None)
            self._waiting[component] = None
        if bottom_up and (context := self._analyses.context).listeners:
            context.emit(events.ComponentsChanged(self._analyses, self._current, tuple(bottom_up)))

    # What the managers ask

    def _next_component(self) -> Component[FunctionT] | None:
        if hasattr(self, "_current") and self._current not in self._waiting:
            self._settled.add(self._current)
        if not self._waiting:
            return None
        self._current, _ = self._waiting.popitem()
        guards.require_present(self._analyses, "an earlier pass", self._current.functions)
        limit = (self._analyses.context.budget or Budget()).revisits
        for function in self._current:
            self._visits[id(function)] += 1
            if self._visits[id(function)] > limit + 1:
                raise ContractError(
                    f"component {self._current.name} was revisited more than {limit} times, since "
                    "passes keep adding and removing its calls. If the work is real, raise the "
                    "limit with budget=looppm.Budget(revisits=N)."
                )
        return self._current

    def _finish_pass(self, name: str, functions: list[Any], preserved: PreservedAnalyses) -> None:
        """Follow the edits of a pass that began on `functions`."""
        while self._deleted:
            function, users = self._deleted.pop()
            remaining = [each for each in users if each in self._graph]
            guards.require_deleted(self._analyses, name, function, remaining)
        functions = [each for each in functions if each in self._graph]
        guards.require_present(self._analyses, name, functions)
        if not preserved.are_all_preserved:
            self.sync(functions)
        while self._retired:
            self._analyses.clear(self._retired.pop(), events.ClearReason.UNIT_GONE)
