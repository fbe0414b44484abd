"""From a function of the SSA core to records.

SPIR-V has rules of order that the SSA core lacks, and they are met here, without editing the
function: a block comes after its dominators, variables start the entry block, and no extended
instruction comes before a phi or a variable. Markers are written wherever the location changes.
A merge block or continue target must exist even if unreachable, so an erased one gets a stub.
"""

from collections.abc import Iterator
from dataclasses import replace

from looppm import ir
from looppm.analyses.dominance.semi_nca import immediate_dominators
from looppm.analyses.dominance.tree import Tree
from looppm.analyses.orders import depth_first_search
from looppm.spirv.constructs import back_edge_block
from looppm.spirv.details import (
    NOWHERE,
    DebugNote,
    Heading,
    Location,
    merge_of,
    metadata_of,
    with_values,
)
from looppm.spirv.ids import Ids
from looppm.spirv.reader.functions import MARKERS
from looppm.spirv.records import Operand, Record, id_operands
from looppm.spirv.writer.instructions import InstructionWriter

_VARIABLES = ("alloca", "OpVariable", "OpUntypedVariableKHR")


class FunctionWriter:
    """Writes one function."""

    def __init__(self, function: ir.Function, ids: Ids, version: tuple[int, int]) -> None:
        self._function = function
        self._ids = ids
        self._instructions = InstructionWriter(ids, version)
        self._dominators = _dominator_tree(function)
        self._location = NOWHERE
        self._used_ids: set[int] = set()
        latches = ((block, back_edge_block(block)) for block in function.blocks)
        self._lost_latches = {block: latch for block, latch in latches if latch and latch.is_erased}
        """For each loop whose back edge has been erased, the block whose stub will have it."""

    def records(self) -> Iterator[Record]:
        """All from its heading to `OpFunctionEnd`."""
        heading = self._function.details or self._new_heading()
        yield from heading.records
        self._location = Location(line=heading.line)
        blocks = _in_dominance_order(self._function.blocks, self._dominators)
        for block in blocks:
            yield self._label(block)
            yield from self._block(block)
            self._location = NOWHERE
        yield from self._stubs(blocks)
        yield Record("OpFunctionEnd")

    def _stubs(self, blocks: list[ir.Block]) -> Iterator[Record]:
        named = (each for merge in map(merge_of, blocks) if merge for each in merge[:2] if each)
        headers = {latch: header for header, latch in self._lost_latches.items()}
        for block in dict.fromkeys(each for each in named if each.is_erased):
            yield self._label(block)
            if block in headers:
                yield Record("OpBranch", operands=id_operands([self._ids.id_of(headers[block])]))
            else:
                yield Record("OpUnreachable")

    def _new_heading(self) -> Heading:
        function, id_of = self._function, self._ids.id_of
        operands = (Operand("FunctionControl", 0), Operand("Id", id_of(function.signature)))
        first = Record("OpFunction", id_of(function.signature.result), id_of(function), operands)
        rest = (
            Record("OpFunctionParameter", id_of(each.type), id_of(each))
            for each in function.arguments
        )
        return Heading((first, *rest))

    def _label(self, block: ir.Block) -> Record:
        return Record("OpLabel", id=self._ids.id_of(block))

    def _block(self, block: ir.Block) -> Iterator[Record]:
        if block is self._function.entry:
            for variable in self._function.instructions():
                if variable.opcode in _VARIABLES:
                    yield from self._instruction(variable, is_leader=True)
        notes: list[ir.DebugRecord] = []
        for instruction in block:
            notes += instruction.debug_records
            if instruction.is_phi:
                yield from self._instruction(instruction, is_leader=True)
            elif instruction.opcode not in _VARIABLES:
                for note in notes:
                    yield from self._note(note, instruction)
                notes = []
                yield from self._instruction(instruction)

    def _instruction(self, instruction: ir.Instruction, is_leader: bool = False) -> list[Record]:
        location = metadata_of(instruction).location
        if is_leader:
            location = self._location._replace(line=location.line)
        markers = list(self._markers(location))
        records = self._instructions.records(instruction)
        if instruction.is_phi and (latch := self._lost_latches.get(instruction.block)):
            entry = (ir.Undef(instruction.type), latch)
            records[-1].operands += id_operands(map(self._ids.id_of, entry))
        if instruction.next is None and (merge := merge_of(instruction.block)):
            records.insert(-1, self._instructions.merge(merge))
        return markers + records

    # Debug information

    def _markers(self, location: Location) -> Iterator[Record]:
        if location is self._location:
            return
        location = Location(
            *(each if each and self._is_intact(each) else None for each in location)
        )
        for field, old, new in zip(Location._fields, self._location, location, strict=True):
            if new is not None and new is not old:
                yield self._once_more(new)
            elif new is None and old is not None:
                yield self._clearing(old, MARKERS[field][1])
        self._location = location

    def _clearing(self, marker: Record, name: str) -> Record:
        if marker.opcode == "OpLine":
            return Record(name)
        source, kind = marker.operands[0], marker.operands[1].kind
        return Record("OpExtInst", marker.type_id, self._ids.fresh(), (source, Operand(kind, name)))

    def _note(self, note: ir.DebugRecord, position: ir.Instruction) -> Iterator[Record]:
        details: DebugNote = note.details
        record = details.record
        if note.operands:
            values = [self._available(each, position) for each in note.operands]
            is_address = note.kind == "declare" or isinstance(values[0].type, ir.PointerType)
            if is_address and isinstance(values[0], ir.Undef):
                return
            record = with_values(record, map(self._ids.id_of, values))
        if self._is_intact(record):
            yield from self._markers(details.location)
            yield self._once_more(record)

    def _available(self, value: ir.Value, position: ir.Instruction) -> ir.Value:
        """`value`, unless a pass has erased it or moved it past the record that mentions it."""
        if isinstance(value, ir.Instruction) and value.parent is not None:
            home, block, tree = value.block, position.block, self._dominators
            if home is block:
                is_available = value.comes_before(position)
            else:
                is_reached = home in tree.parents and block in tree.parents
                is_available = tree.is_ancestor(home, block) if is_reached else home in tree.parents
            return value if is_available or value.opcode in _VARIABLES else ir.Undef(value.type)
        return ir.Undef(value.type) if isinstance(value, ir.Poison | ir.Instruction) else value

    def _is_intact(self, record: Record) -> bool:
        return not any(map(self._ids.is_erased, record.ids))

    def _once_more(self, record: Record) -> Record:
        """`record`, with a new id if it has none or has been written before."""
        if record.opcode == "OpLine":
            return record
        if not record.id or record.id in self._used_ids:
            return replace(record, id=self._ids.fresh())
        self._used_ids.add(record.id)
        return record


def _dominator_tree(function: ir.Function) -> Tree[ir.Block]:
    if function.entry is None:
        return Tree({})
    search = depth_first_search(function.entry, lambda block: block.successors)
    return Tree(immediate_dominators(search, {each: each.predecessors for each in search.preorder}))


def _in_dominance_order(blocks: list[ir.Block], dominators: Tree[ir.Block]) -> list[ir.Block]:
    """`blocks` in their own order, except that one which precedes its dominator waits for it."""
    placed: dict[ir.Block, None] = {}
    waiting: dict[ir.Block, list[ir.Block]] = {}
    for block in blocks:
        dominator = dominators.parents.get(block)
        if dominator is not None and dominator not in placed:
            waiting.setdefault(dominator, []).append(block)
            continue
        ready = [block]
        while ready:
            placed[block := ready.pop()] = None
            ready += reversed(waiting.get(block, ()))
    # An unreachable block may use the values of any other, including those that have waited.
    return sorted(placed, key=lambda block: bool(waiting) and block not in dominators.parents)
