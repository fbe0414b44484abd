"""What memory holds: the earlier instructions that a load's value would come from.

gvn asks in order to replace a load, and dse to find a store that changes nothing.

Algorithm: walk backward from the access until an instruction *supplies* its bytes, as a store or
load of them does, or *clobbers* them by perhaps writing them. Where paths join, follow each. The
address may be computed from a phi, so it is *translated* into the terms of each predecessor:

    loop:
      %i = phi [1, %entry], [%next, %loop]      a[i - 1] is a[0] at the end of %entry,
      %old = load a[%i - 1]                     and a[%next - 1] at the end of %loop,
      store %new, a[%i]                         which the store supplies
      %next = add %i, 1

Invariant: the walk never passes the definition of a value that its address still depends on. So
each question to alias analysis is about one moment, even round a loop.

Each search has a fixed budget, so the time for a function is linear in its accesses.
"""

from typing import NamedTuple

from looppm.analyses import Aliasing, DominatorTree, Location
from looppm.fold import simplify
from looppm.ir import (
    Block,
    Constant,
    FloatConstant,
    FloatType,
    Instruction,
    IntegerConstant,
    IntegerType,
    OpaqueType,
    Type,
    Undef,
    Value,
    accessed_type,
    opcodes,
    zero_of,
)

_MOST_STEPS = 500
"""How many instructions and edges one search may pass."""
_MOST_ACCESSES = 100
"""How many of those it may ask alias analysis about."""
_DEEPEST_ADDRESS = 6
_TRANSLATED = frozenset(
    {"getelementptr", "bitcast", "sext", "zext", "trunc", "add", "sub", "mul", "shl", "and", "or"}
)
_INERT = opcodes.COMPUTATIONS | {"phi", "br", "switch"}


class Supply(NamedTuple):
    """After `origin`, the bytes are those of `value`, from its byte at `offset` on."""

    origin: Instruction
    value: Value
    offset: int = 0


class Join(NamedTuple):
    """What is known along the edges into `block`, the nearest join above an access."""

    block: Block
    supplies: dict[Block, Supply]
    """What memory holds at the end of some blocks. Every path passes one, or a gap."""
    gaps: dict[Block, Value]
    """The predecessors at whose end nothing is known, each with the address there."""


class _UnknownError(Exception):
    """Ends the walk along one edge. It has met a clobber, or has used up its budget."""


