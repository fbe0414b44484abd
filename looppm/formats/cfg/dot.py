"""Reading a CFG from DOT, be it written by hand, by `to_dot` or by LLVM's `dot-cfg`.

pydot parses the statements, because it keeps their order and says where an error is; Graphviz's
own reader sorts each node's edges by target. But pydot takes twice as long for each level of
nested subgraphs. They mean nothing to a CFG, so their braces are matched here, in one flat list.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from looppm.core.errors import InputError, did_you_mean
from looppm.files import with_line_feeds
from looppm.formats.cfg import llvm_dot
from looppm.formats.cfg.names import entry_first, made_unique, quote, quote_label, unquote

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph

SUFFIXES = (".dot", ".gv")

_SPACE = r"(?:\s|//.*|\#.*|/\*(?s:.*?)\*/)*+"
_STRING = r'"(?s:[^"\\]|\\.)*+"'
_START = re.compile(
    rf"{_SPACE}(?:strict\b{_SPACE})?(?P<kind>digraph|graph)\b{_SPACE}"
    rf"(?P<name>{_STRING}|[\w.-]+|<[^<>]*>)?{_SPACE}\{{",
    re.IGNORECASE,
)
_NODE_AND_PORT = re.compile(rf"({_STRING}|<.*>|[^:]*):?(.*)", re.DOTALL)
_LANDMARK = re.compile(
    rf'{_STRING}|//.*|\#.*|(?s:/\*.*?(?:\*/|\Z)|".*)|[{{}}<]'
    rf"|(?:->{_SPACE})?\bsubgraph\b{_SPACE}(?:{_STRING}|[\w.-]++)?{_SPACE}\{{",
    re.IGNORECASE,
)
_ANGLE = re.compile("[<>]")
_DEEPEST_GROUP = 8


def recognizes(text: str) -> bool:
    """Whether `text` starts as DOT does."""
    return _START.match(text) is not None


def parse(text: str, filename: str) -> Graph:
    """The CFG that `text` describes. `filename` appears only in errors."""
    text = with_line_feeds(text)
    start = _START.match(text)
    if start is None:
        offset = _after_space(text, 0)
        raise InputError.at(
            filename, text, offset, "this is not DOT, which starts `digraph NAME {`"
        )
    if start["kind"].lower() == "graph":
        cause = "control flow has a direction; write digraph for graph, and -> for --"
        raise InputError.at(filename, text, start.start("kind"), cause)
    _check_nesting(text, start.end(), filename)
    drawing = _Drawing()
    for offset, statement, is_top_level in _statements(text, start.end(), filename):
        drawing.add(statement, offset if is_top_level else None)
    if not drawing.nodes:
        cause = "the graph has no nodes; write its edges as `a -> b;`"
        raise InputError.at(filename, text, start.end() - 1, cause)
    if drawing.entry is not None and drawing.entry not in drawing.nodes:
        hint = did_you_mean(drawing.entry, drawing.nodes) or "; name the node where control starts"
        cause = f"the entry '{drawing.entry}' is not a node{hint}"
        raise InputError.at(filename, text, drawing.entry_offset, cause)
    return drawing.as_graph(llvm_dot.function_name(unquote(start["name"] or "")))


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


def _check_nesting(text: str, position: int, filename: str) -> None:
    """Refuse to hand pydot more nested braces than it can match in good time."""
    depth = 0
    while found := _LANDMARK.search(text, position):
        position, landmark = found.end(), found[0].lower()
        if landmark == "<":
            position = _after_html(text, position)
        elif landmark == "}":
            depth = max(depth - 1, 0)
        elif landmark.startswith(("{", "->")) or (depth and landmark.startswith("subgraph")):
            depth += 1
        if depth > _DEEPEST_GROUP:
            cause = (
                f"groups of nodes may be nested at most {_DEEPEST_GROUP} deep; "
                "write each edge by itself, and `subgraph` before each cluster"
            )
            raise InputError.at(filename, text, position - 1, cause)


def _after_html(text: str, start: int) -> int:
    depth = 1
    for angle in _ANGLE.finditer(text, start):
        depth += 1 if angle[0] == "<" else -1
        if depth == 0:
            return angle.end()
    return len(text)


def _statements(text: str, start: int, filename: str) -> Iterator[tuple[int, Any, bool]]:
    """Each of pydot's statements from `start` on, with its offset and whether it is outermost."""
    depth, end = 1, start
    for statements, first, last in _grammar().scan_string(" " * start + text[start:]):
        if depth == 0 or "junk" in statements:
            break
        end = last
        for statement in statements:
            if isinstance(statement, str):
                depth += {"{": 1, "}": -1, ";": 0}[statement]
            else:
                yield _after_space(text, first), statement, depth == 1
    offset = _after_space(text, end)
    if offset < len(text):
        cause = "cannot read this; write edges as `a -> b;`, and quote names that are not words"
        if depth == 0:
            cause = "the graph has ended before this; keep one graph in each file"
        raise InputError.at(filename, text, offset, cause)
    if depth > 0:
        raise InputError.at(filename, text, end, "the graph never ends; add the missing }")


