"""`-time-passes`: where the time went.

Invariant: each moment is charged to the innermost pass or analysis that is running. A pass is
therefore not blamed for an analysis that it happened to ask for first, and the rows add up.
Managers and adaptors have no rows.
"""

from collections import defaultdict
from dataclasses import dataclass
from time import perf_counter
from typing import TextIO

from looppm.core import events
from looppm.observe.reporter import RULE, Reporter, class_name


@dataclass(eq=False)
class _Row:
    seconds: float = 0.0
    runs: int = 0


class TimePasses(Reporter):
    """Report the time that each pass and analysis took for itself, at the end of each run."""

    needs_live_run = True

    def __init__(self, *, stream: TextIO | None = None) -> None:
        super().__init__(stream)
        self._passes: dict[str, _Row] = defaultdict(_Row)
        self._analyses: dict[str, _Row] = defaultdict(_Row)
        self._running: list[_Row] = []
        self._last_reading = 0.0

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._passes.clear()
                self._analyses.clear()
                self._running.clear()
            case events.PassStarted() if not event.pass_.is_container:
                self._start(self._passes[class_name(event.pass_)])
            case events.PassReturned() if not event.pass_.is_container:
                self._stop(self._passes[class_name(event.pass_)])
            case events.AnalysisStarted():
                self._start(self._analyses[class_name(event.analysis)])
            case events.AnalysisFinished():
                self._stop(self._analyses[class_name(event.analysis)])
            case events.RunFinished():
                self._say(_report("Pass execution timing report", self._passes))
                self._say(_report("Analysis execution timing report", self._analyses))

    def _start(self, row: _Row) -> None:
        self._charge()
        row.runs += 1
        self._running.append(row)

    def _stop(self, row: _Row) -> None:
        self._charge()
        # An analysis whose error was caught has started, but will never finish.
        while self._running.pop() is not row:
            pass

    def _charge(self) -> None:
        reading = perf_counter()
        if self._running:
            self._running[-1].seconds += reading - self._last_reading
        self._last_reading = reading


def _report(title: str, rows: dict[str, _Row]) -> str:
    total = _Row(sum(row.seconds for row in rows.values()), sum(row.runs for row in rows.values()))
    slowest_first = sorted(rows.items(), key=lambda item: -item[1].seconds)
    lines = [
        RULE,
        title.center(len(RULE)).rstrip(),
        RULE,
        f"  Total Execution Time: {total.seconds:.4f} seconds",
        "",
        "   ---Wall Time---  --Runs--  --- Name ---",
    ]
    for name, row in [*slowest_first, ("Total", total)]:
        share = row.seconds / total.seconds if total.seconds else 0.0
        lines.append(f"{row.seconds:9.4f} ({share:6.1%})  {row.runs:8}  {name}")
    return "\n".join(lines) + "\n\n"
