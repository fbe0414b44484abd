"""Which declaration a constant result refers to.

The SSA core knows one zero of each type, while a module may declare several, written out or as
`OpConstantNull`. They mean the same. The choice among them is that of SPIRV-Tools, so that the two
folders can be compared id by id: the first equal declaration, of the kind chosen here.
"""

from looppm import ir
from looppm.fold.lanes import members_of, numbers_of
from looppm.ir.constants import zero_of
from looppm.spirv.declarations import MATRIX
from looppm.spirv.folding.forms import Form, Job, is_known, written_ids
from looppm.spirv.folding.neutral_view import OPCODES, neutral_opcode
from looppm.spirv.operations import INTEGER, family_of

_ABSORB_A_FLOAT_ZERO = ("fmul", "fdiv", "frem", "OpFMod", "OpVectorTimesScalar")
_CANCEL_TO_NULL = ("sub", "fsub", "urem", "OpSMod", "and", "OpVectorTimesScalar")


def as_declared(constant: ir.Constant, source: Form, job: Job) -> ir.Constant:
    """What to ask an id for, when `source` has folded to `constant`."""
    if source.opcode == "select" and (arm := _chosen_arm(constant, source, job)):
        return arm
    if source.opcode == "OpCompositeExtract":
        is_from_null = isinstance(source.operands[0], ir.NullConstant)
        return ir.NullConstant(constant.type) if is_from_null else constant
    if source.opcode not in OPCODES:
        return constant
    return _zero(constant, source, job) if _is_zero(constant) else _written_out(constant)


def _zero(zero: ir.Constant, source: Form, job: Job) -> ir.Constant:
    opcode = neutral_opcode(source)
    factors = source.operands[: 1 if opcode == "OpVectorTimesScalar" else None]
    given = next(filter(_is_zero, factors), None)
    if given is not None:
        id = _written_id(given, job) if opcode in _ABSORB_A_FLOAT_ZERO else 0
        return ir.OpaqueConstant(zero.type, id) if id else _written_out(zero)
    is_number = family_of(zero.type) == INTEGER or opcode != "and"
    if opcode in _CANCEL_TO_NULL and is_number and not all(map(is_known, factors)):
        return ir.NullConstant(zero.type)
    return _written_out(zero)


def _chosen_arm(constant: ir.Constant, select: Form, job: Job) -> ir.Constant | None:
    """An arm stays null if it was, and of two `OpUndef`s the one that was picked stays."""
    id = _written_id(constant, job, from_last=_is_zero(select.operands[0]))
    declaration = job.dialect.ids.declaration(id)
    if declaration is None or declaration.opcode not in ("OpConstantNull", "OpUndef"):
        return None
    is_null = declaration.opcode == "OpConstantNull"
    return ir.NullConstant(constant.type) if is_null else ir.OpaqueConstant(constant.type, id)


def _written_id(operand: ir.Value, job: Job, from_last: bool = False) -> int:
    written = written_ids(job.instruction)[:: -1 if from_last else 1]
    ids = (id for constant, id in written if constant == operand)
    return next((id for id in ids if not job.dialect.ids.is_erased(id)), 0)


def _is_zero(value: ir.Value) -> bool:
    lanes = numbers_of(value)
    return bool(lanes) and all(lane == zero_of(lane.type) for lane in lanes)


def _written_out(constant: ir.Constant) -> ir.Constant:
    """A vector or matrix with each of its zeros spelled."""
    type = constant.type
    is_matrix = isinstance(type, ir.ArrayType) and type.tag == MATRIX
    members = members_of(constant) if is_matrix or isinstance(type, ir.VectorType) else None
    if members is None or not is_known(constant):
        return constant
    return ir.AggregateConstant(type, tuple(map(_written_out, members)))
