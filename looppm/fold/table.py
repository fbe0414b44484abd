"""Finding the rules that may apply to an instruction, without trying them all.

Rules are looked up by the *outline* of the instruction: its opcode, its predicate, what kind of
thing each operand is, and whether any two are equal. Few rules fit any one outline, and which ones
do is worked out once.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from looppm.fold.literals import names_of
from looppm.fold.patterns import CONSTANT_VARIABLES, Rule, Term
from looppm.fold.subject import Subject
from looppm.ir import Constant, Instruction, Value

_Outline = tuple[str, ...]
"""Of an operand: its opcode, or its names if it is a constant."""

_CONSTANT = "any constant"


class RuleTable:
    """Some rules in order. The first that applies wins."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self.opcodes = frozenset(rule.opcode for rule in rules)
        self._patterns = cache(self._find_patterns)
        self._candidates = cache(self._find_candidates)

    def apply(self, subject: Subject) -> Value | None:
        """What the first rule that applies makes of `subject`."""
        for rule, pattern in self._fitting(subject) if subject.opcode in self.opcodes else ():
            if value := rule.apply(pattern, subject):
                return value
        return None

    def answers(self, subject: Subject) -> Iterator[Value]:
        """What each rule that applies makes of `subject`."""
        for rule, pattern in self._fitting(subject):
            if value := rule.apply(pattern, subject):
                yield value

    def _fitting(self, subject: Subject) -> list[tuple[Rule, Term]]:
        operands = subject.operands
        repeats = len(set(operands)) < len(operands)
        return self._candidates(
            subject.opcode, subject.predicate, repeats, *map(_outline, operands)
        )

    def _find_patterns(self, opcode: str) -> list[tuple[Rule, Term]]:
        return [
            (rule, order)
            for rule in self._rules
            if rule.opcode == opcode
            for order in dict.fromkeys(rule.pattern.orders(keeps_sides=rule.keeps_sides))
        ]

    def _find_candidates(
        self, opcode: str, predicate: str, repeats: bool, *outlines: _Outline
    ) -> list[tuple[Rule, Term]]:
        return [
            (rule, pattern)
            for rule, pattern in self._patterns(opcode)
            if pattern.predicate == predicate and all(map(_fits, pattern.operands, outlines))
            if repeats or not _repeats_an_operand(pattern)
        ]


def _outline(value: Value) -> _Outline:
    if isinstance(value, Instruction):
        return (value.opcode,)
    return (_CONSTANT, *names_of(value)) if isinstance(value, Constant) else ()


def _repeats_an_operand(pattern: Term) -> bool:
    # A named constant binds nothing, and may match two different ones.
    texts = [term.text for term in pattern.operands if not term.is_literal]
    return len(set(texts)) < len(texts)


def _fits(term: Term, outline: _Outline) -> bool:
    if term.opcode:
        return term.opcode in outline
    if term.text in CONSTANT_VARIABLES:
        return _CONSTANT in outline
    return term.text in outline or not term.is_literal
