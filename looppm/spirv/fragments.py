"""Parts of a module as text for people: functions, blocks and single instructions.

A whole module is printed with numeric ids, so that it assembles to the same words. A part is shown
without the declarations, so it calls types and constants what they are: `%uint`, `%uint_7`.
"""

import re
from collections.abc import Mapping

from looppm import ir
from looppm.spirv.assembly import Printer, float_text
from looppm.spirv.declarations import MATRIX, storage_class
from looppm.spirv.details import merge_of
from looppm.spirv.ids import Ids
from looppm.spirv.records import Record
from looppm.spirv.writer.functions import FunctionWriter
from looppm.spirv.writer.instructions import InstructionWriter

_INTEGER_NAMES = {8: "char", 16: "short", 32: "int", 64: "long"}
_LONGEST = 48


def local_names(function: ir.Function) -> dict[ir.LocalValue, str]:
    """A name for each value of `function`: its own if it has one, and otherwise its id."""
    values: list[ir.LocalValue] = list(function.arguments)
    for block in function.blocks:
        values += block, *(each for each in block if each.number or each.type != ir.VOID)
    names: dict[ir.LocalValue, str] = {}
    counts: dict[str, int] = {}
    for value in values:
        name = stem = _word(value.name) or str(value.number or "new")
        while name in counts:
            counts[stem] += 1
            name = f"{stem}_{counts[stem]}"
        counts[name] = 0
        names[value] = f"%{name}"
    return names


class Fragments:
    """Prints parts of one module. `names` has the text for local values."""

    def __init__(
        self, ids: Ids, version: tuple[int, int], names: Mapping[ir.LocalValue, str]
    ) -> None:
        self._ids = ids.draft()
        self._version = version
        self._names = names
        self._writer = InstructionWriter(self._ids, version)
        self._printer = Printer(self._type_of, self._spell)

    def function(self, function: ir.Function) -> str:
        """A function, with its debug information."""
        return self._printer.lines(FunctionWriter(function, self._ids, self._version).records())

    def block(self, block: ir.Block) -> str:
        """A block, without debug information."""
        records = [Record("OpLabel", id=self._ids.id_of(block))]
        for instruction in block:
            records += self._writer.records(instruction)
        if merge := merge_of(block):
            records.insert(-1, self._writer.merge(merge))
        return self._printer.lines(records)

    def instruction(self, instruction: ir.Instruction) -> str:
        """An instruction, on one line."""
        return "  ".join(map(self._printer.line, self._writer.records(instruction)))

    def _type_of(self, id: int) -> Record | None:
        meaning = self._ids.meaning(id)
        if isinstance(meaning, ir.Value):
            id = self._ids.id_of(meaning.type)
        return self._ids.declaration(id)

    def _spell(self, id: int) -> str:
        meaning = self._ids.meaning(id)
        if isinstance(meaning, ir.LocalValue):
            return self._names.get(meaning) or f"%{_word(meaning.name) or meaning.number or 'new'}"
        name = _type_name(meaning) if isinstance(meaning, ir.Type) else _constant_name(meaning)
        return f"%{name if name and len(name) <= _LONGEST else id}"


def _type_name(type: ir.Type) -> str:
    match type:
        case ir.IntegerType(width, is_signed):
            stem = _INTEGER_NAMES.get(width, f"int{width}")
            return "bool" if width == 1 else stem if is_signed else f"u{stem}"
        case ir.VectorType(element, count):
            return f"v{count}{_type_name(element)}"
        case ir.ArrayType(element, count, tag):
            return f"{'mat' if tag == MATRIX else 'array'}{count or ''}_{_type_name(element)}"
        case ir.PointerType(_, ir.Type() as pointee):
            return f"ptr_{storage_class(type).value}_{_type_name(pointee)}"
        case ir.FloatType(name) | ir.NamedStructType(name) | ir.OpaqueType(name):
            return _word(name.removeprefix("%"))
    return ""


def _constant_name(constant: ir.Value | None) -> str:
    match constant:
        case ir.GlobalValue(name=name):
            return _word(name)
        case ir.IntegerConstant(type=ir.IntegerType(1)):
            return repr(constant)
        case ir.IntegerConstant(type, value):
            number = str(constant.signed if type.is_signed else value)
        case ir.FloatConstant(type, bits):
            number = float_text(bits, type.width)
        case ir.NullConstant() | ir.Undef():
            number = "null" if isinstance(constant, ir.NullConstant) else "undef"
        case _:
            return ""
    return _word(f"{_type_name(constant.type)}_{number.replace('-', 'n')}")


def _word(text: str) -> str:
    """`text` in the characters that an id's name may have."""
    return re.sub(r"\W", "_", text, flags=re.ASCII)
