"""Expressions: polynomials over atoms, with integer coefficients.

An expression with a `width` is a polynomial modulo 2^width, and describes the bits of a value. One
whose width is None is *exact*: it describes a true integer, which cannot wrap around.

The iteration count of a loop is just another variable, so LLVM's add-recurrence {a,+,b}<L> is the
polynomial a + b * iteration(L). Adding and multiplying recurrences is then ordinary algebra, and
the value in some iteration is a substitution.

Invariant: equal polynomials have equal terms. No coefficient is zero, each is reduced to a signed
number of the width, factors are sorted, and a product has at most one `Iteration` of each loop.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, repeat
from math import comb
from typing import NamedTuple

from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution.atoms import Atom, Extension, Iteration, Unknown
from looppm.ir import Value

Product = tuple[Atom, ...]

_LARGEST_SIZE = 60
_WIDEST_COEFFICIENT = 256


class Recurrence(NamedTuple):
    """A value that is `start` in a loop's first iteration, and grows by `step` after each."""

    start: Expression
    step: Expression


class Expression:
    """An immutable polynomial. `+`, `-` and `*` take integers or expressions of the same width."""

    def __init__(self, width: int | None, terms: Iterable[tuple[Product, int]] = ()) -> None:
        self.width = width
        """The number of bits it describes, or None if it is an exact integer, which cannot wrap."""
        self.terms: dict[Product, int] = {}
        """The coefficient of each product of atoms. The empty product has the constant."""
        self._atoms: tuple[Atom, ...] | None = None
        self._size: int | None = None
        sums = self.terms
        for product, coefficient in terms:
            sums[product] = sums.get(product, 0) + coefficient
        if width is not None:
            half = 1 << (width - 1)
            for product, n in sums.items():
                if not -half <= n < half:
                    sums[product] = (n + half) % (2 * half) - half
        if 0 in sums.values():
            self.terms = {product: n for product, n in sums.items() if n}

    @staticmethod
    def number(value: int, width: int | None = None) -> Expression:
        """A constant."""
        return Expression(width, [((), value)])

    @staticmethod
    def of_atom(atom: Atom, width: int | None = None) -> Expression:
        """`atom`, or its low `width` bits, in which an extension does not show."""
        if width is not None and isinstance(atom, Extension) and width <= (atom.operand.width or 0):
            return atom.operand.truncated(width)
        if width is not None and isinstance(atom, Unknown) and not atom.is_signed:
            atom = atom._replace(is_signed=width <= atom.width)
        return Expression(width, [((atom,), 1)])

    # Arithmetic

    def __add__(self, other: Expression | int) -> Expression:
        return self._plus(other, 1)

    def __neg__(self) -> Expression:
        return Expression(self.width, [(product, -n) for product, n in self.terms.items()])

    def __sub__(self, other: Expression | int) -> Expression:
        return self._plus(other, -1)

    def _plus(self, other: Expression | int, sign: int) -> Expression:
        added = [(product, sign * n) for product, n in self._terms_of(other)]
        return Expression(self.width, [*self.terms.items(), *added])

    def __mul__(self, other: Expression | int) -> Expression:
        if isinstance(other, int):
            return Expression(self.width, [(each, n * other) for each, n in self.terms.items()])
        terms = [
            (product, left * right * count)
            for first, left in self.terms.items()
            for second, right in self._terms_of(other)
            for product, count in _multiply(first, second)
        ]
        return Expression(self.width, terms)

    def truncated(self, width: int) -> Expression:
        """Its low `width` bits. It must be exact, or at least that wide."""
        terms: list[tuple[Product, int]] = []
        for product, coefficient in self.terms.items():
            term = Expression.number(coefficient, width)
            for atom in product:
                term *= Expression.of_atom(atom, width)
            terms += term.terms.items()
        return Expression(width, terms)

    def _terms_of(self, other: Expression | int) -> Iterable[tuple[Product, int]]:
        if isinstance(other, int):
            return [((), other)]
        if other.width != self.width:
            raise ValueError(f"{self} and {other} differ in width; truncate or extend one first")
        return other.terms.items()

    # Questions

    @property
    def constant(self) -> int | None:
        """Its value if it is a constant, as a signed number; otherwise None."""
        return self.terms.get((), 0) if self.terms.keys() <= {()} else None

    @property
    def constant_term(self) -> int:
        """The term that has no atom: 3 for `2 * %n + 3`."""
        return self.terms.get((), 0)

    @property
    def atom(self) -> Atom | None:
        """The atom that is all there is to it, or None."""
        match list(self.terms.items()):
            case [((atom,), 1)]:
                return atom
        return None

    @property
    def atoms(self) -> tuple[Atom, ...]:
        """Every atom in it, at any depth, once."""
        if self._atoms is None:
            found = dict.fromkeys(chain.from_iterable(self.terms))
            for atom in list(found):
                for operand in atom.operands:
                    found.update(dict.fromkeys(operand.atoms))
            self._atoms = tuple(found)
        return self._atoms

    @property
    def size(self) -> int:
        """How many numbers and atoms it takes to write it down."""
        if self._size is None:
            self._size = len(self.terms)
            for atom in chain.from_iterable(self.terms):
                self._size += 1
                for operand in atom.operands:
                    self._size += operand.size
        return self._size

    @property
    def is_small(self) -> bool:
        """Whether it is worth keeping, given that each squaring doubles its length."""
        for coefficient in self.terms.values():
            if coefficient.bit_length() > _WIDEST_COEFFICIENT:
                return False
        return self.size <= _LARGEST_SIZE

    @property
    def strict_unknowns(self) -> frozenset[Value]:
        """The unknowns whose poison reaches the value, even in a first iteration.

        A step is not among them: the polynomial multiplies it by zero before the program adds it.
        """
        steps: set[Value] = set()
        for product, coefficient in self.terms.items():
            term = Expression(self.width, [(product, coefficient)])
            if any(isinstance(atom, Iteration) for atom in term.atoms):
                steps |= term.unknowns
        return self.unknowns - steps

    @property
    def unknowns(self) -> frozenset[Value]:
        """The values that it is computed from."""
        return frozenset(atom.value for atom in self.atoms if isinstance(atom, Unknown))

    def is_invariant_in(self, loop: Loop) -> bool:
        """Whether it has one value throughout `loop`, which can be computed before it."""
        return not any(map(_varies, self.atoms, repeat(loop)))

    def recurrence(self, loop: Loop) -> Recurrence | None:
        """How it evolves in `loop`, if it is a polynomial in the iteration alone."""
        start, step = [], []
        for product, coefficient in self.terms.items():
            iteration, rest = None, []
            for atom in product:
                if isinstance(atom, Iteration) and atom.loop is loop:
                    iteration = atom
                elif is_invariant_atom(atom, loop):
                    rest.append(atom)
                else:
                    return None
            if iteration is None:
                start.append((product, coefficient))
            else:
                lower = [Iteration(loop, iteration.degree - 1)] if iteration.degree > 1 else []
                step.append((sorted_product([*rest, *lower]), coefficient))
        return Recurrence(Expression(self.width, start), Expression(self.width, step))

    def affine(self, loop: Loop) -> Recurrence | None:
        """Its recurrence in `loop`, if the step is the same in each iteration. It may be zero."""
        recurrence = self.recurrence(loop)
        return recurrence if recurrence and recurrence.step.is_invariant_in(loop) else None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Expression):
            return NotImplemented
        return self.width == other.width and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.width, frozenset(self.terms.items())))

    def __repr__(self) -> str:
        """LLVM's notation: `{a,+,b}<%loop>` starts at a and grows by b."""
        loops = [a.loop for product in self.terms for a in product if isinstance(a, Iteration)]
        loop = max(loops, key=lambda each: each.depth, default=None)
        if loop is not None and self.recurrence(loop):
            return f"{{{',+,'.join(map(repr, self._chain(loop)))}}}<%{loop.name.removeprefix('%')}>"
        terms = sorted(self.terms.items(), key=lambda term: [atom._sort_key for atom in term[0]])
        return _joined(" + ", [_product_text(*term) for term in terms] or ["0"])

    def _chain(self, loop: Loop) -> Iterator[Expression]:
        rest = self
        while rest.terms and (recurrence := rest.recurrence(loop)):
            yield recurrence.start
            rest = recurrence.step


