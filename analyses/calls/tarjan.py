"""Strongly connected components, in the order in which LLVM finds them.

Algorithm: Tarjan's (1972). A depth-first search gives each node a *low link*, the earliest node
that it can reach among those not yet in a component. A node that is its own low link closes a
component: itself, and all that finished since it was entered.

networkx finds the same components, but in its own order, and the order decides which pass sees
which function first.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)


def strongly_connected(
    roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> list[list[Node]]:
    """The components that `roots` reach, each after those it leads to, and in reverse postorder."""
    search = _Search(successors)
    for root in roots:
        if root not in search.numbers:
            search.run_from(root)
    return search.components


class _Search(Generic[Node]):
    def __init__(self, successors: Callable[[Node], Iterable[Node]]) -> None:
        self.components: list[list[Node]] = []
        self.numbers: dict[Node, int] = {}
        self._successors = successors
        self._low_links: dict[Node, int] = {}
        """Only for the nodes that are in no component yet."""
        self._finished: list[Node] = []
        self._path: list[tuple[Node, Iterator[Node], int]] = []

    def run_from(self, root: Node) -> None:
        self._enter(root)
        while self._path:
            node, remaining, _ = self._path[-1]
            for successor in remaining:
                if successor not in self.numbers:
                    self._enter(successor)
                    break
                self._reach(node, successor)
            else:
                self._leave()

    def _enter(self, node: Node) -> None:
        self.numbers[node] = self._low_links[node] = len(self.numbers)
        self._path.append((node, iter(self._successors(node)), len(self._finished)))

    def _reach(self, node: Node, other: Node) -> None:
        if other in self._low_links:
            self._low_links[node] = min(self._low_links[node], self._low_links[other])

    def _leave(self) -> None:
        node, _, start = self._path.pop()
        self._finished.append(node)
        if self._low_links[node] < self.numbers[node]:
            self._reach(self._path[-1][0], node)
            return
        self.components.append(self._finished[start:][::-1])
        del self._finished[start:]
        for member in self.components[-1]:
            del self._low_links[member]
