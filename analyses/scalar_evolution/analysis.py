"""What passes ask of scalar evolution: lazy answers that cannot go stale.

LLVM trusts each loop pass to say what it changed. Here everything remembered is dropped as soon as
the function's version moves, so a pass that tells nobody causes some recomputation, and no wrong
trip count. Each answer depends only on nearby code, which keeps that recomputation small.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from looppm.analyses.dominance.dominators import DominatorTree, DominatorTreeAnalysis
from looppm.analyses.loop_forest.forest import LoopAnalysis, LoopForest
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution.algebra import ENDLESS, Algebra
from looppm.analyses.scalar_evolution.atoms import Iteration, Quotient
from looppm.analyses.scalar_evolution.conditions import Conditions, conjuncts
from looppm.analyses.scalar_evolution.exit_counts import ExitCount, ExitSolver
from looppm.analyses.scalar_evolution.expression import Expression
from looppm.analyses.scalar_evolution.reader import Reader
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import require_methods
from looppm.core.preserved import StandardKey
from looppm.ir import Block, Function, Instruction, Value
from looppm.ir.dialect import SsaCore

_DEEPEST = 4
_MOST_INNER_LOOPS = 32
"""Each inner loop asks about its parent after every edit, which must not take a walk of it all."""


@dataclass(frozen=True)
class BackedgeCount:
    """How often a loop takes its back edge, unless a call throws or never returns first.

    That is one less than its trip count, the number of times its header runs. The expressions are
    exact, and valid from the end of the preheader on.
    """

    exact: Expression | None = None
    """The count as an expression, or None if it is unknown."""
    maximum: int | None = None
    """A number that the count does not exceed, or None if none is known."""
    exits: dict[Block, ExitCount] = field(default_factory=dict)
    """Each exiting block's count if it were the only way out; void unless reached."""
    tested: frozenset[Value] = frozenset()
    """Values that cannot be poison, since the loop is certain to branch on them."""

    @property
    def constant(self) -> int | None:
        """The count, if it is a known number."""
        return None if self.exact is None else self.exact.constant