def is_invariant_atom(atom: Atom, loop: Loop) -> bool:
    """Whether `atom`, with all that it is computed from, has one value throughout `loop`."""
    return not _varies(atom, loop) and all(each.is_invariant_in(loop) for each in atom.operands)


def _varies(atom: Atom, loop: Loop) -> bool:
    if isinstance(atom, Iteration):
        return loop.contains(atom.loop)
    return isinstance(atom, Unknown) and not is_invariant(atom.value, loop)


def _iteration_in(product: Product, loop: Loop) -> Iteration | None:
    return next((a for a in product if isinstance(a, Iteration) and a.loop is loop), None)


def _multiply(first: Product, second: Product) -> list[tuple[Product, int]]:
    """The product as a sum, since two binomial coefficients of one loop multiply to several."""
    if not first or not second:
        return [(first or second, 1)]
    results = [(first, 1)]
    for atom in second:
        results = [
            (longer, count * times)
            for product, count in results
            for longer, times in _times(product, atom)
        ]
    return results


def _times(product: Product, atom: Atom) -> list[tuple[Product, int]]:
    iteration = _iteration_in(product, atom.loop) if isinstance(atom, Iteration) else None
    if iteration is None or not isinstance(atom, Iteration):
        return [(sorted_product([*product, atom]), 1)]
    # Count the ways to pick two subsets, of sizes a and b, by the size k of their union.
    a, b = iteration.degree, atom.degree
    rest = [each for each in product if each is not iteration]
    return [
        (sorted_product([*rest, Iteration(atom.loop, k)]), comb(k, a) * comb(a, k - b))
        for k in range(max(a, b), a + b + 1)
    ]


def sorted_product(atoms: Iterable[Atom]) -> Product:
    """The factors in their canonical order."""
    factors = tuple(atoms)
    return tuple(sorted(factors, key=lambda atom: atom._sort_key)) if len(factors) > 1 else factors


def _product_text(product: Product, coefficient: int) -> str:
    factors = [str(coefficient)] if coefficient != 1 or not product else []
    return _joined(" * ", factors + [str(atom) for atom in product])


def _joined(separator: str, parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({separator.join(parts)})"
