"""What the SPIR-V dialect keeps in the `details` and `metadata` of the SSA core's objects.

object                      field     holds
--------------------------  --------  -------------------------------------------------------
function                    details   `Heading`
block                       details   the terminators that may name it: see `constructs`
"br" and "switch"           details   `Merge`, or None; set it with `constructs.set_merge`
"load" and "store"          details   the bits of the memory access that no flag covers, or None
SPIR-V's own instructions   details   `Literals`, or None
any instruction             metadata  `Metadata`, or None
debug record                details   `DebugNote`
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from looppm.ir import Block, Constant, Instruction, Type
from looppm.spirv.records import Operand, Record, id_operands

Literals = tuple[Operand | None, ...]
"""The operands up to the last literal, with None wherever the next of `operands` goes."""


class Heading(NamedTuple):
    """What comes before a function's first block."""

    records: tuple[Record, ...]
    """`OpFunction` and its parameters, with any lines before and among them."""

    @property
    def line(self) -> Record | None:
        """The `OpLine` that is in force when the first block starts."""
        lines = [each for each in self.records if each.opcode in ("OpLine", "OpNoLine")]
        return lines[-1] if lines and lines[-1].opcode == "OpLine" else None


class Merge(NamedTuple):
    """`OpLoopMerge` or `OpSelectionMerge`. Its blocks are not successors, and are not used."""

    block: Block
    continue_target: Block | None
    """None for a selection."""
    control: tuple[Operand, ...]
    """The mask of hints, and the operands that its bits bring."""


class Location(NamedTuple):
    """The markers that are in force at an instruction. All that one marker covers share it."""

    scope: Record | None = None
    """`DebugScope`."""
    line: Record | None = None
    """`OpLine`."""
    debug_line: Record | None = None
    """`DebugLine`."""


NOWHERE = Location()


class Spelling(NamedTuple):
    """Which of several equal ways the input chose to write an instruction.

    It counts only as long as the instruction still has this type and can have this opcode.
    """

    opcode: str
    type: Type
    type_id: int
    constants: tuple[tuple[Constant, int] | None, ...] = ()
    """For each id operand of the record: the constant that it stood for, with the id; or None."""
    weights: tuple[Operand, ...] = ()
    """How likely each way of a conditional branch is."""


class Metadata(NamedTuple):
    """What can be dropped without changing the meaning of an instruction."""

    location: Location = NOWHERE
    spelling: Spelling | None = None
    hints: tuple[tuple[str, int], ...] = ()
    """On the branch of a latch: what passes noted about its loop. It is not written out."""


class DebugNote(NamedTuple):
    """A `DebugDeclare`, `DebugValue` or `DebugFunctionDefinition`, as it was read.

    The operands of the debug record stand in for the value and the indexes of the first two.
    """

    record: Record
    location: Location


def value_ids(note: Record) -> tuple[int, ...]:
    """The value and the indexes of a `DebugDeclare` or `DebugValue`."""
    return (note.ids[2], *note.ids[4:])


def with_values(note: Record, ids: Iterable[int]) -> Record:
    """A copy of a `DebugDeclare` or `DebugValue`, with `ids` for its value and its indexes."""
    value, *indexes = id_operands(ids)
    source, name, variable, _, expression = note.operands[:5]
    return replace(note, operands=(source, name, variable, value, expression, *indexes))


_NO_METADATA = Metadata()


def metadata_of(instruction: Instruction) -> Metadata:
    """Its metadata, which is empty if a pass made it."""
    return instruction.metadata or _NO_METADATA


def merge_of(block: Block) -> Merge | None:
    """The merge instruction of `block`, if it is the header of a loop or a selection."""
    details = block.last and block.last.details
    return details if isinstance(details, Merge) else None
