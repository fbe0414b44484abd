"""Editing the edges between blocks while keeping phis right.

Think of a phi's entries as values that each edge carries into the block. Whatever happens to an
edge must then happen to its values. A back edge also carries the hints of its loop.
"""

from collections.abc import Collection, Iterable
from itertools import compress, count

from looppm.core.errors import ContractError
from looppm.ir.block import Block
from looppm.ir.builder import Builder
from looppm.ir.instruction import Instruction
from looppm.ir.latches import (
    follow_edges,
    header_closed_by,
    hinted_latches,
    move_loop_hints,
    properties_at,
)
from looppm.ir.types import VOID
from looppm.ir.values import Value

__all__ = [
    "end_with_jump",
    "insert_block",
    "move_loop_hints",
    "redirect_edge",
    "replace_terminator",
    "split_block",
    "values_along",
]

_WIDE = 16


def insert_block(name: str, sources: Iterable[Block], target: Block) -> Block:
    """Send the edges from `sources` to `target` through a new block, and return it.

    Where those edges carried different values to a phi, a phi in the new block merges them first.
    """
    rerouted = dict.fromkeys(sources)
    block = target.function.add_block(name, before=target)
    builder = Builder(block)
    builder.jump(target)
    latches = hinted_latches(rerouted, target)
    for phi in target.phis:
        _merge_entries(phi, rerouted, builder, block)
    for source in rerouted:
        source.terminator._set_blocks(
            block if each is target else each for each in source.successors
        )
    # If edges that enter the loop are among them, the new block is a header and not a latch.
    if latches and (len(rerouted) == 1 or header_closed_by(block) is target):
        move_loop_hints(latches, block)
    target.function.dialect.structure.note_inserted(block)
    return block


def _merge_entries(
    phi: Instruction, sources: Collection[Block], builder: Builder, block: Block
) -> None:
    """Replace the entries of `phi` for `sources` by one for `block`, where `builder` writes."""
    places = list(compress(count(), map(sources.__contains__, phi.blocks)))
    moved = [(phi.operands[place], phi.blocks[place]) for place in places]
    value, first = moved[0]
    if any(other != value for other, _ in moved):
        value = builder.phi(phi.type, moved, phi.name and f"{phi.name}.ph")
    if len(phi.blocks) > _WIDE * len(sources):
        # Thousands of loops may share an exit, and each in turn takes its few entries away.
        phi.set_operand(places[0], value)
        phi.set_blocks((*phi.blocks[: places[0]], block, *phi.blocks[places[0] + 1 :]))
        for _, source in moved[1:]:
            phi.remove_incoming(source)
    else:
        phi.set_incoming(
            (value, block) if source is first else (incoming, source)
            for incoming, source in phi.incoming
            if source is first or source not in sources
        )


def split_block(before: Instruction, name: str) -> Block:
    """Move `before`, and all after it, to a new block that its old block jumps to."""
    block = before.block
    if before.opcode in block.function.dialect.leaders:
        raise ContractError(
            f"cannot split {block!r} before its {before.opcode}, which must stay at the top; "
            "split before block.insertion_point or later"
        )
    rest = block.function.add_block(name, before=block.next)
    rest.take_instructions_from(before)
    for successor in dict.fromkeys(rest.successors):
        for phi in successor.phis:
            phi.replace_block(block, rest)
    Builder(block).jump(rest)
    block.function.dialect.structure.note_split(block, rest)
    return rest


def values_along(source: Block, target: Block) -> list[Value]:
    """What the edge from `source` carries to each phi of `target`."""
    return [phi.value_from(source) for phi in target.phis]


def redirect_edge(source: Block, old: Block, new: Block, values: Iterable[Value] = ()) -> None:
    """Make the edges from `source` to `old` go to `new`, carrying `values` to its phis."""
    for phi, value in zip(new.phis, list(values), strict=True):
        phi.set_value_from(source, value)
    for phi in old.phis:
        phi.remove_incoming(source)
    targets = [new if each is old else each for each in source.successors]
    follow_edges(source, targets, is_whole_edit=True)
    source.terminator.set_blocks(targets)


def replace_terminator(block: Block, terminator: Instruction) -> Instruction:
    """End `block` with `terminator` instead. Phis of the successors it loses forget it.

    It inherits the source line and, if the block still closes its loop, the hints of that loop.
    """
    old, kept = block.terminator, set(terminator.successors)
    for successor in dict.fromkeys(old.successors):
        for phi in () if successor in kept else successor.phis:
            phi.remove_incoming(block)
    if terminator.metadata is None:
        terminator.derive_from(old)
    follow_edges(block, terminator.successors, is_whole_edit=True)
    if properties := properties_at(block):
        block.function.dialect.set_loop_properties(terminator, properties)
    old.erase()
    return block.insert(terminator)


def end_with_jump(block: Block, target: Block) -> None:
    """`replace_terminator` with a jump. Unlike `cleanup.jump_instead`, it keeps the old test."""
    replace_terminator(block, Instruction("br", VOID, blocks=[target]))
