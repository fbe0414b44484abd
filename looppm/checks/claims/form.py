"""Checking that a pass left a function as well formed as it found it.

On the SSA core that is the verifier's job. On any other host no edge may lead to a deleted block,
and if the host promises SSA form, each definition must dominate its uses.
"""

from collections.abc import Collection, Hashable
from typing import Any

from looppm import ir
from looppm.analyses.host_values import HostValues, shows_ssa
from looppm.analyses.verifier import verify_function
from looppm.core import events
from looppm.core.errors import VerificationError
from looppm.core.host import block_name
from looppm.core.level import Level
from looppm.pipeline.fingerprint import Fingerprint


class FormInspector:
    """Runs the verifier, at most once for each state of a function and each question."""

    def __init__(self) -> None:
        self._last: dict[tuple[int, bool], tuple[Fingerprint, str | None]] = {}
        self._histories: dict[int, _History] = {}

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
            if id(state.function) not in self._histories:
                self._histories[id(state.function)] = _History(state)
            return self._histories[id(state.function)].problem(state)
        if self._last.get((id(state.function), True)) == (state, None):
            return None  # It has passed the stricter test.
        known = self._last.get((id(state.function), lcssa))
        if known is None or known[0] is not state:
            known = self._last[id(state.function), lcssa] = state, _verify(state.function, lcssa)
        return known[1]


class _History:
    """A function of a host. What it held before tells a deleted block or value from an input."""

    def __init__(self, first: Fingerprint) -> None:
        self._state = first
        self._values: Collection[Hashable] = ()
        self._may_hide_edges = False
        self._problem = None
        if shows_ssa(first.host) and not first.is_missing_blocks:
            values = HostValues(first.host, first.function)
            # What looks wrong in a possible phi may be an entry for a block that we cannot see.
            self._may_hide_edges = next(values.violations(), None) is not None
            self._problem = self._broken_ssa(values)

    def problem(self, state: Fingerprint) -> str | None:
        """What is wrong with the function, which is now in `state`."""
        if state is not self._state:
            before, self._state = self._state, state
            self._may_hide_edges |= not before.successors.keys() <= state.successors.keys()
            self._problem = self._new_dangling_edge(before)
            if self._problem is None and shows_ssa(state.host):
                self._problem = self._broken_ssa(HostValues(state.host, state.function))
        return self._problem

    def _new_dangling_edge(self, before: Fingerprint) -> str | None:
        old = set(_dangling_edges(before))
        for source, target in _dangling_edges(self._state):
            if (source, target) not in old:
                return self._at(source, f"it branches to {target!r}, which is not in the function")
        return None

    def _broken_ssa(self, values: HostValues) -> str | None:
        deleted = {value for value in self._values if value not in values.defined_in}
        self._values = values.defined_in.keys()
        found = next(values.violations(deleted, may_hide_edges=self._may_hide_edges), None)
        return None if found is None else self._at(*found)

    def _at(self, block: Any, problem: str) -> str:
        return f"in block {block_name(self._state.host, self._state.function, block)}: {problem}"


def _dangling_edges(state: Fingerprint) -> list[tuple[Any, Any]]:
    edges = state.successors
    return [(block, target) for block in edges for target in edges[block] if target not in edges]


def _verify(function: ir.Function, lcssa: bool) -> str | None:
    try:
        verify_function(function, lcssa=lcssa)
    except VerificationError as error:
        return str(error)
    return None
