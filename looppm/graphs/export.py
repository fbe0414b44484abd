"""A CFG, a dominator tree or a loop forest as a networkx graph, and that as DOT.

Nodes are names, not the host's blocks, so the graph holds on to no IR and any tool can save it.
Successors stay in order, because that order decides the one in which loops are visited.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from looppm.analyses import DominatorTree, Loop, LoopForest
from looppm.analyses.orders import known_blocks
from looppm.bridges.bridge import Bridge
from looppm.core.host import Host, block_name
from looppm.formats.cfg import dot
from looppm.formats.cfg.names import made_unique, quote, quote_label
from looppm.hosts import GraphHost, default_host_of_function

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph

# Indenting every level of a deep nest would make the text quadratic in its depth.
_DEEPEST_INDENT = 10


def to_networkx(subject: Any, *, host: Host | Bridge | None = None) -> Graph:
    """A new `DiGraph` of a function's CFG, a `DominatorTree` or a `LoopForest`.

    A function of your own IR needs `host`, or a bridge. A CFG runs under `looppm.run` as it is.
    """
    if isinstance(subject, DominatorTree):
        return _dominator_tree(subject)
    if isinstance(subject, LoopForest):
        return _loop_forest(subject)
    if isinstance(host, Bridge):
        host = host.view()
    return _control_flow(default_host_of_function(subject) if host is None else host, subject)


def to_dot(subject: Any, *, host: Host | Bridge | None = None, loops: bool = False) -> str:
    """The graph of `to_networkx` as DOT. With `loops`, a CFG shows each loop as a cluster."""
    if loops and isinstance(subject, DominatorTree | LoopForest):
        raise TypeError("loops=True draws the loops in a CFG; give it the function instead")
    graph = to_networkx(subject, host=host)
    clusters = _clusters(LoopForest(DominatorTree(GraphHost(), graph))) if loops else ()
    return dot.write(graph, clusters)


# To networkx


def _control_flow(host: Any, function: Any) -> Graph:
    names = _block_names(host, function)
    graph = _new_graph(host, function, names.values())
    for block, name in names.items():
        graph.add_edges_from((name, names[each]) for each in host.successors(function, block))
    if names:
        graph.graph["entry"] = names[host.entry(function)]
    return graph


def _dominator_tree(tree: DominatorTree) -> Graph:
    host, function = tree.graph.host, tree.graph.function
    names = _block_names(host, function)
    graph = _new_graph(host, function, (names[block] for block in tree))
    graph.add_edges_from((names[b], names[child]) for b in tree for child in tree.children(b))
    if tree.root is not None:
        graph.graph["entry"] = names[tree.root]
    return graph


def _loop_forest(forest: LoopForest) -> Graph:
    names = _block_names(forest.host, forest.function)
    graph = _new_graph(forest.host, forest.function, ())
    for loop in forest:
        blocks = [names[block] for block in loop.own_blocks]
        graph.add_node(names[loop.header], depth=loop.depth, own_blocks=blocks)
        if loop.parent is not None:
            graph.add_edge(names[loop.parent.header], names[loop.header])
    return graph


def _block_names(host: Any, function: Any) -> dict[Any, str]:
    """A name of its own for each block: the entry first, and unreachable ones if they are known."""
    if (entry := host.entry(function)) is None:
        return {}
    blocks = function if isinstance(host, GraphHost) else known_blocks(host, function)
    return made_unique({block: block_name(host, function, block) for block in (entry, *blocks)})


def _new_graph(host: Any, function: Any, nodes: Iterable[str]) -> Graph:
    import networkx

    if hasattr(host, "function_name"):
        name = host.function_name(function)
    else:
        name = getattr(function, "name", "")
    graph: Graph = networkx.DiGraph(name=name if isinstance(name, str) else "")
    graph.add_nodes_from(nodes)
    return graph


# To DOT


def _clusters(forest: LoopForest[Any, str]) -> Iterator[str]:
    """A subgraph for each loop, inside that of its parent."""
    unclosed: list[Loop[Any, str]] = []

    def indented(line: str) -> str:
        return "  " * min(len(unclosed), _DEEPEST_INDENT) + line

    def close_until(parent: Loop[Any, str] | None) -> Iterator[str]:
        while unclosed and unclosed[-1] is not parent:
            unclosed.pop()
            yield indented("}")

    for number, loop in enumerate(forest):
        yield from close_until(loop.parent)
        yield indented(f"subgraph cluster_{number} {{")
        unclosed.append(loop)
        yield indented(f"label={quote_label(f'loop {loop.name}')};")
        yield indented(" ".join(f"{quote(block)};" for block in loop.own_blocks))
    yield from close_until(None)
