"""Atoms: the variables of scalar evolution's polynomials. Each stands for one true integer.

Atoms are the keys of every sum. The two common kinds are tuples, which Python hashes and compares
several times as fast as a dataclass.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from looppm.analyses.loop_forest.loop import Loop
from looppm.ir import PointerType, Value

if TYPE_CHECKING:
    from looppm.analyses.scalar_evolution.expression import Expression


class Atom:
    """The base of atoms."""

    @property
    def operands(self) -> tuple[Expression, ...]:
        """The expressions it is computed from."""
        return ()

    @cached_property
    def _sort_key(self) -> str:
        """What orders the factors of a product, the same on every run."""
        return str(self)


class _UnknownFields(NamedTuple):
    value: Value
    width: int
    is_signed: bool = True
    is_base: bool = False
    """It is a pointer that an address is based on, and not just the number of that address."""


class Unknown(_UnknownFields, Atom):
    """An SSA `value` that the analysis does not look into, with its bits read as signed or not."""

    def __str__(self) -> str:
        if isinstance(self.value.type, PointerType) and not self.is_base:
            name = "signed_address" if self.is_signed else "address"
            return f"{name}({self.value!r})"
        return repr(self.value) if self.is_signed else f"unsigned({self.value!r})"


class _IterationFields(NamedTuple):
    loop: Loop
    degree: int = 1


class Iteration(_IterationFields, Atom):
    """How often `loop` has taken its back edge so far, or that number *choose* `degree`.

    Binomial coefficients are to sums what powers are to integrals: summing C(i, k) over the
    iterations before i gives C(i, k + 1). They also need no division, which wrapping would break.
    """

    def __str__(self) -> str:
        iteration = f"iteration(%{self.loop.name.removeprefix('%')})"
        return iteration if self.degree == 1 else f"choose({iteration}, {self.degree})"


@dataclass(frozen=True)
class Extension(Atom):
    """The integer that some bits stand for, when they may have wrapped around."""

    operand: Expression
    is_signed: bool

    @property
    def operands(self) -> tuple[Expression, ...]:
        return (self.operand,)

    def __str__(self) -> str:
        return f"{'sext' if self.is_signed else 'zext'}(i{self.operand.width} {self.operand})"


@dataclass(frozen=True)
class Quotient(Atom):
    """A division that rounds down, of a dividend that is not negative by a positive divisor."""

    dividend: Expression
    divisor: Expression

    @property
    def operands(self) -> tuple[Expression, ...]:
        return (self.dividend, self.divisor)

    def __str__(self) -> str:
        return f"({self.dividend} /u {self.divisor})"


@dataclass(frozen=True)
class Extremum(Atom):
    """The larger or the smaller of two integers."""

    is_maximum: bool
    first: Expression
    second: Expression

    @property
    def operands(self) -> tuple[Expression, ...]:
        return (self.first, self.second)

    def __str__(self) -> str:
        return f"{'max' if self.is_maximum else 'min'}({self.first}, {self.second})"
