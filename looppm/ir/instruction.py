"""Instructions: one class for every operation of every dialect.

`opcodes` gives the operands of each neutral operation. Whatever else a dialect needs to write the
instruction back is in `details` and `metadata`, which are immutable, so copies can share them.

Invariant: every edit goes through a method or property here, which keeps use lists and
predecessor lists right and advances the function's `version`. That is why `operands` and `blocks`
are tuples. A block's instructions form a doubly linked list, so moving one takes constant time.

Edits also tell the dialect, which drops the promises that they may have made false. Each assumes
the worst unless the caller says more.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Final

from looppm.core.errors import ContractError
from looppm.ir import latches
from looppm.ir.constants import Poison
from looppm.ir.debug import DebugRecord
from looppm.ir.effects import Effects
from looppm.ir.types import Type
from looppm.ir.values import LocalValue, Value, checked_value

if TYPE_CHECKING:
    from looppm.ir.annotations import Annotations, MetadataNode
    from looppm.ir.attributes import Attributes
    from looppm.ir.block import Block

NO_FLAGS: frozenset[str] = frozenset()


class Instruction(LocalValue):
    """An operation, and the value it yields."""

    __slots__ = (
        "_flags",
        "_original",
        "_position",
        "_predicate",
        "alignment",
        "blocks",
        "debug_records",
        "details",
        "element_type",
        "metadata",
        "next",
        "opcode",
        "operands",
        "parent",
        "previous",
    )

    def __init__(
        self,
        opcode: str,
        type: Type,
        operands: Iterable[Value] = (),
        blocks: Iterable[Block] = (),
        *,
        name: str = "",
        flags: frozenset[str] = NO_FLAGS,
        predicate: str = "",
        element_type: Type | None = None,
        alignment: int | None = None,
        details: Any = None,
        metadata: Any = None,
    ) -> None:
        LocalValue.__init__(self, type, name)
        self.opcode: Final = opcode
        """The operation, such as "add" or "br"."""
        self.operands = tuple(operands)
        """The values it reads, as a tuple."""
        self.blocks = tuple(blocks)
        """A terminator's targets, or a phi's predecessors, as a tuple."""
        self.element_type = element_type
        """What an alloca holds or a getelementptr steps over, or the signature of a call."""
        self.alignment = alignment
        """That of a load, store or alloca in bytes, or None for the type's own."""
        self.details = details
        """What only the dialect understands about it. A pass may copy or compare this."""
        self.metadata = metadata
        """What the dialect keeps with it, such as its source line."""
        self.debug_records: tuple[DebugRecord, ...] = ()
        """The debug records that stand just before it."""
        self.parent: Block | None = None
        """The block it is in, or None if it was erased or is not yet inserted."""
        self.previous: Instruction | None = None
        """The instruction before it in its block, or None."""
        self.next: Instruction | None = None
        """The instruction after it in its block, or None."""
        self._flags = flags
        self._predicate = predicate
        self._position = 0
        self._original: Instruction | None = None  # Of a copy, until that is first inserted.
        self._add_uses(self.operands)

    # What it is

    @property
    def block(self) -> Block:
        """The block it is in. Unlike `parent`, this is never None."""
        if self.parent is None:
            raise ContractError(
                f"the {self.opcode} {self!r} is in no block: it was erased, or not yet inserted"
            )
        return self.parent

    @property
    def is_phi(self) -> bool:
        """Whether it picks its value by the edge that control came along."""
        return self.opcode == "phi"

    @property
    def is_jump(self) -> bool:
        """Whether it is a branch without a condition."""
        return self.opcode == "br" and not self.operands

    @property
    def is_terminator(self) -> bool:
        """Whether it is of a kind that ends a block."""
        return self.opcode in self.block.function.dialect.terminators

    @property
    def successors(self) -> tuple[Block, ...]:
        """The blocks it may branch to, one per edge."""
        return () if self.opcode == "phi" else self.blocks

    @property
    def opcode_text(self) -> str:
        """What a remark calls its operation. Across a bridge, that is the user's own opcode."""
        return self.opcode if self.parent is None else self.block.function.dialect.opcode_text(self)

    @property
    def effects(self) -> Effects:
        """What it may do besides computing its result."""
        return self.block.function.dialect.effects(self)

    @property
    def flags(self) -> frozenset[str]:
        """Words that refine the opcode, such as "nsw" or "volatile"."""
        return self._flags

    @flags.setter
    def flags(self, flags: Iterable[str]) -> None:
        self._flags = frozenset(flags)
        self._note_edit()

    @property
    def predicate(self) -> str:
        """The relation that a comparison tests, such as "slt"."""
        return self._predicate

    @predicate.setter
    def predicate(self, predicate: str) -> None:
        self._predicate = predicate
        self._note_edit()

    def comes_before(self, other: Instruction) -> bool:
        """Whether it precedes `other`, which is in the same block."""
        self.block._number_instructions()
        return self._position < other._position

    # Attributes and metadata

    @property
    def attributes(self) -> Attributes:
        """The `Attributes` of a call site, without the callee's. They can be assigned."""
        return self._annotations.attributes(self)

    @attributes.setter
    def attributes(self, attributes: Attributes) -> None:
        self._annotations.set_attributes(self, attributes)
        self._note_edit()

    @property
    def result_attributes(self) -> Attributes:
        """The `Attributes` that a call gives to its result. They can be assigned."""
        return self._annotations.result_attributes(self)

    @result_attributes.setter
    def result_attributes(self, attributes: Attributes) -> None:
        self._annotations.set_result_attributes(self, attributes)
        self._note_edit()

    def argument_attributes(self, index: int) -> Attributes:
        """The `Attributes` that a call gives to an argument. The first is at 0."""
        return self._annotations.argument_attributes(self, index)

    def set_argument_attributes(self, index: int, attributes: Attributes) -> None:
        """Give an argument of a call these `attributes` instead."""
        self._annotations.set_argument_attributes(self, index, attributes)
        self._note_edit()

    @property
    def attachments(self) -> dict[str, MetadataNode]:
        """A new dictionary of its metadata, by kinds such as "tbaa"."""
        return dict(self._annotations.attachments(self))

    def attach(self, kind: str, node: MetadataNode | None) -> None:
        """Make `node` its metadata of that `kind`, or remove that with None."""
        self._annotations.attach(self, kind, node)
        self._note_edit()

    @property
    def branch_weights(self) -> tuple[int, ...] | None:
        """How often a terminator goes to each of its `blocks`, if known. They can be assigned."""
        weights = self.block.function.dialect.branch_weights(self)
        return None if weights is None else tuple(weights)

    @branch_weights.setter
    def branch_weights(self, weights: Sequence[int] | None) -> None:
        if not weights:
            self.attach("prof", None)
            return
        count = len(self.successors)
        if len(weights) != count or not all(0 <= weight < 1 << 32 for weight in weights):
            raise ValueError(f"this {self.opcode} needs {count} weights of 32 bits, not {weights}")
        self.attach("prof", self.block.function.module.add_metadata("branch_weights", *weights))

    @property
    def _annotations(self) -> Annotations:
        return self.block.function.dialect.annotations

    # Operands and edges

    def set_operands(self, operands: Iterable[Value]) -> None:
        """Read `operands` instead."""
        operands = tuple(operands)
        self._remove_uses(self.operands)
        self.operands = operands
        self._add_uses(operands)
        self._note_edit()

    def set_operand(self, index: int, value: Value) -> None:
        """Read `value` in place of the operand at `index`."""
        checked_value(value)
        operands = list(self.operands)
        self._remove_uses((operands[index],))
        operands[index] = value
        self.operands = tuple(operands)
        self._add_uses((value,))
        self._note_edit()

    def replace_operand(self, old: Value, new: Value) -> None:
        """Read `new` wherever this instruction reads `old`."""
        operands, count, index = list(self.operands), self.operands.count(old), -1
        for _ in range(count):
            index = self.operands.index(old, index + 1)
            operands[index] = new
        if count:
            self._remove_uses([old] * count)
            self.operands = tuple(operands)
            self._add_uses([new] * count)
            self._note_edit()

    def set_blocks(self, blocks: Iterable[Block]) -> None:
        """Set a terminator's targets or a phi's predecessors. No phi elsewhere changes."""
        blocks = tuple(blocks)
        if self.parent is not None and not self.is_phi:
            latches.follow_edges(self.parent, blocks, is_whole_edit=False)
            self.parent.function.dialect.note_retargeting(self, blocks)
        self._set_blocks(blocks)

    def _set_blocks(self, blocks: Iterable[Block]) -> None:
        """`set_blocks`, for an edit that sees to weights and hints itself."""
        blocks = tuple(blocks)
        self._count_edges(-1)
        self.blocks = blocks
        self._count_edges(+1)
        self._note_edit()

    def replace_block(self, old: Block, new: Block) -> None:
        """Name `new` wherever `blocks` names `old`. No phi elsewhere changes."""
        self.set_blocks(new if block is old else block for block in self.blocks)

    # Phis

    @property
    def incoming(self) -> Iterator[tuple[Value, Block]]:
        """A phi's entries: each value, with the predecessor it comes from."""
        return zip(self.operands, self.blocks, strict=True)

    def value_from(self, predecessor: Block) -> Value:
        """What a phi yields when control comes from `predecessor`."""
        return self.operands[self.blocks.index(predecessor)]

    def set_value_from(self, predecessor: Block, value: Value) -> None:
        """Make a phi yield `value` when control comes from `predecessor`, adding the entry."""
        if predecessor in self.blocks:
            self.set_operand(self.blocks.index(predecessor), value)
            return
        self.operands += (value,)
        self.blocks += (predecessor,)
        self._add_uses((value,))
        self._note_edit()

    def set_incoming(self, entries: Iterable[tuple[Value, Block]]) -> None:
        """Replace all of a phi's entries."""
        entries = list(entries)
        self.set_operands(value for value, _ in entries)
        self.set_blocks(block for _, block in entries)

    def remove_incoming(self, predecessor: Block) -> None:
        """Drop a phi's entry for `predecessor`."""
        index = self.blocks.index(predecessor)
        self._remove_uses((self.operands[index],))
        self.operands = self.operands[:index] + self.operands[index + 1 :]
        self.blocks = self.blocks[:index] + self.blocks[index + 1 :]
        self._note_edit()

    # Placing, copying and erasing

    def move_before(self, position: Instruction, *, is_speculated: bool = True) -> None:
        """Put it just before `position`, taking it out of its old place if it has one.

        It loses the promises that may have held only there, such as `!noundef`. Say
        `is_speculated=False` if it runs only when it would have run anyway.
        """
        if position is not self:
            position.block.insert(self, before=position, is_speculated=is_speculated)

    def copy(self) -> Instruction:
        """An instruction with the same operands and fields, in no block and without records.

        Inserting it counts as a move from the place of the original, unless it goes next to that.
        """
        copy = Instruction(
            self.opcode,
            self.type,
            self.operands,
            self.blocks,
            name=self.name,
            flags=self._flags,
            predicate=self._predicate,
            element_type=self.element_type,
            alignment=self.alignment,
            details=self.details,
            metadata=self.metadata,
        )
        copy._original = self
        return copy

    def derive_from(self, model: Instruction, *others: Instruction) -> None:
        """Inherit what stays true of the `model` whose work it does, such as the source line.

        A memset or copy takes the alignments of the writer and then the reader that it starts at.
        """
        (self.parent or model.block).function.dialect.note_derived(self, (model, *others))

    def drop_promises(self) -> None:
        """Forget all that it promises about its operands and result, such as `nsw` or a range."""
        self.block.function.dialect.note_merged(self, Instruction(self.opcode, self.type))

    def become(self, model: Instruction) -> None:
        """Do what `model` does, keeping type, place and users. Neither is a branch."""
        self.opcode = model.opcode  # type: ignore[misc]  # Nothing else may change it.
        self.blocks, self._flags, self._predicate = model.blocks, model.flags, model.predicate
        self.element_type, self.alignment = model.element_type, model.alignment
        self.details, self.metadata = model.details, model.metadata
        self.set_operands(model.operands)

    def replace_all_uses_with(self, replacement: Value) -> None:
        """Make every user and debug record refer to `replacement` instead.

        If that is the same operation on the same operands, it keeps only the promises of both. If
        it is a new instruction in the same block, it is derived from this one.
        """
        if isinstance(replacement, Instruction) and replacement is not self and self.parent:
            is_new = replacement.metadata is None and not replacement.users
            if replacement.opcode == self.opcode and {*replacement.operands} == {*self.operands}:
                self.parent.function.dialect.note_merged(replacement, self)
            if is_new and replacement.parent is self.parent:
                replacement.derive_from(self)
        if self.parent:
            self.parent.function.dialect.note_replaced(self, replacement)
        super().replace_all_uses_with(replacement)

    def replace_with(self, replacement: Value) -> None:
        """Give its users `replacement` instead, as `replace_all_uses_with` does, and erase it."""
        self.replace_all_uses_with(replacement)
        self.erase()

    def merge_into(self, kept: Instruction) -> None:
        """Replace it with `kept`, which equals it unless a promise of `kept` is false.

        `kept` loses the promises that this one does not make about equal operands.
        """
        if kept.opcode == self.opcode:
            self.block.function.dialect.note_merged(kept, self)
        else:
            kept.drop_promises()
        self.replace_with(kept)

    def erase(self) -> None:
        """Take it out of the function for good. Nothing else may be using it."""
        for user in self._users:
            if user is not self:
                raise ContractError(
                    f"cannot erase {self!r} while the {user.opcode} {user!r} uses it; "
                    "call replace_with(value) instead, or erase its users first"
                )
        if self.parent is not None:
            self.parent._unlink(self)
        self._remove_uses(self.operands)
        self.operands = ()
        for record in self.mentions:
            record.replace_operand(self, Poison(self.type))

    def _add_uses(self, operands: Iterable[Value]) -> None:
        for operand in operands:
            if isinstance(operand, LocalValue):
                users = operand._users
                users[self] = users.get(self, 0) + 1

    def _remove_uses(self, operands: Iterable[Value]) -> None:
        for operand in operands:
            if isinstance(operand, LocalValue):
                users = operand._users
                if users[self] == 1:
                    del users[self]
                else:
                    users[self] -= 1

    def _count_edges(self, change: int) -> None:
        source = self.parent
        if source is None:
            return
        for target in self.successors:
            edges = target._predecessors
            edges[source] = edges.get(source, 0) + change
            if not edges[source]:
                del edges[source]

    def _note_edit(self) -> None:
        if self.parent is not None:
            self.parent.function.version += 1
