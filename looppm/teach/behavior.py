"""`-verify-behavior`: find the pass that changed what a program does.

The program runs before the first pass, and again after each pass that changed it. So the first
difference is the work of the pass that has just returned, even if a later one would undo it.
"""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

from looppm.core import events
from looppm.core.errors import InputError, VerificationError
from looppm.teach import runner
from looppm.teach.copying import copy_module
from looppm.teach.runner import Behavior


class VerifyBehavior:
    """Raise `VerificationError` once a pass changes the program's output or exit status.

    For your own IR, `run(module)` runs a copy and returns whatever must stay equal.
    """

    def __init__(
        self, run: Callable[[Any], object] | None = None, *, time_limit: float | None = None
    ) -> None:
        self._run = run
        self._time_limit = runner.checked_time_limit(time_limit)

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._begin(event.unit, event.analyses.host)
            case events.PassReturned() if not event.pass_.is_container:
                self._verify(f"after pass {event.pass_} on {event.where}")

    def _begin(self, module: Any, host: Any) -> None:
        if self._run is None:
            runner.require_runnable(module, "give VerifyBehavior a function that runs it")
        self._module, self._host = module, host
        self._input = self._verified = self._state()
        self._expected = self._observe(self._input)
        if isinstance(self._expected, Behavior) and not self._expected.has_exited:
            raise InputError(
                f"there is no behavior to preserve: before any pass, main {self._expected.ending}"
            )

    def _verify(self, moment: str) -> None:
        state = self._state()
        if self._run is None and state == self._verified:
            return
        try:
            found = self._observe(state)
        except InputError as error:
            raise VerificationError(f"the program is broken {moment}: {error}") from error
        except Exception as error:
            error.add_note(f"while running the program {moment}")
            raise
        if found != self._expected:
            self._require_repeatable()
            raise VerificationError(
                f"the program's behavior changed {moment}: {_difference(self._expected, found)}.\n"
                "Either that pass miscompiles, or it acts on a false promise such as a stale nsw "
                "or analysis, or the input has undefined behavior. To see its edit, use "
                "opt -print-changed=diff or explain -verbose."
            )
        self._verified = state

    def _require_repeatable(self) -> None:
        if (again := self._observe(self._input)) != self._expected:
            raise InputError(
                "no pass can be blamed, because the input behaves differently on a second run: "
                f"{_difference(self._expected, again)}. "
                "Print no times, addresses or random numbers."
            )

    def _state(self) -> Any:
        """The program as it is now, in a form that later passes leave alone."""
        return copy_module(self._module, self._host) if self._run else str(self._module)

    def _observe(self, state: Any) -> object:
        if self._run:
            return self._run(copy_module(state, self._host))
        return runner.run_program(state, self._time_limit)[0]


def _difference(expected: object, found: object) -> str:
    if not isinstance(expected, Behavior) or not isinstance(found, Behavior):
        return f"it gives {found!r:.200} instead of {expected!r:.200}"
    if found.status != expected.status:
        return f"it {found.ending}, where the input {expected.ending}"
    if found.stdout != expected.stdout:
        return _first_different_line("output", expected.stdout, found.stdout)
    return _first_different_line("error output", expected.stderr, found.stderr)


def _first_different_line(stream: str, expected: bytes, found: bytes) -> str:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(expected, found, strict=False))
    shared = bytes(byte for byte, _ in pairs)
    start = max(shared.rfind(b"\n") + 1, len(shared) - 40)
    old, new = (
        repr(rest.splitlines(keepends=True)[0].decode(errors="replace")) if rest else "missing"
        for rest in (expected[start : start + 80], found[start : start + 80])
    )
    number = shared.count(b"\n") + 1
    return f"line {number} of its {stream} was {old} and is now {new}"
