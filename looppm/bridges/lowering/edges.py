"""Giving edges blocks of their own, in an IR of copies, and moving work onto them.

Copies belong on edges, and a constant for a loop belongs after the test that guards it. So each
edge from a branch to a join gets a block; `ordering` drops those that stay empty.

A value that only one phi takes, along one edge, may then be computed on that edge. The other paths
no longer pay for it, and the phi's old value is dead by then, so the two can share a variable.

An IR of phis gets a block only on a back edge whose phi is also read along the branch's other edge.
Many back ends assign phis before the branch, which would lose that value.
"""

from looppm.bridges.lowering.coalescing import LiveRanges
from looppm.bridges.lowering.maker import LegalFunction
from looppm.ir import Block, Instruction

_SAFE_TO_DELAY = frozenset({"add", "sub", "mul", "offset", "fadd", "fsub", "fmul", "and", "or"})


def split_edges(legal: LegalFunction) -> None:
    """Afterward, a block with phis is entered only by jumps."""
    sources: dict[tuple[Block, Block], Block] = {}
    for source in legal.function.blocks:
        branch = source.terminator
        if branch.opcode == "jump":
            continue
        joins = (b for b in dict.fromkeys(branch.blocks) if len(b.predecessors) > 1 or b.phis)
        edges = {target: _block_on_edge(legal, source, target) for target in joins}
        branch.set_blocks(edges.get(target, target) for target in branch.blocks)
        sources |= {(source, target): edge for target, edge in edges.items()}
    for block in legal.function.blocks:
        for phi in block.phis:
            phi.set_blocks([sources.get((source, block), source) for source in phi.blocks])
            _delay_operands(phi, legal)


def split_overwriting_edges(legal: LegalFunction) -> None:
    """Afterward, no phi's old value is needed once a branch to its block has been reached."""
    ranges = LiveRanges(legal)
    edges: dict[tuple[Block, Block], None] = {}
    for target in legal.function.blocks:
        branching = [each for each in target.predecessors if each.terminator.opcode != "jump"]
        for phi in target.phis if branching else ():
            live = ranges.of(phi).keys() - {target}
            edges |= {(b, target): None for b in branching if not live.isdisjoint(b.successors)}
    for source, target in edges:
        edge = _block_on_edge(legal, source, target)
        source.terminator.replace_block(target, edge)
        for phi in target.phis:
            phi.replace_block(source, edge)


def _block_on_edge(legal: LegalFunction, source: Block, target: Block) -> Block:
    legal.block = legal.add_block(f"to.{target.name}", legal.edge_frequencies[source, target])
    legal.jump(target)
    return legal.block


def _delay_operands(phi: Instruction, legal: LegalFunction) -> None:
    for value, edge in phi.incoming:
        if not isinstance(value, Instruction) or value.opcode not in _SAFE_TO_DELAY:
            continue
        if [*edge.predecessors] != [value.block] or not value.has_one_use:
            continue
        # Work on an edge that was empty costs a jump, unless the edge can fall through.
        if legal.bridge.falls_through or _may_be_read_after(phi, value):
            value.move_before(edge.terminator, is_speculated=False)


def _may_be_read_after(phi: Instruction, value: Instruction) -> bool:
    """If so, the two could not share a variable, and the edge would need a copy anyway."""
    for user in phi.users:
        if user.is_phi or user.block not in (phi.block, value.block):
            return True
        if user.block is value.block and value.comes_before(user):
            return True
    return False
