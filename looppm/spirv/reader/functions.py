"""From the records of a function's body to blocks of the SSA core.

Three kinds of record do not become instructions. A line or scope marker becomes the metadata of
the instructions that it covers, which end with the block. A merge instruction becomes the details
of the branch after it. A note on a source variable becomes a debug record.

A value that is used before its definition, as in a phi, has a stand-in until the body is read.
"""

from collections.abc import Mapping

from looppm import ir
from looppm.spirv.constructs import set_merge
from looppm.spirv.details import NOWHERE, DebugNote, Location, metadata_of, value_ids
from looppm.spirv.effects import TERMINATORS
from looppm.spirv.ids import Ids
from looppm.spirv.reader.instructions import InstructionReader
from looppm.spirv.records import MalformedError, Record

MARKERS = {
    "scope": ("DebugScope", "DebugNoScope"),
    "line": ("OpLine", "OpNoLine"),
    "debug_line": ("DebugLine", "DebugNoLine"),
}
"""For each field of a `Location`, the marker that sets it and the one that clears it."""

_FIELDS = {name: field for field, names in MARKERS.items() for name in names}
_NOTES = {"DebugDeclare": "declare", "DebugValue": "value", "DebugFunctionDefinition": "definition"}


def is_marker(record: Record) -> bool:
    """Whether `record` only says where the instructions after it come from."""
    return (record.debug_name or record.opcode) in _FIELDS


class BodyReader:
    """Reads the bodies of one module. `definitions` has every record with a result."""

    def __init__(self, ids: Ids, definitions: Mapping[int, Record]) -> None:
        self._ids = ids
        self._definitions = definitions
        self._instructions = InstructionReader(ids, self._value)
        self._own: dict[int, Record] = {}
        self._stand_ins: dict[int, ir.LocalValue] = {}
        self._record = Record("")
        self._block: ir.Block | None = None
        self._location = NOWHERE
        self._merge: Record | None = None
        self._notes: list[ir.DebugRecord] = []

    def read(self, function: ir.Function, records: list[Record]) -> None:
        """Fill `function` from `records`, which run from its first label to `OpFunctionEnd`."""
        self._block = None
        self._own = {each.id: each for each in (*function.details.records, *records) if each.id}
        self._location = Location(line=function.details.line)
        for label in (record for record in records if record.opcode == "OpLabel"):
            self._ids.bind(label.id, function.add_block(self._ids.sections.name(label.id)))
        for self._record in records:
            self._take(self._record)
        self._replace_stand_ins()

    def _take(self, record: Record) -> None:
        if record.opcode in ("OpLabel", "OpFunctionEnd"):
            if self._merge or self._notes:
                raise self._error("follows a block that has no terminator")
            self._block = self._instructions.block(record.id, record) if record.id else None
        elif is_marker(record):
            name = record.debug_name or record.opcode
            marker = record if name == MARKERS[_FIELDS[name]][0] else None
            self._location = self._location._replace(**{_FIELDS[name]: marker})
            self._define(record)
        elif self._block is None:
            raise self._error("is in no block; an OpLabel must follow each terminator")
        elif record.debug_name in _NOTES:
            self._take_note(record)
        elif record.opcode in ("OpLoopMerge", "OpSelectionMerge") and self._merge is None:
            self._merge = record
        else:
            self._take_instruction(record, self._block)

    def _take_note(self, record: Record) -> None:
        kind = _NOTES[record.debug_name]
        if kind != "definition" and len(record.ids) < 4:
            raise self._error(f"lacks some of the operands of {record.debug_name}")
        ids = () if kind == "definition" else value_ids(record)
        note = DebugNote(record, self._location)
        self._notes.append(ir.DebugRecord(kind, map(self._value, ids), note))
        self._define(record)

    def _take_instruction(self, record: Record, block: ir.Block) -> None:
        instruction = block.insert(self._instructions.read(record))
        if self._location is not NOWHERE:
            instruction.metadata = metadata_of(instruction)._replace(location=self._location)
        if record.id:
            self._ids.bind(record.id, instruction)
            instruction.name = self._ids.sections.name(record.id)
        instruction.debug_records, self._notes = tuple(self._notes), []
        if self._merge:
            if instruction.opcode not in ("br", "switch"):
                raise self._error(f"follows an {self._merge.opcode}, which only a branch may")
            set_merge(instruction, self._instructions.merge(self._merge))
            self._merge = None
        if instruction.opcode in TERMINATORS:
            self._block, self._location = None, NOWHERE

    def _define(self, record: Record) -> None:
        if record.id:
            self._ids.bind(record.id, ir.OpaqueConstant(ir.VOID, record.id))

    def _value(self, id: int) -> ir.Value:
        is_bound = self._ids.meaning(id) is not None
        if id in self._own and not is_bound:
            type_id = self._own[id].type_id
            type = self._ids.type(type_id) if type_id else ir.VOID
            return self._stand_ins.setdefault(id, ir.LocalValue(type))
        value = self._ids.value(id)
        is_local = isinstance(value, ir.LocalValue) or (not is_bound and id in self._definitions)
        if is_local and id not in self._own:
            raise self._error(f"uses %{id}, which belongs to another function")
        return value

    def _replace_stand_ins(self) -> None:
        values = {stand_in: self._ids.value(id) for id, stand_in in self._stand_ins.items()}
        users: list[ir.Instruction | ir.DebugRecord] = []
        for stand_in in values:
            users += stand_in.users
            users += stand_in.mentions
        for user in dict.fromkeys(users):
            user.set_operands(
                values.get(each, each) if isinstance(each, ir.LocalValue) else each
                for each in user.operands
            )
        self._stand_ins = {}

    def _error(self, cause: str) -> MalformedError:
        return MalformedError(self._record.offset, f"{self._record.opcode} {cause}")
