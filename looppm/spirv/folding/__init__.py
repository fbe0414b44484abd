"""Folding SPIR-V instructions, with the contract of the folder in SPIRV-Tools.

The rules for neutral operations are those of `looppm.fold`, which see an instruction through its
`neutral_view`. Only what has no neutral meaning has rules here. `steps` lists them by opcode, and
works on `forms`, so nothing is edited until `editing` installs the final one.
"""

from collections.abc import Callable, Mapping

from looppm import ir
from looppm.spirv.dialect import SPIRVDialect, dialect_of
from looppm.spirv.folding.constants import as_declared
from looppm.spirv.folding.editing import has_ids_for, install
from looppm.spirv.folding.forms import Form, Job, copy_of, form_of, is_known, written_ids
from looppm.spirv.folding.steps import take_steps
from looppm.spirv.records import Record

IdMap = Mapping[int, int] | Callable[[int], int | None]
"""Gives the id that stands in for an operand's. Without an answer, the operand stays."""


def fold(instruction: ir.Instruction | Record, module: ir.Module) -> bool:
    """Fold in place, and say whether anything changed. The id, the type and the users stay.

    What equals a constant or an existing value becomes an `OpCopyObject` of it.
    """
    dialect = dialect_of(module)
    if isinstance(instruction, Record):
        return _fold_entry_point(instruction, dialect)
    job = Job(instruction, dialect)
    outcome = take_steps(form_of(instruction, instruction.operands), job)
    if outcome is None:
        return False
    value, source = outcome
    if isinstance(value, ir.Constant):
        value = as_declared(value, source, job)
    return install(value if isinstance(value, Form) else copy_of(value), job)


def fold_to_constant(
    instruction: ir.Instruction, module: ir.Module, id_map: IdMap | None = None
) -> Record | None:
    """The declaration of the constant that `instruction` yields if its operands are mapped so.

    The constant is declared if need be, but the instruction is left alone.
    """
    dialect = dialect_of(module)
    job = Job(instruction, dialect)
    form = form_of(instruction, _mapped_operands(job, id_map or {}))
    outcome = (form.operands[0], form) if form.opcode == "OpCopyObject" else take_steps(form, job)
    if outcome is None or not isinstance(outcome[0], ir.Constant) or not is_known(outcome[0]):
        return None
    constant, ids = as_declared(outcome[0], outcome[1], job), dialect.ids
    if not has_ids_for(lambda draft: draft.id_of(constant), ids):
        return None
    return ids.declaration(ids.id_of(constant))


def _mapped_operands(job: Job, id_map: IdMap) -> list[ir.Value]:
    ids, written = job.dialect.ids, dict(reversed(written_ids(job.instruction)))
    if not isinstance(id_map, Mapping) and not callable(id_map):
        raise TypeError(f"{id_map!r} does not map ids; give a dictionary or a function")
    look_up = id_map.get if isinstance(id_map, Mapping) else id_map
    operands = []
    for operand in job.instruction.operands:
        id = written.get(operand, 0) if isinstance(operand, ir.Constant) else 0
        id = id or ids.find(operand)
        mapped = look_up(id) if id else None
        operands.append(operand if mapped is None or mapped == id else ids.value(mapped))
    return operands


def _fold_entry_point(record: Record, dialect: SPIRVDialect) -> bool:
    """Drop the repeated ids from its interface."""
    if record.opcode != "OpEntryPoint":
        return False
    operands = (*record.operands[:3], *dict.fromkeys(record.operands[3:]))
    if len(operands) == len(record.operands):
        return False
    dialect.sections.edit(record, operands)
    return True
