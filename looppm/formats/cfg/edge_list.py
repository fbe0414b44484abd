"""A CFG as a list of edges, one line for each edge or for each block.

    entry loop              entry -> loop           # a comment
    loop loop {}            loop -> loop, exit
    loop exit 0.5           exit

On the left is what `networkx.write_edgelist` writes; the data after the two names is ignored. On
the right is what `GraphHost.print_function` prints. The first name is the entry.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

from looppm.core.errors import InputError
from looppm.formats.cfg.names import entry_first
from looppm.hosts import GraphHost

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph

SUFFIXES = (".edges", ".edgelist", ".txt")

_NAME = r"(?!\#|//)(?:(?!->)[^\s,;{}\0])++"
_NUMBER = r"[-+]?\.?\d[\d.eE+-]*"
_DATA = rf"\{{(?:['\d].*)?\}}|{_NUMBER}(?:\s+{_NUMBER})*"
_LINE = re.compile(
    rf"\s*+(?:(?P<source>{_NAME})"
    rf"(?:\s*->\s*(?P<targets>{_NAME}(?:\s*,\s*{_NAME})*)|\s+(?P<target>{_NAME})(?:\s+(?:{_DATA}))?)?"
    r")?\s*+(?:(?:\#|//).*)?"
)


def recognizes(text: str) -> bool:
    """Whether the first line of `text` that is more than a name or a comment is an edge."""
    for _, line in _lines(text):
        match = _LINE.fullmatch(line)
        if match is None or _targets(match):
            return match is not None
    return False


def has_arrows(text: str) -> bool:
    """Whether `text` is in the style of `write_arrows`."""
    return any((m := _LINE.fullmatch(line)) and m["targets"] for _, line in _lines(text))


def parse(text: str, filename: str) -> Graph:
    """The CFG that `text` lists, named after its file."""
    import networkx

    graph: Graph = networkx.DiGraph(name=PurePath(filename).stem.strip("<>"))
    for offset, line in _lines(text):
        match = _LINE.match(line)
        assert match is not None, "the pattern matches the empty start of any line"
        if match.end() < len(line):
            cause = (
                "this is not an edge; write `a b`, `a -> b` or `a -> b, c`, with names of one word"
            )
            raise InputError.at(filename, text, offset + match.end(), cause)
        if source := match["source"]:
            graph.graph.setdefault("entry", source)
            graph.add_node(source)
            graph.add_edges_from((source, target) for target in _targets(match))
    if not graph:
        raise InputError(f"{filename}:1: there are no edges; write one on each line, as `a -> b`")
    return graph


def write_arrows(graph: Graph) -> str:
    """A line for each block, starting with the entry."""
    return GraphHost().print_function(entry_first(graph))


def write_pairs(graph: Graph) -> str:
    """A line for each edge, starting at the entry, and one for each block that is on no other."""
    graph, lines = entry_first(graph), []
    for block, successors in graph.adjacency():
        lines += [f"{block} {successor}\n" for successor in successors]
        if not successors and (block == graph.graph["entry"] or not graph.in_degree(block)):
            lines.append(f"{block}\n")
    return "".join(lines)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((match.start(), match[0]) for match in re.finditer(r"[^\r\n]+", text))


def _targets(line: re.Match[str]) -> list[str]:
    return re.findall(r"[^\s,]+", line["targets"] or line["target"] or "")
