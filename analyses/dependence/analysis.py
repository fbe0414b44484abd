"""Finding the dependences of a nest: every pair of accesses that alias analysis cannot tell apart.

Invariant: nothing is remembered between questions. So no edit can leave an answer stale, and each
question has a whole budget, whatever was asked before.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from typing import TYPE_CHECKING

from looppm.analyses.dependence.accesses import Access, accesses_of
from looppm.analyses.dependence.assumptions import Assumptions
from looppm.analyses.dependence.pairs import PairTester
from looppm.analyses.dependence.vectors import Dependence
from looppm.analyses.loop_facts import instructions_in
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.memory.aliasing import AliasAnalysis, Aliasing
from looppm.analyses.scalar_evolution import ScalarEvolution, ScalarEvolutionAnalysis
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.ir import Function, Instruction
from looppm.ir.pointers import Reach

if TYPE_CHECKING:
    import networkx


class Dependences:
    """Answers questions about one function's loops, as they are when the answers are read.

    A loop pass makes its own, from `standard.scalar_evolution` and `standard.aliasing`.
    """

    def __init__(self, evolution: ScalarEvolution, aliasing: Aliasing) -> None:
        self._evolution, self._aliasing = evolution, aliasing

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
        once the last dependence has been read. Each call has a budget, beyond which pairs of
        accesses get unknown dependences.
        """
        tester = PairTester(loop, self._evolution)
        for one, other in combinations_with_replacement(self.accesses(loop), 2):
            if self.may_conflict(one, other, loop):
                yield from tester.dependences(one, other, assumptions)

    def against_fusing(self, first: Loop, second: Loop) -> Iterator[Dependence]:
        """The dependences from an iteration of `first` to an earlier one of `second`."""
        tester = PairTester(first, self._evolution)
        for source, destination in product(self.accesses(first), self.accesses(second)):
            may_conflict = self.may_conflict(source, destination, first)
            if may_conflict and (found := tester.against_fusing(source, destination, second)):
                yield found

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
        """What alias analysis says, which knows objects apart but not iterations."""
        if not one.is_write and not other.is_write:
            return False
        if min(one.region.reach, other.region.reach) > Reach.NOTHING:
            return True
        return any(
            self._aliasing._may_touch(first.region, location, across=loop)
            for first, second in ((one, other), (other, one))
            for location in second.region.locations
        )


class DependenceAnalysis(Analysis[Dependences]):
    """Which iterations of each loop nest may touch the same memory."""

    name = "da"
    class_name = "DependenceAnalysis"
    is_checked = False  # It holds nothing that an edit could make stale.

    def run(self, function: Function, analyses: AnalysisManager) -> Dependences:
        evolution = analyses.get_result(ScalarEvolutionAnalysis, function)
        return Dependences(evolution, analyses.get_result(AliasAnalysis, function))
