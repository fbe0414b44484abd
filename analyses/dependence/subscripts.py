"""Delinearization: from offsets in bytes back to the subscripts of an array.

The IR has only `8 * (n * i + j)`, whether the source said `a[i][j]` or `a[n * i + j]`. Divide two
offsets by one stride. If both remainders stay between 0 and the stride, then the offsets are equal
only if the quotients are equal and the remainders are too, and one hard equation has become two
easy ones. The strides to try are the coefficients of the counters, smallest first.

Invariant: two accesses overlap only if their spans overlap in every subscript.
"""

from collections import Counter
from collections.abc import Iterator

from looppm.analyses.dependence.accesses import Span
from looppm.analyses.dependence.assumptions import Assumptions
from looppm.analyses.dependence.limits import Limits, Side, counter_in
from looppm.analyses.dependence.readings import Readings
from looppm.analyses.scalar_evolution import Expression
from looppm.analyses.scalar_evolution.atoms import Atom, Iteration
from looppm.analyses.scalar_evolution.expression import sorted_product

_MOST_DIMENSIONS = 8
_MOST_DIVISION_STEPS = 32


Subscript = tuple[Side, Side]


class Delinearizer:
    """Finds subscripts. Given `assumptions`, it also takes those that it cannot prove in range."""

    def __init__(self, limits: Limits, assumptions: Assumptions | None) -> None:
        self._limits = limits
        self._assumptions = assumptions

    def subscripts(self, source: Side, destination: Side) -> list[Subscript]:
        """The dimensions of two accesses that have the same base, innermost first."""
        assume = (
            self._assumptions.sign_test(self._limits) if self._assumptions is not None else None
        )
        readings = Readings((source, destination), self._limits, assume)
        source, destination = readings.rewritten(source), readings.rewritten(destination)
        shared = _shared_symbols(source, destination)
        rest = (_moved(source, shared), _moved(destination, shared))
        found = []
        for _ in range(_MOST_DIMENSIONS):
            divided = (self._divide(rest, stride) for stride in _strides(rest))
            if (parts := next(filter(None, divided), None)) is None:
                break
            rest, remainder = parts
            found.append(remainder)
        return [*found, rest]

    def _divide(self, pair: Subscript, stride: Expression) -> tuple[Subscript, Subscript] | None:
        source = self._divide_side(pair[0], stride)
        destination = source and self._divide_side(pair[1], stride)
        if source is None or destination is None:
            return None
        return (source[0], destination[0]), (source[1], destination[1])

    def _divide_side(self, side: Side, stride: Expression) -> tuple[Side, Side] | None:
        # In `a[i][n - 1 - j]`, the `n` looks like part of the row, so try the neighbors too.
        estimate = _quotient(side.span.first, stride)
        choices = [(q, _moved(side, q * stride)) for q in (estimate, estimate - 1, estimate + 1)]
        for fits in (self._is_within, self._assume_within):
            for quotient, remainder in choices:
                if fits(remainder, stride):
                    return side._replace(span=Span(quotient, quotient)), remainder
        return None

    def _is_within(self, remainder: Side, stride: Expression) -> bool:
        margins = _margins(remainder, stride)
        return all(self._limits.stays_not_negative(each, remainder) for each in margins)

    def _assume_within(self, remainder: Side, stride: Expression) -> bool:
        # A remainder that moves by a whole stride at a time will not stay within one.
        if self._assumptions is None or any(_rank(s) >= _rank(stride) for s in _steps(remainder)):
            return False
        trial = self._assumptions.trial()
        for margin in _margins(remainder, stride):
            if not trial.assume_not_negative(margin, remainder.block, self._limits):
                return False
        self._assumptions.update(trial)
        return True


def _moved(side: Side, amount: Expression) -> Side:
    return side._replace(span=side.span.less(amount))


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


def _strides(pair: Subscript) -> list[Expression]:
    steps = dict.fromkeys(step for side in pair for step in _steps(side))
    invariant = (step for step in steps if all(step.is_invariant_in(side.loop) for side in pair))
    return sorted((step for step in invariant if step.constant != 1), key=_rank)


def _steps(side: Side) -> Iterator[Expression]:
    """How far each counter moves `side`, without the sign."""
    steps: dict[Iteration, Expression] = {}
    for product, coefficient in side.span.first.terms.items():
        if counter := counter_in(product, side.loop):
            term = Expression(None, [(tuple(a for a in product if a != counter), coefficient)])
            steps[counter] = term + steps.get(counter, 0)
    for step in steps.values():
        yield step if _leading_term(step)[1] > 0 else -step


def _leading_term(polynomial: Expression) -> tuple[tuple[Atom, ...], int]:
    return max(polynomial.terms.items(), key=lambda t: (len(t[0]), [a.sort_key for a in t[0]]))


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
