"""Reading and spelling the types and constants inside what a module keeps as text."""

import re
from collections.abc import Iterator

from looppm.core.errors import InputError
from looppm.ir import Constant, GlobalValue, Module, Type, Verbatim
from looppm.llvm.names import canonical, global_name
from looppm.llvm.reader.constants import ConstantReader
from looppm.llvm.reader.lexer import END, Cursor
from looppm.llvm.reader.types import TypeReader
from looppm.llvm.writer.values import ValueWriter

_GLOBAL_OR_STRING = re.compile(r'@[-\w$.]+|@?"[^"]*"')


def globals_named(text: str, module: Module) -> Iterator[GlobalValue]:
    """The globals that `text` mentions outside its strings."""
    for token in _GLOBAL_OR_STRING.findall(text) if "@" in text else ():
        if token[0] == "@" and (value := module.lookup(global_name(token))):
            yield value


def read_type(text: str, module: Module) -> Type | Verbatim:
    """The type that `text` spells. Reading the module did not check that it is one."""
    try:
        return TypeReader(Cursor(text, ""), module.details).read()
    except InputError:
        return Verbatim(text)


def read_constant(text: str, module: Module) -> Constant | Verbatim:
    """The constant that `text` spells after its type, if it is one and names no block."""
    cursor = Cursor(text, "")
    types = TypeReader(cursor, module.details)
    constants = ConstantReader(cursor, types)
    for token in cursor.tokens:
        if token[0] == "@" and (value := module.lookup(global_name(token))):
            constants.globals[canonical(token)] = value
    try:
        constant = constants.read(types.read())
    except InputError:
        return Verbatim(text)
    return Verbatim(text) if constants.block_addresses or cursor.peek() != END else constant


def spell_type(type: Type, module: Module) -> str:
    """`type` as text that the module will keep."""
    writer = ValueWriter(module.details)
    text = writer.type(type)
    _define(writer, module)
    return text


def spell_constant(constant: Constant, module: Module) -> str:
    """`constant` after its type, as text that the module will keep."""
    writer = ValueWriter(module.details)
    text = writer.typed(constant)
    _define(writer, module)
    return text


def _define(writer: ValueWriter, module: Module) -> None:
    """Only the text may mention a structure that a pass made, so the module must remember it."""
    for structure in writer.structures:
        module.details.types.setdefault(writer.type(structure), structure)
