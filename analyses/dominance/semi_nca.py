"""Immediate dominators by the Semi-NCA algorithm, the one that LLVM uses.

Number the nodes in depth-first preorder. The *semidominator* of a node is the smallest node with
a path to it that otherwise passes through larger nodes only: the highest point of the search tree
from which the tree path can be bypassed.

1. From the largest node down, find each semidominator from those of the nodes already done.
2. From the smallest node up, the immediate dominator is the nearest common ancestor, in the
   dominator tree so far, of the node's search parent and its semidominator.

The iterative algorithm of the textbooks is shorter, but quadratic on deep loop nests. See
Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems" (2005), section 2.3.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from looppm.analyses.orders import Search, depth_first_search


def immediate_dominators(
    search: Search, predecessors: Mapping[Any, Iterable[Any]]
) -> dict[Any, Any]:
    """Map each node that `search` reached, in reverse postorder, to its immediate dominator."""
    semidominators = _semidominators(search, predecessors)
    dominators = search.parents.copy()
    for node in range(1, len(dominators)):
        dominator = dominators[node]
        while dominator > semidominators[node]:
            dominator = dominators[dominator]
        dominators[node] = dominator
    nodes, numbers = search.preorder, search.numbers
    result = {node: nodes[dominators[numbers[node]]] for node in reversed(search.postorder)}
    result[nodes[0]] = None
    return result


def immediate_dominators_from(root: Any, predecessors: Mapping[Any, list[Any]]) -> dict[Any, Any]:
    """The same for a graph that is given only by the predecessors of each of its nodes."""
    successors: dict[Any, list[Any]] = {node: [] for node in predecessors}
    for node, sources in predecessors.items():
        for source in sources:
            successors[source].append(node)
    return immediate_dominators(depth_first_search(root, successors.__getitem__), predecessors)


def _semidominators(search: Search, predecessors: Mapping[Any, Iterable[Any]]) -> list[int]:
    numbers = search.numbers
    semidominators = search.parents.copy()
    # The finished nodes form a forest. Each has a link to some ancestor, and knows the smallest
    # semidominator on the path that the link jumps over, its own included.
    links = search.parents.copy()
    smallest = search.parents.copy()
    for node in range(len(links) - 1, 0, -1):
        best = semidominators[node]
        for predecessor in predecessors[search.preorder[node]]:
            candidate = numbers.get(predecessor, node)
            if candidate > node:
                if links[candidate] > node:
                    _compress(candidate, node, links, smallest)
                candidate = smallest[candidate]
            if candidate < best:
                best = candidate
        semidominators[node] = smallest[node] = best
    return semidominators


def _compress(start: int, unfinished: int, links: list[int], smallest: list[int]) -> None:
    """Link `start`, and each finished node above it, straight to the first unfinished one."""
    path = []
    while links[start] > unfinished:
        path.append(start)
        start = links[start]
    for node in reversed(path):
        above = links[node]
        smallest[node] = min(smallest[node], smallest[above])
        links[node] = links[above]
