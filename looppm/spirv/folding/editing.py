"""Making an instruction take the form that the steps have found.

Each form is written to a record and read back, so the result is exactly what reading such a module
would give, neutral opcode or not.

Invariant: the edit is made whole or not at all. It is first rehearsed on a draft of the ids, which
tells how many it needs.
"""

from collections.abc import Callable

from looppm import ir
from looppm.spirv.details import metadata_of
from looppm.spirv.folding.forms import Form, Job
from looppm.spirv.ids import Ids
from looppm.spirv.reader.instructions import InstructionReader
from looppm.spirv.records import Record
from looppm.spirv.writer.instructions import InstructionWriter


def has_ids_for(action: Callable[[Ids], object], ids: Ids) -> bool:
    """Whether `action` can have all the ids that it would take."""
    action(draft := ids.draft())
    return draft.bound <= max(ids.limit, ids.bound)


def install(form: Form, job: Job) -> bool:
    """Give the job's instruction this form. If that takes too many ids, say so and do nothing."""
    instruction, ids = job.instruction, job.dialect.ids
    if not has_ids_for(lambda draft: _records(form, job, draft), ids):
        return False
    *parts, (_, last) = _records(form, job, ids)
    for part, record in parts:
        place = part.place or instruction
        new = _read(record, place, ids)
        ids.bind(record.id, place.block.insert(new, before=place))
    after_phis = instruction.block.insertion_point if instruction.is_phi else None
    job.dialect.drop_promises(instruction)
    model = _read(last, instruction, ids)
    instruction.become(model)
    model.erase()
    if after_phis is not None:
        instruction.move_before(after_phis)
    return True


def _records(whole: Form, job: Job, ids: Ids) -> list[tuple[Form, Record]]:
    """A record for `whole` and for each form in it, operands first."""
    writer = InstructionWriter(ids, job.dialect.version)
    records: list[tuple[Form, Record]] = []

    def written(value: ir.Value) -> ir.Value:
        """A stand-in that has the id of `value`, and no list of users to disturb."""
        if isinstance(value, ir.Constant):
            return value
        if not isinstance(value, Form):
            return ir.OpaqueConstant(value.type, ids.id_of(value))
        operands, details = map(written, value.operands), value.details
        new = ir.Instruction(
            value.opcode, value.type, operands, predicate=value.predicate, details=details
        )
        if value is whole and value.type != ir.VOID:
            new.number = ids.id_of(job.instruction)
        records.extend((value, record) for record in writer.records(new))
        return ir.OpaqueConstant(value.type, ids.find(new))

    written(whole)
    return records


def _read(record: Record, neighbor: ir.Instruction, ids: Ids) -> ir.Instruction:
    instruction = InstructionReader(ids).read(record)
    location = metadata_of(neighbor).location
    instruction.metadata = metadata_of(instruction)._replace(location=location)
    return instruction
