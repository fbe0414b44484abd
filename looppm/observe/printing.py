"""`-print-before` and `-print-after`: the IR that a pass is given, and the IR that it leaves."""

from collections.abc import Iterable
from typing import Any, TextIO

from looppm.core import events
from looppm.core.host import Printing, require_methods
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.observe.reporter import Reporter, class_name, unit_name
from looppm.observe.text import is_invalidated, is_worth_showing, module_text, unit_text

Selection = bool | str | Iterable[str]
"""True for every pass, or the pipeline names of some."""


class PrintIR(Reporter):
    """Print the unit of a pass `before` or `after` it runs: True for all passes, or their names.

    Only the `functions` with these names are shown. With `whole_module`, all of it is printed.
    """

    def __init__(
        self,
        *,
        before: Selection = (),
        after: Selection = (),
        functions: Selection = True,
        whole_module: bool = False,
        stream: TextIO | None = None,
    ) -> None:
        super().__init__(stream)
        self._before = _names(before)
        self._after = _names(after)
        self._functions = _names(functions)
        self._whole_module = whole_module
        self._units: list[str] = []
        """What each running pass started on. A pass may give a loop another header."""

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                require_methods(event.analyses.host, "printing the IR", Printing)
            case events.PassStarted(pass_=pass_):
                self._units.append(unit_name(event))
                if _is_selected(pass_, self._before):
                    self._dump(f"Before {class_name(pass_)} on {self._units[-1]}", event)
            case events.PassReturned(pass_=pass_):
                unit = self._units.pop()
                if is_invalidated(event):
                    unit += " (invalidated)"
                if _is_selected(pass_, self._after):
                    self._dump(f"After {class_name(pass_)} on {unit}", event)

    def _dump(self, title: str, event: events.Event) -> None:
        if self._functions is None:
            text = module_text(event) if self._whole_module else unit_text(event)
        elif not (chosen := self._chosen_functions(event, self._functions)):
            return
        elif self._whole_module:
            text = module_text(event)
        elif event.function is not None:
            text = unit_text(event)
        else:
            text = "\n".join(map(event.analyses.host.print_function, chosen))
        self._say(f"; *** IR Dump {title} ***\n{text}")

    def _chosen_functions(self, event: events.Event, names: frozenset[str]) -> list[Any]:
        context = event.analyses.context
        if event.function is not None:
            functions = [event.function]
        elif event.level is Level.CGSCC:
            functions = list(event.unit.functions)
        else:
            functions = list(context.functions(context.module))
        return [each for each in functions if context.function_name(each) in names]


def _names(selection: Selection) -> frozenset[str] | None:
    """The names in `selection`, or None for every pass."""
    if isinstance(selection, bool):
        return None if selection else frozenset()
    return frozenset(selection.split(",") if isinstance(selection, str) else selection)


def _is_selected(pass_: Pass, names: frozenset[str] | None) -> bool:
    return is_worth_showing(pass_) if names is None else pass_.name in names
