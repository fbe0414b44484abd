"""An ordered tree that answers "is this an ancestor of that?" quickly, even while it is edited.

Both the dominator tree and the loop forest are one of these. None stands for the parent of roots.

Invariant: each node has a *rank*, greater than its parent's. A walk up from a node can therefore
stop as soon as it passes the rank of the ancestor it is looking for, so questions about nearby
nodes take few steps. Unlike depths, ranks start far apart, which lets an edit repair them nearby
instead of renumbering everything below.

Once the walks since the last edit have cost as much as a traversal, the tree is numbered so that
each subtree is an interval. Until the next edit, every question then takes constant time.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Generic, TypeVar

Node = TypeVar("Node")

_RANK_GAP = 1 << 20
_LONG_REPAIR = 256


class Tree(Generic[Node]):
    """The shape of a dominator tree or a loop forest. None stands for the parent of roots."""

    def __init__(self, parents: dict[Node, Node | None]) -> None:
        """`parents` lists each node after its parent, and siblings in their order."""
        self.parents = parents
        """The parent of each node. Do not edit it."""
        self.ranks = dict(zip(parents, range(0, len(parents) * _RANK_GAP, _RANK_GAP), strict=True))
        """For each node, a number that is greater than its parent's."""
        self._forget_numbering()

    @cached_property
    def _children(self) -> dict[Node | None, dict[Node, None]]:
        children: dict[Node | None, dict[Node, None]] = {None: {}}
        for node, parent in self.parents.items():
            children[node] = {}
            children[parent][node] = None
        return children

    def children(self, node: Node | None) -> Collection[Node]:
        """The nodes directly below `node`, in order."""
        return self._children[node].keys()

    def preorder(self, *roots: Node) -> Iterator[Node]:
        """The subtrees of `roots`, each node before its children."""
        stack = list(reversed(roots))
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(self._children[node])

    def ancestors(self, node: Node | None) -> Iterator[Node]:
        """`node`, its parent, and so on up to a root."""
        while node is not None:
            yield node
            node = self.parents[node]

    def depth(self, node: Node) -> int:
        """How many ancestors `node` has, itself included."""
        depth, path = 0, []
        for ancestor in self.ancestors(node):
            if ancestor in self._depths:
                depth = self._depths[ancestor]
                break
            path.append(ancestor)
        for ancestor in reversed(path):
            depth = self._depths[ancestor] = depth + 1
        return depth

    def is_ancestor(self, ancestor: Node, node: Node) -> bool:
        """Whether `ancestor` is `node` or above it."""
        if self._intervals:
            first, last = self._intervals[ancestor]
            return first <= self._intervals[node][0] <= last
        parents, ranks = self.parents, self.ranks
        rank = ranks[ancestor]
        current: Node | None = node
        while current is not None and ranks[current] > rank:
            current = parents[current]
            self._steps += 1
        if self._steps > 4 * len(parents):
            self._number_subtrees()
        return current == ancestor

    def common_ancestor(self, first: Node | None, second: Node | None) -> Node | None:
        """The lowest node that is an ancestor of both."""
        while first is not None and second is not None:
            if first == second:
                return first
            if self.ranks[first] > self.ranks[second]:
                first = self.parents[first]
            else:
                second = self.parents[second]
        return None

    def _set_parents(self, parents: Mapping[Node, Node | None]) -> None:
        """Add or move nodes, listed parents first. Each becomes the last child of a new parent."""
        children = self._children
        for node, parent in parents.items():
            if node not in self.parents:
                children[node], self.ranks[node] = {}, 0
            elif self.parents[node] == parent:
                continue
            else:
                del children[self.parents[node]][node]
            self.parents[node] = parent
            children[parent][node] = None
        for node in parents:
            self._repair_ranks(node)
        self._forget_numbering()

    def _insert_above(self, child: Node, node: Node) -> None:
        """Put the new `node` in the place of `child` among its siblings, and `child` below it."""
        parent, children = self.parents[child], self._children
        children[parent] = {node if each == child else each: None for each in children[parent]}
        children[node] = {child: None}
        self.parents[node], self.ranks[node] = parent, self.ranks[child]
        self.parents[child] = node
        self._repair_ranks(child)
        self._forget_numbering()

    def _remove(self, nodes: Collection[Node]) -> None:
        """Remove `nodes`, which include all their own descendants."""
        children = self._children
        for node in nodes:
            children.get(self.parents.pop(node), {}).pop(node, None)
            del children[node], self.ranks[node]
        self._forget_numbering()

    def _repair_ranks(self, start: Node) -> None:
        stack, repaired = [start], 0
        while stack:
            node = stack.pop()
            parent = self.parents[node]
            if parent is not None and self.ranks[node] <= self.ranks[parent]:
                self.ranks[node] = self.ranks[parent] + 1
                stack += self._children[node]
                repaired += 1
                if repaired == _LONG_REPAIR:
                    self._spread_ranks(start)
                    return

    def _spread_ranks(self, top: Node) -> None:
        """Restore the gaps below `top`, or each later repair there would run as far again."""
        for node in self.preorder(top):
            for child in self._children[node]:
                self.ranks[child] = self.ranks[node] + _RANK_GAP

    def _number_subtrees(self) -> None:
        order = list(self.preorder(*self._children[None]))
        sizes = dict.fromkeys(order, 1)
        for position in reversed(range(len(order))):
            node = order[position]
            self._intervals[node] = (position, position + sizes[node] - 1)
            if (parent := self.parents[node]) is not None:
                sizes[parent] += sizes[node]

    def _forget_numbering(self) -> None:
        self._intervals: dict[Node, tuple[int, int]] = {}
        self._depths: dict[Node, int] = {}
        self._steps = 0
