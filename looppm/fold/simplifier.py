"""Simplification: finding a value that an instruction equals, and that exists already.

Algorithm: evaluate the instruction if its operands are constants. Otherwise try the rules for its
opcode in order, and then the few arguments that no pattern can make, such as those about a phi's
many operands. The dialect answers for its own opcodes, and may refuse an answer for the others.
"""

from collections.abc import Callable, Sequence

from looppm.fold import addresses, members
from looppm.fold.comparisons import compare, condition_on_entry, implies
from looppm.fold.evaluation import evaluate_subject
from looppm.fold.expressions import into_select
from looppm.fold.literals import constant_named
from looppm.fold.rules import RULES
from looppm.fold.subject import Dominance, Subject, ask
from looppm.fold.table import RuleTable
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

_RULES = RuleTable(RULES)
_ONLY_EVALUATED = {"load", "call"} - _RULES.opcodes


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
    is_only_evaluated = operands is None and instruction.opcode in _ONLY_EVALUATED
    if is_only_evaluated and not isinstance(instruction.operands[-1], Constant):
        return None  # This is a third of all questions.
    value = ask(simplify_subject, instruction, operands, domtree)
    # In unreachable code, an instruction may be its own operand.
    return None if value is instruction and operands is None else value


def simplify_subject(subject: Subject) -> Value | None:
    """What a neutral operation equals, whatever its dialect may have against that."""
    return _by_evaluation(subject) or _RULES.apply(subject) or _by_argument(subject)


def _by_evaluation(subject: Subject) -> Constant | None:
    for operand in subject.operands:
        if not isinstance(operand, Constant):
            return None
    return evaluate_subject(subject)


def _by_argument(subject: Subject) -> Value | None:
    for argument in _ARGUMENTS.get(subject.opcode, ()):
        if value := argument(subject):
            return value
    return None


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
    first, last = subject.operands[0], subject.operands[-1]
    operand = last if isinstance(first, Constant) else first
    is_select = isinstance(operand, Instruction) and operand.opcode == "select"
    if not is_select or (merged := into_select(subject)) is None:
        return None
    for select in subject.operands:
        if (
            isinstance(select, Instruction)
            and select.operands == merged.operands
            and not select.flags
        ):
            return select
    return _RULES.apply(merged)


_ARGUMENTS: dict[str, tuple[Callable[[Subject], Value | None], ...]] = {
    **dict.fromkeys(opcodes.ARITHMETIC, (_through_select,)),
    **dict.fromkeys(opcodes.MEMBER_ACCESSES, (members.fold_access,)),
    "fcmp": (_through_select,),
    "icmp": (_decided_comparison, _through_select),
    "getelementptr": (addresses.fold_address,),
    "phi": (_common_entry,),
}
