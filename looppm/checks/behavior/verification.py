"""`-verify-behavior`: find the pass that changed what a program does.

The program runs before the first pass, and again after each pass that changed it. So the first
difference is the work of the pass that has just returned, even if a later one would undo it. At the
end, whatever a pass changed and no run reached is named as unchecked.
"""

import sys
from collections.abc import Callable
from typing import Any

from looppm.checks.behavior.coverage import Coverage, Place, unreached_changes
from looppm.checks.behavior.observation import difference, observe, require_exit, variation
from looppm.checks.behavior.runner import Behavior, Runner, require_runnable, with_time_limit
from looppm.core import events
from looppm.core.errors import InputError, VerificationError
from looppm.hosts.copying import copy_module


class VerifyBehavior:
    """Raise `VerificationError` once a pass changes the program's output or exit status.

    `run` is a `looppm.checks.Runner`, or for your own IR a function that runs a copy of the module
    and returns whatever must stay equal. A warning names the changed LLVM IR that never ran.
    """

    needs_live_run = True

    def __init__(
        self,
        run: Runner | Callable[[Any], object] | None = None,
        *,
        time_limit: float | None = None,
    ) -> None:
        self._function = run if callable(run) else None
        self._runner = with_time_limit(None if callable(run) else run, time_limit)
        self.unchecked: dict[str, list[str]] = {}
        """Each changed function, loop or block that never ran, and the passes that changed it."""

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._begin(event.unit, event.analyses.host)
            case events.PassReturned() if not event.pass_.is_container:
                self._verify(event.pass_.name, f"after pass {event.pass_} on {event.where}")
            case events.RunFinished():
                self._finish()

    def _begin(self, module: Any, host: Any) -> None:
        if self._function is None:
            require_runnable(self._runner, module, "give VerifyBehavior a function that runs it")
        self._module, self._host = module, host
        self._input, self._text = copy_module(module, host), self._current_text()
        self._has_compared = False
        self._unreached: dict[Place, dict[str, None]] = {}
        self._expected, self._coverage = self._observe(self._input)
        self._first_coverage = self._coverage
        if isinstance(self._expected, Behavior):
            require_exit(self._expected)

    def _verify(self, pass_: str, moment: str) -> None:
        text = self._current_text()
        if text is not None and text == self._text:
            return
        try:
            found, coverage = self._observe(self._module)
        except InputError as error:
            raise VerificationError(f"the program is broken {moment}: {error}") from error
        except Exception as error:
            error.add_note(f"while running the program {moment}")
            raise
        if found != self._expected:
            if reason := variation(self._expected, lambda: self._observe(self._input)[0]):
                raise InputError(reason)
            raise VerificationError(
                f"the program's behavior changed {moment}: {difference(self._expected, found)}.\n"
                "Either that pass miscompiles, or it acts on a false promise such as a stale nsw "
                "or analysis, or the input has undefined behavior. To see its edit, use "
                "opt -print-changed=diff or explain -verbose."
            )
        for place in unreached_changes(self._coverage, coverage):
            self._unreached.setdefault(place, {})[pass_] = None
        self._text, self._coverage, self._has_compared = text, coverage, True

    def _finish(self) -> None:
        # A copy of a loop that one pass made and another deleted leaves no unchecked code behind.
        lasting = unreached_changes(self._first_coverage, self._coverage)
        functions = {place.function for place in lasting}
        self.unchecked = {
            str(place): list(passes)
            for place, passes in self._unreached.items()
            if place.function in functions or place.is_in(self._coverage)
        }
        if (warning := self._warning()) and sys.stderr is not None:
            print(f"looppm: warning: {warning}", file=sys.stderr)

    def _current_text(self) -> str | None:
        """None for the user's own IR, whose text need not show every edit."""
        return str(self._module) if self._function is None else None

    def _observe(self, module: Any) -> tuple[object, Coverage]:
        if self._function is not None:
            return self._function(copy_module(module, self._host)), {}
        observation = observe(self._runner, module)
        return observation.behavior, observation.coverage

    def _warning(self) -> str | None:
        if not self._has_compared:
            return "no pass changed the program, so nothing was checked"
        if not self.unchecked:
            return None
        places = "".join(
            f"  {place}, changed by {', '.join(passes)}\n"
            for place, passes in self.unchecked.items()
        )
        return (
            f"this changed code never ran, so nothing was checked there:\n{places}"
            "Make main reach it, or give it input with -run-args, -run-stdin or a Runner."
        )
