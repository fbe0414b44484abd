"""The tests that decide whether two subscripts can be equal, given a direction for each loop.

A *level* is one loop around both accesses. It has two unknowns: the source's iteration i, and the
destination's i'. A subscript then gives the equation  sum(a * i - b * i') + c = 0.

    ZIV       no iteration number appears, so c must be zero
    SIV       one level appears, with a = b, so the distance i' - i must be c / a
    GCD       the greatest common divisor of the coefficients must divide c
    Banerjee  zero must lie between the smallest and largest values of the left side

ZIV is the simplest case of Banerjee's test, and the weak SIV tests, where a is not b, are the last
two together. A term that is not affine counts as one more unknown, about which only its coefficient
and bounds are known.

Invariant: a test may fail to rule out a solution, but never rules out one that exists.
"""

from collections.abc import Sequence
from functools import cached_property
from math import gcd
from typing import NamedTuple

from looppm.analyses.dependence.limits import Limits, Side
from looppm.analyses.dependence.subscripts import Subscript
from looppm.analyses.dependence.vectors import Direction
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import Expression
from looppm.analyses.scalar_evolution.atoms import Iteration
from looppm.analyses.scalar_evolution.expression import Product, is_invariant_atom

Level = tuple[Loop, Loop]
"""The source's loop and the destination's. They differ only when two loops are to be fused."""


class _Sum(NamedTuple):
    """An expression of the source plus one of the destination, taken apart for Banerjee's test."""

    coefficients: list[tuple[int, int]]
    """Those of the source's and the destination's iteration, for each level."""
    rest: Expression
    """An upper limit on all the other terms."""


