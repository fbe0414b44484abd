"""The debug information of inlined code.

Each `DebugScope` keeps its scope in the callee, and names a `DebugInlinedAt` for the call. If it
names one already, from an earlier inlining, the call goes at the end of that chain.
"""

from dataclasses import replace

from looppm.ir import DebugRecord, InlinedBody, IntegerConstant, IntegerType
from looppm.spirv.details import DebugNote, Location, metadata_of
from looppm.spirv.ids import Ids
from looppm.spirv.records import Operand, Record

# These are the positions of the operand that leads to the next call, if there is one.
_IN_A_SCOPE, _IN_A_CALL = 3, 4


def move_debug_information(body: InlinedBody, ids: Ids) -> None:
    """Make the copied code describe itself as inlined at the call."""
    mover = _Mover(body, ids)
    for instruction in body.instructions():
        if instruction.metadata is not None:
            location = mover.location(instruction.metadata.location)
            instruction.metadata = instruction.metadata._replace(location=location)
        instruction.debug_records = tuple(filter(mover.move_record, instruction.debug_records))


class _Mover:
    """Copies each scope and each call once."""

    def __init__(self, body: InlinedBody, ids: Ids) -> None:
        self._ids = ids
        self._site = metadata_of(body.call).location
        self._line = body.callee.dialect.source_line(body.call) or 0
        self._locations: dict[Location, Location] = {}
        self._scopes: dict[Record, Record] = {}
        self._calls: dict[tuple[Operand, ...], Operand] = {}

    def move_record(self, record: DebugRecord) -> bool:
        """Return whether the record can stay. The caller is no definition of the callee."""
        if record.kind == "definition" or self._site.scope is None:
            record.set_operands(())
            return False
        note: DebugNote = record.details
        record.details = DebugNote(replace(note.record, id=0), self.location(note.location))
        return True

    def location(self, old: Location) -> Location:
        """Without a scope at the call, the code has none either."""
        if old not in self._locations:
            site = self._site.scope
            scope = self._scope(old.scope, site) if old.scope and site else site
            # The writer gives an id to a marker that has none. The old one is the callee's.
            line = old.debug_line and replace(old.debug_line, id=0)
            self._locations[old] = old._replace(scope=scope, debug_line=line)
        return self._locations[old]

    def _scope(self, old: Record, site: Record) -> Record:
        if old not in self._scopes:
            call = self._chain(old.operands[_IN_A_SCOPE:], site)
            self._scopes[old] = replace(old, id=0, operands=(*old.operands[:_IN_A_SCOPE], call))
        return self._scopes[old]

    def _chain(self, link: tuple[Operand, ...], site: Record) -> Operand:
        """The copy of the calls from `link` on, which is empty or one id, and then this call."""
        if () not in self._calls:
            source, name, *place = site.operands
            line = Operand("Integer", self._line)
            if name.kind.startswith("NonSemantic"):
                line = Operand("Id", self._ids.id_of(IntegerConstant(IntegerType(32), self._line)))
            operands = (source, Operand(name.kind, "DebugInlinedAt"), line, *place)
            self._calls[()] = self._declare(site, operands)
        chain: dict[tuple[Operand, ...], Record] = {}
        while link not in self._calls and link not in chain:
            if (record := self._ids.declaration(int(link[0].value))) is None:
                break
            chain[link], link = record, record.operands[_IN_A_CALL:]
        parent = self._calls.get(link, self._calls[()])
        for link, record in reversed(chain.items()):
            operands = (*record.operands[:_IN_A_CALL], parent)
            parent = self._calls[link] = self._declare(record, operands)
        return parent

    def _declare(self, model: Record, operands: tuple[Operand, ...]) -> Operand:
        record = self._ids.sections.add(
            Record("OpExtInst", model.type_id, self._ids.fresh(), operands)
        )
        self._ids.define(record)
        return Operand("Id", record.id)
