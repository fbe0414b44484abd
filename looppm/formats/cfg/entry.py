"""Where control starts in a graph whose file does not say.

Nothing outside a *root* leads into it: it is a node without predecessors, or a cycle that is never
entered. The entry is in a root. If there is one root, the graph determines the entry, up to the
choice within a cycle, which goes to the first node of the file. Other roots start dead code, or
else they are another function, a legend or a title; the first node is believed only if taking them
for dead code loses little.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph

_MOST_NAMED = 4


def possible_entries(graph: Graph) -> list[str]:
    """The entry alone if the graph determines it, and otherwise the candidates, in file order."""
    import networkx

    first = next(iter(graph))
    # A node without edges is a dead block, unless it comes first.
    linked = graph.copy()
    linked.remove_nodes_from(node for node in networkx.isolates(graph) if node != first)
    components = networkx.condensation(linked)
    component_of = components.graph["mapping"]
    in_roots = [node for node in linked if components.in_degree(component_of[node]) == 0]
    if first in in_roots and _is_called_entry(first):
        return [first]
    called_entry = [node for node in in_roots if _is_called_entry(node)]
    if first in in_roots:
        live = {first, *networkx.descendants(linked, first)}
        dead = linked.subgraph(linked.nodes - live)
        is_little_lost = len(dead) < len(live) and networkx.is_directed_acyclic_graph(dead)
        if is_little_lost and live.issuperset(called_entry):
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


def _is_called_entry(node: str) -> bool:
    return node.lstrip("%").lower() == "entry"
