"""A budget on the work that passes add to the worklist, so that a runaway stops with a message.

Each visit that a pass asks for remembers the visit during which it was asked for. Following those
links leads back to a loop that was there at the start, and the chain shows who kept it going.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from looppm.analyses import Loop
from looppm.core.budget import Budget
from looppm.core.errors import ContractError

_SHOWN_AT_EACH_END = 4
_LONGEST_STEP = 120


@dataclass(frozen=True, eq=False, repr=False)
class _Link:
    step: str
    previous: _Link | None
    origin: Loop


class Lineage:
    """Counts revisits and descendants during one run of an adaptor on one function."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._links: dict[Loop, _Link] = {}
        self._revisits: Counter[Loop] = Counter()
        self._descendants: Counter[Loop] = Counter()

    def note_revisit(self, loop: Loop, pass_name: str) -> None:
        """`loop` goes back on the worklist."""
        link = self._link(loop, loop, f"{pass_name} revisits {loop.name}")
        self._revisits[loop] += 1
        if self._revisits[loop] > self._budget.revisits:
            problem = f"loop {loop.name} was revisited more than {self._budget.revisits} times"
            remedy = "Ask for a revisit only after changing something, and make sure that ends"
            raise ContractError(_message(problem, link, remedy, "revisits"))

    def note_new_loop(self, loop: Loop, current: Loop, pass_name: str) -> None:
        """`loop` was added while `current` was being visited."""
        link = self._link(loop, current, f"{pass_name} on {current.name} adds {loop.name}")
        self._descendants[link.origin] += 1
        if self._descendants[link.origin] > self._budget.descendants:
            problem = f"more than {self._budget.descendants} loops descend from {link.origin.name}"
            remedy = (
                "A pass that adds loops must mark them, as with loop.marks, and then skip those"
            )
            raise ContractError(_message(problem, link, remedy, "descendants"))

    def _link(self, loop: Loop, cause: Loop, step: str) -> _Link:
        previous = self._links.get(cause)
        link = self._links[loop] = _Link(step, previous, previous.origin if previous else cause)
        return link


def _message(problem: str, last: _Link, remedy: str, limit: str) -> str:
    steps = []
    link: _Link | None = last
    while link is not None:
        steps.append(link.step)
        link = link.previous
    lines = [_line(step, len(list(run))) for step, run in groupby(reversed(steps))]
    if (hidden := len(lines) - 2 * _SHOWN_AT_EACH_END) > 1:
        lines[_SHOWN_AT_EACH_END:-_SHOWN_AT_EACH_END] = [f"... {hidden} more steps ..."]
    chain = "".join(f"  {line}\n" for line in lines)
    return (
        f"{problem}:\n{chain}{remedy}. If the work is real, raise the limit with "
        f"budget=looppm.Budget({limit}=N) or -max-loop-{limit}=N."
    )


def _line(step: str, count: int) -> str:
    if len(step) > _LONGEST_STEP:
        step = f"{step[:_LONGEST_STEP]}..."
    return step if count == 1 else f"{step} ({count} times)"
