"""`-opt-bisect-limit`: number each run of an optional pass, and skip all those after the Nth.

If a program works with limit N - 1 and fails with limit N, then run N is to blame, and a binary
search finds N. As in LLVM, a run that optnone skips anyway is given a number too.
"""

from typing import TextIO

from looppm.core import events
from looppm.core.analysis_passes import InvalidateAnalysisPass, RequireAnalysisPass
from looppm.core.passes import Pass
from looppm.observe.reporter import Reporter, class_name, unit_name


class OptBisect(Reporter):
    """Let only the first `limit` optional passes run; with -1, number them and let all run.

    Numbering goes on from one run to the next, so one listener can bisect a whole compiler.
    """

    needs_live_run = True

    def __init__(self, limit: int = -1, *, stream: TextIO | None = None) -> None:
        super().__init__(stream)
        self._limit = limit
        self._number = 0

    def __call__(self, event: events.Event) -> None:
        if not isinstance(event, events.PassProposed):
            return
        self._number += 1
        verdict = "running"
        if 0 <= self._limit < self._number:
            event.veto(f"it is beyond the bisection limit of {self._limit}")
            verdict = "NOT running"
        subject = f"{_name(event.pass_)} on {unit_name(event)}"
        self._say(f"BISECT: {verdict} pass ({self._number}) {subject}")


def _name(pass_: Pass) -> str:
    # LLVM cannot map the class of these two back to a pipeline name.
    is_template = isinstance(pass_, RequireAnalysisPass | InvalidateAnalysisPass)
    return class_name(pass_) if is_template else pass_.name
