"""The budget that keeps dependence testing quick, whatever the nest.

The pairs of accesses grow with the square of a nest's size, the tests of one pair with the square
of its depth, and each test with the length of the subscripts. So work is counted, in *steps* of
about one term of an expression handled once. A pair whose steps run out is assumed to depend.

A pass asks about each loop of a nest in turn. Inner loops get a smaller share, so that all those
questions together cost a small multiple of the first.

Invariant: only work is counted, never time, so the answers are the same on every machine.
"""

from enum import StrEnum

STEPS_PER_PAIR = 50_000
STEPS_PER_NEST = 200_000
STEPS_AT_LEAST = 3_000


class Exhausted(StrEnum):
    """Which budget ran out before a pair of accesses was decided."""

    PAIR = "dependence analysis used up its budget for one pair of accesses"
    NEST = "dependence analysis used up its budget for the nest"


class OutOfStepsError(Exception):
    """Abandons the tests of a pair. It never leaves this package."""

    def __init__(self, exhausted: Exhausted) -> None:
        self.exhausted = exhausted


class StepBudget:
    """The steps of one question about a loop at `depth`, which is 1 for an outermost loop."""

    def __init__(self, depth: int) -> None:
        self._most = max(STEPS_PER_NEST // depth, STEPS_AT_LEAST)
        self._spent = 0
        self._spent_before_pair = 0

    def start_pair(self) -> None:
        """Give the next pair its own share."""
        self._spent_before_pair = self._spent

    def spend(self, steps: int) -> None:
        """Pay for work that is about to be done, or raise `OutOfStepsError`."""
        self._spent += steps
        if self._spent > self._most:
            raise OutOfStepsError(Exhausted.NEST)
        if self._spent - self._spent_before_pair > STEPS_PER_PAIR:
            raise OutOfStepsError(Exhausted.PAIR)
