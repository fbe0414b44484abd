"""`-verify-each`: find the pass that broke the IR, rather than the one that trips over it later.

The module is verified before the first pass, and after each pass whatever it could have edited.
So the first failure is the fault of the pass that has just returned.
"""

from typing import Any

from looppm.analyses.verifier import verify_function
from looppm.core import events
from looppm.core.errors import VerificationError
from looppm.core.host import require_methods
from looppm.core.level import Level
from looppm.ir.dialect import SsaCore


class VerifyEach:
    """Raise `VerificationError` once a pass leaves malformed IR, or a loop pass breaks LCSSA."""

    def __init__(self) -> None:
        self._left_open: Any = None
        """The function for which lcssa was vetoed, so that its loop passes are not to blame."""

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                require_methods(event.analyses.host, "verifying after each pass", SsaCore)
                self._verify(event, "before the first pass")
            case events.PassSkipped() if event.pass_.name == "lcssa":
                self._left_open = event.unit
            case events.PassStarted() if event.pass_.name == "lcssa":
                self._left_open = None
            case events.PassReturned() if not event.pass_.is_container:
                self._verify(event, f"after pass {event.pass_} on {event.where}")

    def _verify(self, event: events.Event, moment: str) -> None:
        context, own = event.analyses.context, event.function
        functions = context.functions(context.module) if own is None else [own]
        is_closed = event.level is Level.LOOP and event.function is not self._left_open
        try:
            for function in functions:
                verify_function(function, lcssa=is_closed)
        except VerificationError as error:
            raise VerificationError(f"the IR is malformed {moment}: {error}") from error
