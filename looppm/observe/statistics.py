"""`-stats`: how often each pass did what.

LLVM's statistics are global variables. Here they are sums over the event stream, so two runs never
mix, and counting costs nothing unless this listener is there.
"""

from collections import Counter
from typing import TextIO

from looppm.core import events
from looppm.observe.reporter import RULE, Reporter


class Statistics(Reporter):
    """Add up what passes apply and count, and print it at the end of each run unless `quiet`."""

    def __init__(self, *, quiet: bool = False, stream: TextIO | None = None) -> None:
        super().__init__(stream)
        self._is_quiet = quiet
        self.counts: Counter[tuple[str, str]] = Counter()
        """The numbers of the latest run, by the name of the pass and what it counted."""

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self.counts = Counter()
            case events.Counted():
                self.counts[event.pass_.name, event.what] += event.amount
            case events.Remark(is_declined=False):
                self.counts[event.pass_.name, event.kind or event.message] += 1
            case events.RunFinished() if not self._is_quiet and any(self.counts.values()):
                self._say(self._report())

    def _report(self) -> str:
        rows = [(*key, count) for key, count in sorted(self.counts.items()) if count]
        name_width = max(len(name) for name, _, _ in rows)
        count_width = max(len(str(count)) for _, _, count in rows)
        lines = [RULE, " " * 26 + "... Statistics Collected ...", RULE, ""]
        for name, what, count in rows:
            lines.append(f"{count:{count_width}} {name:{name_width}} - {what}")
        return "\n".join(lines) + "\n\n"
