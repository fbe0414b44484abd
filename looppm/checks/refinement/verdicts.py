"""What the refinement check concludes, about one function and about many."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from looppm.checks.refinement.inputs import Input
from looppm.core.errors import VerificationError, first_few, plural

_MOST_NAMES = 6


class Verdict(StrEnum):
    """The answer for one function. `NO_DIFFERENCE_FOUND` is no proof."""

    WRONG = "wrong"
    MAY_NOT_END = "may-not-end"
    NO_DIFFERENCE_FOUND = "no-difference-found"
    PROVED = "proved"
    UNCHANGED = "unchanged"
    NOT_CHECKED = "not-checked"


@dataclass(frozen=True)
class Counterexample:
    """An input on which the output does not refine the input. `str` gives it in a few lines."""

    input: Input
    """The `Input`, for `replay`."""
    arguments: str
    """The arguments in words."""
    given: Sequence[str]
    """What else matters about the input, such as memory and the results of calls."""
    before: str
    """What the function did."""
    after: str
    """What it does now."""
    places: Sequence[tuple[str, str]]
    """The instructions that are to blame, each after its role, such as "poison from"."""
    may_not_end: bool = False
    """Whether the fault is that the function ran far longer than it did."""

    def __str__(self) -> str:
        rows = [("arguments", self.arguments or "none")]
        rows += [("given", "; ".join(self.given))] if self.given else []
        rows += [("before", self.before), ("after", self.after), *self.places]
        return "\n".join(f"  {title + ':':<14}{text}" for title, text in rows)


@dataclass(frozen=True)
class Judgment:
    """The `Verdict` on one function, with its grounds."""

    function: str
    """Its name."""
    verdict: Verdict
    """The answer."""
    reason: str = ""
    """Why it was not checked, or why the solver has no proof."""
    counterexample: Counterexample | None = None
    """The `Counterexample`, if it is wrong or may not end."""
    runs: int = 0
    """On how many inputs the two versions were compared."""
    unreached: Sequence[str] = ()
    """The changed blocks that none of those runs reached."""
    moment: str = ""
    """In a run of passes: after which pass, and on which loop."""

    def to_json(self) -> dict[str, Any]:
        """Plain data, which `json.dumps` and `replay` take."""
        data: dict[str, Any] = {"function": self.function, "verdict": self.verdict.value}
        data["runs"] = self.runs
        extras = {"reason": self.reason, "unreached": list(self.unreached), "moment": self.moment}
        data |= {key: value for key, value in extras.items() if value}
        if example := self.counterexample:
            data |= {"counterexample": str(example), "input": example.input.to_json()}
        return data

    def __str__(self) -> str:
        heading = f"@{self.function}: {self.verdict.replace('-', ' ')} {self.moment}".rstrip()
        if self.counterexample:
            return f"{heading}\n{self.counterexample}"
        if self.verdict is Verdict.NO_DIFFERENCE_FOUND:
            return f"{heading} in {plural(self.runs, 'run')}"
        return f"{heading}: {self.reason}" if self.reason else heading


@dataclass(frozen=True)
class RefinementReport:
    """A `Judgment` for each function. `str` gives the counterexamples and the summary."""

    judgments: Sequence[Judgment]
    """In the order of the module."""
    has_used_solver: bool = False
    """Whether the solver went on where sampling found no difference."""

    @property
    def failures(self) -> list[Judgment]:
        """Those that have a counterexample."""
        return [each for each in self.judgments if each.counterexample]

    def summary(self) -> str:
        """How many got each verdict, why some were not checked, and what no run reached."""
        return "\n".join(self._summary_lines())

    def _summary_lines(self) -> Iterator[str]:
        counts = Counter(each.verdict for each in self.judgments)
        shown = (each for each in Verdict if counts[each] or each is Verdict.NOT_CHECKED)
        yield "refinement: " + ", ".join(f"{counts[e]} {e.replace('-', ' ')}" for e in shown)
        if counts.keys() <= {Verdict.UNCHANGED}:
            yield "  no function changed, so nothing was checked"
        elif self.has_used_solver:
            yield "  the solver was used"
        reasons: dict[tuple[str, str], dict[str, None]] = {}
        for each in (each for each in self.judgments if each.reason):
            lack = "not checked" if each.verdict is Verdict.NOT_CHECKED else "not proved"
            reasons.setdefault((lack, each.reason), {})[f"@{each.function}"] = None
        for (lack, reason), names in reasons.items():
            yield f"  {lack}, {first_few(list(names), _MOST_NAMES)}: {reason}"
        for each in self.judgments:
            if each.unreached:
                place = f"@{each.function} {each.moment}".rstrip()
                blocks = first_few(each.unreached, _MOST_NAMES)
                yield f"  changed blocks that no run reached, in {place}: {blocks}"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.failures), self.summary()])


class RefinementError(VerificationError):
    """A pass made a function that does not refine the one it was given."""

    def __init__(self, judgment: Judgment) -> None:
        super().__init__(judgment)
        self.judgment = judgment
        """The `Judgment`, with its counterexample."""
