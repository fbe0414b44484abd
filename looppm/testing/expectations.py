"""Ordered expectations: the calls that handles should get, compared with those they do get.

A method is *watched* once an expectation names it. From then on its calls must be exactly the
expected ones, in order with those of every other watched method.

A wrong call does not stop the run, because the calls after it often explain it. They only lose
their scripts, which were written for another situation.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

Behavior = Callable[..., Any]

_CONTEXT_BEFORE = 10
_CONTEXT_AFTER = 20


@dataclass(frozen=True, eq=False)
class Method:
    """One method of one handle. `phrase` describes a call, as in "L runs on"."""

    phrase: str


@dataclass(frozen=True)
class Call:
    """A call to `method` about the unit of that name, or about any unit if None."""

    method: Method
    unit: str | None

    def allows(self, actual: Call) -> bool:
        """Whether `actual` is the call that this one expects."""
        return self.method is actual.method and self.unit in (None, actual.unit)

    def __str__(self) -> str:
        return f"{self.method.phrase} {'any unit' if self.unit is None else self.unit}"


@dataclass(frozen=True)
class Expectation:
    """A call that should come `times` in a row, and what it then does instead of the usual."""

    call: Call
    times: int
    script: Behavior | None

    def __post_init__(self) -> None:
        if not isinstance(self.call.unit, str | None):
            raise TypeError(f'name the unit with a string such as "inner", not {self.call.unit!r}')
        if self.times < 0:
            raise ValueError(f"times counts calls, so it cannot be {self.times}")


class Journal:
    """The expected and the actual calls of one test."""

    def __init__(self) -> None:
        self._start_over()

    def draft(self, expectation: Expectation) -> Expectation:
        """Remember that `expectation` was made, since it means nothing until it is expected."""
        self._drafts[id(expectation)] = expectation
        return expectation

    def expect(self, expectations: Iterable[Expectation]) -> None:
        """Append to the calls that must come."""
        for expectation in expectations:
            self._drafts.pop(id(expectation), None)
            self._watched.add(expectation.call.method)
            self._expected += [expectation] * expectation.times

    def note(self, call: Call) -> Behavior | None:
        """Record `call`, and return its script if it was expected and has one."""
        if call.method not in self._watched:
            return None
        position = len(self._actual)
        self._actual.append(call)
        is_on_track = position == self._agreeing and position < len(self._expected)
        if not is_on_track or not self._expected[position].call.allows(call):
            return None
        self._agreeing += 1
        return self._expected[position].script

    def settle(self) -> str | None:
        """Describe how the calls differ from those expected, if they do, and start over."""
        expected = [expectation.call for expectation in self._expected]
        actual, agreeing, drafts = self._actual, self._agreeing, list(self._drafts.values())
        self._start_over()
        if drafts:
            return f"'{drafts[0].call}' checks nothing, as it was never given to expect_in_order"
        if agreeing == len(expected) == len(actual):
            return None
        return (
            f"call {agreeing + 1} is not as expected\n{_side_by_side(expected, actual, agreeing)}"
        )

    def _start_over(self) -> None:
        self._drafts: dict[int, Expectation] = {}
        self._watched: set[Method] = set()
        self._expected: list[Expectation] = []
        self._actual: list[Call] = []
        self._agreeing = 0
        """How many calls came as expected before any came otherwise."""


def _side_by_side(expected: list[Call], actual: list[Call], difference: int) -> str:
    pairs = list(zip_longest(map(str, expected), map(str, actual), fillvalue="(nothing)"))
    shown = range(len(pairs))[max(0, difference - _CONTEXT_BEFORE) : difference + _CONTEXT_AFTER]
    width = max(len(pairs[row][0]) for row in shown)
    lines = [f"{'':7}{'expected':{width}}   actual"]
    if shown.start > 0:
        lines.append(f"{'':7}... {shown.start} more")
    for row in shown:
        left, right = pairs[row]
        marker, note = (">", "   <- first difference") if row == difference else (" ", "")
        lines.append(f"{marker}{row + 1:4}  {left:{width}}   {right}{note}")
    if shown.stop < len(pairs):
        lines.append(f"{'':7}... {len(pairs) - shown.stop} more")
    return "\n".join(lines)
