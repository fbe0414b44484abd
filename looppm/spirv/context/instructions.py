"""What SPIRV-Tools calls an instruction, and which object stands for it here.

in the file                                   here
--------------------------------------------  ----------------------------------------------
anything outside the functions                `Record`
OpFunction, OpFunctionParameter, OpLabel      `Function`, `Argument`, `Block`
DebugDeclare, DebugValue, ...Definition       `DebugRecord`
OpLoopMerge, OpSelectionMerge                 part of the branch after it
OpLine, DebugLine, DebugScope                 part of each instruction that it covers
anything else in a block                      `Instruction`

The SSA core hides some ids, as it does a result type's, and has operands that are none, such as the
zero in a negation. So the ids that an instruction uses are those of the records written for it.
"""

from itertools import takewhile

from looppm import ir
from looppm.spirv.details import NOWHERE, Location, Merge, metadata_of, with_values
from looppm.spirv.dialect import SPIRVDialect
from looppm.spirv.ids import Ids
from looppm.spirv.records import Record
from looppm.spirv.writer.functions import FunctionWriter
from looppm.spirv.writer.instructions import InstructionWriter

Code = ir.Instruction | ir.DebugRecord | ir.Function
"""What can use an id inside a function. The function itself stands for its parameters too."""
User = Record | Code
Definition = User | ir.Argument | ir.Block


def checked_id(id: object) -> int:
    """`id`, which must be one, so that an instruction in its place does not read as undefined."""
    if not isinstance(id, int):
        raise TypeError(f"{id!r} is not an id; get the id of an instruction from context.id_of")
    return id


def find_definition(dialect: SPIRVDialect, id: int) -> Definition | None:
    """What defines `id` now, unless that is a debug record."""
    meaning = dialect.ids.meaning(id)
    if isinstance(meaning, ir.Instruction | ir.Argument | ir.Block | ir.Function):
        return meaning if is_in_module(meaning, dialect.module) else None
    return dialect.sections.definition(id)


def is_in_module(value: ir.LocalValue | ir.Function, module: ir.Module) -> bool:
    """Whether `value` is in `module`, and so has not been erased."""
    function = function_of(value)
    return function is not None and module.functions.get(function.name) is function


def function_of(subject: object) -> ir.Function | None:
    """The function that an instruction, block or argument is in, or that `subject` is."""
    if isinstance(subject, ir.Instruction):
        subject = subject.parent
    if isinstance(subject, ir.Argument) or (
        isinstance(subject, ir.Block) and not subject.is_erased
    ):
        return subject.function
    return subject if isinstance(subject, ir.Function) else None


def location_of(code: Code) -> Location:
    """The markers that cover an instruction or a debug record."""
    if isinstance(code, ir.Instruction):
        return metadata_of(code).location
    return code.details.location if isinstance(code, ir.DebugRecord) else NOWHERE


def records_of(code: Code, ids: Ids, version: tuple[int, int]) -> list[Record]:
    """The records written for `code`, without markers. `ids` gives whatever ids they lack."""
    if isinstance(code, ir.DebugRecord):
        record: Record = code.details.record
        return [with_values(record, map(ids.id_of, code.operands)) if code.operands else record]
    if isinstance(code, ir.Function):
        if code.details:
            return list(code.details.records)
        records = FunctionWriter(code, ids, version).records()
        return list(
            takewhile(lambda each: each.opcode not in ("OpLabel", "OpFunctionEnd"), records)
        )
    writer = InstructionWriter(ids, version)
    merges = [writer.merge(code.details)] if isinstance(code.details, Merge) else []
    return merges + writer.records(code)


def ids_used_by(code: Code, ids: Ids, version: tuple[int, int]) -> list[int]:
    """The operands and the type of `code`, with those of its markers."""
    records = (*records_of(code, ids, version), *filter(None, location_of(code)))
    return [id for record in records for id in (record.type_id, *record.ids) if id]


def is_void_declaration(note: ir.DebugRecord) -> bool:
    """Whether `note` is a `DebugDeclare` whose variable is gone, which takes the note along."""
    return note.kind == "declare" and isinstance(note.operands[0], ir.Poison | ir.Undef)
