"""Dominance frontiers: where the dominance of a block ends.

B is in the frontier of A if A dominates a predecessor of B, but does not strictly dominate B. In a
diamond, the join is the frontier of each arm. A variable that some blocks assign needs phis in
their *iterated* frontier: their frontiers, the frontiers of those, and so on. With edges reversed,
the frontier of a block is the branches that it is control dependent on.

See Cytron and others, "Efficiently Computing Static Single Assignment Form and the Control
Dependence Graph" (1991), and Sreedhar and Gao, "A Linear Time Algorithm for Placing Phi-Nodes"
(1995).
"""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Any

from looppm.analyses.dominance.dominators import DominatorTree


def dominance_frontiers(domtree: DominatorTree) -> dict[Any, list[Any]]:
    """The frontier of each reachable block. Together they can be quadratic in size."""
    frontiers: dict[Any, list[Any]] = {block: [] for block in domtree}
    for block in domtree:
        for dominator in dominators_ending_at(domtree, block, domtree.graph.predecessors[block]):
            frontiers[dominator].append(block)
    return frontiers


def dominators_ending_at(
    domtree: DominatorTree, block: Any, predecessors: Iterable[Any]
) -> Iterator[Any]:
    """The blocks that have `block` in their frontier, found by walking up from its predecessors."""
    seen = {domtree.immediate_dominator(block)}
    for dominator in predecessors:
        while dominator not in seen:
            yield dominator
            seen.add(dominator)
            dominator = domtree.immediate_dominator(dominator)


def iterated_frontier(domtree: DominatorTree, blocks: Iterable[Any]) -> list[Any]:
    """Where assignments in `blocks` meet other values. It lists no frontier, and so stays fast."""
    depth, arrivals = domtree.tree.depth, count()
    # The deepest go first: what lies below one has then nothing more to tell the blocks above it.
    roots = sorted((-depth(block), next(arrivals), block) for block in blocks if block in domtree)
    found: dict[Any, None] = {}
    visited = set()
    while roots:
        *_, root = heappop(roots)
        pending = [root]
        while pending:
            if (block := pending.pop()) in visited:
                continue
            visited.add(block)
            pending += domtree.children(block)
            for target in domtree.graph.successors[block]:
                if depth(target) <= depth(root) and target not in found:
                    found[target] = None
                    heappush(roots, (-depth(target), next(arrivals), target))
    return list(found)
