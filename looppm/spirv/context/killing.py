"""Killing an instruction: removing it, with what only describes it.

Its names, its decorations and its places in groups go too, and debug information no longer leads
to it. Ordinary users keep its id, so the module is valid again only once they are dealt with.
A type or constant that code still uses is the exception, since the writer declares what it needs.
"""

from collections.abc import Iterator
from contextlib import nullcontext

from looppm import ir
from looppm.core.errors import ContractError
from looppm.spirv.context.def_use import DefUse
from looppm.spirv.context.instructions import Code, Definition
from looppm.spirv.dialect import SPIRVDialect
from looppm.spirv.records import Operand, Record
from looppm.spirv.sections import GROUP_DECORATIONS, without_targets

_DESCRIBED = {"DebugFunction": 11, "DebugGlobalVariable": 9}
"""The position of the operand that names what the record describes."""


class Killer:
    """Kills instructions of one module, keeping `def_use` right."""

    def __init__(self, dialect: SPIRVDialect, def_use: DefUse) -> None:
        self._dialect, self._sections, self._ids = dialect, dialect.sections, dialect.ids
        self._def_use = def_use

    def kill(self, victim: Definition) -> None:
        """Kill what is in the module."""
        match victim:
            case Record():
                self._kill_record(victim)
            case ir.Instruction():
                self._kill_instruction(victim)
            case ir.DebugRecord():
                self._kill_note(victim)
            case ir.Block():
                self._kill_block(victim)
            case ir.Function():
                self._kill_function(victim)
            case _:
                raise ContractError(
                    f"cannot kill the parameter {victim!r} alone, since it is part of the type of "
                    f"{victim.function!r}; make a function without it instead"
                )

    def kill_names_and_decorations(self, id: int) -> None:
        """Remove what names or decorates `id`. If that is a group, it is applied no more."""
        for note in self._sections.notes(id):
            is_group = note.opcode in GROUP_DECORATIONS
            kept = without_targets(note, lambda target: target.value == id) if is_group else ()
            if len(kept) > 1:
                self._sections.edit(note, kept)
            else:
                self._sections.remove(note)
        for user in self._sections.users(id):
            if user.opcode in GROUP_DECORATIONS:
                self._sections.remove(user)

    def _kill_record(self, record: Record) -> None:
        self._stop_describing(record.id)
        if isinstance(variable := self._ids.meaning(record.id), ir.GlobalVariable):
            code = [each for each in self._def_use.users(record.id) if isinstance(each, Code)]
            with self._def_use.editing(code):
                for user in code:
                    if isinstance(user, ir.Instruction):
                        user.replace_operand(variable, self._dangling(variable))
                    elif isinstance(user, ir.DebugRecord):
                        user.replace_operand(variable, ir.Poison(variable.type))
            self._dialect.module.globals.pop(variable.name, None)
        self.kill_names_and_decorations(record.id)
        self._sections.remove(record)

    def _kill_instruction(self, instruction: ir.Instruction) -> None:
        users = list(instruction.users)
        dangling = self._dangling(instruction) if users else instruction
        self.kill_names_and_decorations(instruction.number or 0)
        # The debug records of a terminator leave the function until another takes its place.
        touched: list[Code] = [instruction, *users, *instruction.mentions]
        with self._def_use.editing(touched) if instruction.next else nullcontext():
            for user in users:
                user.replace_operand(instruction, dangling)
            instruction.erase()

    def _kill_note(self, note: ir.DebugRecord) -> None:
        function = self._def_use.function_of(note)
        self.kill_names_and_decorations(note.details.record.id)
        with self._def_use.editing((), removed=[note]):
            for holder in function.instructions() if function else ():
                if note in holder.debug_records:
                    holder.debug_records = tuple(n for n in holder.debug_records if n is not note)
                    break
            note.set_operands(())

    def _kill_block(self, block: ir.Block) -> None:
        if block is block.function.entry or block.predecessors - {block}:
            raise ContractError(
                f"cannot kill the block {block!r} while control can come to it; "
                "redirect or kill the branches to it first, or kill its function"
            )
        for value in (block, *block):
            self.kill_names_and_decorations(value.number or 0)
        block.function.erase_blocks([block])

    def _kill_function(self, function: ir.Function) -> None:
        self._stop_describing(self._ids.find(function))
        for value in (function, *_local_values(function)):
            self.kill_names_and_decorations(self._ids.find(value))
        del self._dialect.module.functions[function.name]

    def _dangling(self, value: ir.Value) -> ir.Value:
        """An operand that is written as the id of `value`, and means nothing."""
        return ir.OpaqueConstant(value.type, self._ids.id_of(value))

    def _stop_describing(self, id: int) -> None:
        for user in self._sections.users(id):
            index = _DESCRIBED.get(user.debug_name)
            if index and user.operands[index : index + 1] == (Operand("Id", id),):
                operands = list(user.operands)
                operands[index] = Operand("Id", self._debug_info_none(user))
                self._sections.edit(user, operands)

    def _debug_info_none(self, user: Record) -> int:
        """The id of a `DebugInfoNone` that is declared before `user`."""
        source, name = user.operands[:2]
        operands = (source, Operand(name.kind, "DebugInfoNone"))
        same_set = self._sections.users(user.number(0))
        none = next((record for record in same_set if record.operands == operands), None)
        if none is None:
            none = self._sections.add(
                Record("OpExtInst", user.type_id, self._ids.fresh(), operands)
            )
            self._ids.define(none)
        self._sections.declare_before(none.id, {user})
        return none.id


def _local_values(function: ir.Function) -> Iterator[ir.LocalValue]:
    yield from function.arguments
    for block in function.blocks:
        yield block
        yield from block
