"""Copying a region of a function.

Copies refer to copies where their originals referred to something inside the region, and to the
same things as the originals otherwise. Everything is copied first and connected afterward, so the
order of the blocks does not matter and cycles need no special care.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from looppm.ir.block import Block
from looppm.ir.constants import Poison
from looppm.ir.function import Function
from looppm.ir.instruction import Instruction
from looppm.ir.types import VOID
from looppm.ir.values import LocalValue

__all__ = ["copy_blocks", "copy_instruction", "copy_instructions", "drop_stale_entries", "remap"]

_LONGEST_NAME = 48


def copy_blocks(blocks: Iterable[Block], suffix: str, before: Block | None) -> dict[Any, Any]:
    """Copy `blocks`, and return the copy of each block and instruction.

    An edge that leaves the copy carries the copies of its values to the phis outside. Nothing
    enters the copy yet, but its phis keep their entries for the blocks that enter the original,
    ready for those edges to be redirected; `drop_stale_entries` removes the rest.
    """
    blocks = list(blocks)
    function = (before or blocks[0]).function
    copies: dict[Any, Any] = {}
    for block in blocks:
        copies[block] = function.add_block(
            _name_of_copy(block.name or f"bb{block.number or ''}", suffix), before
        )
        copies[block].details = block.details
        for instruction in block:
            copies[instruction] = copy_instruction(instruction, suffix)
    for block in blocks:
        for instruction in block:
            remap(copies[instruction], copies)
            copies[block]._link(copies[instruction])
        for successor in dict.fromkeys(block.successors):
            for phi in () if successor in copies else successor.phis:
                value = phi.value_from(block)
                phi.set_value_from(copies[block], copies.get(value, value))
    function.dialect.note_copied(copies)
    return copies


def copy_instructions(
    instructions: Iterable[Instruction], block: Block, copies: dict[Any, Any], suffix: str = ""
) -> None:
    """Copy straight-line code to the end of `block`, which is to run it instead on some paths.

    The copies go before any terminator there. They refer to what `copies` maps their operands to,
    and are added to it.
    """
    end = block.last if block.last is not None and block.last.is_terminator else None
    made = {}
    for instruction in instructions:
        copy = made[instruction] = copy_instruction(instruction, suffix)
        remap(copy, copies)
        copies[instruction] = copy
        block._link(copy, end)
    block.function.dialect.note_copied(made)


def copy_into(
    function: Function,
    code: Mapping[Block, Sequence[Instruction]],
    jumps: Mapping[Block, Block],
    copies: dict[Any, Any],
    before: Block | None,
) -> list[Block]:
    """Copy a body into `function` for inlining, and add each block and instruction to `copies`.

    That has a value for each parameter already. A block among `jumps` gets a jump to its target
    there for a terminator. The dialect is not told, since its `Inlining` sees the whole edit.
    """
    for block, instructions in code.items():
        copies[block] = function.add_block(block.name and _name_of_copy(block.name, ".i"), before)
        for instruction in instructions:
            copies[instruction] = copy_instruction(instruction, ".i")
    for block, target in jumps.items():
        branch = copies[block.terminator]
        jump = copies[block.terminator] = Instruction("br", VOID, blocks=[target])
        jump.derive_from(block.terminator)
        jump.debug_records = branch.debug_records
        branch.set_operands(())
    for block, instructions in code.items():
        for copy in map(copies.__getitem__, instructions):
            for record in copy.debug_records:  # It may mention what has been left out.
                record.set_operands(
                    Poison(each.type)
                    if isinstance(each, LocalValue) and each not in copies
                    else each
                    for each in record.operands
                )
            remap(copy, copies)
            copies[block]._link(copy)
    return [copies[block] for block in code]


def place_copy(copy: Instruction, before: Instruction) -> None:
    """Move what `copy_into` has made to its final place. It keeps its promises and its line."""
    before.block._link(copy, before)


def copy_instruction(instruction: Instruction, suffix: str = "") -> Instruction:
    """A copy with its own debug records, in no block."""
    copy = instruction.copy()
    copy.name = instruction.name and _name_of_copy(instruction.name, suffix)
    copy.debug_records = tuple(record.copy() for record in instruction.debug_records)
    return copy


def _name_of_copy(name: str, suffix: str) -> str:
    """Copies of copies would get ever longer names, so a long one starts over from its stem."""
    return (name if len(name) < _LONGEST_NAME else name.partition(".")[0]) + suffix


def remap(instruction: Instruction, replacements: Mapping[Any, Any]) -> None:
    """Make `instruction` and its debug records refer to the replacements of what they refer to."""
    instruction.set_operands(replacements.get(each, each) for each in instruction.operands)
    if instruction.blocks:
        instruction.set_blocks(replacements.get(each, each) for each in instruction.blocks)
    for record in instruction.debug_records:
        record.set_operands(replacements.get(each, each) for each in record.operands)


def drop_stale_entries(blocks: Iterable[Block]) -> None:
    """Remove the phi entries of `blocks` that name a block which is not a predecessor."""
    for block in blocks:
        for phi in block.phis:
            if len(phi.blocks) != len(block.predecessors):
                phi.set_incoming(entry for entry in phi.incoming if entry[1] in block.predecessors)
