"""What the analysis managers of a run share: the host, the listeners, and what is running now."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from looppm.core.analysis import Analysis, AnalysisLike, Result
from looppm.core.cache import Entry, UnitCache
from looppm.core.errors import ContractError, HostError
from looppm.core.passes import Pass
from looppm.core.preserved import key_of
from looppm.core.walks import Walk


def checked_listeners(listeners: Iterable[Callable[[Any], object]]) -> list[Callable[..., object]]:
    """`listeners` as a list. A class among them would be called, and silently do nothing."""
    listeners = list(listeners)
    for listener in listeners:
        if isinstance(listener, type):
            raise TypeError(f"a listener is an object, not its class; write {listener.__name__}()")
    return listeners


class Context:
    """All the mutable state of a run that is not in the IR or a cache: `analyses.context`."""

    def __init__(self, host: Any, listeners: Iterable[Callable[[Any], object]] = ()) -> None:
        self.host = host
        """The object that answers questions about the IR."""
        self.listeners = checked_listeners(listeners)
        """Those that hear each event. Test it before building one."""
        self.budget: Any = None
        """The limits on the loop worklist, if not the default ones."""
        self.module: Any = None
        """The module that passes run on."""
        self.function: Any = None
        """The function that passes ran on last, or on a part of which they did."""
        self.running: tuple[Pass, Any, Any] | None = None
        """The innermost running pass, its unit and its analysis manager."""
        self.substitutes: dict[Hashable, Analysis[Any]] = {}
        """What `AnalysisManagers.substitute` has put in the place of other analyses."""
        self.has_sigils = True
        """Whether `%` goes before the names of values and blocks. Across a bridge it does not."""
        self._is_optnone = False
        self._walks: list[Walk] = []
        self._computing: list[Entry] = []
        self._computed_aside: list[tuple[UnitCache, Entry]] | None = None
        self._function_names: dict[int, tuple[Any, str]] = {}

    def emit(self, event: object) -> None:
        """Tell every listener."""
        for listener in self.listeners:
            listener(event)

    def spelled(self, text: str) -> str:
        """`text`, which names values as `repr` does, with those names as the user wrote them."""
        return text if self.has_sigils else re.sub(r"%(%?[\w.<])", r"\1", text)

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

    def enter_function(self, function: Any) -> None:
        """Note that passes are about to run on `function`, or on parts of it."""
        self.function = function
        self._is_optnone = hasattr(self.host, "is_optnone") and self.host.is_optnone(function)

    def maintained_result(self, analysis: AnalysisLike[Result]) -> Result | None:
        """The result that a running adaptor keeps up to date itself, whatever its passes claim."""
        for walk in self._walks:
            if key_of(analysis) in walk.trusted:
                return cast("Result | None", walk.analyses.cached_results(walk.unit).get(analysis))
        return None

    @contextmanager
    def _inside(self, entry: Entry) -> Iterator[None]:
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
    def _aside(self) -> Iterator[list[tuple[UnitCache, Entry]]]:
        """Step out of the run for a moment. No listener hears, and new results go in the list."""
        interrupted = self.listeners, self._computing, self._walks, self._computed_aside
        self.listeners, self._computing, self._walks, self._computed_aside = [], [], [], []
        try:
            yield self._computed_aside
        finally:
            self.listeners, self._computing, self._walks, self._computed_aside = interrupted
