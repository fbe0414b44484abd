"""The analyses whose answers the module keeps current anyway. Each result is a view, not a copy."""

from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

from looppm import ir
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.level import Level
from looppm.spirv.context.instructions import checked_id, find_definition, location_of
from looppm.spirv.dialect import SPIRVDialect, dialect_of
from looppm.spirv.records import Record

Fact = TypeVar("Fact")
_Lookup = Callable[[SPIRVDialect, int], Fact | None]


class ById(Mapping[int, Fact], Generic[Fact]):
    """A read-only mapping from each id for which `look_up` has an answer."""

    def __init__(self, dialect: SPIRVDialect, look_up: _Lookup[Fact]) -> None:
        self._dialect = dialect
        self._look_up = look_up

    def __getitem__(self, id: int) -> Fact:
        if (fact := self._look_up(self._dialect, checked_id(id))) is None:
            raise KeyError(id)
        return fact

    def __iter__(self) -> Iterator[int]:
        return filter(self.__contains__, self._dialect.ids)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _View(Analysis[Mapping[int, Fact]]):
    level = Level.MODULE
    is_checked = False  # It holds nothing that an edit could make stale.

    def __init__(self, name: str, look_up: _Lookup[Fact]) -> None:
        self.name = name
        self._look_up = look_up

    def run(self, module: ir.Module, analyses: AnalysisManager) -> Mapping[int, Fact]:
        return ById(dialect_of(module), self._look_up)


def _block(dialect: SPIRVDialect, id: int) -> ir.Block | None:
    found = find_definition(dialect, id)
    if isinstance(found, ir.Instruction):
        return found.block
    return found if isinstance(found, ir.Block) else None


def _function(dialect: SPIRVDialect, id: int) -> ir.Function | None:
    found = find_definition(dialect, id)
    return found if isinstance(found, ir.Function) else None


def _name(dialect: SPIRVDialect, id: int) -> str | None:
    return dialect.sections.name(id) or None


def _decorations(dialect: SPIRVDialect, id: int) -> list[Record] | None:
    sections = dialect.sections
    of_members = (note for note in sections.notes(id) if "MemberDecorate" in note.opcode)
    return [*sections.decorations(id), *of_members] or None


def _type(dialect: SPIRVDialect, id: int) -> ir.Type | None:
    meaning = dialect.sections.definition(id) and dialect.ids.meaning(id)
    return meaning if isinstance(meaning, ir.Type) else None


def _constant(dialect: SPIRVDialect, id: int) -> ir.Value | None:
    record = dialect.sections.definition(id)
    return dialect.ids.value(id) if record and record.opcode.startswith("OpConstant") else None


INSTRUCTION_TO_BLOCK = _View("instruction-to-block", _block)
ID_TO_FUNCTION = _View("id-to-function", _function)
NAMES = _View("names", _name)
DECORATIONS = _View("decorations", _decorations)
TYPES = _View("types", _type)
CONSTANTS = _View("constants", _constant)


class DebugInfo:
    """Where instructions come from in the source. An id of 0 stands for none."""

    def __init__(self, dialect: SPIRVDialect) -> None:
        self._dialect = dialect

    def scope(self, instruction: ir.Instruction | ir.DebugRecord) -> int:
        """The id of the function or lexical block that it is in."""
        return _scope_operand(instruction, 1)

    def inlined_at(self, instruction: ir.Instruction | ir.DebugRecord) -> int:
        """The id of the `DebugInlinedAt` for the call that it was inlined through."""
        return _scope_operand(instruction, 2)

    def declarations(self, id: int) -> list[ir.DebugRecord]:
        """Each `DebugDeclare` of a local variable or a parameter."""
        variable = self._dialect.ids.meaning(checked_id(id))
        mentions = variable.mentions if isinstance(variable, ir.LocalValue) else ()
        return [note for note in mentions if note.kind == "declare"]


def _scope_operand(instruction: ir.Instruction | ir.DebugRecord, index: int) -> int:
    if isinstance(instruction, int):
        raise TypeError(f"{instruction} is an id; give context.definition({instruction})")
    marker = location_of(instruction).scope
    return marker.ids[index] if marker and index < len(marker.ids) else 0


class DebugInfoAnalysis(Analysis[DebugInfo]):
    """The scopes of instructions, and the declarations of variables."""

    name = "debug-info"
    level = Level.MODULE
    is_checked = False

    def run(self, module: ir.Module, analyses: AnalysisManager) -> DebugInfo:
        return DebugInfo(dialect_of(module))