def _grammar() -> Any:
    import pyparsing
    from pydot.dot_parser import GraphParser as Rules

    keyword = pyparsing.CaselessKeyword("subgraph")
    opening = (keyword + pyparsing.Opt(Rules.ID)).suppress() + "{"
    # Without this, scanning would try again at every character after a mistake.
    junk = pyparsing.Regex(r"(?s).+")("junk")
    grammar = opening | Rules.stmt | "}" | ";" | junk
    for comment in Rules.parser.ignoreExprs:
        grammar.ignore(comment)
    return grammar.parse_with_tabs()


def _after_space(text: str, offset: int) -> int:
    space = re.compile(_SPACE).match(text, offset)
    return space.end() if space else offset


class _Drawing:
    """The nodes and edges that the statements so far have mentioned, in that order."""

    def __init__(self) -> None:
        self.nodes: dict[str, dict[str, str]] = {}
        self.edges: list[tuple[str, str, str]] = []
        """Each as its source, the port that it leaves by, and its target."""
        self.entry: str | None = None
        self.entry_offset = 0

    def add(self, statement: Any, offset: int | None = None) -> list[str]:
        """Take in a statement, and return its nodes. Only an outermost one has an `offset`."""
        import pydot
        from pydot.dot_parser import DefaultStatement

        if isinstance(statement, pydot.Edge):
            return self._add_edge(statement.get_source(), statement.get_destination())
        if isinstance(statement, pydot.Node):
            return self._add_node(statement.get_name(), statement.get_attributes())
        if isinstance(statement, pydot.Graph):
            parts = [*statement.get_nodes(), *statement.get_edges(), *statement.get_subgraphs()]
            parts.sort(key=lambda part: part.get_sequence() or 0)
            return [node for part in parts for node in self.add(part)]
        is_of_graph = not isinstance(statement, DefaultStatement) or (
            statement.default_type == "graph"
        )
        if offset is not None and is_of_graph and statement.attrs.get("entry"):
            self.entry, self.entry_offset = unquote(statement.attrs["entry"]), offset
        return []

    def as_graph(self, name: str) -> Graph:
        """The CFG. It starts at the first node unless an entry was named."""
        import networkx

        names = made_unique(
            {node: llvm_dot.block_name(node, fields) for node, fields in self.nodes.items()}
        )
        entry = next(iter(names)) if self.entry is None else self.entry
        graph: Graph = networkx.DiGraph(name=name, entry=names[entry])
        graph.add_nodes_from(names.values())
        edges = sorted(self.edges, key=lambda edge: llvm_dot.successor_number(edge[0], edge[1]))
        graph.add_edges_from((names[source], names[target]) for source, _, target in edges)
        return graph

    def _add_node(self, text: str, attributes: dict[str, str]) -> list[str]:
        if text in ("graph", "node", "edge"):  # Within braces, pydot makes nodes of defaults.
            return []
        name, _ = _node_and_port(text)
        self.nodes.setdefault(name, {}).update(attributes)
        return [name]

    def _add_edge(self, tail: Any, head: Any) -> list[str]:
        sources, targets = self._add_end(tail), self._add_end(head)
        port = _node_and_port(tail)[1] if isinstance(tail, str) else ""
        self.edges += [(source, port, target) for source in sources for target in targets]
        return sources + targets

    def _add_end(self, end: Any) -> list[str]:
        """One end of an edge is a node, or several in braces."""
        import pydot

        is_node = isinstance(end, str)
        return self._add_node(end, {}) if is_node else self.add(pydot.Subgraph(obj_dict=end))


def _node_and_port(text: str) -> tuple[str, str]:
    match = _NODE_AND_PORT.fullmatch(text)
    assert match is not None
    return unquote(match[1]), unquote(match[2])
