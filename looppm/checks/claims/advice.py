"""Advice: what passes could claim, but do not. None of it is an error."""

from collections import Counter


class Adviser:
    """Counts, for each pass and analysis, how often a result was dropped and how often in vain."""

    def __init__(self) -> None:
        self._dropped: Counter[tuple[str, str]] = Counter()
        self._needless: Counter[tuple[str, str]] = Counter()
        self._idle: Counter[str] = Counter()
        self._weakened: dict[tuple[str, str], str] = {}
        self._unrepeatable: dict[str, str] = {}

    def note_dropped(self, pass_name: str, analysis_name: str, was_right: bool) -> None:
        """A pass edited the IR, and did not preserve a result."""
        self._dropped[pass_name, analysis_name] += 1
        if was_right:
            self._needless[pass_name, analysis_name] += 1

    def note_idle(self, pass_name: str) -> None:
        """A pass edited nothing, and yet cost some results."""
        self._idle[pass_name] += 1

    def note_weaker(self, pass_name: str, analysis_name: str, difference: str) -> None:
        """A pass preserved a result that is still true, but no longer the best."""
        self._weakened.setdefault((pass_name, analysis_name), difference)

    def note_unrepeatable(self, analysis_name: str, difference: str) -> None:
        """Two runs of an analysis on the same IR disagree."""
        self._unrepeatable.setdefault(analysis_name, difference)

    def advice(self) -> list[str]:
        """One sentence for each finding."""
        return [
            *(
                f"{name} changed nothing but still dropped results, {_times(count)}; "
                "return PreservedAnalyses.all() when nothing changed"
                for name, count in self._idle.items()
            ),
            *(
                f"{name} dropped {analysis} {_times(count)}, and it was always still right; "
                f"if {name} cannot affect it, preserve it"
                for (name, analysis), count in self._dropped.items()
                if self._needless[name, analysis] == count
            ),
            *(
                f"{name} preserved {analysis}, which is still true but weaker than a fresh result: "
                f"{difference}"
                for (name, analysis), difference in self._weakened.items()
            ),
            *(
                f"{analysis} was not checked, since two runs on the same IR disagree: "
                f"{difference}; give its result an __eq__, or set is_checked = False"
                for analysis, difference in self._unrepeatable.items()
            ),
        ]


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
