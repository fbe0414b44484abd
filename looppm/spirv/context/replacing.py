"""Replacing the uses of one id by another.

Between two values of one type, the SSA core does it. Other ids are not operands there: types,
labels, scopes, and which of two equal constants is meant. So the general way goes through records:

1. Find what must be read again: the users, and since types and constants stand for their
   contents, the declarations made of those users and the code that uses them.
2. Write that code to records. Only this takes ids, so running out of them changes no instruction.
3. Put the new id into the records, and read them back into the same objects.
"""

from dataclasses import replace

from looppm import ir
from looppm.core.errors import ContractError
from looppm.spirv.constructs import set_merge
from looppm.spirv.context.def_use import DefUse
from looppm.spirv.context.instructions import (
    Code,
    User,
    find_definition,
    function_of,
    location_of,
    records_of,
)
from looppm.spirv.details import DebugNote, Heading, Location, Merge, metadata_of, value_ids
from looppm.spirv.dialect import SPIRVDialect
from looppm.spirv.reader.instructions import InstructionReader
from looppm.spirv.records import Operand, Record


def check_replacement(dialect: SPIRVDialect, old: int, new: int, users: list[User]) -> None:
    """Refuse what the SSA core could not hold. Whether the result is valid is not asked."""
    before, after = dialect.ids.meaning(old), dialect.ids.meaning(new)
    refusal = f"cannot replace %{old} with %{new}"
    for kind, word in ((ir.Type, "type"), (ir.Block, "label")):
        is_mixed = isinstance(before, kind) != isinstance(after, kind)
        if is_mixed and (before is not None or kind is ir.Block):
            raise ContractError(f"{refusal}: only one is a {word}; give two ids of one kind")
    home = function_of(after) if isinstance(after, ir.LocalValue) else None
    for user in users if home else ():
        is_declaration = isinstance(user, Record) and user.id and not user.debug_name
        if is_declaration or function_of(user) not in (None, home):
            raise ContractError(
                f"{refusal}, which belongs to {home!r}, outside that function; "
                "give a predicate that accepts only the users in it"
            )


