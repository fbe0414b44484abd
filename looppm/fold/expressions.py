"""Expressions: the operations that a rewrite proposes, and that are in no function yet.

An expression does not count as a user of its operands, so proposing one changes nothing. Each IR
has its own way to turn it into instructions.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from looppm.fold import floats, integers
from looppm.fold.evaluation import evaluate_subject
from looppm.fold.lanes import in_every_lane, numbers_of
from looppm.fold.subject import Subject
from looppm.ir import (
    Constant,
    FloatConstant,
    Instruction,
    IntegerConstant,
    IntegerType,
    Type,
    Value,
    opcodes,
)


@dataclass(eq=False, slots=True)
class Expression(Value):
    """A proposed operation, with the fields of an `Instruction`. Operands may be proposed too."""

    opcode: str
    type: Type
    operands: tuple[Value, ...]
    flags: frozenset[str] = frozenset()
    predicate: str = ""
    element_type: Type | None = None


def expression_of(new: Subject) -> Expression:
    """The operation that `new` describes."""
    return Expression(new.opcode, new.type, new.operands, new.flags, new.predicate)


def combine(new: Subject) -> Value | None:
    """The operation `new` as an expression, or as a constant if its operands are numbers.

    It is None if they combine into poison, or leave the range of ordinary floats: (x * c) * d may
    well be ordinary although c * d is not.
    """
    if not _is_well_typed(new):
        return None
    if not all(map(numbers_of, new.operands)):
        return expression_of(new)
    result = evaluate_subject(new)
    if result is None or not numbers_of(result) or not _keeps_promises(new, result):
        return None
    if not floats.is_supported(new.type.scalar) or new.opcode == "bitcast":
        return result
    is_product = new.opcode in ("fmul", "fdiv")
    if is_product and not in_every_lane(_is_without_underflow, result, *new.operands):
        return None
    return result if in_every_lane(_is_ordinary, result) else None


def _is_well_typed(new: Subject) -> bool:
    first, last = new.operands[0].type, new.operands[-1].type
    match new.opcode, first.scalar, new.type.scalar:
        case "trunc", IntegerType(source), IntegerType(target):
            return source > target
        case "zext" | "sext", IntegerType(source), IntegerType(target):
            return source < target
        case "icmp", _, _:
            return first == last
    return new.opcode not in opcodes.ARITHMETIC or first == last == new.type


def _keeps_promises(new: Subject, result: Constant) -> bool:
    """Whether the flags of an operation on integers are true. Evaluation does not look at them."""
    if new.flags.isdisjoint(("nsw", "nuw", "exact")):
        return True
    if not isinstance(result, IntegerConstant):
        return False
    a, b = new.operands[0], new.operands[-1]
    assert isinstance(a, IntegerConstant)
    assert isinstance(b, IntegerConstant)
    if new.opcode == "trunc":
        return result.signed == a.signed if "nsw" in new.flags else result.value == a.value
    return integers.operation(new.opcode, a.type.width, new.flags)(a.value, b.value) is not None


def _is_ordinary(lane: FloatConstant) -> bool:
    return math.isfinite(lane.value) and not floats.is_subnormal(lane)


def _is_without_underflow(product: FloatConstant, *factors: FloatConstant) -> bool:
    return product.value != 0 or 0 in (each.value for each in factors)


def into_select(
    subject: Subject, evaluate: Callable[[Subject], Constant | None] = evaluate_subject
) -> Subject | None:
    """(p ? a : b) + c as p ? a + c : b + c, for any operation, if a, b and c are constants."""
    unknown = [operand for operand in subject.operands if not isinstance(operand, Constant)]
    match unknown:
        case [Instruction(opcode="select", operands=[condition, Constant(), Constant()]) as select]:
            arms = select.operands[1:]
        case _:
            return None
    results = []
    for arm in arms:
        operands = tuple(arm if each is select else each for each in subject.operands)
        if result := evaluate(subject._replace(operands=operands)):
            results.append(result)
    if len(results) < len(arms):
        return None
    operands = (condition, *results)
    return subject._replace(opcode="select", predicate="", flags=frozenset(), operands=operands)
