"""Alternatives: other ways to compute an instruction, for a caller who may make new ones.

Algorithm: put a constant on the right; try the rules that keep promises, then the plainer ones of
`rewrites`; and then the arguments about addresses, which no pattern can make. Whether an
alternative is worth its price depends on the IR, so all are offered and the caller chooses.
"""

from collections.abc import Iterator

from looppm.fold import rewrites
from looppm.fold.combinations import COMBINATIONS
from looppm.fold.expressions import Expression, expression_of, into_select
from looppm.fold.members import past_insert
from looppm.fold.offsets import rewrite_addresses
from looppm.fold.subject import Subject, subject_of
from looppm.fold.table import RuleTable
from looppm.ir import Constant, Instruction, Value, VectorType, opcodes, predicates

_PLAIN_RULES = [
    *(rewrites.CHAINS + rewrites.MASKS + rewrites.LOGIC),
    *(rewrites.FLOAT_REWRITES + rewrites.BITCAST_REWRITES),
]
_PLAIN = RuleTable(_PLAIN_RULES)
_ALL = RuleTable(COMBINATIONS + _PLAIN_RULES)
_SWAPPABLE = opcodes.COMMUTATIVE | opcodes.COMPARISONS
_LANE_BY_LANE = opcodes.ARITHMETIC | opcodes.COMPARISONS | opcodes.CASTS


def alternatives(instruction: Instruction) -> Iterator[Value]:
    """Simpler or more canonical ways to compute `instruction`, usually as `Expression`s.

    Ask once `simplify` has found nothing. The best come first, and each is one that the dialect
    allows; but the caller must ask `costs` whether its operations can be made.
    """
    if instruction.opcode in opcodes.COMPUTATIONS:
        dialect = instruction.block.function.dialect
        for value in _proposals(subject_of(instruction), dialect.is_tuned_later):
            if dialect.allows_fold(instruction, value):
                yield value


def _proposals(subject: Subject, is_tuned_later: bool) -> Iterator[Value]:
    """An optimizer that comes later has canonical forms of its own, so it gets none of ours."""
    if is_tuned_later:
        yield from _PLAIN.answers(subject) if subject.opcode != "bitcast" else ()
        return
    first, last = subject.operands[0], subject.operands[-1]
    is_backward = isinstance(first, Constant) and not isinstance(last, Constant)
    if is_backward and subject.opcode in _SWAPPABLE:
        predicate = predicates.swapped(subject.predicate)
        yield Expression(subject.opcode, subject.type, (last, first), subject.flags, predicate)
    if isinstance(subject.type, VectorType) or isinstance(first.type, VectorType):
        yield from _PLAIN.answers(subject)
        return
    if subject.opcode in _LANE_BY_LANE and (select := into_select(subject)):
        yield expression_of(select)
    if extract := past_insert(subject):
        yield expression_of(extract)
    yield from _ALL.answers(subject)
    if address := rewrite_addresses(subject):
        yield address
