"""Reading the body of a function.

A block starts with a label, or without one after a terminator, and ends with its first terminator.
Debug records are collected until the next instruction comes, and hung on that.
"""

from looppm.ir import VOID, Block, DebugRecord, Function, Instruction, Module
from looppm.ir.types import LABEL
from looppm.llvm import syntax
from looppm.llvm.reader.calls import CallReader
from looppm.llvm.reader.constants import ConstantReader
from looppm.llvm.reader.instructions import InstructionReader
from looppm.llvm.reader.lexer import END, Cursor
from looppm.llvm.reader.metadata import MetadataReader
from looppm.llvm.reader.scope import Scope
from looppm.llvm.reader.types import TypeReader


class BodyReader:
    """Reads the blocks between a function's braces."""

    def __init__(
        self,
        cursor: Cursor,
        module: Module,
        types: TypeReader,
        constants: ConstantReader,
        metadata: MetadataReader,
    ) -> None:
        self._cursor = cursor
        self._metadata = metadata
        self._scope = Scope(cursor, types, constants)
        calls = CallReader(cursor, module, types, constants, metadata, self._scope)
        self._instructions = InstructionReader(cursor, types, constants, self._scope, calls)

    def read(self, function: Function, parameters: list[int]) -> None:
        """Read the body of `function`, given where the name of each parameter is or would be."""
        cursor, scope = self._cursor, self._scope
        scope.enter(function)
        for argument, position in zip(function.arguments, parameters, strict=True):
            token = cursor.tokens[position]
            scope.define(argument, token if token[0] == "%" else None, position)
        cursor.expect("{")
        self._read_block()
        while not cursor.accept("}"):
            if cursor.peek() in (END, "define", "declare"):
                raise cursor.expected(f"'}}' to end {function!r}")
            if cursor.peek() == "uselistorder":
                skip_use_list_order(cursor)
            else:
                self._read_block()
        scope.leave()

    def _read_block(self) -> None:
        cursor = self._cursor
        start = cursor.position
        label = "%" + cursor.take()[:-1] if _is_label(cursor.peek()) else None
        block = self._scope.define_block(label, start)
        while self._read_instruction(block) not in syntax.TERMINATORS:
            pass

    def _read_instruction(self, block: Block) -> str:
        """Add the next instruction to `block`, with its records, and return its opcode."""
        cursor, tokens = self._cursor, self._cursor.tokens
        records: list[DebugRecord] = []
        while True:
            start, name = cursor.position, None
            token = tokens[start]
            if token[0] == "%" and len(token) > 1:
                name, cursor.position = token, start + 1
                cursor.expect("=")
            elif token == "}" or token[-1] == ":":
                raise cursor.error(
                    f"block {block!r} has no terminator; end it with a branch or a return"
                )
            instruction = self._instructions.read()
            if not isinstance(instruction, DebugRecord):
                break
            if name is not None:
                raise cursor.error(f"a debug record yields no value; remove '{name} ='", start)
            records.append(instruction)

        if tokens[cursor.position] == ",":
            instruction.metadata = self._metadata.read_attachments()
        if records:
            instruction.debug_records = tuple(records)
        if instruction.type is not VOID and instruction.type is not LABEL:
            self._scope.define(instruction, name, start)
        elif name is not None or instruction.type is LABEL:
            raise cursor.error(_why_no_value(instruction, name), start)
        return block.insert(instruction).opcode


def _why_no_value(instruction: Instruction, name: str | None) -> str:
    if instruction.type is LABEL:
        return "an instruction cannot yield a label"
    return f"this {instruction.opcode} yields no value; remove '{name} ='"


def _is_label(token: str) -> bool:
    return token[-1] == ":" and len(token) > 1 and token[0] not in "%@!" and token[1] != '"'


def skip_use_list_order(cursor: Cursor) -> None:
    """Pass a `uselistorder` directive, up to its list of indices. No pass depends on that order."""
    while cursor.peek() != "{" or not cursor.peek(1).isdigit():
        if cursor.take() == END:
            raise cursor.expected("the indices of a uselistorder", cursor.position - 1)
    cursor.skip_brackets()
