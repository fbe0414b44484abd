"""What the branches on the way to a block prove about exact expressions.

Each comparison that must have come out one way is turned into a *slack*: an expression that is
then known not to be negative. An expression is not negative if it is at least as large as some
slack. Comparing polynomials makes that work across rewritings, as from `i < n` to `i + 1 <= n`.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from looppm.analyses.dominance.dominators import DominatorTree
from looppm.analyses.loop_forest.forest import LoopForest
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution.algebra import Algebra, Bounds
from looppm.analyses.scalar_evolution.atoms import Atom, Extremum
from looppm.analyses.scalar_evolution.expression import Expression
from looppm.analyses.scalar_evolution.reader import Reader
from looppm.ir import Block, Instruction, IntegerConstant, Value
from looppm.ir.predicates import inverse, swapped

_MOST_DOMINATORS = 24
_MOST_PARTS = 16


class Comparison(NamedTuple):
    """A relation between two values, as `user` sees them."""

    predicate: str
    left: Value
    right: Value
    user: Instruction

    @property
    def is_signed(self) -> bool:
        """Whether the operands are read as signed."""
        return self.predicate[0] == "s"

    def swapped(self) -> "Comparison":
        """The same relation, with the operands in the other order."""
        return Comparison(swapped(self.predicate), self.right, self.left, self.user)

    def negated(self) -> "Comparison":
        """The opposite relation."""
        return Comparison(inverse(self.predicate), self.left, self.right, self.user)


def conjuncts(condition: Value, outcome: bool) -> list[tuple[Value, bool]]:
    """Conditions and their outcomes, in order, that together say `condition` has `outcome`."""
    found, pending = [], [(condition, outcome)]
    for _ in range(_MOST_PARTS):
        if not pending:
            break
        value, wanted = pending.pop()
        match (value.opcode, value.operands, wanted) if isinstance(value, Instruction) else None:
            case "xor", [operand, IntegerConstant(value=1)], _:
                pending.append((operand, not wanted))
            case (
                ("and", [first, second], True)
                | ("or", [first, second], False)
                | ("select", [first, second, IntegerConstant(value=0)], True)
                | ("select", [first, IntegerConstant(value=1), second], False)
            ):
                pending += [(second, wanted), (first, wanted)]
            case _:
                found.append((value, wanted))
    return found + pending[::-1]


class Conditions:
    """`count_of` gives how often a loop takes its back edge, if that is known."""

    def __init__(
        self,
        domtree: DominatorTree,
        forest: LoopForest,
        reader: Reader,
        algebra: Algebra,
        count_of: Callable[[Loop], Expression | None],
    ) -> None:
        self._domtree = domtree
        self._forest = forest
        self._reader = reader
        self._algebra = algebra
        self._count_of = count_of
        self._slacks: dict[Block, list[Expression]] = {}
        self._inductive_slacks: dict[Loop, list[Expression]] = {}

    def comparison(self, condition: Value, outcome: bool) -> Comparison | None:
        """What it means for `condition` to have `outcome`, if it compares integers or addresses."""
        if not isinstance(condition, Instruction) or condition.opcode != "icmp":
            return None
        left, right = condition.operands
        comparison = Comparison(condition.predicate, left, right, condition)
        if self._reader.width_of(left) is None:
            return None
        return comparison if outcome else comparison.negated()

    def difference(self, comparison: Comparison, signedness: bool | None) -> Expression:
        """The right operand less the left one."""
        _, left, right, user = comparison
        read = self._reader.read_operand
        return self._algebra.as_integer(
            read(user, right, signedness) - read(user, left, signedness)
        )

    def slack(self, ordering: Comparison) -> Expression:
        """An expression that is not negative exactly if `ordering` holds."""
        ordering = ordering.swapped() if ordering.predicate[1] == "g" else ordering
        difference = self.difference(ordering, ordering.is_signed)
        is_strict = ordering.predicate.endswith("t")
        return difference - 1 if is_strict else difference

    def holds(self, comparison: Comparison, block: Block) -> bool:
        """Whether `comparison` is certainly true in `block`."""
        if comparison.predicate not in ("eq", "ne"):
            return self.is_not_negative(self.slack(comparison), block)
        if (distance := self.difference(comparison, None).constant) is not None:
            return (distance == 0) == (comparison.predicate == "eq")
        orders = ("slt", "sgt", "ult", "ugt") if comparison.predicate == "ne" else ()
        return any(self.holds(comparison._replace(predicate=order), block) for order in orders)

    def is_not_negative(self, exact: Expression, block: Block) -> bool:
        """Whether `exact` is certainly at least zero in `block`."""
        low, high = self._algebra.bounds(exact)
        if low >= 0 or high < 0 or block not in self._domtree:
            return low >= 0
        return any(
            self._follows(least, block) or self._follows_either_way(least, block)
            for least in self._lower_limits(exact, block)
        )

    def extend(self, bits: Expression, is_signed: bool, block: Block) -> Expression:
        """The integer that `bits` stand for in `block`. After `i < n`, `i + 1` has not wrapped."""
        unwrapped = self._algebra._lift(self._algebra.as_integer(bits), is_signed)
        low, high = Bounds.of_type(bits.width or 0, is_signed)
        fits = all(
            self.is_not_negative(each, block) for each in (unwrapped - low, -unwrapped + high)
        )
        return unwrapped if fits else self._algebra.extend(bits, is_signed)

    def _follows(self, exact: Expression, block: Block) -> bool:
        slacks = chain(self._slacks_at(block), self._slacks_by_induction(block))
        return self._exceeds_one_of(slacks, exact)

    def _follows_either_way(self, exact: Expression, block: Block) -> bool:
        """A maximum or minimum is one of its operands. In `n - min(a, b)`, either one will do."""
        factors = [atom for product in exact.terms for atom in product]
        extremum = next((atom for atom in factors if isinstance(atom, Extremum)), None)
        if extremum is None:
            return False
        coefficient = exact.terms.get((extremum,), 0)
        rest = exact - Expression.of_atom(extremum) * coefficient
        is_favorable = extremum not in rest.atoms and (coefficient > 0) == extremum.is_maximum
        replacements = (dict[Atom, Expression]({extremum: each}) for each in extremum.operands)
        cases = (self._algebra.substitute(exact, each.get) for each in replacements)
        return (any if is_favorable else all)(self._follows(case, block) for case in cases)

    def _exceeds_one_of(self, slacks: Iterable[Expression], exact: Expression) -> bool:
        variables = exact.terms.keys() - {()}
        return self._algebra.bounds(exact).low >= 0 or any(
            self._algebra.bounds(exact - slack).low >= 0
            for slack in slacks
            if not variables.isdisjoint(slack.terms)
        )

    def _lower_limits(self, exact: Expression, block: Block) -> Iterator[Expression]:
        """`exact`, and then its least value over the iterations of each loop around `block`."""
        yield exact
        for loop in islice(self._forest.tree.ancestors(self._forest.loop_of(block)), _MOST_PARTS):
            if (recurrence := exact.affine(loop)) is None:
                return
            step = self._algebra.bounds(recurrence.step)
            count = self._count_of(loop) if step.low < 0 and step.high <= 0 else None
            if step.low < 0 and count is None:
                return
            exact = recurrence.start + (recurrence.step * count if count else 0)
            yield exact

    def _slacks_at(self, block: Block) -> Iterator[Expression]:
        for dominator in islice(self._domtree.tree.ancestors(block), _MOST_DOMINATORS):
            if dominator not in self._slacks:
                comparisons = self._comparisons_into(dominator)
                self._slacks[dominator] = [s for each in comparisons for s in self._slacks_of(each)]
            yield from self._slacks[dominator]

    def _slacks_by_induction(self, block: Block) -> Iterator[Expression]:
        """What a guard tests for the first iteration, and the latch for each of the others."""
        for loop in islice(self._forest.tree.ancestors(self._forest.loop_of(block)), _MOST_PARTS):
            if loop not in self._inductive_slacks:
                self._inductive_slacks[loop] = list(self._slacks_from_latch(loop))
            yield from self._inductive_slacks[loop]

    def _slacks_from_latch(self, loop: Loop) -> Iterator[Expression]:
        for comparison in self._comparisons_along(loop.latch, loop.header) if loop.latch else ():
            for slack in self._slacks_of(comparison):
                if recurrence := slack.affine(loop):
                    start, step = recurrence
                    if self._exceeds_one_of(self._slacks_at(loop.header), start - step):
                        yield slack - step

    def _slacks_of(self, comparison: Comparison) -> list[Expression]:
        if comparison.predicate not in ("eq", "ne"):
            return [self.slack(comparison)]
        gaps = [self.difference(comparison, is_signed) for is_signed in (True, False)]
        sides = [side for gap in gaps for side in (gap, -gap)]
        if comparison.predicate == "eq":
            return sides
        return [side - 1 for side in sides if self._algebra.bounds(side).low >= 0]

    def _comparisons_into(self, block: Block) -> Iterator[Comparison]:
        """The tests that were passed on the edge into `block`, if there is only one."""
        if len(block.predecessors) == 1:
            (source,) = block.predecessors
            yield from self._comparisons_along(source, block)

    def _comparisons_along(self, source: Block, target: Block) -> Iterator[Comparison]:
        branch = source.terminator
        if branch.opcode == "br" and branch.operands and target.edge_count_from(source) == 1:
            parts = conjuncts(branch.operands[0], branch.blocks[0] is target)
            yield from filter(None, (self.comparison(*part) for part in parts))
