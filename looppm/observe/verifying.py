"""`-verify-each` and its kin: find the pass at fault, not the one that trips over the fault later.

The module is verified before the first pass, and after each pass whatever it could have edited.
So the first failure is the fault of the pass that has just returned.
"""

from typing import Any

from looppm.analyses.verifier import verify_function
from looppm.core import events
from looppm.core.analysis import AnalysisLike
from looppm.core.errors import VerificationError
from looppm.core.host import require_methods
from looppm.core.level import Level
from looppm.ir.dialect import SsaCore
from looppm.pipeline.verification import stale_result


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


class VerifyAnalyses:
    """Raise `VerificationError` once a pass leaves a wrong result of these function `analyses`.

    The cached result is compared with a fresh one, and so are those that it was computed from.
    """

    def __init__(self, *analyses: AnalysisLike[Any]) -> None:
        self._analyses = analyses

    def __call__(self, event: events.Event) -> None:
        if not isinstance(event, events.PassFinished) or event.pass_.is_container:
            return
        if event.level is Level.FUNCTION:
            units = [(event.analyses, event.unit)]
        elif event.level is Level.LOOP:
            # A loop pass must keep these up to date, whatever it claims.
            units = event.analyses.enclosing(event.unit)[:1]
        else:
            units = list(event.analyses.inside(event.unit))
        for manager, function in units:
            if problem := stale_result(manager, function, self._analyses):
                raise VerificationError(f"after pass {event.pass_} on {event.where}, {problem}")
