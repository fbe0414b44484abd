"""Debug information for code that has moved to a new function.

Every location, block and variable has a chain of parents that ends at a *subprogram*, and LLVM
insists that this is the subprogram of the function that uses it. So the new function gets one of
its own, and each chain that the code uses is copied to end there. Lines and names stay as they are.

The parent of an inlined location is the call that it was inlined at. Its scope and its variables
belong to the callee, and are shared.
"""

import re

from looppm.ir import DebugRecord, Function, Instruction
from looppm.llvm import loop_hints
from looppm.llvm.details import RecordDetails, heading_of
from looppm.llvm.metadata import MetadataTable, attached, line_zero, with_attachment
from looppm.llvm.names import quote_string

_PARAMETER_NUMBER = re.compile(r",\s*arg:\s*\d+")


def move_debug_information(old: Function, new: Function) -> None:
    """Make the code of `new`, which came from `old`, describe itself as part of `new`."""
    subprogram = attached(heading_of(old).metadata, "!dbg")
    if subprogram is None:
        return
    table: MetadataTable = old.module.details.metadata
    own = _add_subprogram(new.name, subprogram, table)
    new.details.metadata = (("!dbg", own),)
    mover = _Mover(table, subprogram, own)
    for instruction in new.instructions():
        mover.move(instruction)


def _add_subprogram(name: str, model: str, table: MetadataTable) -> str:
    shared = {key: table.field(model, key) for key in ("file", "line", "scopeLine", "unit")}
    fields = {
        "name": quote_string(name),
        "scope": shared["file"],
        **shared,
        "type": table.add(f"!DISubroutineType(types: {table.add('!{null}')})"),
        "flags": "DIFlagArtificial",
        "spFlags": "DISPFlagLocalToUnit | DISPFlagDefinition",
        "keyInstructions": "true" if "keyInstructions: true" in table.text(model) else None,
    }
    text = ", ".join(f"{key}: {value}" for key, value in fields.items() if value)
    return table.add(f"distinct !DISubprogram({text})")


class _Mover:
    """Copies nodes from under the `old` subprogram to under the `new` one, each once."""

    def __init__(self, table: MetadataTable, old: str, new: str) -> None:
        self._table = table
        self._nowhere = line_zero(new)
        self._copies = {old: new}
        self._loops: dict[str, str] = {}

    def move(self, instruction: Instruction) -> None:
        """Move all that hangs on `instruction`."""
        # A store and the record of its assignment may now be in different functions.
        metadata = with_attachment(instruction.metadata, "!DIAssignID", None)
        if location := attached(metadata, "!dbg"):
            metadata = with_attachment(metadata, "!dbg", self._location(location))
        if loop := attached(metadata, "!llvm.loop"):
            metadata = with_attachment(metadata, "!llvm.loop", self._loop(loop))
        instruction.metadata = metadata
        instruction.debug_records = tuple(filter(self._move_record, instruction.debug_records))

    def _move_record(self, record: DebugRecord) -> bool:
        """Return whether the record can stay."""
        if record.kind == "assign":
            _forget_assignment(record)
        details: RecordDetails = record.details
        position = 0 if record.kind == "label" else len(details.fields) - 2
        variable, location = details.fields[position], details.location
        if location and isinstance(variable, str) and not self._table.field(location, "inlinedAt"):
            variable = self._copy(variable)
        location = location and self._copy(location)
        if variable is None or location is None:
            record.set_operands(())
            return False
        fields = (*details.fields[:position], variable, *details.fields[position + 1 :])
        record.details = details._replace(fields=fields, location=location)
        return True

    def _location(self, location: str) -> str:
        return self._copy(location) or self._table.add(self._nowhere)

    def _loop(self, loop: str) -> str:
        if loop not in self._loops:
            self._loops[loop] = loop_hints.relocated(loop, self._table, self._location)
        return self._loops[loop]

    def _copy(self, start: str) -> str | None:
        """The copy of a node, or None if its parents do not lead to the old subprogram."""
        table, node = self._table, start
        chain: dict[str, tuple[str, str]] = {}
        while node not in self._copies:
            link = "inlinedAt" if table.field(node, "inlinedAt") else "scope"
            parent = table.field(node, link)
            if parent is None or node in chain:
                return None
            chain[node] = link, parent
            node = parent
        for node, (link, parent) in reversed(chain.items()):
            text = re.sub(
                rf"\b{link}:\s*{parent}\b", f"{link}: {self._copies[parent]}", table.text(node)
            )
            # What was a parameter of the old function is an ordinary variable of the new one.
            self._copies[node] = table.add(_PARAMETER_NUMBER.sub("", text))
        return self._copies[start]


def _forget_assignment(record: DebugRecord) -> None:
    """Keep the value, variable and expression, and drop what ties the record to a store."""
    details: RecordDetails = record.details
    address_count = details.fields[3:].count(None)
    record.set_operands(record.operands[: len(record.operands) - address_count])
    record.kind, record.details = "value", details._replace(fields=details.fields[:3])