class ContentSearch:
    """The search for one load or store. Use it in a `with` statement.

    A translated address is made of instructions that are in no block. Those that have not been
    inserted by the end of the statement are erased.
    """

    def __init__(self, access: Instruction, aliasing: Aliasing, domtree: DominatorTree) -> None:
        self._access, self._aliasing, self._domtree = access, aliasing, domtree
        self._dialect = access.block.function.dialect
        self._type = accessed_type(access)
        self._location = self._dialect.pointers.location_of(access)
        self._steps = self._accesses = 0
        self._drafts: list[Instruction] = []

    def __enter__(self) -> "ContentSearch":
        return self

    def __exit__(self, *_: object) -> None:
        for draft in reversed(self._drafts):
            if draft.parent is None:
                draft.erase()

    def run(self, *, most_gaps: int = 0) -> Supply | Join | None:
        """The one supply on the way from the nearest join, or those before it; None if unknown."""
        block, start, pointer = self._access.block, self._access.previous, self._location.pointer
        try:
            while (supply := self._scan(start, pointer)) is None and len(block.predecessors) == 1:
                (predecessor,) = block.predecessors
                pointer = self._translate(pointer, block, predecessor)
                block, start = predecessor, predecessor.last
            return supply or self._search_edges(block, pointer, most_gaps)
        except _UnknownError:
            return None

    # Across blocks

    def _search_edges(self, block: Block, pointer: Value, most_gaps: int) -> Join | None:
        self._spend(len(block.predecessors))
        join = Join(block, {}, {})
        addresses = {each: self._translate(pointer, block, each) for each in block.predecessors}
        visited: dict[Block, Value] = {}
        for predecessor, address in addresses.items():
            trial = dict(visited)
            try:
                join.supplies.update(self._search_from(predecessor, address, trial, block, pointer))
                visited = trial
            except _UnknownError:
                join.gaps[predecessor] = address
                if len(join.gaps) > most_gaps:
                    return None
        # The end of a block can stand for only one address.
        return join if join.supplies and visited.keys().isdisjoint(join.gaps) else None

    def _search_from(
        self, start: Block, address: Value, visited: dict[Block, Value], join: Block, wanted: Value
    ) -> dict[Block, Supply]:
        """The supplies on all paths to the end of `start`. The top of `join` holds `wanted`."""
        supplies, pending = {}, [(start, address)]
        for block, pointer in pending:
            if block in visited:
                self._require_same(pointer, visited[block])
                continue
            visited[block] = pointer
            if block not in self._domtree:
                raise _UnknownError
            if supply := self._scan(block.last, pointer):
                supplies[block] = supply
            elif block is join:
                self._require_same(pointer, wanted)
            elif block.predecessors:
                self._spend(len(block.predecessors))
                pending += [(e, self._translate(pointer, block, e)) for e in block.predecessors]
            else:
                raise _UnknownError
        return supplies

    def _require_same(self, pointer: Value, other: Value) -> None:
        if self._aliasing.distance(pointer, other) != 0:
            raise _UnknownError

    def _translate(self, value: Value, block: Block, predecessor: Block, depth: int = 0) -> Value:
        """What `value` of `block` will be, as seen at the end of `predecessor`."""
        if not isinstance(value, Instruction) or value.parent not in (block, None):
            return value
        self._spend(1)
        if value.is_phi:
            return value.value_from(predecessor)
        if value.opcode not in _TRANSLATED or depth > _DEEPEST_ADDRESS:
            raise _UnknownError
        operands = tuple(self._translate(e, block, predecessor, depth + 1) for e in value.operands)
        if value.parent is None and operands == value.operands:
            return value
        if simpler := simplify(value, operands):
            return simpler
        draft = Instruction(value.opcode, value.type, name=value.name)
        draft.become(value)
        draft.set_operands(operands)
        self._drafts.append(draft)
        return draft

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS or self._accesses > _MOST_ACCESSES:
            raise _UnknownError

    # Within a block

    def _scan(self, instruction: Instruction | None, pointer: Value) -> Supply | None:
        """The nearest supply from `instruction` up to the top of its block."""
        location = self._location._replace(pointer=pointer)
        while instruction is not None:
            self._spend(1)
            if instruction.opcode not in _INERT and (supply := self._visit(instruction, location)):
                return supply
            instruction = instruction.previous
        return None

    def _visit(self, instruction: Instruction, location: Location) -> Supply | None:
        effects = instruction.effects
        self._accesses += effects.touches_memory
        supply = self._fresh(instruction, location)
        if supply is None and not effects.is_ordered:
            supply = self._supplied_by(instruction, location)
        if supply is None and effects.writes and self._aliasing.may_write(instruction, location):
            raise _UnknownError
        return supply

    def _fresh(self, instruction: Instruction, location: Location) -> Supply | None:
        """What an object holds if `instruction` is where its life begins."""
        base = self._aliasing.address_of(location.pointer).base
        is_restarted = instruction.opcode == "lifetime.start" and instruction.operands[0] is base
        if not isinstance(base, Instruction) or not (instruction is base or is_restarted):
            return None
        value = _filled_with(self._dialect.pointers.initial_byte(base), self._type)
        return Supply(instruction, value) if value else None

    def _supplied_by(self, instruction: Instruction, location: Location) -> Supply | None:
        match instruction.opcode, instruction.operands:
            case "load", [pointer] if instruction.type == self._type:
                is_same = self._aliasing.distance(pointer, location.pointer) == 0
                return Supply(instruction, instruction) if is_same else None
            case "store", [value, pointer] if value.type == self._type:
                is_same = self._aliasing.distance(pointer, location.pointer) == 0
                return Supply(instruction, value) if is_same else None
            case "store", [value, pointer] if _is_number(value.type) and _is_number(self._type):
                size = self._dialect.layout.stored_size(value.type) or 0
                offset = self._offset_within(pointer, size, location)
                return None if offset is None else Supply(instruction, value, offset)
            case "memset" | "memcpy" | "memmove", [pointer, _, IntegerConstant(value=size)]:
                offset = self._offset_within(pointer, size, location)
                constant = None if offset is None else self._transferred(instruction, offset)
                return Supply(instruction, constant) if constant else None
        return None

    def _offset_within(self, start: Value, size: int, location: Location) -> int | None:
        offset = self._aliasing.distance(start, location.pointer)
        if offset is None or location.size is None:
            return None
        return offset if 0 <= offset <= size - location.size else None

    def _transferred(self, transfer: Instruction, offset: int) -> Value | None:
        """The constant that a memset, or a copy from a constant, puts at `offset`."""
        if transfer.opcode == "memset":
            return _filled_with(transfer.operands[1], self._type)
        base, start, strides, _ = self._aliasing.address_of(transfer.operands[1])
        if self._access.opcode != "load" or strides or not isinstance(base, Constant):
            return None
        address = self._dialect.pointers.constant_address(base, start + offset, False)
        return address and simplify(self._access, [address])


def _is_number(type: Type) -> bool:
    """Whether it is an integer or a float that fills its bytes, with no padding."""
    return isinstance(type, IntegerType | FloatType) and type.width in (8, 16, 32, 64)


def _filled_with(byte: Value | None, type: Type) -> Constant | None:
    """The constant of `type` each of whose bytes is `byte`."""
    if isinstance(byte, Undef):
        return Undef(type)
    if not isinstance(byte, IntegerConstant):
        return None
    if isinstance(type, IntegerType | FloatType) and _is_number(type):
        bits = int.from_bytes(bytes([byte.value]) * (type.width // 8))
        if isinstance(type, FloatType):
            return FloatConstant(type, bits=bits)
        return IntegerConstant(type, bits)
    return zero_of(type) if byte.value == 0 and not isinstance(type, OpaqueType) else None
