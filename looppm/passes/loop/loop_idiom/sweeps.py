"""Finding the sweeps of a loop: writes that, iteration by iteration, cover memory without a gap.

    p[i].x = 0      4 bytes at {p,+,8}
    p[i].y = 0      4 bytes at {p + 4,+,8}      together, 8 bytes at {p,+,8}: a sweep

Each store, memset or copy is first described as a `Write`. Fills with the same byte are joined
where one starts just as another ends. What is then as wide as its step is a sweep.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from looppm.analyses import Loop
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.core.remarks import Declined
from looppm.ir import (
    AggregateConstant,
    ArrayType,
    DataLayout,
    FloatConstant,
    FloatType,
    Instruction,
    IntegerConstant,
    IntegerType,
    NamedStructType,
    NullConstant,
    PointerType,
    StructType,
    Type,
    Value,
    VectorType,
)
from looppm.loops.standard import StandardAnalyses

BYTE = IntegerType(8)


class Stream(NamedTuple):
    """An address that `access` uses, and that moves by `step` in each iteration."""

    access: Instruction
    pointer: Value
    start: Expression
    step: Expression


class Write(NamedTuple):
    """In each iteration, `writers` put `size` bytes at `target`: one byte repeated, or a copy."""

    writers: tuple[Instruction, ...]
    target: Stream
    size: Expression
    """An exact expression."""
    contents: Value | Stream

    @property
    def direction(self) -> int:
        """1 if it sweeps upward, -1 if downward, and 0 if it leaves gaps or overlaps itself."""
        step = self.target.step
        size = self.size.truncated(step.width or 0)
        return 1 if step == size else -1 if step == -size else 0


def describe(writer: Instruction, loop: Loop, standard: StandardAnalyses) -> Write:
    """What a store, memset, memcpy or memmove does. Declines unless it is a fill or a copy."""
    is_store = writer.opcode == "store"
    target = _stream(writer, writer.operands[1 if is_store else 0], loop, standard)
    if target is None:
        raise Declined("its address does not move by a fixed step")
    size = _size_of(writer, standard.scalar_evolution)
    if size is None or not size.is_invariant_in(loop):
        raise Declined("it does not write a fixed number of plain bytes")

    value, contents = writer.operands[0 if is_store else 1], None
    if writer.opcode in ("memcpy", "memmove"):
        contents = _stream(writer, value, loop, standard)
    elif is_invariant(value, loop):
        if (byte := _repeated_byte(value)) is None:
            raise Declined("its value is not one byte repeated")
        return Write((writer,), target, size, byte)
    elif is_store and isinstance(value, Instruction) and value.opcode == "load":
        contents = _stream(value, value.operands[0], loop, standard)
    if contents is None or contents.step != target.step:
        raise Declined("its value is neither invariant nor read from an address that moves in step")
    return Write((writer,), target, size, contents)


def join_neighbors(writes: Iterable[Write]) -> Iterator[Write]:
    """`writes`, with each run of adjacent fills as one, up to the width of their step."""
    rows: dict[object, list[Write]] = {}
    for write in writes:
        if write.direction or isinstance(write.contents, Stream) or write.size.constant is None:
            yield write
        else:
            row = write.contents, write.target.step, write.target.start - _offset(write)
            rows.setdefault(row, []).append(write)
    for members in rows.values():
        run, *others = sorted(members, key=_offset)
        for write in others:
            if not run.direction and _offset(write) - _offset(run) == run.size.constant:
                run = run._replace(writers=run.writers + write.writers, size=run.size + write.size)
            else:
                yield run
                run = write
        yield run


def _offset(write: Write) -> int:
    return write.target.start.constant_term


def _stream(
    access: Instruction, pointer: Value, loop: Loop, standard: StandardAnalyses
) -> Stream | None:
    address = standard.induction.variable(pointer, loop)
    if address is None or address.step.constant == 0:
        return None
    return Stream(access, pointer, address.start, address.step)


def _size_of(writer: Instruction, evolution: ScalarEvolution) -> Expression | None:
    if writer.opcode != "store":
        return evolution.exact(writer.operands[2], is_signed=False)
    layout, type = writer.block.function.dialect.layout, writer.operands[0].type
    size = layout.stored_size(type)
    return Expression.number(size) if size and _is_plain_bytes(type, layout) else None


def _is_plain_bytes(type: Type | None, layout: DataLayout) -> bool:
    """Whether `type` has no fraction of a byte, and no pointer that a collector must see stored."""
    match type:
        case IntegerType(width) | FloatType(_, width):
            return width % 8 == 0
        case PointerType():
            return layout.index_width(type) is not None
        case ArrayType(member) | VectorType(member):
            return _is_plain_bytes(member, layout)
        case NamedStructType(_, body):
            return _is_plain_bytes(body, layout)
        case StructType(fields):
            return all(_is_plain_bytes(field, layout) for field in fields)
    return False


def _repeated_byte(value: Value) -> Value | None:
    """The byte that all of `value` consists of, if there is one."""
    match value:
        case NullConstant():
            return IntegerConstant(BYTE, 0)
        case IntegerConstant(type=type, value=bits) | FloatConstant(type, bits):
            distinct = set(bits.to_bytes(type.width // 8))
            return IntegerConstant(BYTE, bits) if len(distinct) == 1 else None
        case AggregateConstant(_, members):
            candidates = set(map(_repeated_byte, members))
            return candidates.pop() if len(candidates) == 1 else None
    return value if value.type == BYTE else None
