"""Finding natural loops, given dominators.

Take the headers inner first. From a header's latches, walk edges backward until the header is
reached, and collapse everything met into it. An enclosing loop then crosses this one in a single
step, so each edge is walked once however deep the nest is. See Tarjan, "Testing Flow Graph
Reducibility" (1974).
"""

from collections.abc import Callable
from typing import Any

from looppm.analyses.dominance.dominators import DominatorTree


def find_loops(
    domtree: DominatorTree[Any], blocks: list[Any], stand_in: Callable[[Any], Any] | None = None
) -> tuple[list[Any], dict[Any, Any]]:
    """Find the headers among `blocks`, which lists dominators first, and return them in order.

    Also return, for each block met, the header of the innermost loop around it, not counting a
    loop that the block heads itself. `stand_in` collapses loops that are known already.
    """
    predecessors, ranks = domtree.graph.predecessors, domtree.tree.ranks
    headers = []
    enclosing: dict[Any, Any] = {}
    collapsed: dict[Any, Any] = {}
    for header in reversed(blocks):
        pending = []
        for source in predecessors[header]:
            if ranks[source] >= ranks[header] and domtree.tree.is_ancestor(header, source):
                pending.append(source)
        if pending:
            headers.append(header)
        while pending:
            block = pending.pop() if stand_in is None else stand_in(pending.pop())
            if block in collapsed:
                block = _representative(block, collapsed)
            if block != header:
                enclosing[block] = collapsed[block] = header
                pending += predecessors[block]
    return headers[::-1], enclosing


def _representative(block: Any, collapsed: dict[Any, Any]) -> Any:
    """The outermost header that `block` has been collapsed into. Paths are shortened as we go."""
    path = []
    while block in collapsed:
        path.append(block)
        block = collapsed[block]
    for visited in path:
        collapsed[visited] = block
    return block
