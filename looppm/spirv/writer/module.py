"""From a module to records.

Invariant: writing changes nothing. New ids and declarations go into a draft that is then thrown
away, so printing a module between passes has no effect on what is written in the end.

The functions are written first, since they decide what must be declared and which ids are left.
A name, decoration or piece of debug information refers weakly: if its target has been erased, it
is left out, or gets `DebugInfoNone` instead. One whose target never existed is kept as it came.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import filterfalse
from typing import TYPE_CHECKING

from looppm import ir
from looppm.spirv.ids import Ids
from looppm.spirv.records import Header, Operand, Record
from looppm.spirv.sections import GROUP_DECORATIONS, SECTIONS, section_of, without_targets
from looppm.spirv.writer.functions import FunctionWriter

if TYPE_CHECKING:
    from looppm.spirv.dialect import SPIRVDialect

_WEAK_SECTIONS = ("entry_points", "execution_modes", "names", "annotations")


def module_records(dialect: SPIRVDialect) -> tuple[Header, list[Record]]:
    """The header and the instructions of the dialect's module."""
    module, draft = dialect.module, dialect.ids.draft()
    code: list[Record] = []
    for function in sorted(module.functions.values(), key=lambda each: each.entry is not None):
        code += FunctionWriter(function, draft, dialect.version).records()
    records: list[Record] = []
    for name in SECTIONS:
        records += code if name == "trailer" else ()
        records += (*dialect.sections[name], *draft.sections[name])
    variables = set(module.globals.values())
    records = [each for each in records if not _is_erased_variable(each, dialect.ids, variables)]
    records = list(_WeakReferences(records, draft).settled())
    return Header(dialect.version, dialect.generator, draft.bound), records


def _is_erased_variable(record: Record, ids: Ids, variables: set[ir.GlobalValue]) -> bool:
    if record.opcode != "OpVariable":
        return False
    variable = ids.meaning(record.id)
    return isinstance(variable, ir.GlobalVariable) and variable not in variables


class _WeakReferences:
    def __init__(self, records: list[Record], ids: Ids) -> None:
        self._records = records
        self._ids = ids
        self._written = {record.id for record in records}
        self._nones: dict[Operand, Operand] = {}

    def settled(self) -> Iterable[Record]:
        """The records, none of which refers weakly to what has been erased."""
        for record in self._records:
            if record.debug_name == "DebugInfoNone":
                self._nones.setdefault(record.operands[0], Operand("Id", record.id))
            if is_weak(record) and any(map(self._is_gone, record.operands)):
                yield from self._repaired(record)
            else:
                yield record

    def _is_gone(self, operand: Operand) -> bool:
        id = int(operand.value) if operand.kind == "Id" else 0
        return id != 0 and id not in self._written and self._ids.meaning(id) is not None

    def _repaired(self, record: Record) -> Iterator[Record]:
        operands = record.operands
        if self._is_gone(operands[1] if record.opcode == "OpEntryPoint" else operands[0]):
            return
        if record.debug_name:
            source = operands[0]
            if source not in self._nones:
                none = (source, Operand(operands[1].kind, "DebugInfoNone"))
                self._nones[source] = Operand("Id", id := self._ids.fresh())
                yield Record("OpExtInst", record.type_id, id, none)
            kept = [self._nones[source] if self._is_gone(each) else each for each in operands]
            yield replace(record, operands=tuple(kept))
        elif record.opcode == "OpEntryPoint":
            yield replace(record, operands=tuple(filterfalse(self._is_gone, operands)))
        elif record.opcode in GROUP_DECORATIONS:
            remaining = without_targets(record, self._is_gone)
            if len(remaining) > 1:
                yield replace(record, operands=remaining)


def is_weak(record: Record) -> bool:
    """Whether `record` only says something about the ids that it mentions, and can do without."""
    is_note = section_of(record.opcode) in _WEAK_SECTIONS or record.opcode == "OpLine"
    return is_note or bool(record.debug_name)
