"""Folding branches whose outcome is certain, and merging the straight lines that this leaves.

Each edit first asks the dialect, since structured control flow may need a block or an edge to stay.
After one that changes edges, a loop pass reports the edited blocks to `updater.sync`.
"""

from collections.abc import Iterable

from looppm.ir import Block, Poison
from looppm.ir.cleanup import jump_instead, known_successor

__all__ = ["fold_terminator", "foldable_successor", "merge_into_predecessors", "sole_predecessor"]


def foldable_successor(block: Block) -> Block | None:
    """Where the branch or switch that ends `block` always goes, if it may become a jump there."""
    terminator = block.terminator
    if not terminator.operands or (target := known_successor(terminator)) is None:
        return None
    return target if block.function.dialect.structure.can_jump_instead(block, target) else None


def fold_terminator(block: Block) -> bool:
    """Turn a branch or switch whose outcome is certain into a jump. This changes edges."""
    if (target := foldable_successor(block)) is not None:
        jump_instead(block, target)
    return target is not None


def sole_predecessor(block: Block) -> Block | None:
    """The block that `block` can be appended to: its only predecessor, if that just jumps here."""
    if len(block.predecessors) != 1 or block.is_address_taken:
        return None
    (predecessor,) = block.predecessors
    if not predecessor.terminator.is_jump or predecessor is block:
        return None
    return predecessor if block.function.dialect.structure.can_append(block, predecessor) else None


def merge_into_predecessors(blocks: Iterable[Block]) -> list[Block]:
    """Merge each block that has a `sole_predecessor`, and return the blocks that grew.

    List each line from its top, or its instructions move several times. This changes edges.
    """
    # The phis that follow are renamed once at the end, since many lines may lead to the same one.
    tails: dict[Block, Block] = {}
    for block in blocks:
        if (predecessor := sole_predecessor(block)) is None:
            continue
        for phi in block.phis:
            phi.replace_with(Poison(phi.type) if phi.operands[0] is phi else phi.operands[0])
        predecessor.absorb(block)
        tails[predecessor] = tails.pop(block, block)
    heads = {tail: head for head, tail in tails.items()}
    for successor in dict.fromkeys(each for head in tails for each in head.successors):
        for phi in successor.phis:
            phi.set_blocks(heads.get(source, source) for source in phi.blocks)
    return list(tails)
