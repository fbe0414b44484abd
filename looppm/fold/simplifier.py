"""Simplification: finding a value that an instruction equals, and that exists already.

Algorithm: evaluate the instruction if its operands are constants. Otherwise try the rules for its
opcode in order, and then the few arguments that no pattern can make, such as those about a phi's
many operands. To keep that quick, rules are looked up by the outline of the instruction: its opcode
and what kind of thing each operand is. Few rules fit any one outline.
"""

from collections.abc import Callable, Sequence
from functools import cache

from looppm.fold import addresses, members
from looppm.fold.comparisons import compare, condition_on_entry, implies
from looppm.fold.evaluation import evaluate_subject
from looppm.fold.literals import constant_named, names_of
from looppm.fold.patterns import Rule, Term
from looppm.fold.rules import RULES
from looppm.fold.subject import Dominance, Subject, subject_of
from looppm.ir import (
    Constant,
    Instruction,
    IntegerType,
    Poison,
    Undef,
    Value,
    opcodes,
)
from looppm.ir.poison import is_well_defined

_Outline = tuple[str, ...]
"""Of an operand: its opcode, or its names if it is a constant."""

_HAS_RULES = frozenset(rule.opcode for rule in RULES)
_ONLY_EVALUATED = frozenset({"load", "call"})


def simplify(
    instruction: Instruction,
    operands: Sequence[Value] | None = None,
    *,
    domtree: Dominance | None = None,
) -> Value | None:
    """A constant or an existing value that can take the place of `instruction`, or None.

    `operands` stand in for its own; the promises of its flags are then not used. With the
    function's `domtree`, the answer may also draw on where the instruction stands.
    """
    opcode = instruction.opcode
    if opcode not in opcodes.COMPUTATIONS and opcode != "phi" and opcode not in _ONLY_EVALUATED:
        return None
    subject = subject_of(instruction, operands, domtree)
    value = _by_evaluation(subject) or _by_rule(subject) or _by_argument(subject)
    # In unreachable code, an instruction may be its own operand.
    return None if value is instruction and operands is None else value


def _by_evaluation(subject: Subject) -> Constant | None:
    for operand in subject.operands:
        if not isinstance(operand, Constant):
            return None
    return evaluate_subject(subject)


def _by_rule(subject: Subject) -> Value | None:
    if subject.opcode not in _HAS_RULES:
        return None
    outlines = map(_outline, subject.operands)
    for rule, pattern in _candidates(subject.opcode, subject.predicate, *outlines):
        if value := rule.apply(pattern, subject):
            return value
    return None


def _by_argument(subject: Subject) -> Value | None:
    for argument in _ARGUMENTS.get(subject.opcode, ()):
        if value := argument(subject):
            return value
    return None


# Looking up rules


def _outline(value: Value) -> _Outline:
    if isinstance(value, Instruction):
        return (value.opcode,)
    return names_of(value) if isinstance(value, Constant) else ()


@cache
def _patterns(opcode: str) -> list[tuple[Rule, Term]]:
    rules = (rule for rule in RULES if rule.opcode == opcode)
    return [(rule, order) for rule in rules for order in dict.fromkeys(rule.pattern.orders())]


@cache
def _candidates(opcode: str, predicate: str, *outlines: _Outline) -> list[tuple[Rule, Term]]:
    return [
        (rule, pattern)
        for rule, pattern in _patterns(opcode)
        if pattern.predicate == predicate and all(map(_fits, pattern.operands, outlines))
    ]


def _fits(term: Term, outline: _Outline) -> bool:
    if term.opcode:
        return term.opcode in outline
    return term.text in outline or not term.is_literal


# Arguments that are not patterns


def _common_entry(phi: Subject) -> Value | None:
    """The one value that a phi merges with nothing but itself, undef and poison."""
    common, gaps = None, []
    for value in phi.operands:
        if isinstance(value, Undef | Poison):
            gaps.append(value)
        elif value is not phi.instruction:
            if common is not None and value != common:
                return None
            common = value
    has_undef = any(isinstance(gap, Undef) for gap in gaps)
    if common is None:
        return Undef(phi.type) if has_undef else Poison(phi.type)
    # It fills the gaps only if it exists on those paths too, and is no worse than undef.
    if gaps and not _is_defined_before(common, phi):
        return None
    return common if not has_undef or is_well_defined(common) else None


def _is_defined_before(value: Value, phi: Subject) -> bool:
    if not isinstance(value, Instruction):
        return True
    home, block = value.parent, phi.instruction.parent
    # The result of a terminator exists along only some of its edges.
    if home is None or block is None or home is block or value.is_terminator:
        return False
    return phi.domtree.dominates(home, block) if phi.domtree else home is home.function.entry


def _decided_comparison(icmp: Subject) -> Value | None:
    if isinstance(icmp.operands[0].type.scalar, IntegerType):
        answer = compare(icmp.predicate, *icmp.operands)
    else:
        answer = addresses.compare_addresses(icmp)
    if answer is None and icmp.domtree and (entry := condition_on_entry(icmp.instruction.block)):
        condition, truth = entry
        answer = implies(condition, icmp.instruction, holds=truth)
    return None if answer is None else constant_named("true" if answer else "false", icmp.type)


def _through_select(subject: Subject) -> Value | None:
    """Evaluate an operation on both arms of a select of constants, and see if they still differ."""
    unknown = [operand for operand in subject.operands if not isinstance(operand, Constant)]
    match unknown:
        case [Instruction(opcode="select", operands=[condition, Constant(), Constant()]) as select]:
            arms = select.operands[1:]
        case _:
            return None
    results = []
    for arm in arms:
        operands = tuple(arm if each is select else each for each in subject.operands)
        if result := evaluate_subject(subject._replace(operands=operands)):
            results.append(result)
    if len(results) < len(arms):
        return None
    if tuple(results) == arms and not select.flags:
        return select
    merged = subject._replace(opcode="select", predicate="", operands=(condition, *results))
    return _by_rule(merged)


_ARGUMENTS: dict[str, tuple[Callable[[Subject], Value | None], ...]] = {
    **dict.fromkeys(opcodes.INTEGER_ARITHMETIC | opcodes.FLOAT_ARITHMETIC, (_through_select,)),
    **dict.fromkeys(opcodes.MEMBER_ACCESSES, (members.fold_access,)),
    "fcmp": (_through_select,),
    "icmp": (_decided_comparison, _through_select),
    "getelementptr": (addresses.fold_address,),
    "phi": (_common_entry,),
}