class Equations:
    """All that must hold for two accesses to meet: an equation for each subscript."""

    def __init__(self, equations: Sequence["Equation"], limits: Limits) -> None:
        self._equations, self._limits = equations, limits
        by_level = zip(*(each.distances for each in equations), strict=True)
        self._required = [[each for each in level if each is not None] for level in by_level]
        self._solutions: dict[Direction, list[Direction]] = {}

    def distance(self, level: int) -> int | None:
        """The destination's iteration less the source's, if the equations fix it."""
        return next(iter(self._required[level]), None)

    def may_hold(self, directions: Sequence[Direction]) -> bool:
        """Whether there may be a solution. Each direction is a single one, or `ANY`."""
        self._limits.spend(1 + len(directions) // 2)
        return all(map(_agree, self._required, directions)) and all(
            each.may_hold(tuple(directions)) for each in self._equations
        )

    def solve(self, first: Direction, count: int) -> list[Direction]:
        """The directions that each of `count` levels may have, given the first; or nothing."""
        if first not in self._solutions:
            self._solutions[first] = self._narrow([first, *[Direction.ANY] * (count - 1)])
        return self._solutions[first]

    def _narrow(self, start: list[Direction]) -> list[Direction]:
        if not self.may_hold(start):
            return []
        found = start[:1]
        for level in range(1, len(start)):
            possible = Direction(0)
            for direction in Direction.ANY:
                if self.may_hold([*start[:level], direction, *start[level + 1 :]]):
                    possible |= direction
            found.append(possible)
        return found if all(found) else []


class Equation:
    """That of one subscript. `levels` starts with the loop that is run once."""

    def __init__(self, subscript: Subscript, levels: Sequence[Level], limits: Limits) -> None:
        self._sides, self._levels, self._limits = subscript, levels, limits
        size = sum(1 + len(side.span.first.terms) for side in subscript)
        limits.spend(3 * size * len(levels))
        self._lengths = [(side.span.last - side.span.first).constant for side in subscript]
        source, destination = (side.span.first.terms for side in subscript)
        self._coefficients = [
            (source.get((Iteration(one),), 0), destination.get((Iteration(other),), 0))
            for one, other in levels
        ]
        self.distances = [self._strong_distance(level) for level in levels]
        """For each level, the distance that it asks for, or None."""
        self._verdicts: dict[tuple[Direction, ...], bool] = {}

    def may_hold(self, directions: tuple[Direction, ...]) -> bool:
        """Whether it may have a solution with these directions."""
        if directions not in self._verdicts:
            self._limits.spend(2 + len(directions))
            verdict = self._passes_gcd(directions) and self._passes_banerjee(directions)
            self._verdicts[directions] = verdict
        return self._verdicts[directions]

    # SIV

    def _strong_distance(self, level: Level) -> int | None:
        if self._lengths != [0, 0]:
            return None
        source, destination = self._sides
        a, rest = _split(source.span.first, level[0])
        b, other_rest = _split(destination.span.first, level[1])
        if a == b != 0 and rest.is_invariant_in(source.loop):
            gap = (rest - other_rest).constant
            if gap is not None and gap % a == 0:
                return gap // a
        return None

    # GCD

    def _passes_gcd(self, directions: Sequence[Direction]) -> bool:
        before, after = self._lengths
        if before is None or after is None:
            return True
        gap, divisor = self._gap_and_divisor
        for (a, b), direction in zip(self._coefficients, directions, strict=True):
            divisor = gcd(divisor, a - b) if direction is Direction.EQUAL else gcd(divisor, a, b)
        # They overlap if the source starts at most `before` earlier, and at most `after` later.
        return divisor == 0 or (gap + before) % divisor <= before + after

    @cached_property
    def _gap_and_divisor(self) -> tuple[int, int]:
        """The constant c, and the common divisor of all the terms that belong to no level."""
        fixed: dict[Product, int] = {}
        divisor = 0
        for sign, side, loops in zip(
            (1, -1), self._sides, zip(*self._levels, strict=True), strict=True
        ):
            of_levels = {(Iteration(loop),) for loop in loops}
            for product, coefficient in side.span.first.terms.items():
                if all(is_invariant_atom(atom, side.loop) for atom in product):
                    fixed[product] = fixed.get(product, 0) + sign * coefficient
                elif product not in of_levels:
                    divisor = gcd(divisor, coefficient)
        gap = fixed.pop((), 0)
        return gap, gcd(divisor, *fixed.values())

    # Banerjee

    def _passes_banerjee(self, directions: Sequence[Direction]) -> bool:
        blocks = dict.fromkeys(side.block for side in self._sides)
        for overlap in self._overlaps:
            largest = self._largest_sum(overlap, directions)
            if any(self._limits.is_negative(largest, block) for block in blocks):
                return False
        return True

    @cached_property
    def _overlaps(self) -> list[_Sum]:
        """What must not be negative, if each is to end at or after the other's start."""
        source, destination = (side.span for side in self._sides)
        return [
            self._take_apart(source.last, -destination.first),
            self._take_apart(-source.first, destination.last),
        ]

    def _take_apart(self, left: Expression, right: Expression) -> _Sum:
        halves = zip((left, right), self._sides, zip(*self._levels, strict=True), strict=True)
        (ours, rest), (theirs, other_rest) = (
            self._limits.linear_part(exact, loops, side.block) for exact, side, loops in halves
        )
        return _Sum(list(zip(ours, theirs, strict=True)), rest + other_rest)

    def _largest_sum(self, terms: _Sum, directions: Sequence[Direction]) -> Expression:
        """An upper limit on `terms`."""
        total = terms.rest
        for (a, b), direction, level in zip(
            terms.coefficients, directions, self._levels, strict=True
        ):
            if a == b == 0:
                continue
            last, other_last = map(self._last_iteration, self._sides, level)
            self._limits.spend(len(total.terms) + len(last.terms))
            # A linear function is largest at a corner of the pairs that have this direction.
            match direction:
                case Direction.EQUAL:
                    total += last * max(0, a + b)
                case Direction.LESS:
                    total += (other_last - 1) * max(0, a + b, b) + b
                case Direction.GREATER:
                    total += (last - 1) * max(0, a + b, a) + a
                case _:
                    total += last * max(0, a) + other_last * max(0, b)
        return total

    def _last_iteration(self, side: Side, loop: Loop) -> Expression:
        return self._limits.latest_iteration(loop, side.block, side.loop)


def normalized(subscript: Subscript) -> Subscript:
    """The same equation with no constant in the source, so that equal equations look alike."""
    source, destination = subscript
    constant = Expression.number(source.span.first.constant_term)
    return source.less(constant), destination.less(constant)


def _split(exact: Expression, loop: Loop) -> tuple[int, Expression]:
    """The number that multiplies the iteration of `loop`, and all the other terms."""
    iteration = Iteration(loop)
    coefficient = exact.terms.get((iteration,), 0)
    rest = exact - Expression.of_atom(iteration) * coefficient if coefficient else exact
    return coefficient, rest


def _agree(distances: list[int], direction: Direction) -> bool:
    """Whether all the subscripts ask for one distance, which has this direction."""
    if not distances:
        return True
    distance = distances[0]
    sign = Direction.LESS if distance > 0 else Direction.GREATER if distance else Direction.EQUAL
    return len(set(distances)) == 1 and sign in direction
