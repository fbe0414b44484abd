"""Formulas over bit vectors, written with Python's operators, and the solver that decides them.

Each term is simplified as it is made, so whatever follows from constants is a constant. Both limits
count work and not seconds, so a verdict does not depend on the machine's speed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partialmethod, reduce
from typing import Any

import bitwuzla  # type: ignore[import-not-found]

Model = Callable[["Term"], int]
"""The value of each term in one solution."""

_QUADRATIC = ("MUL", "DIV", "REM")


class OutOfEffortError(Exception):
    """The formulas are too large or too hard."""


class Term:
    """A bit vector, a truth value or an array. `&`, `|` and `~` serve the first two."""

    def __init__(self, solver: Solver, raw: Any) -> None:
        self.solver, self.raw = solver, raw
        sort = raw.sort()
        self.width: int = sort.bv_size() if sort.is_bv() else 0

    def apply(self, kind: str, *others: Term | int, indices: Sequence[int] = ()) -> Term:
        """The operation that Bitwuzla calls `kind`. A number gets the width of this term."""
        terms = (e if isinstance(e, Term) else self.solver.number(e, self.width) for e in others)
        return self.solver.term(kind, [self, *terms], indices)

    def _logic(self, kind: str, *others: Term | int) -> Term:
        return self.apply(f"BV_{kind}" if self.width else kind, *others)

    __and__, __or__ = partialmethod(_logic, "AND"), partialmethod(_logic, "OR")
    __invert__ = partialmethod(_logic, "NOT")
    __add__, __sub__ = partialmethod(apply, "BV_ADD"), partialmethod(apply, "BV_SUB")
    equals, at_most = partialmethod(apply, "EQUAL"), partialmethod(apply, "BV_ULE")

    @property
    def is_false(self) -> bool:
        """Whether it is plain without solving that this never holds."""
        return bool(self.raw.is_false())

    @property
    def is_negative(self) -> Term:
        """Whether its highest bit is set."""
        return self.apply("BV_SLT", 0)

    def choose(self, if_true: Term, if_false: Term) -> Term:
        """One of two terms, as this truth value says."""
        return if_true if if_true is if_false else self.apply("ITE", if_true, if_false)

    def as_bit(self) -> Term:
        """This truth value as a vector of one bit."""
        return self.choose(self.solver.number(1, 1), self.solver.number(0, 1))

    def bits(self, lowest: int, count: int = 1) -> Term:
        """Some of its bits."""
        return self.apply("BV_EXTRACT", indices=[lowest + count - 1, lowest])

    def resized(self, width: int, *, is_signed: bool = False) -> Term:
        """It, truncated or extended."""
        if width <= self.width:
            return self.bits(0, width)
        kind = "BV_SIGN_EXTEND" if is_signed else "BV_ZERO_EXTEND"
        return self.apply(kind, indices=[width - self.width])


def joined(parts: Sequence[Term]) -> Term:
    """The vector that consists of `parts`, with the lowest first."""
    return reduce(lambda low, high: high.apply("BV_CONCAT", low), parts)


class Solver:
    """Makes terms and solves them, until their size or the steps of its search pass a limit."""

    def __init__(self, size_limit: float, step_limit: float) -> None:
        self._size_left, self.steps_left = size_limit, step_limit
        self._manager = bitwuzla.TermManager()
        self._options = bitwuzla.Options()
        self._options.set(bitwuzla.Option.PRODUCE_MODELS, True)
        self._simplifier = bitwuzla.Bitwuzla(self._manager, self._options)
        self.true = Term(self, self._manager.mk_true())
        self.false = Term(self, self._manager.mk_false())

    def number(self, value: int, width: int) -> Term:
        """A constant, wrapped to `width` bits."""
        sort = self._manager.mk_bv_sort(width)
        return Term(self, self._manager.mk_bv_value(sort, f"{value % (1 << width):x}", 16))

    def variable(self, width: int = 0) -> Term:
        """A new unknown vector or, without a width, an unknown truth value."""
        sort = self._manager.mk_bv_sort(width) if width else self._manager.mk_bool_sort()
        return Term(self, self._manager.mk_const(sort))

    def array(self, index_width: int, element_width: int) -> Term:
        """A new unknown array."""
        sorts = map(self._manager.mk_bv_sort, (index_width, element_width))
        return Term(self, self._manager.mk_const(self._manager.mk_array_sort(*sorts)))

    def term(self, kind: str, operands: Sequence[Term], indices: Sequence[int]) -> Term:
        """An operation on terms."""
        raw = self._manager.mk_term(bitwuzla.Kind[kind], [e.raw for e in operands], list(indices))
        term = Term(self, self._simplifier.simplify_term(raw))
        is_quadratic = any(word in kind for word in _QUADRATIC) and not term.raw.is_value()
        self.spend(1 + operands[0].width ** 2 // 64 if is_quadratic else 1)
        return term

    def spend(self, size: int) -> None:
        """Count work that is done to make terms."""
        self._size_left -= size
        if self._size_left < 0:
            raise OutOfEffortError

    def solve(self, *conditions: Term) -> Model | None:
        """A solution of all the `conditions`, or None if there is certainly none."""
        if any(each.is_false for each in conditions):
            return None
        search = bitwuzla.Bitwuzla(self._manager, self._options)
        search.configure_terminator(self._step)
        search.assert_formula(*(each.raw for each in conditions))
        result = search.check_sat()
        if result == bitwuzla.Result.UNSAT:
            return None
        if result != bitwuzla.Result.SAT:
            raise OutOfEffortError

        def model(term: Term) -> int:
            value = search.get_value(term.raw)
            return int(value.value(2), 2) if term.width else int(value.is_true())

        return model

    def _step(self) -> bool:
        self.steps_left -= 1
        return self.steps_left < 0
