"""Basic blocks: straight-line code that is entered at the top and left at the bottom.

Invariant: a finished block is some phis, then other instructions, then one terminator. Its
`predecessors` are the blocks whose terminators name it, and each phi has one entry for each of
them, however many edges come from there.

Debug records mark a place in the block, so they stay when the instruction they hang on leaves.
"""

from __future__ import annotations

from collections.abc import Iterator, KeysView
from typing import TYPE_CHECKING, Any

from looppm.core.errors import ContractError
from looppm.ir.debug import DebugRecord
from looppm.ir.instruction import Instruction
from looppm.ir.types import LABEL
from looppm.ir.values import LocalValue

if TYPE_CHECKING:
    from looppm.ir.function import Function


class Block(LocalValue):
    """Iterating gives its instructions, and the one just yielded may be moved or erased.

    `Function.add_block` makes one. `details` belongs to the dialect.
    """

    __slots__ = (
        "_is_numbered",
        "_predecessors",
        "_trailing_records",
        "details",
        "first",
        "function",
        "is_address_taken",
        "last",
        "next",
        "previous",
    )

    def __init__(self, function: Function, name: str = "") -> None:
        super().__init__(LABEL, name)
        self.function = function
        """The function it belongs to."""
        self.details: Any = None
        """What only the dialect understands about it. A pass may copy or compare this."""
        self.is_address_taken = False
        """Whether the program refers to it other than by a branch, so that it must stay."""
        self.first: Instruction | None = None
        """Its first instruction, or None if it is empty."""
        self.last: Instruction | None = None
        """Its last instruction, or None if it is empty."""
        self.previous: Block | None = None
        """The block before it in its function, or None."""
        self.next: Block | None = None
        """The block after it in its function, or None."""
        self._predecessors: dict[Block, int] = {}
        self._is_numbered = False
        # Records that lost the last instruction wait here for the one that replaces it.
        self._trailing_records: tuple[DebugRecord, ...] = ()

    def __iter__(self) -> Iterator[Instruction]:
        """Each instruction in order. The one just yielded may be moved or erased."""
        instruction = self.first
        while instruction is not None:
            following = instruction.next
            yield instruction
            instruction = following

    def __reversed__(self) -> Iterator[Instruction]:
        """Each instruction, last first. The one just yielded may be moved or erased."""
        instruction = self.last
        while instruction is not None:
            preceding = instruction.previous
            yield instruction
            instruction = preceding

    @property
    def is_erased(self) -> bool:
        """Whether it has been taken out of its function."""
        return self.previous is None and self is not self.function.entry

    @property
    def terminator(self) -> Instruction:
        """The last instruction."""
        if self.last is None:
            raise ContractError(f"block {self!r} is empty; end it with a branch or a return")
        return self.last

    @property
    def phis(self) -> list[Instruction]:
        """The phis it starts with."""
        phis = []
        instruction = self.first
        while instruction is not None and instruction.opcode == "phi":
            phis.append(instruction)
            instruction = instruction.next
        return phis

    @property
    def insertion_point(self) -> Instruction | None:
        """The first instruction that ordinary code may precede, or None if there is none."""
        leaders = self.function.dialect.leaders
        instruction = self.first
        while instruction is not None and instruction.opcode in leaders:
            instruction = instruction.next
        return instruction

    @property
    def successors(self) -> tuple[Block, ...]:
        """The blocks it may branch to, one per edge."""
        last = self.last
        return () if last is None or last.opcode == "phi" else last.blocks

    @property
    def predecessors(self) -> KeysView[Block]:
        """The blocks that may branch here, each once. Copy it before editing edges."""
        return self._predecessors.keys()

    def edge_count_from(self, predecessor: Block) -> int:
        """How many of the edges that leave `predecessor` come here."""
        return self._predecessors.get(predecessor, 0)

    def insert(
        self,
        instruction: Instruction,
        before: Instruction | None = None,
        *,
        is_speculated: bool = True,
    ) -> Instruction:
        """Put `instruction` before another, or at the end, taking it out of its old place.

        `is_speculated` is as for `Instruction.move_before`.
        """
        original = instruction._original
        home = (original or instruction).parent
        self._link(instruction, before)
        if home is None and original is None:
            return instruction  # It is new, so it has made no promises anywhere else.
        dialect = self.function.dialect
        if original is not None:
            dialect.note_copied({original: instruction})
            is_beside = original in (instruction.previous, instruction.next)
            if is_beside and instruction.operands == original.operands:
                return instruction  # It runs just where its original does.
        is_control = instruction.is_phi or instruction.opcode in dialect.terminators
        if not is_control and (is_speculated or home is not self):
            dialect.note_hoisted(instruction, is_speculated=is_speculated)
        return instruction

    def _link(self, instruction: Instruction, before: Instruction | None = None) -> None:
        """Insert `instruction` without telling the dialect."""
        instruction._original = None
        if instruction.parent is not None:
            instruction.parent._unlink(instruction)
        previous = self.last if before is None else before.previous
        instruction.parent, instruction.previous, instruction.next = self, previous, before
        if previous is None:
            self.first = instruction
        else:
            previous.next = instruction
        if before is not None:
            before.previous = instruction
        else:
            self.last = instruction
            if self._trailing_records and instruction.opcode not in self.function.dialect.leaders:
                instruction.debug_records = self._trailing_records + instruction.debug_records
                self._trailing_records = ()
        if instruction.blocks:
            instruction._count_edges(+1)
        self._is_numbered = False
        self.function.version += 1

    def absorb(self, successor: Block) -> None:
        """Replace its jump by the code of `successor`, which has no other predecessor and no phis.

        That block is erased. The phis after it still name it, and are for the caller to rename.
        """
        self.function.dialect.structure.note_appending(successor, self)
        self.terminator.erase()
        self.take_instructions_from(successor.first or successor.terminator)
        self.function.erase_blocks([successor])

    def take_instructions_from(self, start: Instruction) -> None:
        """Move `start` and all after it to the end of this block, with their records."""
        source, moving = start.block, []
        for instruction in reversed(source):
            moving.append((instruction, instruction.debug_records))
            instruction.debug_records = ()
            if instruction is start:
                break
        for instruction, records in reversed(moving):
            self._link(instruction)
            instruction.debug_records += records

    def _unlink(self, instruction: Instruction) -> None:
        if instruction.blocks:
            instruction._count_edges(-1)
        previous, following = instruction.previous, instruction.next
        if previous is None:
            self.first = following
        else:
            previous.next = following
        if following is None:
            self.last = previous
            self._trailing_records = instruction.debug_records + self._trailing_records
        else:
            following.previous = previous
            following.debug_records = instruction.debug_records + following.debug_records
        instruction.debug_records = ()
        instruction.parent = instruction.previous = instruction.next = None
        self.function.version += 1

    def _number_instructions(self) -> None:
        if not self._is_numbered:
            for position, instruction in enumerate(self):
                instruction._position = position
            self._is_numbered = True
