"""The local names of a function that is being read, and the operands that use them.

A value may be used before it is defined. Such a use gets a placeholder, and when the function
ends, each user of placeholders is rewritten once, so a wide phi costs no more than its width.
"""

from looppm.core.errors import did_you_mean
from looppm.ir import Block, DebugRecord, Function, Instruction, LocalValue, Type, Value
from looppm.ir.types import LABEL
from looppm.llvm.names import canonical, name_of
from looppm.llvm.reader.constants import ConstantReader
from looppm.llvm.reader.lexer import Cursor
from looppm.llvm.reader.types import TypeReader


class Scope:
    """Defines local values, and reads operands at a cursor."""

    def __init__(self, cursor: Cursor, types: TypeReader, constants: ConstantReader) -> None:
        self._cursor = cursor
        self._types = types
        self._constants = constants

    def enter(self, function: Function) -> None:
        """Start on the body of `function`."""
        self.function = function
        self._defined: dict[str, LocalValue] = {}
        self._awaited: dict[str, tuple[LocalValue, int]] = {}
        self._replacements: dict[LocalValue, LocalValue] = {}
        self._next_number = 0

    # Uses

    def read_typed_value(self) -> Value:
        """Read a type and an operand of that type."""
        return self.read_value(self._types.read())

    def read_value(self, type: Type) -> Value:
        """Read an operand of `type`."""
        cursor = self._cursor
        position = cursor.position
        token = cursor.tokens[position]
        if token[0] != "%" and type is not LABEL:
            return self._constants.read(type)
        value = self._defined.get(token) or self._look_further(token, type)
        if value.type is not type and value.type != type:
            claim = "has type" if canonical(token) in self._defined else "was used earlier as"
            raise self._types.mismatch(position, value.type, type, claim)
        cursor.position = position + 1
        return value

    def read_block(self) -> Block:
        """Read the name of a block."""
        block = self.read_value(LABEL)
        assert isinstance(block, Block)
        return block

    def read_label(self) -> Block:
        """Read `label` and the name of a block."""
        self._cursor.expect("label")
        return self.read_block()

    def _look_further(self, token: str, type: Type) -> LocalValue:
        if token[0] != "%" or token == "%":
            raise self._cursor.expected("a name like %this")
        token = canonical(token)
        if token in self._defined:
            return self._defined[token]
        if token not in self._awaited:
            value = self._new_block(token) if type is LABEL else LocalValue(type)
            self._awaited[token] = (value, self._cursor.position)
        return self._awaited[token][0]

    # Definitions

    def define_block(self, token: str | None, position: int) -> Block:
        """Start the block that is named `token`, at the end of the function."""
        token = canonical(token) if token else f"%{self._next_number}"
        awaited, _ = self._awaited.get(token, (None, 0))
        block = awaited if isinstance(awaited, Block) else self._new_block(token)
        self.function.place_block(block)
        self.define(block, token, position)
        return block

    def _new_block(self, token: str) -> Block:
        return self.function.add_block("" if token[1:].isdigit() else name_of(token))

    def define(self, value: LocalValue, token: str | None, position: int) -> None:
        """Give `value` the name `token`, or the next number if there is none."""
        if token is None:
            token = f"%{self._next_number}"
        elif token[-1] == '"':
            token = canonical(token)
        if token in self._defined:
            raise self._cursor.error(f"{token} is defined twice; rename one of them", position)
        if not (digits := token[1:]).isdigit():
            value.name = name_of(token)
        elif len(digits) < 11 and (number := int(digits)) >= self._next_number:
            value.number, self._next_number = number, number + 1
        else:
            cause = f"unnamed values are numbered in order, and %{self._next_number} is next"
            raise self._cursor.error(cause, position)
        self._defined[token] = value
        if token in self._awaited:
            placeholder, use = self._awaited.pop(token)
            if placeholder is value:
                return
            if placeholder.type != value.type:
                raise self._types.mismatch(use, value.type, placeholder.type)
            self._replacements[placeholder] = value

    def leave(self) -> None:
        """Put each definition in the place of the uses that came before it."""
        for token, (value, use) in self._awaited.items():
            kind = "label" if isinstance(value, Block) else "value"
            hint = "" if token[1:].isdigit() else did_you_mean(token, self._defined)
            cause = f"{kind} {token} is not defined in {self.function!r}{hint}"
            raise self._cursor.error(cause, use)
        replacements = self._replacements
        users: dict[Instruction | DebugRecord, None] = {}
        for placeholder in replacements:
            users.update(dict.fromkeys((*placeholder.users, *placeholder.mentions)))
        for user in users:
            user.set_operands(
                replacements.get(operand, operand) if isinstance(operand, LocalValue) else operand
                for operand in user.operands
            )
