"""Graphviz's language: from text to the nodes and edges that it draws, in the order of the file.

The grammar is that of https://graphviz.org/doc/info/lang.html, except that a bare name may hold
dots, as `for.body` does. Graphviz's own reader would not do: it sorts each node's edges by target,
and the order of successors decides the order of loops.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import lark

from looppm.core.errors import InputError
from looppm.formats.cfg.names import unquote, without_quotes

_GRAMMAR = r"""
start: graph+
graph: "strict"i? kind [name] body
!kind: "digraph"i | "graph"i
body: "{" ";"* (_statement ";"*)* "}"
_statement: chain | setting | graph_settings | node_defaults | edge_defaults
chain: (nodes | subgraph) (_arrow (nodes | subgraph))* [attributes]
_arrow: "->" | UNDIRECTED
setting: name "=" name
graph_settings: "graph"i attributes
node_defaults: "node"i attributes
edge_defaults: "edge"i attributes
attributes: ("[" (attribute (";" | ",")?)* "]")+
attribute: name ["=" name]
subgraph: title body
title: "subgraph"i name? |
nodes: node ("," node)*
node: name (":" name)~0..2
name: WORD | NEGATIVE | HTML | STRING ("+" STRING)*

UNDIRECTED: "--"
WORD: /(?:[\w.]|[^\x00-\x7f\s])++/i
NEGATIVE: /-[0-9.]+/
STRING: /"(?:[^"\\]++|\\.)*+"/s
HTML: /<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>/
%ignore /[\s\ufeff]+/
%ignore /(?:\/\/|#).*/
%ignore /\/\*.*?\*\//s
"""

Attributes = dict[str, str]


class Edge(NamedTuple):
    """An edge as it is written. It leaves `source` by `port`."""

    source: str
    port: str
    target: str
    attributes: Attributes


@dataclass
class Drawing:
    """A graph, or one of its outermost subgraphs."""

    name: str
    offset: int
    """Where in the text it starts."""
    attributes: Attributes = field(default_factory=dict)
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    parts: list[Drawing] = field(default_factory=list)
    """Of a graph: its outermost subgraphs, one for each time that one is opened."""
    entry_offset: int = 0
    """Where the attribute `entry` is set."""


def drawings(text: str, filename: str) -> list[Drawing]:
    """Each graph in `text`."""
    try:
        graphs = _parser().parse(text).children
    except lark.UnexpectedInput as error:
        raise _syntax_error(error, text, filename) from None
    for graph in graphs:
        if token := _first_without_direction(graph):
            cause = "control flow has a direction; write digraph for graph, and -> for --"
            raise InputError.at(filename, text, token.start_pos or 0, cause)
    return [_Reader(graph).read() for graph in graphs]


def starts_as_dot(text: str) -> bool:
    """Whether `text` follows the grammar as far as its first brace."""
    parser = _parser().parse_interactive(text)
    try:
        for token in parser.iter_parse():
            if token == "{":
                parser.feed_token(token)
                return True
    except lark.UnexpectedInput:
        pass
    return False


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer="basic")


def _syntax_error(error: lark.UnexpectedInput, text: str, filename: str) -> InputError:
    offset = error.pos_in_stream or 0
    cause = "cannot read this; write edges as `a -> b;`, and quote names that are not words"
    if not starts_as_dot(text):
        cause = "this is not DOT, which starts `digraph NAME {`"
    elif isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
        offset, cause = len(text.rstrip()), "the graph never ends; add the missing }"
    elif isinstance(error, lark.UnexpectedToken) and "DIGRAPH" in error.expected:
        cause = "the graph has ended before this; remove it, or start another `digraph NAME {`"
    return InputError.at(filename, text, offset, cause)


def _first_without_direction(graph: Any) -> lark.Token | None:
    tokens = (child for tree in graph.iter_subtrees_topdown() for child in tree.children)
    found = (each for each in tokens if getattr(each, "type", None) in ("GRAPH", "UNDIRECTED"))
    return next(found, None)


class _Name(NamedTuple):
    text: str
    offset: int
    spelling: str = ""
    """The text with its escapes, to which a label gives meanings of its own."""


@dataclass
class _Scope:
    """What is between a pair of braces."""

    edge_defaults: Attributes
    spans: list[slice] = field(default_factory=list)
    """Which mentions of nodes are inside. A subgraph with a name can be opened again."""
    subgraphs: dict[str, _Scope] = field(default_factory=dict)


@lark.v_args(inline=True)
class _Reader(lark.visitors.Transformer_NonRecursive[lark.Token, Any]):
    """Has a method for each rule of the grammar, which is called when the rule's text ends."""

    def __init__(self, graph: Any) -> None:
        super().__init__()
        kind, name, self._body = graph.children
        title = "" if name is None else self.name(*name.children).text
        self._graph = Drawing(title, kind.children[0].start_pos)
        self._scopes = [_Scope({})]
        self._mentions: list[str] = []

    def read(self) -> Drawing:
        self.transform(self._body)
        return self._graph

    def name(self, *pieces: lark.Token) -> _Name:
        spelling = "".join(map(without_quotes, pieces))
        return _Name("".join(map(unquote, pieces)), pieces[0].start_pos or 0, spelling)

    def attribute(self, key: _Name, value: _Name | None) -> tuple[_Name, str]:
        if value is None:
            return key, "true"
        return key, value.spelling if key.text == "label" else value.text

    def attributes(self, *pairs: tuple[_Name, str]) -> dict[_Name, str]:
        return dict(pairs)

    def setting(self, key: _Name, value: _Name) -> None:
        self.graph_settings({key: value.text})

    def graph_settings(self, settings: dict[_Name, str]) -> None:
        if len(self._scopes) > 2:
            return
        drawing = self._open_drawings()[-1]
        for key, value in settings.items():
            drawing.attributes[key.text] = value
            if key.text == "entry":
                drawing.entry_offset = key.offset

    def edge_defaults(self, settings: dict[_Name, str]) -> None:
        scope = self._scopes[-1]
        scope.edge_defaults = scope.edge_defaults | _plain(settings)

    def node(self, name: _Name, *port: _Name) -> tuple[str, str]:
        self._mentions.append(name.text)
        attributes = self._graph.nodes.get(name.text, {})
        for drawing in self._open_drawings():
            drawing.nodes.setdefault(name.text, attributes)
        return name.text, port[0].text if port else ""

    def nodes(self, *nodes: tuple[str, str]) -> list[tuple[str, str]]:
        return list(nodes)

    def title(self, name: _Name | None = None) -> None:
        outer = self._scopes[-1]
        scope = _Scope(outer.edge_defaults)
        if name is not None:
            scope = outer.subgraphs.setdefault(name.text, scope)
        scope.spans.append(slice(len(self._mentions), None))
        if len(self._scopes) == 1:
            name = name or _Name("", self._graph.offset)
            self._graph.parts.append(Drawing(name.text, name.offset))
        self._scopes.append(scope)

    def subgraph(self, _title: None, _body: object) -> _Scope:
        scope = self._scopes.pop()
        scope.spans[-1] = slice(scope.spans[-1].start, len(self._mentions))
        return scope

    def chain(self, *parts: Any) -> None:
        *ends, settings = parts
        attributes = _plain(settings or {})
        if len(ends) == 1 and not isinstance(ends[0], _Scope):
            for name, _ in ends[0]:
                self._graph.nodes[name].update(attributes)
        for tails, heads in pairwise(ends):
            self._connect(tails, heads, self._scopes[-1].edge_defaults | attributes)

    def _connect(self, tails: Any, heads: Any, attributes: Attributes) -> None:
        targets = self._members(heads)
        edges = [
            Edge(source, port, target, attributes)
            for source, port in self._members(tails)
            for target, _ in targets
        ]
        for drawing in self._open_drawings():
            drawing.edges += edges

    def _members(self, end: _Scope | list[tuple[str, str]]) -> list[tuple[str, str]]:
        """The nodes at one end of an arrow, each with its port."""
        if not isinstance(end, _Scope):
            return end
        names = dict.fromkeys(name for span in end.spans for name in self._mentions[span])
        return [(name, "") for name in names]

    def _open_drawings(self) -> list[Drawing]:
        return [self._graph] if len(self._scopes) == 1 else [self._graph, self._graph.parts[-1]]


def _plain(settings: dict[_Name, str]) -> Attributes:
    return {key.text: value for key, value in settings.items()}
