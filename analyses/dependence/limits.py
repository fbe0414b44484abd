"""Limits on exact expressions over the iterations of a nest.

An affine expression is largest in the first or the last iteration of a loop, as the sign of its
step decides. Putting in that iteration for each loop, innermost first, also handles triangular
nests, since an inner loop's last iteration may depend on the counters that are still there.
"""

from collections.abc import Callable, Iterator
from math import gcd
from typing import NamedTuple

from looppm.analyses.dependence.accesses import Span
from looppm.analyses.loop import Loop
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.analyses.scalar_evolution.atoms import Atom, Extremum, Iteration
from looppm.analyses.scalar_evolution.exit_counts import given_positive
from looppm.analyses.scalar_evolution.expression import is_invariant_atom
from looppm.ir import Block

SignTest = Callable[[Expression, Block], bool]
"""Says whether an expression is not negative whenever the block runs."""


class Side(NamedTuple):
    """One access's half of a subscript, as `block` sees it while `loop` runs once."""

    span: Span
    block: Block
    loop: Loop


class Limits:
    """Proves signs, and finds extremes. Each answer holds whenever the given block runs."""

    def __init__(self, evolution: ScalarEvolution) -> None:
        self._evolution = evolution
        self.algebra = evolution.algebra

    def is_not_negative(self, exact: Expression, block: Block) -> bool:
        """Whether `exact` is certainly at least zero."""
        if exact.constant is not None:
            return exact.constant >= 0
        lower = (term for term in exact.terms.items() if not self._is_surplus(*term, block))
        return any(
            self._evolution.is_not_negative(_in_lowest_terms(each), block)
            for each in dict.fromkeys([exact, Expression(None, lower)])
        )

    def stays_not_negative(self, exact: Expression, side: Side) -> bool:
        """The same, proved from the last iterations if need be, as a triangular nest takes."""
        return self.is_not_negative(exact, side.block) or self.is_not_negative(
            -self.largest(-exact, side.block, side.loop), side.block
        )

    def is_negative(self, exact: Expression, block: Block) -> bool:
        """Whether `exact` is certainly less than zero."""
        return self.is_not_negative(-exact - 1, block)

    def last_iteration(self, loop: Loop, block: Block) -> Expression:
        """An iteration of `loop` after which `block` does not run. It is invariant in `loop`."""
        count, domtree = self._evolution.backedge_count(loop), self._evolution.domtree
        for exiting, own in count.exits.items():
            if own.exact is not None and exiting is not block and domtree.dominates(exiting, block):
                # The final iteration ends at this test, so the count is positive if `block` runs.
                return given_positive(own.exact) - 1
        if count.exact is not None:
            return count.exact
        return Expression.number(self.algebra.bounds(Expression.of_atom(Iteration(loop))).high)

    def last_iterations(self, side: Side) -> Iterator[Expression]:
        """The same for each loop around an access, from the innermost to `side.loop`."""
        for loop in self._loops_around(side.block, side.loop):
            yield self.last_iteration(loop, side.block)

    def largest(
        self, exact: Expression, block: Block, outermost: Loop, assume: SignTest | None = None
    ) -> Expression:
        """An upper limit on `exact` throughout one run of `outermost`, and invariant in it."""
        for loop in self._loops_around(block, outermost):
            exact = self._largest_in(exact, block, loop, assume)
        return exact

    def _affine_limit(self, exact: Expression, loop: Loop) -> Expression:
        """An upper limit on `exact` in which all that varies in `loop` is its inner counters."""
        total = Expression(None)
        for product, coefficient in exact.terms.items():
            term = Expression(None, [(product, coefficient)])
            total += term if _is_affine_term(product, loop) else self._limit_of_term(term, loop)
        return total

    def _is_surplus(self, product: tuple[Atom, ...], coefficient: int, block: Block) -> bool:
        """Whether a term such as `n * m` is positive or zero, so that it can be left out."""
        factors = map(Expression.of_atom, product)
        return (len(product) > 1 and coefficient > 0) and all(
            self._evolution.is_not_negative(factor, block) for factor in factors
        )

    def _loops_around(self, block: Block, outermost: Loop) -> Iterator[Loop]:
        forest = self._evolution.forest
        for loop in forest.tree.ancestors(forest.loop_of(block)):
            yield loop
            if loop is outermost:
                return

    def _largest_in(
        self, exact: Expression, block: Block, loop: Loop, assume: SignTest | None
    ) -> Expression:
        exact = self._affine_limit(exact, loop)
        recurrence = exact.affine(loop)
        if recurrence is not None:
            start, step = recurrence
            for is_not_negative in filter(None, (self.is_not_negative, assume)):
                if is_not_negative(-step, block):
                    return start
                if is_not_negative(step, block):
                    return start + step * self.last_iteration(loop, block)
        return Expression.number(self.algebra.bounds(exact).high)

    def _limit_of_term(self, term: Expression, loop: Loop) -> Expression:
        match list(term.terms.items()):
            # A minimum is at most either operand, as where the last tile is cut short.
            case [((Extremum(is_maximum, first, second),), factor)] if is_maximum == (factor < 0):
                for operand in (first, second):
                    if operand.is_invariant_in(loop):
                        return operand * factor
        return Expression.number(self.algebra.bounds(term).high)


def counter_in(product: tuple[Atom, ...], loop: Loop) -> Iteration | None:
    """The counter of `loop`, or of an inner loop, if the other factors are invariant in `loop`."""
    match [atom for atom in product if not is_invariant_atom(atom, loop)]:
        case [Iteration(degree=1) as counter]:
            return counter
    return None


def _is_affine_term(product: tuple[Atom, ...], loop: Loop) -> bool:
    """Whether `product` is invariant in `loop`, but for one counter at most."""
    is_invariant = all(is_invariant_atom(atom, loop) for atom in product)
    return is_invariant or counter_in(product, loop) is not None


def _in_lowest_terms(exact: Expression) -> Expression:
    """An expression with the same sign: 8n - 8j - 1 is not negative just if n - j - 1 is not."""
    divisor = gcd(*(coefficient for product, coefficient in exact.terms.items() if product)) or 1
    return Expression(None, ((product, n // divisor) for product, n in exact.terms.items()))
