"""Control-flow graphs in DOT, be it written by hand, by `to_dot` or by a compiler.

`drawing.py` reads the language, and `compilers.py` knows the habits of the tools that write it.
The edges of a CFG are the arrows that one sees in the picture.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from looppm.core.errors import InputError, did_you_mean
from looppm.files import with_line_feeds
from looppm.formats.cfg import compilers
from looppm.formats.cfg.entry import ambiguity, possible_entries
from looppm.formats.cfg.names import entry_first, made_unique, quote, quote_label

if TYPE_CHECKING:
    from looppm.formats.cfg.drawing import Drawing, Edge
    from looppm.hosts.graph import Graph

SUFFIXES = (".dot", ".gv")


def recognizes(text: str) -> bool:
    """Whether `text` starts as DOT does."""
    from looppm.formats.cfg.drawing import starts_as_dot  # Other inputs need not load the parser.

    return starts_as_dot(with_line_feeds(text))


def parse(text: str, filename: str) -> Graph | dict[str, Graph]:
    """The CFG in `text`, or each by its name if there are several. `filename` is for errors."""
    from looppm.formats.cfg.drawing import drawings

    text = with_line_feeds(text)
    graphs = []
    for drawing in drawings(text, filename):
        _check(drawing, text, filename)
        functions = compilers.functions_in(drawing)
        graphs += [_as_graph(function, drawing, text, filename) for function in functions]
    if len(graphs) == 1:
        return graphs[0]
    names = made_unique({graph: graph.name or "graph" for graph in graphs})
    for graph, name in names.items():
        graph.name = name
    return {graph.name: graph for graph in graphs}


def write_all(module: Graph | dict[str, Graph]) -> str:
    """What `parse` has returned, as one `digraph` for each function."""
    return "".join(map(write, module.values() if isinstance(module, dict) else [module]))


def write(graph: Graph, clusters: Iterable[str] = ()) -> str:
    """A graph of names as DOT. The lines of `clusters` go between its nodes and its edges."""
    lines = []
    if "entry" in graph.graph:
        graph = entry_first(graph)
        lines.append(f"entry={quote(graph.graph['entry'])};")
    lines += [r'node [shape=box, label="\N"];', *map(_node_statement, graph), *clusters]
    lines += [f"{quote(source)} -> {quote(target)};" for source, target in graph.edges]
    return f"digraph {quote(graph.name)} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _node_statement(name: str) -> str:
    is_plain = quote(name) == quote_label(name) == f'"{name}"'
    return f"{quote(name)};" if is_plain else f"{quote(name)} [label={quote_label(name)}];"


def _check(drawing: Drawing, text: str, filename: str) -> None:
    entry = drawing.attributes.get("entry")
    if not drawing.nodes:
        cause = "the graph has no nodes; write its edges as `a -> b;`"
        raise InputError.at(filename, text, drawing.offset, cause)
    if entry is None and (kind := compilers.other_kind(drawing)):
        cause = f"this is {kind}, not a CFG; draw that with opt -passes=dot-cfg"
        raise InputError.at(filename, text, drawing.offset, cause)
    if entry is not None and entry not in drawing.nodes:
        hint = did_you_mean(entry, drawing.nodes) or "; name the node where control starts"
        cause = f"the entry '{entry}' is not a node{hint}"
        raise InputError.at(filename, text, drawing.entry_offset, cause)


def _as_graph(function: Drawing, whole: Drawing, text: str, filename: str) -> Graph:
    import networkx

    graph: Graph = networkx.DiGraph(name=function.name)
    graph.add_nodes_from(function.nodes)
    graph.add_edges_from(arrow for edge in function.edges for arrow in _arrows(edge))
    stated = [each.attributes["entry"] for each in (whole, function) if "entry" in each.attributes]
    entries = [entry for entry in stated if entry in graph][:1] or possible_entries(graph)
    if len(entries) > 1:
        fix = 'add the line entry="NAME"; to the graph, and give each function its own digraph'
        raise InputError.at(filename, text, function.offset, f"{ambiguity(entries)}; {fix}")
    graph.graph["entry"] = entries[0]
    return graph


def _arrows(edge: Edge) -> Iterator[tuple[str, str]]:
    """The arrows that `edge` shows. It may be hidden or turned around to steer the layout."""
    if "invis" in edge.attributes.get("style", ""):
        return
    direction = edge.attributes.get("dir")
    if direction != "back":
        yield edge.source, edge.target
    if direction in ("back", "both"):
        yield edge.target, edge.source
