"""What testing a pipeline found, as plain data, as text and as JSON."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from looppm.core.errors import plural

_MOST_REASONS = 5


@dataclass(frozen=True)
class PassFailure:
    """An input on which the pipeline fails."""

    kind: str
    """One of "wrong", "may-not-end", "invalid-ir", "false-claim", "exception" and "hang"."""
    pass_name: str
    """The pass that is to blame, or "" if only the whole pipeline is known to be."""
    message: str
    """What went wrong: the counterexample, the checker's error, or the traceback."""
    origin: str
    """The file or the generated loop that the input was reduced from."""
    input: str
    """A module of LLVM IR."""
    output: str
    """What the pipeline made of it, or "" if that cannot be shown."""
    instructions: int
    """How many the input has."""

    def __str__(self) -> str:
        size = plural(self.instructions, "instruction")
        parts = [f"; Input, {size}, reduced from {self.origin}\n{self.input}"]
        if self.output:
            parts.append(f"; Output\n{self.output}")
        return "\n\n".join(part.strip("\n") for part in (*parts, self.message))


@dataclass
class PassActivity:
    """How often one pass fired, which means that it changed a function."""

    must_fire: bool = False
    """Whether the test is about this pass, and not about one that only prepares for it."""
    fired: int = 0
    """The number of functions that it changed."""
    checked: int = 0
    """Of those, the number whose refinement was checked."""
    declined: Counter[str] = field(default_factory=Counter)
    """How often it gave each reason for changing nothing."""


@dataclass
class PassReport:
    """The result of `check_pipeline`. `str` gives what `looppm check` prints."""

    pipeline: str
    """The pipeline, as text."""
    seed: int
    """What the loops and their arguments were drawn with."""
    passes: dict[str, PassActivity]
    """Each pass of the pipeline, by name."""
    functions: int = 0
    """How many functions it ran on. Testing ends at the first failure."""
    checked: int = 0
    """How many of them were changed and then checked."""
    not_checked: Counter[str] = field(default_factory=Counter)
    """How many were changed but could not be checked, for each reason."""
    unreached: int = 0
    """How many were checked, but have a changed block that no run reached."""
    failure: PassFailure | None = None
    """The first failure, reduced."""

    @property
    def has_passed(self) -> bool:
        """Whether nothing failed, and each pass under test changed something that was checked."""
        return self.verdict == "no-difference-found"

    @property
    def verdict(self) -> str:
        """The failure's kind, "never-fired", "not-checked", or "no-difference-found"."""
        if self.failure:
            return self.failure.kind
        if self._idle_passes() or not (self.checked or self.not_checked):
            return "never-fired"
        if self._unchecked_passes() or not self.checked:
            return "not-checked"
        return "no-difference-found"

    @property
    def conclusion(self) -> str:
        """The verdict as a sentence."""
        if self.failure:
            return f"{self.failure.pass_name or self.pipeline} {_FAULTS[self.failure.kind]}"
        if self.verdict == "never-fired":
            idle = " and ".join(self._idle_passes()) or self.pipeline
            return (
                f"{idle} never fired, so nothing was tested; put the passes that prepare for it "
                "first, as in -passes=mem2reg,loop-rotate,..., or give files that it applies to"
            )
        if self.verdict == "not-checked":
            names = " and ".join(self._unchecked_passes()) or self.pipeline
            return f"nothing that {names} changed could be checked"
        return f"no difference found in {plural(self.checked, 'changed function')}"

    def as_json(self) -> dict[str, Any]:
        """All of it, with `passed` and `verdict`, in the types that `json.dumps` takes."""
        return {
            "passed": self.has_passed,
            "verdict": self.verdict,
            "conclusion": self.conclusion,
            **vars(self),
            "passes": {name: dict(vars(each)) for name, each in self.passes.items()},
            "failure": self.failure and asdict(self.failure),
        }

    @property
    def details(self) -> str:
        """The text without its `conclusion`."""
        lines = [f"{self.failure}\n"] if self.failure else []
        lines.append(f"ran on {plural(self.functions, 'function')}, with seed {self.seed}")
        for name, each in self.passes.items():
            lines.append(f"{name} fired on {each.fired}, of which {each.checked} were checked")
            if each.must_fire and not each.fired:
                lines += _listed(each.declined, "declined {} times, because {}")
        lines.append(f"{self.not_checked.total()} changed but not checked")
        lines += _listed(self.not_checked, "{}: {}")
        if self.unreached:
            lines.append(f"{self.unreached} checked in part: no run reached some changed block")
        return "\n".join(lines)

    def __str__(self) -> str:
        return f"{self.details}\n{self.conclusion}"

    def _idle_passes(self) -> list[str]:
        return [name for name, each in self.passes.items() if each.must_fire and not each.fired]

    def _unchecked_passes(self) -> list[str]:
        return [name for name, each in self.passes.items() if each.must_fire and not each.checked]


_FAULTS = {
    "wrong": "changes what the function does",
    "may-not-end": "makes a function that ends into one that may not",
    "invalid-ir": "leaves invalid IR",
    "false-claim": "breaks its contract with the pass manager",
    "exception": "raises an exception",
    "hang": "does not end in time",
}


def _listed(reasons: Counter[str], pattern: str) -> list[str]:
    commonest = reasons.most_common(_MOST_REASONS)
    lines = [pattern.format(count, reason) for reason, count in commonest]
    if rest := reasons.total() - sum(count for _, count in commonest):
        lines.append(pattern.format(rest, "other reasons"))
    return [f"  {line}" for line in lines]
