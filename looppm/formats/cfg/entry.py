"""Where control starts in a graph whose file does not say.

Nothing outside a *root* leads into it: it is a node without predecessors, or a cycle that is never
entered. The entry is in a root. If there is one root, the graph determines the entry, up to the
choice within a cycle, which goes to the first node of the file. Other roots start dead code, or
else they are another function, a legend or a title; the first node is believed only if taking them
for dead code changes no loop.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph

_MOST_NAMED = 4


def possible_entries(graph: Graph) -> list[str]:
    """The entry alone if the graph determines it, and otherwise the candidates, in file order."""
    import networkx

    first: Any = next(iter(graph.nodes))
    # A node without edges is a dead block, unless it comes first.
    linked = graph.copy()
    linked.remove_nodes_from(node for node in networkx.isolates(graph) if node != first)
    components = networkx.condensation(linked)
    component_of = components.graph["mapping"]
    in_roots = [node for node in linked if components.in_degree(component_of[node]) == 0]
    if first in in_roots and _is_called_entry(first) and not _may_be_title(linked, first):
        return [first]
    if first in in_roots and len({component_of[node] for node in in_roots}) == 1:
        return [first]
    called_entry = [node for node in in_roots if _is_called_entry(node)]
    if first in in_roots and not called_entry and _is_rest_harmless(linked, first, component_of):
        return [first]
    if len(called_entry) == 1 and networkx.is_weakly_connected(linked):
        return called_entry
    return in_roots


def ambiguity(candidates: Sequence[str]) -> str:
    """Why none of `candidates` can be taken for the entry."""
    names = [f"'{name}'" for name in candidates[:_MOST_NAMED]]
    if len(candidates) > _MOST_NAMED:
        names.append(f"{len(candidates) - _MOST_NAMED} more")
    return f"the entry is ambiguous: control could start at {' or '.join(names)}"


def _is_rest_harmless(graph: Graph, entry: str, component_of: dict[str, int]) -> bool:
    """Whether what `entry` does not reach is the smaller part, and has no bearing on the loops."""
    import networkx

    live = {entry, *networkx.descendants(graph, entry)}
    dead = graph.subgraph(graph.nodes - live)
    if len(dead) >= len(live) or not networkx.is_directed_acyclic_graph(dead):
        return False
    # A way into the middle of a cycle would give that another header.
    entered = {
        target
        for source, target in graph.out_edges(live)
        if component_of[source] != component_of[target]
    }
    return all(target in entered or target not in live for _, target in graph.out_edges(dead))


def _may_be_title(graph: Graph, first: str) -> bool:
    """Whether `first` starts an edge such as `start end`, apart from a graph that is no smaller."""
    neighbors = list(graph.successors(first))
    is_lone_edge = len(neighbors) == 1 and graph.degree(neighbors[0]) == 1
    return is_lone_edge and len(graph) >= 4


def _is_called_entry(node: str) -> bool:
    return node.lstrip("%").lower() in ("entry", "start")
