"""Normalizing sign and zero extensions, so that offsets and trip counts use the same terms.

C zero-extends the length of `a[n][n]` and compares the bound in `i < n` as signed, and to scalar
evolution those are two integers. They are one if `n` is not negative. And where an index may wrap
around, as `size_t` arithmetic may, it is a polynomial only if it stays within its type. Each of
these is proved if possible, and otherwise assumed, if the caller can test assumptions.

Invariant: the rewritten offsets equal the originals whenever all the given accesses run.
"""

from collections.abc import Hashable, Sequence

from looppm.analyses.dependence.limits import Limits, Side, SignTest, sign_bit_margin
from looppm.analyses.scalar_evolution import Expression
from looppm.analyses.scalar_evolution.algebra import Bounds
from looppm.analyses.scalar_evolution.atoms import Atom, Extension, Unknown
from looppm.analyses.scalar_evolution.expression import is_invariant_atom
from looppm.ir import Block


class ExtensionNormalizer:
    """Rewrites some accesses. `assume` is tried on what `limits` cannot prove."""

    def __init__(self, sides: Sequence[Side], limits: Limits, assume: SignTest | None) -> None:
        self._block, self._limits, self._assume = sides[0].block, limits, assume
        self._as_counted = {
            atom.value: atom
            for side in sides
            for atom in limits.integers_in_counts(side.block, side.loop)
            if all(each.loop is side.loop or is_invariant_atom(atom, each.loop) for each in sides)
        }
        # Each is invariant, so what one access knows about it holds for the others.
        self._proved = frozenset(
            value
            for value, atom in self._as_counted.items()
            if any(limits.has_clear_sign_bit(atom, side.block) for side in sides)
        )

    @property
    def facts(self) -> Hashable:
        """All that it takes from the accesses. Without `assume`, equal facts rewrite alike."""
        return frozenset(self._as_counted.values()), self._proved

    def rewritten(self, side: Side) -> Side:
        """`side`, which must be one of the accesses, in the common terms."""
        first, last = (self._rewritten(end, side.block) for end in side.span)
        return side._replace(span=side.span._replace(first=first, last=last))

    def _rewritten(self, exact: Expression, block: Block) -> Expression:
        def replacement(atom: Atom) -> Expression | None:
            if isinstance(atom, Extension):
                return self._unwrapped(atom, block) or Expression.of_atom(atom)
            return self._with_counted_sign(atom)

        self._limits.spend(4 * exact.size)
        return self._limits.algebra.substitute(exact, replacement)

    def _with_counted_sign(self, atom: Atom) -> Expression | None:
        if not isinstance(atom, Unknown) or self._as_counted.get(atom.value, atom) == atom:
            return None
        counted = self._as_counted[atom.value]
        if atom.value in self._proved or (
            self._assume and self._assume(sign_bit_margin(counted), self._block)
        ):
            return Expression.of_atom(counted)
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
        """Signed or not, a value has the same bits, unless these are to be extended first."""
        if not isinstance(atom, Unknown) or atom.value not in self._as_counted:
            return None
        if atom.width >= (within.operand.width or 0):
            return Expression.of_atom(self._as_counted[atom.value])
        return self._with_counted_sign(atom)
