"""Remarks: how a pass says what it did, or what it declined to do and why.

A pass decides first and rewrites afterward. A check with nothing else to say is a function
`obstacle_to_...` that returns a reason or None. One that works out a result, such as a plan,
returns that result or raises `Declined`.
"""

from typing import Any

from looppm.core import events
from looppm.core.context import Context


class Declined(Exception):  # noqa: N818
    """Raised by a pass's planning, before any edit, and caught by the pass to make a remark."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        """Why the code is left alone, in words that can follow "because"."""

    @classmethod
    def raise_if(cls, obstacle: str | None) -> None:
        """Decline if there is an `obstacle`, as an `obstacle_to_...` function returns it."""
        if obstacle:
            raise cls(obstacle)


class Remarks:
    """What passes reach as `analyses.remarks`. The subject is a loop, instruction or other part."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def applied(self, subject: Any, what: str, *, kind: str | None = None) -> None:
        """Report a transformation, as in "hoisted out of the loop". Call it before erasing.

        `-stats` counts it under `what`. If that has names or numbers in it, give a `kind` without.
        """
        if self._context.listeners:
            self._emit(events.Remark, subject, self._context.spelled(what), False, kind)

    def declined(self, subject: Any, *, because: str) -> None:
        """Report why `subject` was left alone."""
        if self._context.listeners:
            self._emit(events.Remark, subject, self._context.spelled(because), True)

    def count(self, what: str, amount: int = 1) -> None:
        """Add to the running pass's statistic `what`, which `-stats` prints."""
        self._emit(events.Counted, what, amount)

    def _emit(self, event: type[events.Remark | events.Counted], *fields: Any) -> None:
        context = self._context
        if context.listeners and context.running is not None:
            pass_, unit, analyses = context.running
            context.emit(event(analyses, unit, pass_, *fields))
