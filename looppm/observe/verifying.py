"""`-verify-each` and its kin: find the pass at fault, not the one that trips over the fault later.

The module is verified before the first pass, and after each pass whatever it could have edited.
So the first failure is the fault of the pass that has just returned.

Most passes change nothing. Their claims are not trusted, but a `_Certificate` shows it for a tenth
of the cost of verifying again.
"""

from operator import attrgetter
from typing import Any

from looppm.analyses.verifier import verify_function
from looppm.core import events
from looppm.core.analysis import AnalysisLike
from looppm.core.errors import VerificationError
from looppm.core.host import require_methods
from looppm.core.level import Level
from looppm.ir import Function
from looppm.ir.dialect import SsaCore
from looppm.pipeline.verification import stale_result

_OF_FUNCTION = attrgetter("entry", "arguments", "signature", "details")
_OF_ARGUMENT = attrgetter("type", "details")
_OF_BLOCK = attrgetter("first", "last", "next", "details")
_OF_INSTRUCTION = attrgetter(
    *("opcode", "type", "operands", "blocks", "element_type", "alignment", "details", "metadata"),
    *("debug_records", "parent", "previous", "next"),
)


class _Certificate:
    """A function that has passed the verifier, as it was then.

    Invariant: it holds all that the verifier reads of the function. The version is not enough: a
    pass may assign to a field, or leave a new instruction on a use list and insert it nowhere.
    """

    def __init__(self, function: Function, is_closed: bool) -> None:
        self._function = function
        self._is_closed = is_closed
        self._version = function.version
        self._blocks = function.blocks
        self._code = list(function.instructions())
        self._records = [record for each in self._code for record in each.debug_records]
        values = *function.arguments, *self._blocks, *self._code
        self._live_lists = [each.users for each in values] + [b.predecessors for b in self._blocks]
        self._fields = self._read_fields()

    def still_holds(self, is_closed: bool) -> bool:
        """Whether the function would pass again, with closed loops if `is_closed`."""
        is_enough = self._is_closed or not is_closed
        is_current = self._version == self._function.version
        return is_enough and is_current and self._read_fields() == self._fields

    def _read_fields(self) -> list[object]:
        return [
            _OF_FUNCTION(self._function),
            *map(_OF_ARGUMENT, self._function.arguments),
            *map(_OF_BLOCK, self._blocks),
            *map(_OF_INSTRUCTION, self._code),
            *(record.operands for record in self._records),
            sum(map(len, self._live_lists)),
        ]


class VerifyEach:
    """Raise `VerificationError` once a pass leaves malformed IR, or a loop pass breaks LCSSA."""

    needs_live_run = True

    def __init__(self) -> None:
        self._left_open: Any = None
        """The function for which lcssa was vetoed, so that its loop passes are not to blame."""
        self._certificates: dict[Function, _Certificate] = {}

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
        if event.level is Level.CGSCC:
            functions = event.unit.functions
        else:
            functions = context.functions(context.module) if own is None else [own]
        is_closed = event.level is Level.LOOP and event.function is not self._left_open
        if event.level is Level.MODULE or isinstance(event, events.RunStarted):
            self._certificates.clear()  # A function's callees and globals may have changed.
        try:
            for function in functions:
                known = self._certificates.get(function)
                if known is None or not known.still_holds(is_closed):
                    verify_function(function, lcssa=is_closed)
                    self._certificates[function] = _Certificate(function, is_closed)
        except VerificationError as error:
            raise VerificationError(f"the IR is malformed {moment}: {error}") from error


class VerifyAnalyses:
    """Raise `VerificationError` once a pass leaves a wrong result of these function `analyses`.

    The cached result is compared with a fresh one, and so are those that it was computed from.
    """

    needs_live_run = True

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
