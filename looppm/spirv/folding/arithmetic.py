"""The step that folds arithmetic: make a neutral view, ask each table, and translate back."""

from collections.abc import Iterator

from looppm import ir
from looppm.fold.evaluation import map_integers
from looppm.fold.expressions import expression_of, into_select
from looppm.fold.lanes import assemble, members_of, numbers_of
from looppm.fold.literals import names_of
from looppm.fold.rewrites import rewrite
from looppm.fold.simplifier import simplify_subject
from looppm.fold.subject import Subject
from looppm.fold.table import RuleTable
from looppm.ir import opcodes
from looppm.ir.constants import zero_of
from looppm.spirv.folding import functions
from looppm.spirv.folding.forms import Form, Job, extract
from looppm.spirv.folding.neutral_view import NeutralView
from looppm.spirv.folding.permissions import allows_fast_math, has_poison

_RULES, _EXACT_RULES = RuleTable(functions.RULES), RuleTable(functions.EXACT_RULES)
_SIGNED_DIVISIONS = ("sdiv", "srem", "OpSMod")


def fold_arithmetic(form: Form, job: Job) -> ir.Value | None:
    """What the neutral rules, or those for SPIR-V's own functions, make of `form`."""
    view = NeutralView(job)
    subject = view.subject(form)
    if subject is None:
        return None
    for answer in filter(None, _exact_answers(subject) if job.is_exact else _answers(subject)):
        defined = answer if job.is_exact or not has_poison(answer) else _settled(answer, subject)
        result = defined and view.real(defined, form.type)
        # A cast that changes only signedness casts nothing in the view, but has to stay.
        is_same_cast = isinstance(result, Form) and result.operands == form.operands
        if result and not (is_same_cast and subject.opcode == "bitcast"):
            return result
    return None


def _exact_answers(subject: Subject) -> Iterator[ir.Value | None]:
    yield functions.evaluate(subject)
    yield _EXACT_RULES.apply(subject)
    yield simplify_subject(subject)


def _answers(subject: Subject) -> Iterator[ir.Value | None]:
    # A zero factor gives +0.0 even where evaluating would give -0.0.
    yield _RULES.apply(subject)
    yield functions.evaluate(subject)
    yield simplify_subject(subject)
    yield rewrite(subject)
    is_by_lane = subject.opcode in functions.LANE_BY_LANE or subject.opcode == "OpVectorTimesScalar"
    select = into_select(subject, functions.evaluate) if is_by_lane else None
    yield select and expression_of(select)


def _settled(undefined: ir.Value, subject: Subject) -> ir.Value | None:
    """What SPIRV-Tools gives for a division by zero or a shift that goes too far.

    The other undefined results, such as that of MIN / -1, are left to the driver.
    """
    opcode, last = subject.opcode, subject.operands[-1]
    may_overflow = any("-1" in names_of(lane) for lane in numbers_of(last))
    if opcode in opcodes.CASTS or (opcode in _SIGNED_DIVISIONS and may_overflow):
        return None
    if opcode == "ashr" and all(map(numbers_of, subject.operands)):
        return map_integers(
            lambda a, b: a.signed >> b.value if b.value <= a.type.width else 0, subject
        )
    if not isinstance(undefined, ir.AggregateConstant):
        return zero_of(undefined.type)
    lanes = [zero_of(lane.type) if has_poison(lane) else lane for lane in undefined.members]
    return assemble(undefined.type, lanes)


def dot_with_unit_vector(dot: Form, job: Job) -> ir.Value | None:
    """v . (0, 1, 0) is v[1]."""
    if job.is_exact or not allows_fast_math(job.instruction, job.dialect):
        return None
    for vector, unit in (dot.operands, dot.operands[::-1]):
        names = [names_of(lane) for lane in members_of(unit) or ()]
        is_unit = ("1.0",) in names and names.count(("0.0",)) == len(names) - 1
        if is_unit and vector.type == unit.type and vector.type.scalar == dot.type:
            return extract(dot.type, vector, (names.index(("1.0",)),))
    return None