class ScalarEvolution:
    """How the integers and addresses of one function change as its loops run."""

    def __init__(self, forest: LoopForest, domtree: DominatorTree) -> None:
        self.forest = forest
        """The loops that its expressions speak of."""
        self.domtree = domtree
        """The dominator tree from which it learns which conditions hold where."""
        self.algebra = Algebra(self._most_iterations)
        """The `Algebra`, for bounds, extensions and quotients of its expressions."""
        self._version: int | None = None
        self._counting = 0

    def of(self, value: Value) -> Expression | None:
        """The bits of an integer or address, or None for a value of another type."""
        return self._read(value, None)

    def exact(self, value: Value, *, is_signed: bool) -> Expression | None:
        """The integer that `value` stands for. Where this is a recurrence, it does not wrap."""
        return self._read(value, is_signed)

    def backedge_count(self, loop: Loop) -> BackedgeCount:
        """How long `loop` runs."""
        self._current_reader()
        return self._remembered(loop, self._counts, self._count)

    def exit_value(self, value: Value, loop: Loop, exiting: Block) -> Expression | None:
        """What `value` is when `loop` is left from `exiting`, in terms of what is outside."""
        bits = self.of(value)
        count = self.backedge_count(loop).exits.get(exiting, ExitCount()).exact
        if bits is not None and count is not None:
            bits = self.algebra.at_iteration(bits, loop, count)
        return bits if bits is not None and bits.is_invariant_in(loop) else None

    def outcome(self, comparison: Instruction, block: Block | None = None) -> bool | None:
        """What an icmp yields, if that is certain in `block`, by default its own."""
        self._count_around(comparison)
        for outcome in (True, False):
            relation = self._conditions.comparison(comparison, outcome)
            if relation and self._conditions.holds(relation, block or comparison.block):
                return outcome
        return None

    def slack(self, condition: Value, outcome: bool) -> Expression | None:
        """What is not negative exactly if a test like `a < b` has `outcome`, or None."""
        self._count_around(condition)
        relation = self._conditions.comparison(condition, outcome)
        if relation is None or relation.predicate in ("eq", "ne"):
            return None
        return self._conditions.slack(relation)

    def is_not_negative(self, exact: Expression, block: Block) -> bool:
        """Whether an exact expression is certainly at least zero in `block`."""
        self._current_reader()
        return self._conditions.is_not_negative(exact, block)

    def _read(self, value: Value, signedness: bool | None) -> Expression | None:
        reader = self._current_reader()
        if reader.width_of(value) is None:
            return None
        self._count_around(value)
        return reader.read(value, signedness)

    def _count_around(self, value: Value) -> None:
        """Count first: a count first needed halfway through reading a phi cannot see that phi."""
        self._current_reader()
        if isinstance(value, Instruction) and (loop := self.forest.loop_of(value.block)):
            self._rough_count(loop)

    def _current_reader(self) -> Reader:
        if self._version != self.forest.function.version:
            self._version = self.forest.function.version
            self._counts: dict[Loop, BackedgeCount] = {}
            self._rough_counts: dict[Loop, BackedgeCount] = {}
            self._reader = Reader(self.forest, self.domtree, self.algebra)
            self._conditions = Conditions(
                self.domtree, self.forest, self._reader, self.algebra, self._exact_count
            )
        return self._reader

    def _most_iterations(self, loop: Loop) -> int:
        maximum = self._rough_count(loop).maximum
        return ENDLESS if maximum is None else maximum

    def _exact_count(self, loop: Loop) -> Expression | None:
        return self.backedge_count(loop).exact

    def _rough_count(self, loop: Loop) -> BackedgeCount:
        """A count with a valid `maximum`. That of a crowded loop heeds only header and latch."""
        self._current_reader()
        if known := self._counts.get(loop) or self._rough_counts.get(loop):
            return known
        if next(islice(self.forest.tree.preorder(loop), _MOST_INNER_LOOPS + 1, None), None):
            return self._remembered(loop, self._rough_counts, self._count_at_ends)
        return self.backedge_count(loop)

    def _remembered(
        self, loop: Loop, known: dict[Loop, BackedgeCount], count: Callable[[Loop], BackedgeCount]
    ) -> BackedgeCount:
        if loop not in known:
            if self._counting == _DEEPEST:
                return BackedgeCount()
            # Counting reads values, whose bounds may ask for this count. They get "unknown".
            known[loop], forget = BackedgeCount(), self._reader.provisionally()
            self._counting += 1
            try:
                known[loop] = count(loop)
            finally:
                self._counting -= 1
            forget(lambda atom: isinstance(atom, Iteration) and atom.loop is loop)
        return known[loop]

    def _count_at_ends(self, loop: Loop) -> BackedgeCount:
        ends = dict.fromkeys((loop.header, loop.latch or loop.header))
        exiting = (end for end in ends if any(each not in loop.blocks for each in end.successors))
        tests = [test for block in exiting for test in self._counts_of_tests(block, loop)]
        return BackedgeCount(maximum=self._earliest(tests, loop).maximum)

    def _count(self, loop: Loop) -> BackedgeCount:
        latches, exits = loop.latches, {}
        tests: list[ExitCount] = []
        for block in loop.exiting_blocks:
            runs_always = all(self.domtree.dominates(block, latch) for latch in latches)
            counts = self._counts_of_tests(block, loop) if runs_always else [ExitCount()]
            exits[block] = self._earliest(counts, loop)
            tests += counts
        whole = self._earliest(tests, loop)
        first = tests[0].exact if tests else None
        unknowns = first.strict_unknowns if first else frozenset()
        is_tested = unknowns and _always_reaches(next(iter(exits)), loop)
        tested = unknowns if is_tested else frozenset()
        return BackedgeCount(whole.exact, whole.maximum, exits, tested)

    def _counts_of_tests(self, exiting: Block, loop: Loop) -> list[ExitCount]:
        """A count for each condition that must hold if control is to stay in the loop."""
        branch = exiting.terminator
        stays = [target in loop.blocks for target in branch.blocks]
        if branch.opcode != "br" or stays.count(True) != 1:
            return [ExitCount()]
        solver = ExitSolver(loop, self._reader, self.algebra, self._conditions)
        return [solver.count(*test) for test in conjuncts(branch.operands[0], stays[0])]

    def _earliest(self, counts: list[ExitCount], loop: Loop) -> ExitCount:
        """The loop ends at whichever test fails first."""
        finite = [count for count in counts if not count.is_endless]
        if not finite:
            return ExitCount(is_endless=True)
        maximum = min(
            (count.maximum for count in finite if count.maximum is not None), default=None
        )
        exact = finite[0].exact
        for count in finite[1:]:
            if exact and exact.is_small and count.exact and self._is_total(count.exact, loop):
                exact = self.algebra.extremum(False, exact, count.exact)
            else:
                exact = None
        return ExitCount(Expression.number(0) if maximum == 0 else exact, maximum)

    def _is_total(self, count: Expression, loop: Loop) -> bool:
        """Whether `count` makes sense even if its test is never run, and so may be poison."""
        dividends = [atom.dividend for atom in count.atoms if isinstance(atom, Quotient)]
        return all(self._conditions.is_not_negative(each, loop.header) for each in dividends)


def _always_reaches(first_exiting: Block, loop: Loop) -> bool:
    """Whether no call and no inner cycle can keep control from the first exit's branch."""
    passed: set[Block] = set()
    for block in loop.blocks:
        is_in_cycle = block is not loop.header and not passed.issuperset(block.predecessors)
        if is_in_cycle or any(each.effects.may_stop for each in block):
            return False
        if block is first_exiting:
            break
        passed.add(block)
    return True


class ScalarEvolutionAnalysis(Analysis[ScalarEvolution]):
    """Integers and addresses as functions of the iteration, and how long loops run."""

    name = "scalar-evolution"
    class_name = "ScalarEvolutionAnalysis"
    key = StandardKey.SCALAR_EVOLUTION
    is_checked = False  # It holds nothing that an edit could make stale.

    def run(self, function: Function, analyses: AnalysisManager) -> ScalarEvolution:
        require_methods(analyses.host, self.name, SsaCore)
        domtree = analyses.get_result(DominatorTreeAnalysis, function)
        return ScalarEvolution(analyses.get_result(LoopAnalysis, function), domtree)
