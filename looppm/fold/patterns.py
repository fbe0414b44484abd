"""The language of rewrite rules, and matching it against instructions.

    (udiv (mul nuw x y) y) -> x

An operation is written in parentheses: its opcode, its predicate if it compares, the flags that it
must have, and its operands. A single letter is a variable, which stands for the same value
wherever it appears; `c`, `d` and `e` stand only for numbers, or vectors of them. Other words name
constants (see `literals`). Among the flags, `once` asks that nothing else use the operation. There
are two abbreviations: `(not x)` is `(xor x -1)`, and `add|or` makes one rule with `add` and one
with `or`.

A rule is written once and matches in every order that means the same: commutative operands may
change places, and so may those of a comparison, with the predicate swapped.

The right side is a term of the same language. It is an existing value if it is a variable or a part
of the left side, and it counts only if that value has the type of the whole. A part stands for a
select only if it has no flag that the select lacks. Any other operation on the right is a new
`Expression`, or a constant if its operands are. It promises only what its flags say, and a constant
that would break them stops the rule: `(trunc nuw c)` asks that `c` fit. A cast or a named constant
takes the type of the operand beside it, or else that of the operation around it.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from looppm.fold import literals
from looppm.fold.expressions import combine
from looppm.fold.lanes import numbers_of
from looppm.fold.subject import Subject
from looppm.ir import BOOLEAN, Constant, Instruction, Type, Value, opcodes, predicates
from looppm.ir.types import with_scalar

CONSTANT_VARIABLES = frozenset("cde")
_FLAGS = opcodes.POISON_FLAGS | opcodes.FAST_MATH_FLAGS
_TOKEN = re.compile(r"[()]|[^\s()]+")

Bindings = dict[str, Value]
"""By its text, the value that each variable and operation of a pattern stands for."""


class Term(NamedTuple):
    """A variable or a named constant, which has only its text; or an operation."""

    text: str
    opcode: str = ""
    predicate: str = ""
    flags: frozenset[str] = frozenset()
    operands: tuple[Term, ...] = ()
    is_used_once: bool = False

    @property
    def is_literal(self) -> bool:
        """Whether it names a constant."""
        return self.text in literals.NAMES

    def orders(self, *, keeps_sides: bool = False) -> Iterator[Term]:
        """Each way to write this term by letting operands change places, at any depth."""
        may_swap = self.opcode in opcodes.COMMUTATIVE or self.opcode in opcodes.COMPARISONS
        choices = [
            each.orders(keeps_sides=keeps_sides and each.opcode in opcodes.COMPARISONS)
            for each in self.operands
        ]
        for operands in product(*choices):
            yield self._replace(operands=operands)
            if may_swap and not keeps_sides:
                predicate = predicates.swapped(self.predicate)
                yield self._replace(operands=operands[::-1], predicate=predicate)

    def matches(self, value: Value, bindings: Bindings) -> bool:
        """Whether `value` has this form, in this order. If so, `bindings` gains its parts."""
        if self.opcode:
            if not isinstance(value, Instruction) or not self.describes(value, bindings):
                return False
            if self.is_used_once and not value.has_one_use:
                return False
        elif self.text in CONSTANT_VARIABLES and not numbers_of(value):
            return False
        elif self.text in literals.NAMES:
            return isinstance(value, Constant) and self.text in literals.names_of(value)
        bound = bindings.setdefault(self.text, value)
        return bound is value or (isinstance(value, Constant) and bound == value)

    def describes(self, operation: Instruction | Subject, bindings: Bindings) -> bool:
        """Whether `operation` has this opcode, predicate, flags and operands."""
        if operation.opcode != self.opcode or operation.predicate != self.predicate:
            return False
        for index, term in enumerate(self.operands):
            if not term.matches(operation.operands[index], bindings):
                return False
        return not self.flags or self.flags <= operation.flags

    def build(self, subject: Subject, bindings: Bindings, type: Type) -> Value | None:
        """The value of a right side. It has `type` unless its operands decide otherwise."""
        if self.is_literal:
            return literals.constant_named(self.text, type)
        if self.opcode in literals.FUNCTIONS:
            return literals.FUNCTIONS[self.opcode](bindings[self.operands[0].text], type)
        bound = bindings.get(self.text)
        if not self.opcode or (bound is not None and self._can_reuse(bound, subject, type)):
            return bound
        inner = _first_type(self._alike_operands, bindings) or type
        operands = tuple(
            value for each in self.operands if (value := each.build(subject, bindings, inner))
        )
        if len(operands) < len(self.operands):
            return None
        new = subject._replace(opcode=self.opcode, predicate=self.predicate, operands=operands)
        type = self.own_type(bindings) or type
        return combine(new._replace(type=type, flags=subject.flags | self.flags))

    def _can_reuse(self, part: Value, subject: Subject, type: Type) -> bool:
        # A select does not pass on the poison of the operand that it ignores.
        is_ignorable = subject.opcode == "select" and isinstance(part, Instruction) and part.flags
        return part.type == type and not is_ignorable

    @property
    def _alike_operands(self) -> tuple[Term, ...]:
        """The operands that have one type."""
        return self.operands[1:] if self.opcode == "select" else self.operands

    def own_type(self, bindings: Bindings) -> Type | None:
        """The type that its variables give it. A cast or a named constant can have any."""
        if self.is_literal or self.opcode in opcodes.CASTS or self.opcode in literals.FUNCTIONS:
            return None
        if not self.opcode:
            return bindings[self.text].type
        type = _first_type(self._alike_operands, bindings)
        return with_scalar(type, BOOLEAN) if type and self.opcode in opcodes.COMPARISONS else type


def _first_type(terms: tuple[Term, ...], bindings: Bindings) -> Type | None:
    return next(filter(None, (each.own_type(bindings) for each in terms)), None)


@dataclass(frozen=True)
class Rule:
    """An identity, and the condition under which it holds. It is parsed when first needed."""

    text: str
    condition: Callable[..., object] | None = None
    """It is called with the values of the variables that its parameters are named after."""
    keeps_sides: bool = False
    """The outermost operands, and those of comparisons, stay: their mirror images are rules too."""

    @cached_property
    def opcode(self) -> str:
        """The opcode of the instructions that it applies to."""
        return self.text[1:].partition(" ")[0]

    @cached_property
    def pattern(self) -> Term:
        """The left side."""
        return parse(self.text.partition("->")[0])

    @cached_property
    def result(self) -> Term:
        """The right side."""
        return parse(self.text.partition("->")[2])

    @cached_property
    def _parameters(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.condition).parameters) if self.condition else ()

    def apply(self, pattern: Term, subject: Subject) -> Value | None:
        """What `subject` equals if it matches `pattern`, one of the orders of the left side."""
        bindings: Bindings = {}
        if not pattern.describes(subject, bindings):
            return None
        if self.condition and not self.condition(*[bindings[name] for name in self._parameters]):
            return None
        if self.result.opcode:
            part = bindings.get(self.result.text)
            if isinstance(part, Instruction) and part.type == subject.type:
                # A select does not pass on the poison of the operand that it ignores.
                return None if subject.opcode == "select" and part.flags - subject.flags else part
            subject = subject._replace(flags=_common_flags(subject, bindings))
        value = self.result.build(subject, bindings, subject.type)
        return value if value is not None and value.type == subject.type else None


def _common_flags(subject: Subject, bindings: Bindings) -> frozenset[str]:
    """What every matched operation permits. Their promises were about other operands."""
    matched = (value for text, value in bindings.items() if text.startswith("("))
    flags = (value.flags for value in matched if isinstance(value, Instruction))
    return opcodes.LIBERTIES.intersection(subject.flags, *flags)


def rule(
    text: str, when: Callable[..., object] | None = None, *, keeps_sides: bool = False
) -> list[Rule]:
    """The rules that `text` stands for: one for each choice among its alternatives."""
    alternatives = re.search(r"[^\s()]+\|[^\s()]+", text)
    if alternatives is None:
        return [Rule(text, when, keeps_sides)]
    texts = [text.replace(alternatives[0], word) for word in alternatives[0].split("|")]
    return [each for choice in texts for each in rule(choice, when, keeps_sides=keeps_sides)]


def rules(*texts: str) -> list[Rule]:
    """Several rules that hold without a condition."""
    return [each for text in texts for each in rule(text)]


def parse(text: str) -> Term:
    """The term that `text` spells."""
    open_lists: list[list[Term]] = [[]]
    for token in _TOKEN.findall(text):
        if token == "(":
            open_lists.append([])
        else:
            term = _operation(open_lists.pop()) if token == ")" else Term(token)
            open_lists[-1].append(term)
    ((term,),) = open_lists
    return term


def _operation(words: list[Term]) -> Term:
    text = f"({' '.join(word.text for word in words)})"
    opcode, rest = words[0].text, words[1:]
    if opcode == "not":
        opcode, rest = "xor", [*rest, Term("-1")]
    predicate = rest.pop(0).text if opcode in opcodes.COMPARISONS else ""
    flags = frozenset(word.text for word in rest if word.text in _FLAGS)
    operands = tuple(word for word in rest if word.text not in flags | {"once"})
    return Term(text, opcode, predicate, flags, operands, Term("once") in rest)
