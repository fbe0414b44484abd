"""What the three analysis managers share: the host, the listeners, and what is running now."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from looppm.core.cache import Entry
from looppm.core.errors import ContractError, HostError
from looppm.core.level import Level
from looppm.core.preserved import key_of

if TYPE_CHECKING:
    from looppm.core.analysis_manager import AnalysisManager
    from looppm.core.events import Event
    from looppm.core.passes import Pass

Listener = Callable[["Event"], object]


def checked_listeners(listeners: Iterable[Listener]) -> list[Listener]:
    """`listeners` as a list. A class among them would be called, and silently do nothing."""
    listeners = list(listeners)
    for listener in listeners:
        if isinstance(listener, type):
            raise TypeError(f"a listener is an object, not its class; write {listener.__name__}()")
    return listeners


class Context:
    """All the mutable state of a run that is not in the IR or a cache."""

    def __init__(self, host: Any, listeners: Iterable[Listener] = ()) -> None:
        self.host = host
        self.listeners = checked_listeners(listeners)
        self.managers: dict[Level, AnalysisManager] = {}
        self.budget: Any = None
        """The limits on the loop worklist, if not the default ones."""
        self.module: Any = None
        self.function: Any = None
        self.is_optnone = False
        self.running: tuple[Pass, Any] | None = None
        """The innermost running pass, and its unit."""
        self._computing: list[Entry] = []
        self._function_names: dict[int, tuple[Any, str]] = {}

    def emit(self, event: Event) -> None:
        """Tell every listener. Callers test `listeners` first, so no event is built in vain."""
        for listener in self.listeners:
            listener(event)

    # Where the run is

    def enter_function(self, function: Any) -> None:
        """Note that passes are about to run on `function` or its loops."""
        self.function = function
        self.is_optnone = hasattr(self.host, "is_optnone") and self.host.is_optnone(function)

    def enclosing_unit(self, level: Level) -> Any:
        """The unit one level out from the code that is running at `level`."""
        if level is Level.FUNCTION:
            return self.module
        if self._computing and self._computing[-1].instance.level == Level.LOOP:
            return self._computing[-1].unit.function
        return self.function

    @contextmanager
    def computing(self, entry: Entry) -> Iterator[None]:
        """Note that an analysis is running, so that what it fetches can be recorded."""
        for index, running in enumerate(self._computing):
            if running.unit is entry.unit and key_of(running.analysis) == key_of(entry.analysis):
                cycle = " -> ".join(e.analysis.name for e in [*self._computing[index:], entry])
                raise ContractError(
                    f"an analysis needs its own result: {cycle}. "
                    "Move what they share into a third analysis that fetches neither."
                )
        self._computing.append(entry)
        try:
            yield
        finally:
            self._computing.pop()

    @contextmanager
    def aside(self) -> Iterator[list[Event]]:
        """Step out of the run for a moment. Events go to the list, and not to the listeners."""
        seen: list[Event] = []
        interrupted = self.listeners, self._computing
        self.listeners, self._computing = [seen.append], []
        try:
            yield seen
        finally:
            self.listeners, self._computing = interrupted

    def recording_at(self, level: Level) -> Entry | None:
        """The running analysis, if it is of `level` and has its dependencies recorded."""
        if not self._computing:
            return None
        entry = self._computing[-1]
        is_recording = entry.instance.level == level and entry.instance.records_dependencies
        return entry if is_recording else None

    # Names

    def functions(self, module: Any) -> list[Any]:
        """The functions of `module` in order, declarations included."""
        functions = self.host.functions(module)
        if not isinstance(functions, Mapping):
            raise HostError(
                f"{type(self.host).__name__}.functions returned a {type(functions).__name__}; "
                "return a mapping from each function's name to the function"
            )
        self._function_names.update({id(f): (f, str(name)) for name, f in functions.items()})
        return list(functions.values())

    def function_name(self, function: Any) -> str:
        """The name that `function` has, or last had, in the module."""
        if id(function) not in self._function_names and self.module is not None:
            self.functions(self.module)
        known = self._function_names.get(id(function))
        return known[1] if known else str(getattr(function, "name", "<function>"))

    def describe(self, level: Level, unit: Any) -> str:
        """`unit` as LLVM's traces write it."""
        if level is Level.MODULE:
            return "[module]"
        if level is Level.FUNCTION:
            return self.function_name(unit)
        function = self.function_name(unit.function)
        return f"loop %{unit.name.removeprefix('%')} in function {function}"
