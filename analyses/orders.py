"""Block orders, all from one depth-first search.

The search follows successors in the order the host lists them, so layout plays no part. In
*postorder* a block comes after everything first reached through it. In *reverse postorder* it
comes before its successors, back edges aside, so definitions are met before their uses.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Successors = Callable[[Any], Iterable[Any]]

_RETURN = object()
"""Lies on the stack below the successors of a node, and so comes up when they are done."""


class Search(NamedTuple):
    """What a depth-first search saw."""

    preorder: list[Any]
    postorder: list[Any]
    numbers: dict[Any, int]
    """Each node's position in `preorder`."""
    parents: list[int]
    """By number: the number of the node it was first reached from. The root has 0."""


def depth_first_search(root: Any, successors: Successors) -> Search:
    """Visit everything that `root` reaches in any graph, by way of `successors(node)`."""
    numbers = {root: 0}
    parents = [0]
    postorder = []
    # Flat lists, since an iterator for each node of a long path keeps the garbage collector busy.
    path, pending = [root], [_RETURN, *reversed(tuple(successors(root)))]
    while pending:
        node = pending.pop()
        if node is _RETURN:
            postorder.append(path.pop())
        elif node not in numbers:
            numbers[node] = len(parents)
            parents.append(numbers[path[-1]])
            path.append(node)
            pending.append(_RETURN)
            pending += reversed(tuple(successors(node)))
    return Search(list(numbers), postorder, numbers, parents)


def postorder(host: Any, function: Any) -> list[Any]:
    """The reachable blocks of `function`, each after those first reached through it."""
    entry = host.entry(function)
    if entry is None:
        return []
    return depth_first_search(entry, lambda block: host.successors(function, block)).postorder


def reverse_postorder(host: Any, function: Any) -> list[Any]:
    """The reachable blocks of `function`, each before its successors, back edges aside."""
    return postorder(host, function)[::-1]


def known_blocks(host: Any, function: Any) -> list[Any]:
    """All the blocks if the host lists them, and otherwise those in `reverse_postorder`."""
    if hasattr(host, "blocks"):
        return list(host.blocks(function))
    return reverse_postorder(host, function)
