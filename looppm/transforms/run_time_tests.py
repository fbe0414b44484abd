"""Run-time tests, which choose between a transformed loop and the original one.

Every test has the form "one of these exact expressions is at least zero". Two extents are disjoint,
for example, if either has a margin after the other's end.

Invariant: no test can overflow, because each is computed in an integer that holds every value its
expression can take. For a difference of addresses that is i128.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import attrgetter

from looppm.analyses.dependence import Assumptions, Extent
from looppm.analyses.scalar_evolution import Bounds, Expression, ScalarEvolution, Unknown
from looppm.ir import Builder, Instruction, IntegerType
from looppm.transforms.expander import Expander

_WIDTHS = (64, 128, 256, 512)
_MOST_TESTS = 200
_BY_CONSTANT_TERM = attrgetter("constant_term")

_Test = tuple[Expression, ...]
_Shape = tuple[object, Expression, Expression]


class RunTimeTests:
    """Run-time tests that must all pass. Those that are certain to are left out."""

    WIDEST = _WIDTHS[-1]
    """The most bits that a test computes with."""

    def __init__(self, evolution: ScalarEvolution) -> None:
        self._algebra = evolution.algebra
        self._tests: dict[_Test, None] = {}
        self._types: dict[Expression, IntegerType | None] = {}

    def __len__(self) -> int:
        return len(self._tests)

    @property
    def is_futile(self) -> bool:
        """Whether one of the tests is all but certain to fail, or there are too many."""
        return () in self._tests or len(self) > _MOST_TESTS

    def require(self, *alternatives: Expression) -> None:
        """Test that one of the `alternatives` is not negative."""
        bounds = {each: self._algebra.bounds(each) for each in alternatives}
        if all(each.low < 0 for each in bounds.values()):
            self._tests[tuple(each for each in bounds if bounds[each].high >= 0)] = None
            self._types |= {each: _type_for(bounds[each]) for each in bounds}

    def require_all(self, assumptions: Assumptions) -> None:
        """Test whatever dependence analysis has assumed."""
        margins = _tightest(assumptions.not_negative)
        for symbols, margin in margins.items():
            self.require(margin)
            # Limits from both sides that leave one value, or none, are not worth a second loop.
            opposite = margins.get(-symbols) if symbols.terms else None
            if opposite is not None and (margin + opposite).constant_term < 1:
                self.require()
        layout = assumptions.loop.function.dialect.layout
        for pair in _widened(list(assumptions.disjoint)):
            width = layout.width_of(pair[0].base.type) or 0
            (first, last), (other_first, other_last) = (_addresses(each, width) for each in pair)
            self.require(other_first - last - 1, first - other_last - 1)
            # An extent that wrapped around the address space could meet the other from behind.
            for margin in (first, other_first, -last - 1 + 2**width, -other_last - 1 + 2**width):
                self.require(margin)

    def obstacle(self, expander: Expander) -> str | None:
        """Say why `expander` cannot compute the tests, or return None."""
        for exact in (each for test in self._tests for each in test):
            if self._types[exact] is None:
                return f"computing {exact} needs more than {self.WIDEST} bits"
            if reason := expander.obstacle(exact):
                return reason
        return None

    def emit(self, expander: Expander, builder: Builder, name: str) -> Instruction:
        """Compute whether all the tests pass. There is at least one, and they are not futile."""

        def is_not_negative(exact: Expression) -> Instruction:
            type = self._types[exact]
            assert type is not None
            return builder.icmp("sge", expander.expand(exact, type), 0)

        def passes(test: _Test) -> Instruction:
            return reduce(lambda a, b: builder.binary("or", a, b), map(is_not_negative, test))

        outcome = reduce(lambda a, b: builder.binary("and", a, b), map(passes, self._tests))
        outcome.name = name
        return outcome


def describe_tests(assumptions: Assumptions) -> list[str]:
    """What is tested for `assumptions`, in the words of a remark."""
    conditions = {
        "its arrays do not overlap": assumptions.disjoint,
        "its subscripts stay in range": assumptions.not_negative,
    }
    return [text for text, needed in conditions.items() if needed]


def _type_for(bounds: Bounds) -> IntegerType | None:
    fitting = (width for width in _WIDTHS if bounds.is_within(Bounds.of_type(width, True)))
    return next(map(IntegerType, fitting), None)


def _addresses(extent: Extent, width: int) -> tuple[Expression, Expression]:
    base = Expression.of_atom(Unknown(extent.base, width, is_signed=False))
    return base + extent.first, base + extent.last


# The accesses of a stencil differ only by constants, and one test can do for them all.


def _symbols_of(exact: Expression) -> Expression:
    return exact - exact.constant_term


def _tightest(margins: Iterable[Expression]) -> dict[Expression, Expression]:
    least: dict[Expression, Expression] = {}
    for margin in margins:
        symbols = _symbols_of(margin)
        least[symbols] = min(least.get(symbols, margin), margin, key=_BY_CONSTANT_TERM)
    return least


def _widened(pairs: list[tuple[Extent, Extent]]) -> Iterator[tuple[Extent, Extent]]:
    def shape(extent: Extent) -> _Shape:
        return extent.base, _symbols_of(extent.first), _symbols_of(extent.last)

    hulls: dict[_Shape, Extent] = {}
    for extent in (extent for pair in pairs for extent in pair):
        hull = hulls.get(shape(extent), extent)
        hulls[shape(extent)] = Extent(
            extent.base,
            min(hull.first, extent.first, key=_BY_CONSTANT_TERM),
            max(hull.last, extent.last, key=_BY_CONSTANT_TERM),
        )
    seen: set[frozenset[_Shape]] = set()
    for one, other in pairs:
        if (shapes := frozenset({shape(one), shape(other)})) not in seen:
            seen.add(shapes)
            yield hulls[shape(one)], hulls[shape(other)]
