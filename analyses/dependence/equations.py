"""The tests that decide whether two subscripts can be equal, given a direction for each loop.

A *level* is one loop around both accesses. It has two unknowns: the source's iteration i, and the
destination's i'. A subscript then gives the equation  sum(a * i - b * i') + c = 0.

    ZIV       no counter appears, so c must be zero
    SIV       one level appears, with a = b, so the distance i' - i must be c / a
    GCD       the greatest common divisor of the coefficients must divide c
    Banerjee  zero must lie between the smallest and largest values of the left side

ZIV is the simplest case of Banerjee's test, and the weak SIV tests, where a is not b, are the last
two together. A term that is not affine counts as one more unknown, about which only its coefficient
and bounds are known.

Invariant: a test may fail to rule out a solution, but never rules out one that exists.
"""

from collections.abc import Iterator, Sequence
from math import gcd

from looppm.analyses.dependence.limits import Limits, Side
from looppm.analyses.dependence.subscripts import Subscript
from looppm.analyses.dependence.vectors import Direction
from looppm.analyses.loop import Loop
from looppm.analyses.scalar_evolution import Expression
from looppm.analyses.scalar_evolution.atoms import Iteration

Level = tuple[Loop, Loop]
"""The source's loop and the destination's. They differ only when two loops are to be fused."""


class Equations:
    """The subscripts of two accesses. `levels` starts with the loop that is run once."""

    def __init__(
        self, subscripts: list[Subscript], levels: Sequence[Level], limits: Limits
    ) -> None:
        self._subscripts, self._levels, self._limits = subscripts, levels, limits
        self._sides = subscripts[0]
        self._last_iterations = [
            [
                self._last_iteration(side, loop)
                for side, loop in zip(self._sides, level, strict=True)
            ]
            for level in levels
        ]
        self._required = [list(self._strong_distances(level)) for level in levels]

    def distance(self, level: int) -> int | None:
        """The destination's iteration less the source's, if the equations fix it."""
        return next(iter(self._required[level]), None)

    def may_hold(self, directions: Sequence[Direction]) -> bool:
        """Whether there may be a solution. Each direction is a single one, or `ANY`."""
        return all(map(_agree, self._required, directions)) and all(
            self._passes_gcd(*subscript, directions)
            and self._passes_banerjee(*subscript, directions)
            for subscript in self._subscripts
        )

    # SIV

    def _strong_distances(self, level: Level) -> Iterator[int]:
        for source, destination in self._subscripts:
            a, rest = _split(source.span.first, level[0])
            b, other_rest = _split(destination.span.first, level[1])
            is_point = all(side.span.first == side.span.last for side in (source, destination))
            if is_point and a == b != 0 and rest.is_invariant_in(source.loop):
                gap = (rest - other_rest).constant
                if gap is not None and gap % a == 0:
                    yield gap // a

    # GCD

    def _passes_gcd(self, source: Side, destination: Side, directions: Sequence[Direction]) -> bool:
        before, after = (
            (side.span.last - side.span.first).constant for side in (source, destination)
        )
        if before is None or after is None:
            return True
        left, right, coefficients = source.span.first, destination.span.first, []
        for level, direction in zip(self._levels, directions, strict=True):
            (a, left), (b, right) = _split(left, level[0]), _split(right, level[1])
            coefficients += [a - b] if direction is Direction.EQUAL else [a, b]
        (fixed, varying), (other, other_varying) = _parts(left, source), _parts(right, destination)
        gap = fixed - other
        symbols = [n for product, n in gap.terms.items() if product]
        divisor = gcd(
            *coefficients, *symbols, *varying.terms.values(), *other_varying.terms.values()
        )
        # They overlap if the source starts at most `before` earlier, and at most `after` later.
        return divisor == 0 or (gap.terms.get((), 0) + before) % divisor <= before + after

    # Banerjee

    def _passes_banerjee(
        self, source: Side, destination: Side, directions: Sequence[Direction]
    ) -> bool:
        """Each must be able to end at or after the other's start."""
        for left, right in (
            (source.span.last, -destination.span.first),
            (-source.span.first, destination.span.last),
        ):
            largest = self._largest_sum(left, right, directions)
            if any(self._limits.is_negative(largest, side.block) for side in self._sides):
                return False
        return True

    def _largest_sum(
        self, left: Expression, right: Expression, directions: Sequence[Direction]
    ) -> Expression:
        """An upper limit on the source's `left` plus the destination's `right`."""
        total = Expression(None)
        for level, direction, (last, other_last) in zip(
            self._levels, directions, self._last_iterations, strict=True
        ):
            (a, left), (b, right) = _split(left, level[0]), _split(right, level[1])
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
        for rest, side in zip((left, right), self._sides, strict=True):
            total += self._limits.largest(rest, side.block, side.loop)
        return total

    def _last_iteration(self, side: Side, loop: Loop) -> Expression:
        last = self._limits.last_iteration(loop, side.block)
        return self._limits.largest(last, side.block, side.loop)


def _split(exact: Expression, loop: Loop) -> tuple[int, Expression]:
    """The number that multiplies the counter of `loop`, and all the other terms."""
    counter = Iteration(loop)
    coefficient = exact.terms.get((counter,), 0)
    return coefficient, exact - Expression.of_atom(counter) * coefficient if coefficient else exact


def _parts(exact: Expression, side: Side) -> tuple[Expression, Expression]:
    """The terms that are invariant for `side`, and the others."""
    terms = (Expression(None, [term]) for term in exact.terms.items())
    fixed = sum((term for term in terms if term.is_invariant_in(side.loop)), Expression(None))
    return fixed, exact - fixed


def _agree(distances: list[int], direction: Direction) -> bool:
    """Whether all the subscripts ask for one distance, which has this direction."""
    if not distances:
        return True
    distance = distances[0]
    sign = Direction.LESS if distance > 0 else Direction.GREATER if distance else Direction.EQUAL
    return len(set(distances)) == 1 and sign in direction
