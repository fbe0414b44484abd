"""The operations on expressions that depend on how large they can be.

`bounds` is interval arithmetic on exact expressions. It is what shows that a value does not wrap:
if a polynomial stays within the range of its type, its bits stand for the polynomial itself.
"""

from collections.abc import Callable
from functools import cache
from math import comb, factorial
from typing import NamedTuple

from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution.atoms import (
    Atom,
    Extension,
    Extremum,
    Iteration,
    Quotient,
    Unknown,
)
from looppm.analyses.scalar_evolution.expression import Expression, sorted_product
from looppm.ir import Instruction, IntegerConstant, Value

ENDLESS = 1 << 256
"""More iterations than any loop will ever run."""


class Bounds(NamedTuple):
    """The integers from `low` to `high`, both included."""

    low: int
    high: int

    @staticmethod
    @cache
    def of_type(width: int, is_signed: bool) -> "Bounds":
        """What `width` bits can stand for."""
        low = -(1 << (width - 1)) if is_signed else 0
        return Bounds(low, low + (1 << width) - 1)

    def is_within(self, other: "Bounds") -> bool:
        """Whether `other` includes all of these."""
        return other.low <= self.low and self.high <= other.high


class Algebra:
    """The operations on expressions that need to know how long loops run."""

    def __init__(self, most_iterations: Callable[[Loop], int]) -> None:
        """`most_iterations` says how often a loop can take its back edge."""
        self._most_iterations = most_iterations

    def bounds(self, exact: Expression) -> Bounds:
        """Limits on an exact expression, wherever it is valid."""
        low = high = 0
        for product, coefficient in exact.terms.items():
            least = most = coefficient
            for atom in product:
                first, last = self._of(atom)
                ends = least * first, least * last, most * first, most * last
                least, most = min(ends), max(ends)
            low, high = low + least, high + most
        return Bounds(low, high)

    def extend(self, bits: Expression, is_signed: bool) -> Expression:
        """The exact integer that `bits` stand for."""
        bits = self.as_integer(bits)
        assert bits.width is not None
        allowed, modulus = Bounds.of_type(bits.width, is_signed), 1 << bits.width
        for signedness in (is_signed, not is_signed):
            candidate = self._lift(bits, signedness)
            low, high = self.bounds(candidate)
            excess = (low - allowed.low) // modulus * modulus
            if high - excess <= allowed.high:
                return candidate - excess
        return Expression.of_atom(Extension(bits, is_signed))

    def quotient(self, dividend: Expression, divisor: Expression) -> Expression:
        """`dividend`, which is not negative, over the positive `divisor`, rounded down."""
        denominator = divisor.constant
        if denominator and all(n % denominator == 0 for p, n in dividend.terms.items() if p):
            return Expression(None, ((p, n // denominator) for p, n in dividend.terms.items()))
        if self.bounds(dividend).high < self.bounds(divisor).low:
            return Expression.number(0)
        return Expression.of_atom(Quotient(dividend, divisor))

    def extremum(self, is_maximum: bool, first: Expression, second: Expression) -> Expression:
        """The larger or the smaller of two exact expressions."""
        low, high = self.bounds(first - second)
        if low >= 0 or high <= 0:
            return first if (low >= 0) == is_maximum else second
        return Expression.of_atom(Extremum(is_maximum, *sorted((first, second), key=repr)))

    def at_iteration(self, expression: Expression, loop: Loop, count: Expression) -> Expression:
        """What `expression` is after `loop` has taken its back edge `count` times."""

        def binomial(atom: Atom) -> Expression | None:
            if not isinstance(atom, Iteration) or atom.loop is not loop:
                return None
            falling = Expression.number(1)
            for taken in range(atom.degree):
                falling *= count - taken
            return self.quotient(falling, Expression.number(factorial(atom.degree)))

        return self.substitute(expression, binomial)

    def as_integer(self, expression: Expression) -> Expression:
        """The number of an address, which no longer says what object it points into."""

        def address(atom: Atom) -> Expression | None:
            if isinstance(atom, Unknown) and atom.is_base:
                return Expression.of_atom(atom._replace(is_base=False))
            return None

        has_base = any(isinstance(atom, Unknown) and atom.is_base for atom in expression.atoms)
        return self.substitute(expression, address) if has_base else expression

    def substitute(
        self, expression: Expression, replacement: Callable[[Atom], Expression | None]
    ) -> Expression:
        """`expression` with each atom that has an exact `replacement` replaced, at any depth."""
        total = Expression(None)
        for product, coefficient in expression.terms.items():
            term = Expression.number(coefficient)
            for atom in product:
                term *= replacement(atom) or self._substitute_inside(atom, replacement)
            total += term
        return total if expression.width is None else total.truncated(expression.width)

    def _substitute_inside(
        self, atom: Atom, replacement: Callable[[Atom], Expression | None]
    ) -> Expression:
        operands = [self.substitute(operand, replacement) for operand in atom.operands]
        match atom:
            case Extension(_, is_signed):
                return self.extend(operands[0], is_signed)
            case Quotient():
                return self.quotient(*operands)
            case Extremum(is_maximum):
                return self.extremum(is_maximum, *operands)
        return Expression.of_atom(atom)

    def _lift(self, bits: Expression, is_signed: bool) -> Expression:
        """An exact expression with these low bits. It may read full-width values either way."""

        def reread(atom: Atom) -> Atom:
            if isinstance(atom, Unknown) and atom.width >= (bits.width or 0):
                return Unknown(atom.value, atom.width, is_signed, atom.is_base)
            return atom

        return Expression(
            None, ((sorted_product(map(reread, p)), n) for p, n in bits.terms.items())
        )

    def _of(self, atom: Atom) -> Bounds:
        if isinstance(atom, Unknown):
            allowed = Bounds.of_type(atom.width, atom.is_signed)
            known = bounds_by_opcode(atom.value)
            return known if known and known.is_within(allowed) else allowed
        if isinstance(atom, Iteration):
            return Bounds(0, comb(self._most_iterations(atom.loop), atom.degree))
        match atom:
            case Extension(operand, is_signed):
                return Bounds.of_type(operand.width or 0, is_signed)
            case Quotient(dividend, divisor):
                top, bottom = self.bounds(dividend), self.bounds(divisor)
                return Bounds(
                    max(top.low, 0) // bottom.high, max(top.high, 0) // max(bottom.low, 1)
                )
        assert isinstance(atom, Extremum)
        pick = max if atom.is_maximum else min
        return Bounds(*map(pick, self.bounds(atom.first), self.bounds(atom.second)))


def bounds_by_opcode(value: Value) -> Bounds | None:
    """What is known of a value that is no polynomial, but has a constant second operand."""
    if not isinstance(value, Instruction):
        return None
    match value.opcode, value.operands:
        case "and", (_, IntegerConstant() as mask):
            return Bounds(0, mask.value)
        case "urem", (_, IntegerConstant(value=divisor)) if divisor:
            return Bounds(0, divisor - 1)
        case "srem", (_, IntegerConstant(signed=divisor)) if divisor > 0:
            return Bounds(1 - divisor, divisor - 1)
    return None
