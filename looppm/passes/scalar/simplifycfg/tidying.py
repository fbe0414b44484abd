"""The rewrites of simplifycfg that remove what plainly does nothing."""

from looppm.ir import Block, Instruction, Value, cleanup
from looppm.passes.scalar.simplifycfg.worklist import BlockWorklist
from looppm.transforms import control_flow


def fold_constant_terminators(work: BlockWorklist) -> None:
    """`br true, %a, %b` becomes `br %a`, and so does `br %c, %a, %a`."""
    for block in work:
        if target := control_flow.foldable_successor(block):
            work.applying(block, f"jumps to {target!r}, where it always went", "branch folded")
            cleanup.jump_instead(block, target, erases_anywhere=True)


def drop_needless_marks(work: BlockWorklist) -> None:
    """In structured control flow, a construct goes when no branch relies on it any more."""
    structure = work.function.dialect.structure
    for block in filter(structure.has_needless_mark, work):
        work.applying(block, "starts no construct any more")
        structure.unmark(block)


def erase_orphans(work: BlockWorklist) -> None:
    """A block goes when its last predecessor has gone."""
    orphans: dict[Block, None] = {}
    for block in work:
        if block is not work.function.entry and all(map(orphans.__contains__, block.predecessors)):
            work.applying(block, "removed, since nothing leads to it")
            orphans[block] = None
    work.function.erase_blocks(orphans)


def fold_phis(work: BlockWorklist) -> None:
    """A phi goes if it has only one value to choose, or if another makes the same choices."""
    for block in work:
        if block.first is None or not block.first.is_phi:
            continue
        if cleanup.fold_trivial_phis(block) | _merge_equal_phis(block):
            work.applying(block, "lost the phis that it did not need")


def _merge_equal_phis(block: Block) -> bool:
    if len(phis := block.phis) < 2:
        return False
    first_with: dict[frozenset[tuple[Value, Block]], Instruction] = {}
    for phi in phis:
        kept = first_with.setdefault(frozenset(phi.incoming), phi)
        if kept is not phi:
            phi.replace_with(kept)
    return len(first_with) < len(phis)


def merge_straight_lines(work: BlockWorklist) -> None:
    """Two blocks become one if the edge between them is the only way out and the only way in."""
    blocks = [block for block in work if control_flow.sole_predecessor(block)]
    for block in blocks:
        work.applying(block, "merged into its predecessor")
    control_flow.merge_into_predecessors(blocks)
