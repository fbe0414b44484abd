"""The metadata of inlined code.

A location keeps its line and its scope in the callee, and gains the call as its `inlinedAt`. If it
has one already, from an earlier inlining, the call goes at the end of that chain:

    line 3 in @leaf, inlined at line 7 in @middle, inlined at line 12 in @main

Some nodes stand for one thing in one run of the callee: a loop, an assignment, an alias scope. Each
copy of the code gets its own, or a promise about one call would be taken to hold between two.
"""

from looppm.ir import DebugRecord, InlinedBody, Instruction, OpaqueConstant
from looppm.llvm import intrinsics, loop_hints, syntax
from looppm.llvm.details import RecordDetails, heading_of
from looppm.llvm.metadata import MetadataTable, attached, line_zero, with_attachment

_ABOUT_THE_CALL_STACK = ("!callsite", "!memprof")
_ASSIGNMENT = 3
"""Which field of a `#dbg_assign` identifies its store."""


def move_metadata(body: InlinedBody) -> None:
    """Make the copied code describe itself as inlined at the call."""
    mover, slots = _Mover(body), set(body.slots)
    for instruction in body.instructions():
        mover.move(instruction, is_slot=instruction in slots)


class _Mover:
    """Copies each node once."""

    def __init__(self, body: InlinedBody) -> None:
        self._table: MetadataTable = body.callee.module.details.metadata
        self._table.has_garbage = True
        self._copies: dict[str, str] = {}
        self._has_own_lines = attached(heading_of(body.callee).metadata, "!dbg") is not None
        self._site: str | None = None
        """Where the call is. Without that, the code loses its debug information."""
        if scope := attached(heading_of(body.call.block.function).metadata, "!dbg"):
            self._site = attached(body.call.metadata, "!dbg") or self._table.add(line_zero(scope))
            # Two calls on one line are told apart by the identity of this node.
            text = self._table.text(self._site).removeprefix("distinct").lstrip()
            self._inlined_at = self._table.add(f"distinct {text}")

    def move(self, instruction: Instruction, *, is_slot: bool) -> None:
        """Move all that hangs on `instruction`."""
        if instruction.metadata:
            pairs = ((kind, self._attachment(kind, node)) for kind, node in instruction.metadata)
            instruction.metadata = tuple((kind, node) for kind, node in pairs if node) or None
        needs_line = instruction.opcode in syntax.CALLS or not (self._has_own_lines or is_slot)
        if self._site and needs_line and not attached(instruction.metadata, "!dbg"):
            instruction.metadata = with_attachment(instruction.metadata, "!dbg", self._site)
        if instruction.debug_records:
            instruction.debug_records = tuple(filter(self._move_record, instruction.debug_records))
        match instruction.operands:
            case [callee, OpaqueConstant(type, str(scopes))] if (
                intrinsics.base_name(callee) == "experimental.noalias.scope.decl"
            ):
                instruction.set_operand(1, OpaqueConstant(type, self._scope_list(scopes)))

    def _attachment(self, kind: str, node: str) -> str | None:
        match kind:
            case "!dbg":
                return self._location(node)
            case "!llvm.loop":
                return self._loop(node)
            case "!DIAssignID":
                return self._assignment(node) if self._site else None
            case "!alias.scope" | "!noalias":
                return self._scope_list(node)
        return None if kind in _ABOUT_THE_CALL_STACK else node

    def _move_record(self, record: DebugRecord) -> bool:
        """Return whether the record can stay."""
        details: RecordDetails = record.details
        location = details.location and self._location(details.location)
        if not location:
            record.set_operands(())
            return False
        fields = list(details.fields)
        if record.kind == "assign" and isinstance(assignment := fields[_ASSIGNMENT], str):
            fields[_ASSIGNMENT] = self._assignment(assignment)
        record.details = details._replace(fields=tuple(fields), location=location)
        return True

    def _location(self, start: str) -> str | None:
        if self._site is None:
            return None
        chain: dict[str, list[str]] = {}
        node: str | None = start
        while node is not None and node not in self._copies and node not in chain:
            fields = self._table.operands(node)
            chain[node] = [each for each in fields if not each.startswith("inlinedAt:")]
            links = (each.partition(":")[2] for each in fields if each.startswith("inlinedAt:"))
            node = next(map(str.strip, links), None)
        parent = self._copies.get(node or "", self._inlined_at)
        for node, fields in reversed(chain.items()):
            prefix = "distinct " if self._table.text(node).startswith("distinct") else ""
            text = f"{prefix}!DILocation({', '.join(fields)}, inlinedAt: {parent})"
            parent = self._copies[node] = self._table.add(text)
        return self._copies[start]

    def _loop(self, loop: str) -> str:
        if loop not in self._copies:
            self._copies[loop] = loop_hints.relocated(loop, self._table, self._location)
        return self._copies[loop]

    def _assignment(self, node: str) -> str:
        if node not in self._copies:
            self._copies[node] = self._table.add("distinct !DIAssignID()")
        return self._copies[node]

    def _scope_list(self, scopes: str) -> str:
        copies = map(self._scope, self._table.operands(scopes))
        return self._table.add(f"!{{{', '.join(copies)}}}")

    def _scope(self, scope: str) -> str:
        """A scope is its identity, its domain and perhaps a name. A domain has no second node."""
        if scope not in self._copies:
            domains = self._table.operands(scope)[1:2]
            for domain in domains:
                if domain not in self._copies:
                    self._copies[domain] = self._table.add_distinct([])
            self._copies[scope] = self._table.add_distinct([self._copies[e] for e in domains])
        return self._copies[scope]
