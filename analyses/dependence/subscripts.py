"""Delinearization: from offsets in bytes back to the subscripts of an array.

The IR has only `8 * (n * i + j)`, whether the source said `a[i][j]` or `a[n * i + j]`. Divide two
offsets by one stride. If both remainders stay between 0 and the stride, then the offsets are equal
only if the quotients are equal and the remainders are too, and one hard equation has become two
easy ones. The strides to try are the coefficients of the iteration numbers, smallest first.

Invariant: two accesses overlap only if their spans overlap in every subscript.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from looppm.analyses.dependence.accesses import Span
from looppm.analyses.dependence.assumptions import Assumptions
from looppm.analyses.dependence.extensions import ExtensionNormalizer
from looppm.analyses.dependence.limits import Limits, Side, iteration_in
from looppm.analyses.scalar_evolution import Expression
from looppm.analyses.scalar_evolution.atoms import Atom, Iteration
from looppm.analyses.scalar_evolution.expression import sorted_product

_MOST_DIMENSIONS = 8
_MOST_DIVISION_STEPS = 32
_STEPS_PER_DIVIDED_TERM = 6


Subscript = tuple[Side, Side]


class _Division(NamedTuple):
    quotient: Side
    remainder: Side


class Delinearizer:
    """Finds subscripts. It divides each access by each stride once, whatever it is paired with."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._rewritten: dict[tuple[Side, Hashable], Side] = {}
        self._strides = cache(self._find_strides)
        self._choices = cache(self._find_choices)
        self._proved_division = cache(self._prove_division)

    def subscripts(
        self, source: Side, destination: Side, assumptions: Assumptions | None
    ) -> list[Subscript]:
        """The dimensions of two accesses that have the same base, innermost first.

        Given `assumptions`, it also takes those that it cannot prove in range.
        """
        source, destination = self._in_common_terms((source, destination), assumptions)
        self._limits.spend(source.span.first.size + destination.span.first.size)
        shared = _shared_symbols(source, destination)
        rest = (source.less(shared), destination.less(shared))
        found = []
        for _ in range(_MOST_DIMENSIONS):
            strides = dict.fromkeys(stride for side in rest for stride in self._strides(side))
            self._limits.spend(1 + len(strides))
            divided = (self._divide(rest, stride, assumptions) for stride in _usable(strides, rest))
            if (parts := next(filter(None, divided), None)) is None:
                break
            rest, remainder = parts
            found.append(remainder)
        return [*found, rest]

    def _in_common_terms(self, pair: Subscript, assumptions: Assumptions | None) -> list[Side]:
        if assumptions is not None:
            normalizer = ExtensionNormalizer(
                pair, self._limits, assumptions._sign_test(self._limits)
            )
            return [normalizer.rewritten(side) for side in pair]
        normalizer = ExtensionNormalizer(pair, self._limits, None)
        facts = normalizer.facts
        for side in pair:
            if (side, facts) not in self._rewritten:
                self._rewritten[side, facts] = normalizer.rewritten(side)
        return [self._rewritten[side, facts] for side in pair]

    def _find_strides(self, side: Side) -> list[Expression]:
        self._limits.spend(2 * side.span.first.size)
        return [step for step in _steps(side) if step.constant != 1]

    def _divide(
        self, pair: Subscript, stride: Expression, assumptions: Assumptions | None
    ) -> tuple[Subscript, Subscript] | None:
        source = self._divide_side(pair[0], stride, assumptions)
        destination = source and self._divide_side(pair[1], stride, assumptions)
        if source is None or destination is None:
            return None
        return (source.quotient, destination.quotient), (source.remainder, destination.remainder)

    def _divide_side(
        self, side: Side, stride: Expression, assumptions: Assumptions | None
    ) -> _Division | None:
        proved = self._proved_division(side, stride)
        if proved is not None or assumptions is None:
            return proved
        for choice in self._choices(side, stride):
            if self._assume_within(choice.remainder, stride, assumptions):
                return choice
        return None

    def _prove_division(self, side: Side, stride: Expression) -> _Division | None:
        choices = self._choices(side, stride)
        return next((each for each in choices if self._is_within(each.remainder, stride)), None)

    def _find_choices(self, side: Side, stride: Expression) -> list[_Division]:
        """In `a[i][n - 1 - j]`, the `n` looks like part of the row, so try the neighbors too."""
        self._limits.spend(_STEPS_PER_DIVIDED_TERM * side.span.first.size)
        estimate = _quotient(side.span.first, stride)
        return [
            _Division(side._replace(span=Span(quotient, quotient)), side.less(quotient * stride))
            for quotient in (estimate, estimate - 1, estimate + 1)
        ]

    def _is_within(self, remainder: Side, stride: Expression) -> bool:
        margins = _margins(remainder, stride)
        return all(self._limits.stays_not_negative(each, remainder) for each in margins)

    def _assume_within(self, remainder: Side, stride: Expression, assumptions: Assumptions) -> bool:
        # A remainder that moves by a whole stride at a time will not stay within one.
        self._limits.spend(remainder.span.first.size)
        if any(_rank(s) >= _rank(stride) for s in _steps(remainder)):
            return False
        trial = assumptions._trial()
        for margin in _margins(remainder, stride):
            if not trial._assume_not_negative(margin, remainder.block, self._limits):
                return False
        assumptions._update(trial)
        return True


