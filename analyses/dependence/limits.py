"""Limits on exact expressions over the iterations of a nest.

An affine expression is largest in the first or the last iteration of a loop, as the sign of its
step decides. Putting in that iteration for each loop, innermost first, also handles triangular
nests, since an inner loop's last iteration may depend on the iterations of the loops around it.

The accesses of a nest mostly differ by constants, as `a[i - 1]` and `a[i + 1]` do. So what is found
out about an expression is remembered for its symbolic part, and serves for every constant.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from math import gcd, inf
from typing import NamedTuple

from looppm.analyses.dependence.accesses import Span
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.analyses.scalar_evolution.algebra import Bounds
from looppm.analyses.scalar_evolution.atoms import Atom, Extremum, Iteration, Unknown
from looppm.analyses.scalar_evolution.exit_counts import given_positive
from looppm.analyses.scalar_evolution.expression import is_invariant_atom
from looppm.ir import Block, IntegerType

_STEPS_PER_PROOF = 2
_MINUS_ONE = Expression.number(-1)

SignTest = Callable[[Expression, Block], bool]
"""Says whether an expression is not negative whenever the block runs."""


class Side(NamedTuple):
    """One access's half of a subscript, as `block` sees it while `loop` runs once."""

    span: Span
    block: Block
    loop: Loop

    def less(self, amount: Expression) -> "Side":
        """The same, with its span moved down."""
        return Side(self.span.less(amount), self.block, self.loop) if amount.terms else self


@dataclass
class _Threshold:
    """What has been tried on `symbols + c >= 0`. A proof for one c holds for all greater ones."""

    greatest_unproved: float = -inf
    least_proved: float = inf


class Limits:
    """Proves signs, and finds extremes. Each answer holds whenever the given block runs.

    It remembers them, so it must not outlive an edit. `spend` is told the steps that work takes.
    """

    def __init__(
        self, evolution: ScalarEvolution, spend: Callable[[int], None] = lambda steps: None
    ) -> None:
        self._evolution = evolution
        self.algebra = evolution.algebra
        self.spend = spend
        self._thresholds: dict[tuple[Expression, Block], _Threshold] = {}
        self._largest_unassumed = cache(self._largest)
        self.last_iteration = cache(self._last_iteration)
        self.latest_iteration = cache(self._latest_iteration)
        self.linear_part = cache(self._linear_part)
        self.integers_in_counts = cache(self._integers_in_counts)
        self.has_clear_sign_bit = cache(self._has_clear_sign_bit)

    def is_not_negative(self, exact: Expression, block: Block) -> bool:
        """Whether `exact` is certainly at least zero."""
        symbols, constant = _symbols_and_constant(exact)
        if not symbols.terms:
            return constant >= 0
        self.spend(len(exact.terms))
        known = self._thresholds.setdefault((symbols, block), _Threshold())
        if known.greatest_unproved < constant < known.least_proved:
            if self._prove_not_negative(exact, block):
                known.least_proved = constant
            else:
                known.greatest_unproved = constant
        return constant >= known.least_proved

    def _prove_not_negative(self, exact: Expression, block: Block) -> bool:
        # Scalar evolution tries the conditions of each loop on the least value in each loop.
        loop = self._evolution.forest.loop_of(block)
        self.spend(_STEPS_PER_PROOF * exact.size * (loop.depth if loop else 1))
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
        return self.is_not_negative(_MINUS_ONE - exact, block)

    def _last_iteration(self, loop: Loop, block: Block) -> Expression:
        """An iteration of `loop` after which `block` does not run. It is invariant in `loop`."""
        count, domtree = self._evolution.backedge_count(loop), self._evolution.domtree
        for exiting, own in count.exits.items():
            if own.exact is not None and exiting is not block and domtree.dominates(exiting, block):
                # The final iteration ends at this test, so the count is positive if `block` runs.
                return given_positive(own.exact) - 1
        if count.exact is not None:
            return count.exact
        return Expression.number(self.algebra.bounds(Expression.of_atom(Iteration(loop))).high)

    def _latest_iteration(self, loop: Loop, block: Block, outermost: Loop) -> Expression:
        """The same, for all the runs of `loop` in one run of `outermost`."""
        return self.largest(self.last_iteration(loop, block), block, outermost)

    def _linear_part(
        self, exact: Expression, loops: tuple[Loop, ...], block: Block
    ) -> tuple[list[int], Expression]:
        """Each loop's coefficient, and an upper limit on the rest in one run of the first."""
        iterations = [(Iteration(loop),) for loop in loops]
        rest = Expression(None, (term for term in exact.terms.items() if term[0] not in iterations))
        return [exact.terms.get(each, 0) for each in iterations], self.largest(
            rest, block, loops[0]
        )

    def _integers_in_counts(self, block: Block, outermost: Loop) -> list[Unknown]:
        """The invariant values that the loops around `block` count to, up to `outermost`."""
        return [
            atom
            for loop in self._loops_around(block, outermost)
            for atom in self.last_iteration(loop, block).atoms
            if isinstance(atom, Unknown) and isinstance(atom.value.type, IntegerType)
            if is_invariant_atom(atom, outermost)
        ]

    def _has_clear_sign_bit(self, atom: Unknown, block: Block) -> bool:
        return self.is_not_negative(sign_bit_margin(atom), block)

    def largest(
        self, exact: Expression, block: Block, outermost: Loop, assume: SignTest | None = None
    ) -> Expression:
        """An upper limit on `exact` throughout one run of `outermost`, and invariant in it."""
        self.spend(len(exact.terms))
        if assume is not None:
            return self._largest(exact, block, outermost, assume)
        symbols, constant = _symbols_and_constant(exact)
        return self._largest_unassumed(symbols, block, outermost, None) + constant

    def _largest(
        self, exact: Expression, block: Block, outermost: Loop, assume: SignTest | None
    ) -> Expression:
        for loop in self._loops_around(block, outermost):
            exact = self._largest_in(exact, block, loop, assume)
        return exact

    def _affine_limit(self, exact: Expression, loop: Loop) -> Expression:
        """An upper limit on `exact` in which all that varies in `loop` is iteration numbers."""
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
        self.spend(1 + 2 * exact.size)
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


def sign_bit_margin(atom: Unknown) -> Expression:
    """An expression that is not negative just if the value's sign and zero extensions are equal."""
    value = Expression.of_atom(atom)
    return value if atom.is_signed else -value + Bounds.of_type(atom.width, True).high


def iteration_in(product: tuple[Atom, ...], loop: Loop) -> Iteration | None:
    """The iteration of `loop` or an inner loop, if the other factors are invariant in `loop`."""
    match [atom for atom in product if not is_invariant_atom(atom, loop)]:
        case [Iteration(degree=1) as iteration]:
            return iteration
    return None


def _is_affine_term(product: tuple[Atom, ...], loop: Loop) -> bool:
    """Whether `product` is invariant in `loop`, but for one iteration number at most."""
    is_invariant = all(is_invariant_atom(atom, loop) for atom in product)
    return is_invariant or iteration_in(product, loop) is not None


def _symbols_and_constant(exact: Expression) -> tuple[Expression, int]:
    constant = exact.constant_term
    return exact - constant if constant else exact, constant


def _in_lowest_terms(exact: Expression) -> Expression:
    """An expression with the same sign: 8n - 8j - 1 is not negative just if n - j - 1 is not."""
    divisor = gcd(*(coefficient for product, coefficient in exact.terms.items() if product)) or 1
    return Expression(None, ((product, n // divisor) for product, n in exact.terms.items()))
