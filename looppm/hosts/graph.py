"""The host for `networkx.DiGraph`: a bare control-flow graph, with no instructions.

A graph is a function whose nodes are blocks. `graph.graph["entry"]` names the entry, and a node's
successors are in the order their edges were added. A module is one graph, or a mapping from names
to graphs; `graph.graph["calls"]` and `["references"]` name the functions that a graph calls and
mentions. Nothing here imports networkx, so only those who use it pay for that.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from looppm.core.errors import HostError

if TYPE_CHECKING:
    import networkx

    Graph: TypeAlias = networkx.DiGraph[Any]


class GraphHost:
    """Reads and edits directed graphs. `looppm.run` picks it by itself."""

    def functions(self, module: Graph | Mapping[str, Graph]) -> Mapping[str, Graph]:
        return module if isinstance(module, Mapping) else {module.name or "graph": module}

    def entry(self, graph: Graph) -> Any:
        entry = graph.graph.get("entry")
        if len(graph) > 0 and entry not in graph:
            raise HostError(
                f"the graph {'has no entry' if entry is None else f'has no node {entry!r}'}; "
                'set graph.graph["entry"] to the node where control starts'
            )
        return entry if len(graph) > 0 else None

    def set_entry(self, graph: Graph, block: Any) -> None:
        graph.graph["entry"] = block

    def successors(self, graph: Graph, block: Any) -> Iterable[Any]:
        return graph.successors(block)

    def predecessors(self, graph: Graph, block: Any) -> Iterable[Any]:
        return graph.predecessors(block)

    def is_optnone(self, graph: Graph) -> bool:
        return bool(graph.graph.get("optnone"))

    def print_function(self, graph: Graph) -> str:
        return "".join(
            f"{block} -> {', '.join(map(str, successors))}\n" if successors else f"{block}\n"
            for block, successors in graph.adjacency()
        )

    def callees(self, module: Graph | Mapping[str, Graph], graph: Graph) -> list[Graph]:
        return _named(self.functions(module), graph, "calls")

    def references(self, module: Graph | Mapping[str, Graph], graph: Graph) -> list[Graph]:
        return _named(self.functions(module), graph, "references")

    def insert_block(self, graph: Graph, name: str, sources: list[Any], target: Any) -> Any:
        block = _unused_name(graph, name)
        graph.add_edge(block, target)
        for source in sources:
            self.redirect_edge(graph, source, target, block)
        return block

    def redirect_edge(self, graph: Graph, source: Any, old: Any, new: Any) -> None:
        edges = graph.out_edges(source, data=True)
        _set_edges(graph, source, [(new if to == old else to, data) for _, to, data in edges])

    def add_edge(self, graph: Graph, source: Any, target: Any, condition: Any) -> None:
        others = [(to, data) for _, to, data in graph.out_edges(source, data=True)]
        data = {} if condition is None else {"condition": condition}
        _set_edges(graph, source, [(target, data), *others])

    def remove_blocks(self, graph: Graph, blocks: list[Any]) -> None:
        graph.remove_nodes_from(blocks)

    def split_block(self, graph: Graph, block: Any, before: None, name: str) -> Any:
        rest = _unused_name(graph, name)
        graph.add_node(rest)
        _set_edges(graph, rest, [(to, data) for _, to, data in graph.out_edges(block, data=True)])
        _set_edges(graph, block, [(rest, {})])
        return rest

    def copy_blocks(self, graph: Graph, blocks: list[Any], suffix: str) -> dict[Any, Any]:
        copies = {}
        for block in blocks:
            copies[block] = _unused_name(graph, f"{block}{suffix}")
            graph.add_nodes_from([(copies[block], graph.nodes[block])])
        for block, target, data in list(graph.out_edges(blocks, data=True)):
            graph.add_edges_from([(copies[block], copies.get(target, target), data)])
        return copies


def _named(functions: Mapping[str, Graph], graph: Graph, key: str) -> list[Graph]:
    names = graph.graph.get(key, ())
    for name in (each for each in names if each not in functions):
        raise HostError(
            f'graph.graph["{key}"] names {name!r}, which is not in the module; list the names of '
            "functions there, and add an empty graph for one that is only declared"
        )
    return [functions[name] for name in names]


def _set_edges(graph: Graph, source: Any, edges: list[tuple[Any, dict[str, Any]]]) -> None:
    # The order of successors decides the order of loops, and networkx can only append.
    graph.remove_edges_from(list(graph.out_edges(source)))
    graph.add_edges_from((source, target, data) for target, data in edges)


def _unused_name(graph: Graph, hint: str) -> str:
    name, count = hint, 0
    while name in graph:
        count += 1
        name = f"{hint}{count}"
    return name
