"""Finding the dependences of a nest: every pair of accesses, at every level.

A dependence is carried by exactly one loop, or by none. So each loop around a pair is asked on its
own: in one run of it, can an earlier iteration's source meet a later iteration's destination? The
counters of the loops further out are constants to that question, which keeps triangular nests
precise. The directions of the loops further in are then narrowed down one at a time.

Invariant: nothing is remembered between questions, so no edit can leave an answer stale.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, product
from typing import TYPE_CHECKING

from looppm.analyses.aliasing import AliasAnalysis, Aliasing
from looppm.analyses.dependence.accesses import Access, accesses_of
from looppm.analyses.dependence.assumptions import Assumptions, Extent
from looppm.analyses.dependence.equations import Equations, Level
from looppm.analyses.dependence.limits import Limits, Side
from looppm.analyses.dependence.order import ExecutionOrder
from looppm.analyses.dependence.subscripts import Delinearizer
from looppm.analyses.dependence.vectors import Dependence, Direction
from looppm.analyses.loop import Loop
from looppm.analyses.loop_facts import instructions_in, is_invariant
from looppm.analyses.scalar_evolution import ScalarEvolution, ScalarEvolutionAnalysis
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.ir import Function, Instruction
from looppm.ir.pointers import Reach

if TYPE_CHECKING:
    import networkx


class _Untestable:
    """Stands in for the equations of two accesses whose addresses cannot be compared."""

    def distance(self, level: int) -> None:
        return None

    def may_hold(self, directions: Sequence[Direction]) -> bool:
        return True


class Dependences:
    """Answers questions about one function's loops, as they are when the answers are read.

    A loop pass makes its own, from `standard.scalar_evolution` and `standard.aliasing`.
    """

    def __init__(self, evolution: ScalarEvolution, aliasing: Aliasing) -> None:
        self._evolution, self._aliasing = evolution, aliasing
        self._limits = Limits(evolution)

    def accesses(self, loop: Loop) -> list[Access]:
        """Every read and write in `loop` and its inner loops."""
        return [
            access
            for instruction in instructions_in(loop)
            for access in accesses_of(instruction, self._evolution, self._aliasing)
        ]

    def in_loop(self, loop: Loop, assumptions: Assumptions | None = None) -> Iterator[Dependence]:
        """The dependences through memory in one run of `loop`. Their vectors start with it.

        `assumptions` gains whatever removes a dependence that `loop` would carry. They are complete
        once the last dependence has been read.
        """
        order = ExecutionOrder(loop)
        for one, other in combinations_with_replacement(self.accesses(loop), 2):
            if not self.may_conflict(one, other, loop):
                continue
            found = list(self._of_pair(one, other, order, None))
            if assumptions is not None and (carried := _carried(found, loop)):
                trial = assumptions.trial()
                fewer = list(self._of_pair(one, other, order, trial))
                if _carried(fewer, loop) != carried:
                    assumptions.update(trial)
                    found = fewer
            yield from found

    def against_fusing(self, first: Loop, second: Loop) -> Iterator[Dependence]:
        """Internal: the dependences from an iteration of `first` to an earlier one of `second`."""
        for source, destination in product(self.accesses(first), self.accesses(second)):
            if self.may_conflict(source, destination, first):
                equations = self._equations(source, destination, [(first, second)], None)
                if equations is not None and equations.may_hold([Direction.GREATER]):
                    vectors = (Direction.GREATER,), (equations.distance(0),)
                    is_unknown = isinstance(equations, _Untestable)
                    yield Dependence(source, destination, (first,), *vectors, is_unknown)

    def extent(self, access: Access, assumptions: Assumptions) -> Extent | None:
        """Internal: the bytes that `access` may touch in one run of the loop, by `assumptions`."""
        return assumptions.extent(access, self._limits)

    def to_networkx(self, loop: Loop) -> "networkx.MultiDiGraph[Instruction]":
        """The dependence graph. Each edge has a `kind`, which is "def-use" between SSA values."""
        import networkx

        graph: networkx.MultiDiGraph[Instruction] = networkx.MultiDiGraph()
        graph.add_nodes_from(instructions_in(loop))
        for definition in instructions_in(loop):
            users = (user for user in definition.users if user in graph)
            graph.add_edges_from(((definition, user) for user in users), kind="def-use")
        for each in self.in_loop(loop):
            ends = each.source.instruction, each.destination.instruction
            graph.add_edge(*ends, kind=each.kind, vector=each.vector, dependence=each)
        return graph

    def may_conflict(self, one: Access, other: Access, loop: Loop) -> bool:
        """Internal: what alias analysis says, which knows objects apart but not iterations."""
        if not one.is_write and not other.is_write:
            return False
        if min(one.region.reach, other.region.reach) > Reach.NOTHING:
            return True
        return any(
            self._aliasing.may_touch(first.region, location, across=loop)
            for first, second in ((one, other), (other, one))
            for location in second.region.locations
        )

    def _of_pair(
        self, one: Access, other: Access, order: ExecutionOrder, assumptions: Assumptions | None
    ) -> Iterator[Dependence]:
        loops = order.loops_around(one.block, other.block)
        for source, destination in dict.fromkeys([(one, other), (other, one)]):
            for depth in range(len(loops)):
                levels = [(loop, loop) for loop in loops[depth:]]
                equations = self._equations(source, destination, levels, assumptions)
                if equations is None:
                    break
                firsts = [Direction.LESS]
                if len(levels) == 1 and order.may_precede(source, destination):
                    firsts.append(Direction.EQUAL)
                for first in firsts:
                    if inner := _solve(equations, first, len(levels)):
                        vectors = _vectors([Direction.EQUAL] * depth, inner, equations)
                        is_unknown = isinstance(equations, _Untestable)
                        yield Dependence(source, destination, loops, *vectors, is_unknown)

    def _equations(
        self, source: Access, destination: Access, levels: list[Level], assumed: Assumptions | None
    ) -> Equations | _Untestable | None:
        """What must hold for two accesses to meet, or None if they are assumed not to."""
        if source.base is None or source.bytes is None or destination.bytes is None:
            return _Untestable()
        if source.base != destination.base:
            is_apart = assumed is not None and assumed.assume_disjoint(
                source, destination, self._limits
            )
            return None if is_apart else _Untestable()
        if not is_invariant(source.base, levels[0][0]):
            return _Untestable()
        subscripts = Delinearizer(self._limits, assumed).subscripts(
            Side(source.bytes, source.block, levels[0][0]),
            Side(destination.bytes, destination.block, levels[0][1]),
        )
        return Equations(subscripts, levels, self._limits)


def _solve(equations: Equations | _Untestable, first: Direction, count: int) -> list[Direction]:
    """The directions that each level may have, given the first; nothing if one has none."""
    start = [first, *[Direction.ANY] * (count - 1)]
    if not equations.may_hold(start):
        return []
    found = [first]
    for level in range(1, count):
        possible = Direction(0)
        for direction in Direction.ANY:
            if equations.may_hold([*start[:level], direction, *start[level + 1 :]]):
                possible |= direction
        found.append(possible)
    return found if all(found) else []


def _vectors(
    outer: list[Direction], inner: list[Direction], equations: Equations | _Untestable
) -> tuple[tuple[Direction, ...], tuple[int | None, ...]]:
    distances = [
        0 if direction is Direction.EQUAL else equations.distance(level)
        for level, direction in enumerate(inner)
    ]
    return (*outer, *inner), (*[0] * len(outer), *distances)


def _carried(dependences: list[Dependence], loop: Loop) -> list[Dependence]:
    return [each for each in dependences if each.is_carried_by(loop)]


class DependenceAnalysis(Analysis[Dependences]):
    """Which iterations of each loop nest may touch the same memory."""

    name = "da"
    class_name = "DependenceAnalysis"
    is_checked = False  # It holds nothing that an edit could make stale.

    def run(self, function: Function, analyses: AnalysisManager) -> Dependences:
        evolution = analyses.get_result(ScalarEvolutionAnalysis, function)
        return Dependences(evolution, analyses.get_result(AliasAnalysis, function))