def _margins(remainder: Side, stride: Expression) -> tuple[Expression, Expression]:
    """How far `remainder` stays from each end of its dimension."""
    return remainder.span.first, stride - 1 - remainder.span.last


def _shared_symbols(source: Side, destination: Side) -> Expression:
    """The terms, such as the `offset` in `a[offset + n * i + j]`, that move both alike."""
    total = Expression(None)
    for product, coefficient in source.span.first.terms.items():
        term = Expression(None, [(product, coefficient)])
        is_symbol = product and not any(isinstance(atom, Iteration) for atom in term.atoms)
        is_shared = destination.span.first.terms.get(product) == coefficient
        if is_symbol and is_shared and term.is_invariant_in(source.loop):
            total += term
    return total


def _usable(strides: Iterable[Expression], pair: Subscript) -> list[Expression]:
    """Those that are invariant for both accesses, smallest first."""
    invariant = (each for each in strides if all(each.is_invariant_in(side.loop) for side in pair))
    return sorted(invariant, key=_rank)


def _steps(side: Side) -> Iterator[Expression]:
    """How far an iteration of each loop moves `side`, without the sign."""
    steps: dict[Iteration, Expression] = {}
    for product, coefficient in side.span.first.terms.items():
        if iteration := iteration_in(product, side.loop):
            term = Expression(None, [(tuple(a for a in product if a != iteration), coefficient)])
            steps[iteration] = term + steps.get(iteration, 0)
    for step in steps.values():
        yield step if _leading_term(step)[1] > 0 else -step


def _leading_term(polynomial: Expression) -> tuple[tuple[Atom, ...], int]:
    return max(polynomial.terms.items(), key=lambda t: (len(t[0]), [a._sort_key for a in t[0]]))


def _rank(stride: Expression) -> tuple[int, int]:
    """A guess at its size: `n` is larger than any number, and `n * m` than `n`."""
    product, coefficient = _leading_term(stride)
    return len(product), coefficient


def _quotient(dividend: Expression, divisor: Expression) -> Expression:
    """Long division of polynomials. Any answer is safe, since the remainder is then checked."""
    leader, factor = _leading_term(divisor)
    needed, quotient = Counter(leader), Expression(None)
    for _ in range(_MOST_DIVISION_STEPS):
        for product, coefficient in (dividend - quotient * divisor).terms.items():
            rest, times = Counter(product) - needed, coefficient // factor
            if times and needed <= Counter(product) and not (rest and coefficient % factor):
                quotient += Expression(None, [(sorted_product(rest.elements()), times)])
                break
        else:
            break
    return quotient
