"""Checking that a pass left a function of the SSA core as well formed as it found it."""

from looppm import ir
from looppm.analyses.verifier import verify_function
from looppm.core import events
from looppm.core.errors import VerificationError
from looppm.core.level import Level
from looppm.pipeline.fingerprint import Fingerprint


class FormInspector:
    """Runs the verifier, at most once for each state of a function and each question."""

    def __init__(self) -> None:
        self._last: dict[tuple[int, bool], tuple[Fingerprint, str | None]] = {}

    def require_sound_input(self, state: Fingerprint) -> None:
        """No pass is to blame for what is wrong before it starts."""
        if problem := self._problem(state, lcssa=False):
            raise VerificationError(
                f"the IR is malformed before the pass starts, {problem}\n"
                "Repair the input, or the code that edited it."
            )

    def is_closed(self, state: Fingerprint) -> bool:
        """Whether the function is in LCSSA form. It may not be if lcssa was skipped."""
        return self._problem(state, lcssa=True) is None

    def check(self, event: events.PassReturned, state: Fingerprint, was_closed: bool) -> None:
        """Blame the pass for whatever is wrong with a function that it edited."""
        must_be_closed = was_closed and event.level is Level.LOOP
        if must_be_closed and self.is_closed(state):
            return
        culprit = f"{event.pass_.name} on {event.where}"
        if problem := self._problem(state, lcssa=False):
            raise VerificationError(
                f"{culprit} left the IR malformed, {problem}\n"
                "A pass may break the verifier's rules only until it returns."
            )
        if must_be_closed:
            raise VerificationError(
                f"{culprit} broke LCSSA form, {self._problem(state, lcssa=True)}\n"
                "The next loop pass relies on it, so use the value through a phi in the exit block."
            )

    def _problem(self, state: Fingerprint, lcssa: bool) -> str | None:
        if not isinstance(state.function, ir.Function):
            return None
        known = self._last.get((id(state.function), lcssa))
        if known is None or known[0] is not state:
            known = self._last[id(state.function), lcssa] = state, _verify(state.function, lcssa)
        return known[1]


def _verify(function: ir.Function, lcssa: bool) -> str | None:
    try:
        verify_function(function, lcssa=lcssa)
    except VerificationError as error:
        return str(error)
    return None
