"""Which passes fire in a run. A pass fires if it changes a function's text, whatever it claims."""

from collections import Counter, defaultdict

from looppm import ir
from looppm.core import events

_State = tuple[int, str]
"""A function's version and its text."""


class Tally:
    """A listener for one run on the SSA core."""

    needs_live_run = True

    def __init__(self) -> None:
        self.changed: defaultdict[str, set[str]] = defaultdict(set)
        """For each pass, the names of the functions that it changed."""
        self.declined: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """For each pass, how often it gave each reason."""
        self.latest = ""
        """The pass that started last."""
        self.place = ""
        """The unit that it started on."""
        self._states: dict[ir.Function, _State] = {}
        self._starts: list[dict[ir.Function, _State]] = []

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.PassStarted() if not event.pass_.is_container:
                self.latest, self.place = event.pass_.name, event.where
                self._starts.append(self._present(event))
            case events.PassReturned() if not event.pass_.is_container:
                present = self._present(event)
                for function, (_, text) in self._starts.pop().items():
                    if function not in present or present[function][1] != text:
                        self.changed[event.pass_.name].add(function.name)
            case events.Remark(is_declined=True):
                self.declined[event.pass_.name][event.message] += 1

    def _present(self, event: events.Event) -> dict[ir.Function, _State]:
        module = event.analyses.context.module
        functions = list(module.functions.values()) if event.function is None else [event.function]
        for function in functions:
            if function not in self._states or self._states[function][0] != function.version:
                self._states[function] = function.version, str(function)
        return {function: self._states[function] for function in functions}
