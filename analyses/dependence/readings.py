"""Readings: rewriting offsets in the same terms as the counts of the loops around them.

C reads the length of `a[n][n]` as unsigned and the bound in `i < n` as signed, and to scalar
evolution those are two integers. They are one if `n` is not negative. And where an index may wrap
around, as `size_t` arithmetic may, it is a polynomial only if it stays within its type. Each of
these is proved if possible, and otherwise assumed, if the caller can test assumptions.

Invariant: the rewritten offsets equal the originals whenever all the given accesses run.
"""

from collections.abc import Sequence

from looppm.analyses.dependence.limits import Limits, Side, SignTest
from looppm.analyses.scalar_evolution import Expression
from looppm.analyses.scalar_evolution.algebra import Bounds
from looppm.analyses.scalar_evolution.atoms import Atom, Extension, Unknown
from looppm.ir import Block, IntegerType


class Readings:
    """The readings for some accesses. `assume` is tried on what `limits` cannot prove."""

    def __init__(self, sides: Sequence[Side], limits: Limits, assume: SignTest | None) -> None:
        self._sides, self._limits, self._assume = sides, limits, assume
        self._as_counted = {
            atom.value: atom
            for side in sides
            for last in limits.last_iterations(side)
            for atom in last.atoms
            if isinstance(atom, Unknown) and isinstance(atom.value.type, IntegerType)
            if all(Expression.of_atom(atom).is_invariant_in(each.loop) for each in sides)
        }

    def rewritten(self, side: Side) -> Side:
        """`side`, which must be one of the accesses, in the common terms."""
        first, last = (self._rewritten(end, side.block) for end in side.span)
        return side._replace(span=side.span._replace(first=first, last=last))

    def _rewritten(self, exact: Expression, block: Block) -> Expression:
        def replacement(atom: Atom) -> Expression | None:
            if isinstance(atom, Extension):
                return self._unwrapped(atom, block) or Expression.of_atom(atom)
            return self._with_counted_sign(atom)

        return self._limits.algebra.substitute(exact, replacement)

    def _with_counted_sign(self, atom: Atom) -> Expression | None:
        if not isinstance(atom, Unknown) or self._as_counted.get(atom.value, atom) == atom:
            return None
        margin = _margin_of_agreement(self._as_counted[atom.value])
        # It is invariant, so what one access knows about it holds for the others.
        is_proved = any(self._limits.is_not_negative(margin, side.block) for side in self._sides)
        if is_proved or (self._assume and self._assume(margin, self._sides[0].block)):
            return Expression.of_atom(self._as_counted[atom.value])
        return None

    def _unwrapped(self, atom: Extension, block: Block) -> Expression | None:
        polynomial = self._limits.algebra.substitute(
            Expression(None, atom.operand.terms.items()), lambda each: self._as_low_bits(each, atom)
        )
        low, high = Bounds.of_type(atom.operand.width or 0, atom.is_signed)
        holds = self._assume or self._limits.is_not_negative
        is_in_range = holds(polynomial - low, block) and holds(-polynomial + high, block)
        return polynomial if is_in_range else None

    def _as_low_bits(self, atom: Atom, within: Extension) -> Expression | None:
        """Both readings of a value have the same bits, unless these are to be extended first."""
        if not isinstance(atom, Unknown) or atom.value not in self._as_counted:
            return None
        if atom.width >= (within.operand.width or 0):
            return Expression.of_atom(self._as_counted[atom.value])
        return self._with_counted_sign(atom)


def _margin_of_agreement(atom: Unknown) -> Expression:
    """An expression that is not negative just if the value's two readings are equal."""
    value = Expression.of_atom(atom)
    return value if atom.is_signed else -value + Bounds.of_type(atom.width, True).high
