"""`-print-changed`: the IR after each pass that changed it.

A change is a difference in the text, whatever the pass claims to have preserved. For a loop pass
the whole function is compared, since its edits need not stay within the loop.
"""

from itertools import islice
from typing import TextIO

from looppm.core import events
from looppm.core.host import Printing, require_methods
from looppm.observe.reporter import Reporter, class_name, unit_name
from looppm.observe.text import editable_text, is_invalidated, is_worth_showing, unit_text


class PrintChanged(Reporter):
    """Print the module, and then what each pass changed.

    `quiet` leaves out the module and the passes that changed nothing. `diff` marks the lines that
    went with `-` and those that came with `+`.
    """

    def __init__(
        self, *, quiet: bool = False, diff: bool = False, stream: TextIO | None = None
    ) -> None:
        super().__init__(stream)
        self._is_quiet = quiet
        self._is_diff = diff
        self._texts: list[str] = []
        """What each running pass was given."""

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                require_methods(event.analyses.host, "printing changes", Printing)
                if not self._is_quiet:
                    self._say(f"*** IR Dump At Start ***\n{unit_text(event)}")
            case events.PassStarted() if is_worth_showing(event.pass_):
                self._texts.append(editable_text(event))
            case events.PassReturned() if is_worth_showing(event.pass_):
                self._compare(event, self._texts.pop(), editable_text(event))
            case events.PassReturned() if not self._is_quiet:
                outcome = (
                    "invalidated" if is_invalidated(event) else f"on {unit_name(event)} ignored"
                )
                self._say(f"*** IR Pass {class_name(event.pass_)} {outcome} ***")

    def _compare(self, event: events.PassReturned, before: str, after: str) -> None:
        title = f"IR Dump After {class_name(event.pass_)} on {unit_name(event)}"
        if before != after:
            text = _diff(before, after) if self._is_diff else unit_text(event)
            if is_invalidated(event):
                title += " (invalidated)"
            self._say(f"*** {title} ***\n{text}")
        elif not self._is_quiet:
            self._say(f"*** {title} omitted because no change ***")


def _diff(before: str, after: str) -> str:
    """Every line of both texts, each marked with `-`, `+` or a space."""
    import difflib

    old, new = before.removesuffix("\n").split("\n"), after.removesuffix("\n").split("\n")
    # With this much context there is one hunk, under two lines of file names and one of numbers.
    lines = difflib.unified_diff(old, new, n=len(old), lineterm="")
    return "\n".join(islice(lines, 3, None))
