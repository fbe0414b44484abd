"""Assumptions: what the analysis could not prove, but the program can test before a loop.

Whether two array parameters overlap, or whether `j < n` stays within a row of 100 elements, is
known only at run time. A pass that is willing to keep the original loop as a fallback hands the
analysis an `Assumptions`, and gets fewer dependences along with the tests that justify this.

Invariant: everything recorded is invariant in `loop`. It may be poison if the loop never uses it.
"""

from functools import partial
from typing import NamedTuple

from looppm.analyses.dependence.accesses import Access
from looppm.analyses.dependence.extensions import ExtensionNormalizer
from looppm.analyses.dependence.limits import Limits, Side, SignTest
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import Expression
from looppm.ir import Block, Value


class Extent(NamedTuple):
    """An access stays within the bytes from `base + first` to `base + last`, both included."""

    base: Value
    first: Expression
    last: Expression


class Assumptions:
    """What must hold when `loop` is entered. The dictionaries are sets with a stable order."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        """The loop that they are made for."""
        self.not_negative: dict[Expression, None] = {}
        """Exact expressions that must be at least zero."""
        self.disjoint: dict[tuple[Extent, Extent], None] = {}
        """Pairs of extents that must not overlap."""
        self._extents: dict[Access, tuple[Extent | None, Assumptions]] = {}

    def __bool__(self) -> bool:
        return bool(self.not_negative or self.disjoint)

    def _trial(self) -> "Assumptions":
        """An empty set for the same loop, to try what may not be kept."""
        trial = Assumptions(self.loop)
        trial._extents = self._extents
        return trial

    def _update(self, other: "Assumptions") -> None:
        """Assume whatever `other` does."""
        self.not_negative |= other.not_negative
        self.disjoint |= other.disjoint

    def _assume_not_negative(self, exact: Expression, block: Block, limits: Limits) -> bool:
        """Make sure that `exact` is at least zero in `block`, unless hopeless."""
        if limits.is_not_negative(exact, block):
            return True
        if limits.is_negative(exact, block):
            return False
        least = -self._largest(-exact, block, limits)
        if limits.is_negative(least, block):
            return False
        if not limits.is_not_negative(least, block):
            self.not_negative[least] = None
        return True

    def _sign_test(self, limits: Limits) -> SignTest:
        """`_assume_not_negative`, as a function of the expression and the block."""
        return partial(self._assume_not_negative, limits=limits)

    def _assume_disjoint(self, first: Access, second: Access, limits: Limits) -> bool:
        """Make sure that accesses with different bases never meet, unless hopeless."""
        one, other = self._extent(first, limits), self._extent(second, limits)
        if one is None or other is None:
            return False
        if one.base.type != other.base.type:  # One byte may have an address in each address space.
            return False
        if (other, one) not in self.disjoint:
            self.disjoint[one, other] = None
        return True

    def _extent(self, access: Access, limits: Limits) -> Extent | None:
        """The bytes that `access` may touch in one run of the loop."""
        if access not in self._extents:
            needed = self._trial()
            self._extents[access] = needed._find_extent(access, limits), needed
        extent, needed = self._extents[access]
        self._update(needed)
        return extent

    def _find_extent(self, access: Access, limits: Limits) -> Extent | None:
        if access.base is None or access.bytes is None or not is_invariant(access.base, self.loop):
            return None
        side = Side(access.bytes, access.block, self.loop)
        span = ExtensionNormalizer([side], limits, self._sign_test(limits)).rewritten(side).span
        first = -self._largest(-span.first, access.block, limits)
        last = self._largest(span.last, access.block, limits)
        is_boundless = any(abs(end.constant_term) >> 62 for end in (first, last))
        return None if is_boundless else Extent(access.base, first, last)

    def _largest(self, exact: Expression, block: Block, limits: Limits) -> Expression:
        def assume(step: Expression, block: Block) -> bool:
            """A stride such as `n` is likely to be positive, and then `-n` is not."""
            if step.is_invariant_in(self.loop) and _has_positive_symbols(step):
                self.not_negative[step] = None
            return step in self.not_negative

        return limits.largest(exact, block, self.loop, assume)


def _has_positive_symbols(exact: Expression) -> bool:
    return min((n for product, n in exact.terms.items() if product), default=0) > 0