class Replacement:
    """Puts the id `new` in the place of `old` in `users`, keeping `def_use` right."""

    def __init__(
        self, dialect: SPIRVDialect, def_use: DefUse, old: int, new: int, users: list[User]
    ) -> None:
        self._dialect, self._sections, self._ids = dialect, dialect.sections, dialect.ids
        self._def_use = def_use
        self._old, self._new = old, new
        self._users = dict.fromkeys(users)
        self._reader = InstructionReader(self._ids)
        self._grown: set[ir.Function] = set()
        self._copies: dict[Record, Record] = {}
        """What each record becomes, so that a marker stays shared by all that it covers."""

    def apply(self) -> None:
        """Make the edit."""
        old, new = find_definition(self._dialect, self._old), self._ids.value(self._new)
        code = [user for user in self._users if isinstance(user, Code)]
        is_exact = self._ids.find(new) == self._new  # Of equal constants, only the first is.
        if isinstance(old, ir.Instruction | ir.Argument) and old.type == new.type and is_exact:
            with self._def_use.editing(code):
                self._edit_sections()
                for user in code:
                    assert not isinstance(user, ir.Function)
                    user.replace_operand(old, new)
        else:
            self._rewrite(code)

    def _rewrite(self, code: list[Code]) -> None:
        stale = self._stale_declarations()
        code = self._with_indirect_users(code, stale)
        written = {user: records_of(user, self._ids, self._dialect.version) for user in code}
        for user in filter(self._users.__contains__, code):
            written[user] = list(map(self._substituted, written[user]))
        with self._def_use.editing(code):
            self._edit_sections()
            for record in self._sections["declarations"] if stale else ():
                if record in stale:
                    self._redefine(record)
            # How an instruction is read depends on the types of its operands, so those come first.
            for user, records in written.items():
                self._retype(user, records)
            for user, records in written.items():
                if isinstance(user, ir.Instruction):
                    self._reread_instruction(user, records)
                elif isinstance(user, ir.DebugRecord):
                    self._reread_note(user, records[0])
        for function in self._grown:
            function.version += 1  # Its index of uses lacks the new instructions.

    # What must be read again

    def _stale_declarations(self) -> dict[Record, None]:
        stale: dict[Record, None] = {}
        pending = [user for user in self._users if isinstance(user, Record)]
        for record in pending:
            if record.id and not record.debug_name and record not in stale:
                stale[record] = None
                pending += self._sections.users(record.id)
        return stale

    def _with_indirect_users(self, code: list[Code], stale: dict[Record, None]) -> list[Code]:
        users: list[User] = [*code]
        for record in stale:
            users += self._def_use.users(record.id)
        if isinstance(self._ids.meaning(self._old), ir.Type) or stale:
            for value in dict.fromkeys(users):  # Its type may be about to change.
                if isinstance(value, ir.Instruction):
                    users += value.users
                elif isinstance(value, ir.Function):
                    users += (user for argument in value.arguments for user in argument.users)
        return [user for user in dict.fromkeys(users) if isinstance(user, Code)]

    # Records

    def _substituted(self, record: Record) -> Record:
        if record not in self._copies:
            old, new = Operand("Id", self._old), Operand("Id", self._new)
            operands = tuple(new if each == old else each for each in record.operands)
            type_id = self._new if record.type_id == self._old else record.type_id
            is_same = (type_id, operands) == (record.type_id, record.operands)
            copy = record if is_same else replace(record, type_id=type_id, operands=operands)
            self._copies[record] = copy
        return self._copies[record]

    def _edit_sections(self) -> None:
        records = [user for user in self._users if isinstance(user, Record)]
        if declarations := {each for each in records if each in self._sections["declarations"]}:
            self._sections.declare_before(self._new, declarations)
        for record in records:
            model = self._substituted(record)
            self._sections.edit(record, model.operands, model.type_id)

    def _redefine(self, record: Record) -> None:
        """Work out again what `record` declares. What has an identity keeps it."""
        ids = self._ids
        match ids.meaning(record.id), ids.meaning(record.type_id):
            case ir.NamedStructType() as structure, _:
                structure.body = ir.StructType(tuple(map(ids.type, record.ids)))
            case ir.GlobalVariable() as variable, ir.PointerType(_, ir.Type() as pointee) as type:
                variable.type, variable.value_type = type, pointee
            case _:
                ids.unbind(record.id)
                ids.define(record)

    # Reading code back

    def _retype(self, user: Code, records: list[Record]) -> None:
        for record in records:
            value = self._ids.meaning(record.id)
            if isinstance(value, ir.Instruction | ir.Argument) and record.type_id:
                value.type = self._ids.type(record.type_id)
        if isinstance(user, ir.Function):
            (first,) = (record for record in records if record.opcode == "OpFunction")
            parameters = tuple(argument.type for argument in user.arguments)
            user.signature = ir.FunctionType(self._ids.type(first.type_id), parameters)
            user.type = self._dialect.pointer_to(user.signature)
            user.details = Heading(tuple(records))

    def _reread_instruction(self, instruction: ir.Instruction, records: list[Record]) -> None:
        location, merge = self._location(instruction), instruction.details
        *helpers, last = records[1:] if isinstance(merge, Merge) else records
        for record in helpers:  # What a pass made may take several records.
            helper = instruction.block.insert(self._reader.read(record), before=instruction)
            helper.metadata = metadata_of(helper)._replace(location=location)
            self._ids.bind(record.id, helper)
            self._grown.add(helper.block.function)
        model = self._reader.read(last)
        model.metadata = metadata_of(model)._replace(location=location)
        instruction.set_blocks(model.blocks)  # This keeps the lists of predecessors right.
        instruction.become(model)
        model.erase()
        if isinstance(merge, Merge):
            set_merge(instruction, self._reader.merge(records[0]))

    def _reread_note(self, note: ir.DebugRecord, record: Record) -> None:
        if note.operands:
            note.set_operands(map(self._ids.value, value_ids(record)))
        note.details = DebugNote(record, self._location(note))

    def _location(self, user: Code) -> Location:
        location = location_of(user)
        if user not in self._users:
            return location
        return Location(*(marker and self._substituted(marker) for marker in location))
