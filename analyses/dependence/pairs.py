"""Testing the pairs of accesses of one nest, at every level.

A dependence is carried by exactly one loop, or by none. So each loop around a pair is asked on its
own: in one run of it, can an earlier iteration's source meet a later iteration's destination? The
induction variables of the loops further out are constants to that question, which keeps triangular
nests precise. The directions of the loops further in are then narrowed down one at a time.

The pairs of a nest have much in common, so they share one `Limits`, which remembers its proofs, and
one budget. Each equation is solved once: the 27 reads of a stencil give three for a dimension.

Invariant: a pair that is not decided within the budget depends in every way.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from looppm.analyses.dependence.accesses import Access
from looppm.analyses.dependence.assumptions import Assumptions
from looppm.analyses.dependence.budget import OutOfStepsError, StepBudget
from looppm.analyses.dependence.equations import Equation, Equations, Level, normalized
from looppm.analyses.dependence.limits import Limits, Side
from looppm.analyses.dependence.order import ExecutionOrder
from looppm.analyses.dependence.subscripts import Delinearizer
from looppm.analyses.dependence.vectors import Dependence, Direction
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import ScalarEvolution

_STEPS_PER_DEPENDENCE = 4


class _Untestable:
    """Stands in for the equations of two accesses whose addresses cannot be compared."""

    def distance(self, level: int) -> None:
        return None

    def may_hold(self, directions: Sequence[Direction]) -> bool:
        return True

    def solve(self, first: Direction, count: int) -> list[Direction]:
        return [first, *[Direction.ANY] * (count - 1)]


_UNTESTABLE = _Untestable()


class PairTester:
    """Tests pairs of accesses in `loop`, which must not be edited meanwhile."""

    def __init__(self, loop: Loop, evolution: ScalarEvolution) -> None:
        self._loop, self._order = loop, ExecutionOrder(loop)
        self._budget = StepBudget(loop.depth)
        self._limits = Limits(evolution, self._budget.spend)
        self._delinearizer = Delinearizer(self._limits)
        self._equation = cache(partial(Equation, limits=self._limits))
        self._known: dict[tuple[Side, Side], Equations] = {}

    def dependences(
        self, one: Access, other: Access, assumptions: Assumptions | None
    ) -> Iterable[Dependence]:
        """Those between two accesses, either way. `assumptions` gains what removes carried ones."""
        self._budget.start_pair()
        try:
            found = list(self._tested(one, other, None))
            if assumptions is not None and (carried := self._carried(found)):
                trial = assumptions._trial()
                fewer = list(self._tested(one, other, trial))
                if self._carried(fewer) != carried:
                    assumptions._update(trial)
                    return fewer
            return found
        except OutOfStepsError as error:
            # A deep nest has many, and most callers stop at the first.
            return map(partial(replace, exhausted=error.exhausted), self._untested(one, other))

    def against_fusing(
        self, source: Access, destination: Access, second: Loop
    ) -> Dependence | None:
        """The dependence from an iteration of this loop to an earlier one of `second`, if any."""
        backward = (Direction.GREATER,)
        unknown = Dependence(source, destination, (self._loop,), backward, (None,), True)
        self._budget.start_pair()
        try:
            equations = self._equations(source, destination, [(self._loop, second)], None)
            if equations is None or not equations.may_hold(backward):
                return None
        except OutOfStepsError as error:
            return replace(unknown, exhausted=error.exhausted)
        is_unknown = equations is _UNTESTABLE
        return replace(unknown, distances=(equations.distance(0),), is_unknown=is_unknown)

    def _carried(self, dependences: list[Dependence]) -> list[Dependence]:
        return [each for each in dependences if each.is_carried_by(self._loop)]

    def _tested(
        self, one: Access, other: Access, assumptions: Assumptions | None
    ) -> Iterator[Dependence]:
        loops = self._order.loops_around(one.block, other.block)
        for source, destination in dict.fromkeys([(one, other), (other, one)]):
            for depth in range(len(loops)):
                levels = [(loop, loop) for loop in loops[depth:]]
                self._budget.spend(_STEPS_PER_DEPENDENCE + len(levels))
                equations = self._equations(source, destination, levels, assumptions)
                if equations is None:
                    break
                yield from self._solutions(source, destination, loops, depth, equations)

    def _untested(self, one: Access, other: Access) -> Iterator[Dependence]:
        loops = self._order.loops_around(one.block, other.block)
        for source, destination in dict.fromkeys([(one, other), (other, one)]):
            for depth in range(len(loops)):
                yield from self._solutions(source, destination, loops, depth, _UNTESTABLE)

    def _solutions(
        self,
        source: Access,
        destination: Access,
        loops: tuple[Loop, ...],
        depth: int,
        equations: Equations | _Untestable,
    ) -> Iterator[Dependence]:
        """The dependences that `loops[depth]` carries and, if it is the last, that none does."""
        count, firsts = len(loops) - depth, [Direction.LESS]
        if count == 1 and self._order.may_precede(source, destination):
            firsts.append(Direction.EQUAL)
        for first in firsts:
            if inner := equations.solve(first, count):
                directions = (*[Direction.EQUAL] * depth, *inner)
                distances = tuple(
                    0 if direction is Direction.EQUAL else equations.distance(level - depth)
                    for level, direction in enumerate(directions)
                )
                is_unknown = equations is _UNTESTABLE
                yield Dependence(source, destination, loops, directions, distances, is_unknown)

    def _equations(
        self, source: Access, destination: Access, levels: list[Level], assumed: Assumptions | None
    ) -> Equations | _Untestable | None:
        """What must hold for two accesses to meet, or None if they are assumed not to."""
        if source.base is None or source.bytes is None or destination.bytes is None:
            return _UNTESTABLE
        if source.base != destination.base:
            is_apart = assumed is not None and assumed._assume_disjoint(
                source, destination, self._limits
            )
            return None if is_apart else _UNTESTABLE
        if not is_invariant(source.base, levels[0][0]):
            return _UNTESTABLE
        sides = (
            Side(source.bytes, source.block, levels[0][0]),
            Side(destination.bytes, destination.block, levels[0][1]),
        )
        if assumed is None and sides in self._known:
            return self._known[sides]
        subscripts = map(normalized, self._delinearizer.subscripts(*sides, assumed))
        equations = Equations(
            [self._equation(each, tuple(levels)) for each in subscripts], self._limits
        )
        if assumed is None:
            self._known[sides] = equations
        return equations
