"""Regions as a control-flow graph, so that an `scf.for` is a loop like any other.

    ^entry:                             ^entry
      %a = ...                             |
      scf.for ... {         ->        Start(for) <-> the block of its body
        ...                                |
      }                               After(for)
      func.return

An operation is *open* if it is a loop, or a conditional with a loop inside. It cuts its block into
*stretches*: the `Block` itself stands for the first, and an `After` for each of the others. Any
other operation is one instruction, together with its regions.

Invariant: edges are read from the operations each time, so edits by xDSL's rewriter show at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakSet

from xdsl.ir import Block, Operation

from looppm.hosts.xdsl import edges

LOOPS = frozenset({"scf.for", "scf.while", "scf.parallel", "affine.for", "affine.parallel"})
_ONCE = frozenset({"scf.execute_region", "memref.alloca_scope"})
CHOICES = _ONCE | {"scf.if", "scf.index_switch", "affine.if"}
"""These run at most one of their regions, once."""


@dataclass(frozen=True)
class Start:
    """Where an open operation decides which region runs. For a loop, this is the header."""

    operation: Operation


@dataclass(frozen=True)
class After:
    """The stretch that follows an open operation, whose results are its arguments."""

    operation: Operation


Node = Block | Start | After


def home(node: Node) -> Block:
    """The block that `node` is a part of."""
    block = node if isinstance(node, Block) else node.operation.parent
    assert block is not None
    return block


def outermost(nodes: list[Node]) -> list[Block]:
    """The blocks that hold all of `nodes`, directly or in regions."""
    started = {node.operation for node in nodes if isinstance(node, Start)}
    return [node for node in nodes if isinstance(node, Block) and node.parent_op() not in started]


def holds_loops(operation: Operation) -> bool:
    """Whether it is or contains a structured loop, or branches that may form one."""
    return any(each.name in LOOPS or len(each.successors) > 0 for each in operation.walk())


class Flow:
    """The nodes and edges of any function."""

    def __init__(self) -> None:
        # A conditional stays open when its last loop is deleted, or the nodes around it would go.
        self._opened: WeakSet[Operation] = WeakSet()

    def is_open(self, operation: Operation) -> bool:
        """Whether its regions are part of the graph."""
        if operation.name not in CHOICES:
            return operation.name in LOOPS
        if operation not in self._opened and holds_loops(operation):
            self._opened.add(operation)
        return operation in self._opened

    def nodes(self, blocks: list[Block]) -> Iterator[Node]:
        """The nodes of `blocks` and of the open regions in them, in the order of the text."""
        pending: list[Node] = [*reversed(blocks)]
        while pending:
            yield (node := pending.pop())
            if isinstance(node, Start):
                regions = node.operation.regions
                pending.append(After(node.operation))
                pending += reversed([block for region in regions for block in region.blocks])
            elif (end := self.end(node)) is not None and self.is_open(end):
                pending.append(Start(end))

    def copy_nodes(self, block: Block, copy: Block) -> Iterator[tuple[Node, Node]]:
        """Each node of `block`, with its twin in a fresh `copy`."""
        twins = zip(block.walk(), copy.walk(), strict=True)
        self._opened.update(twin for original, twin in twins if original in self._opened)
        return zip(self.nodes([block]), self.nodes([copy]), strict=True)

    def operations(self, node: Node) -> list[Operation]:
        """The operations of a stretch. A `Start` has only its own."""
        if isinstance(node, Start):
            return [node.operation]
        found, operation = [], _first(node)
        while operation is not None and not self.is_open(operation):
            found.append(operation)
            operation = operation.next_op
        return found

    def end(self, node: Node) -> Operation | None:
        """What `node` ends with: an open operation, or else the terminator of its block."""
        if isinstance(node, Start):
            return node.operation
        operation = _first(node)
        while operation is not None and operation.next_op is not None:
            if operation.regions and self.is_open(operation):
                break
            operation = operation.next_op
        return operation

    def successors(self, node: Node) -> tuple[Node, ...]:
        """Where control may go from `node`, once per edge."""
        if isinstance(node, Start):
            return _entered_from(node.operation)
        end = self.end(node)
        if end is not None and self.is_open(end):
            return (Start(end),)
        if end is None or end.successors:
            return () if end is None else tuple(end.successors)
        return self._yielded_to(home(node))

    def predecessors(self, node: Node) -> list[Node]:
        """The nodes that may go to `node`, each once."""
        if isinstance(node, Block):
            owner = node.parent_op()
            sources: list[Node] = list(map(self.last_stretch, edges.predecessors(node)))
            if node.prev_block is not None or owner is None or not self.is_open(owner):
                return sources
        else:
            owner = node.operation
            sources = [self._stretch_of(home(node), owner.prev_op)] if node == Start(owner) else []
        ends = (self.last_stretch(block) for region in owner.regions for block in region.blocks)
        inner = (each for each in (Start(owner), *ends) if node in self.successors(each))
        return list(dict.fromkeys([*sources, *inner]))

    def last_stretch(self, block: Block) -> Node:
        """The node that holds the terminator of `block`."""
        return self._stretch_of(block, block.last_op)

    def _stretch_of(self, block: Block, operation: Operation | None) -> Node:
        while operation is not None and not (operation.regions and self.is_open(operation)):
            operation = operation.prev_op
        return block if operation is None else After(operation)

    def _yielded_to(self, block: Block) -> tuple[Node, ...]:
        owner = block.parent_op()
        if owner is None or not self.is_open(owner):
            return ()
        if owner.name == "scf.while" and block.parent is owner.regions[0]:
            return owner.regions[1].block, After(owner)
        return (Start(owner) if owner.name in LOOPS else After(owner),)


def _first(stretch: Block | After) -> Operation | None:
    return stretch.first_op if isinstance(stretch, Block) else stretch.operation.next_op


def _entered_from(operation: Operation) -> tuple[Node, ...]:
    after = After(operation)
    entries = [region.first_block or after for region in operation.regions]
    if operation.name == "scf.while":
        return (entries[0],)
    if operation.name in LOOPS:
        return entries[0], after  # The body may not run at all.
    if operation.name == "scf.index_switch":
        entries.append(entries.pop(0))  # The default is its first region, but is written last.
    # The loops behind a later successor are visited first.
    return tuple(reversed(entries))
