"""Giving edges blocks of their own, in an IR of copies, and moving work onto them.

Copies belong on edges, and a constant for a loop belongs after the test that guards it. So each
edge from a branch to a join gets a block; `ordering` drops those that stay empty.

A value that only one phi takes, along one edge, is then computed on that edge. The other paths no
longer pay for it, and the phi's old value is dead by then, so the two can share a variable.
"""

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
            _delay_operands(phi)


def _block_on_edge(legal: LegalFunction, source: Block, target: Block) -> Block:
    legal.block = legal.add_block(f"to.{target.name}", legal.edge_frequencies[source, target])
    legal.jump(target)
    return legal.block


def _delay_operands(phi: Instruction) -> None:
    for value, edge in phi.incoming:
        if not isinstance(value, Instruction) or value.opcode not in _SAFE_TO_DELAY:
            continue
        if [*edge.predecessors] == [value.block] and value.has_one_use:
            value.move_before(edge.terminator, is_speculated=False)
