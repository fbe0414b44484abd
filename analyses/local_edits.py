"""Proving that an edit inside a loop has cost it no block, without walking the loop.

A loop may hold thousands of small ones, and a pass may edit each of them. Only a block near the
edit can have lost its way back to the header. So take a *patch* of blocks that holds both ends of
every changed edge, and not the header. Some old path led from there to the header, and the part
after it last left the patch is still as it was. If there is only one way out of the patch, that is
therefore the way, and it is enough that each block of the patch still reaches it.
"""

from itertools import islice
from typing import Any

from looppm.analyses.dominance.dominators import DominatorTree, GraphChange
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.orders import depth_first_search


def leaves_intact(change: GraphChange, loop: Loop, domtree: DominatorTree) -> bool:
    """Whether it is quick to see that `loop`, which `change` lies in, holds all that it touched."""
    patch = _patch(change, loop, domtree)
    if not patch or loop.header in patch:
        return False
    graph = domtree.graph
    ways_out = [
        (source, target)
        for source in patch
        for target in graph.successors[source]
        if target not in patch and target in loop.blocks
    ]
    sources = {source: None for source, _ in ways_out}
    if len(sources) != 1 and len({target for _, target in ways_out}) != 1:
        return False

    def earlier(block: Any) -> list[Any]:
        candidates = sources if block is None else graph.predecessors[block]
        return [each for each in candidates if each in patch]

    return len(depth_first_search(None, earlier).postorder[:-1]) == len(patch)


def _patch(change: GraphChange, loop: Loop, domtree: DominatorTree) -> dict[Any, None]:
    """The touched blocks and the inner loops around them; nothing if `loop` itself is smaller."""
    forest = loop.forest
    inner: dict[Loop, None] = {}
    for block in (*change.touched, *change.removed):
        for each in forest.tree.ancestors(forest.loop_of(block)):
            if each is loop or each in inner:
                break
            inner[each] = None
    nests = forest.tree.preorder(*(each for each in inner if each.parent is loop))
    most = len(loop.own_blocks)
    blocks = list(islice((block for each in nests for block in each.own_blocks), most + 1))
    if len(blocks) > most:
        return {}
    return change.touched | {block: None for block in blocks if block in domtree}
