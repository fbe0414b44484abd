"""A CFG as a list of edges, one line for each edge or for each block.

    entry loop              entry -> loop           # a comment
    loop loop {}            loop -> loop, exit
    loop exit 0.5           exit

On the left is what `networkx.write_edgelist` writes; the data after the two names is ignored. On
the right is what `GraphHost.print_function` prints. Any two words make an edge, so a file in
another notation may well be made of edges; `_signs_of_other_formats` looks for the signs of that.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from looppm.core.errors import InputError, did_you_mean
from looppm.formats.cfg.entry import ambiguity, possible_entries
from looppm.formats.cfg.names import entry_first

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph

SUFFIXES = (".edges", ".edgelist", ".txt")

_NAME = r"(?!\#|//)(?:(?!->)[^\s,;{}\0])++"
_NUMBER = r"[-+]?\.?\d[\d.eE+-]*"
_DATA = rf"\{{(?:['\d].*)?\}}|{_NUMBER}(?:\s+{_NUMBER})*"
_LINE = re.compile(
    rf"\s*+(?:(?P<source>{_NAME})"
    rf"(?:\s*->\s*(?P<targets>{_NAME}(?:\s*,\s*{_NAME})*)|\s+(?P<target>{_NAME})"
    rf"(?:\s+(?P<data>{_DATA}))?)?"
    r")?\s*+(?:(?:\#|//).*)?"
)
_ENTRY = re.compile(rf"\s*(?:\#|//)\s*entry\s*=\s*(?P<name>{_NAME})\s*")
_NOTATION = "write `a b`, `a -> b` or `a -> b, c`, with names of one word"
_PUNCTUATION = ':"`()[]<>|\u201c\u201d\u200b\ufeff'


class _Row(NamedTuple):
    """A line that names a block."""

    offset: int
    source: str
    targets: list[str]
    data: list[str]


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

    rows = list(_rows(text, filename))
    if not rows:
        raise InputError(f"{filename}:1: there are no edges; write one on each line, as `a -> b`")
    graph: Graph = networkx.DiGraph(name=PurePath(filename).stem.strip("<>"))
    for row in rows:
        graph.add_node(row.source)
        graph.add_edges_from((row.source, target) for target in row.targets)
    entry = _stated_entry(graph, text, filename)
    if sign := next(_signs_of_other_formats(rows, graph), None):
        row, cause = sign
        raise InputError.at(filename, text, row.offset, f"{cause}; {_NOTATION}")
    entries = possible_entries(graph) if entry is None else [entry]
    if len(entries) > 1:
        fix = "put # before any line that is a title or a note, or add the line `# entry=NAME`"
        raise InputError.at(filename, text, rows[0].offset, f"{ambiguity(entries)}; {fix}")
    graph.graph["entry"] = entries[0]
    return graph


def write_arrows(graph: Graph) -> str:
    """A line for each block, starting with the entry."""
    graph = entry_first(graph)
    from looppm.hosts import GraphHost  # Other inputs need not load the hosts.

    return _entry_line(graph) + GraphHost().print_function(graph)


def write_pairs(graph: Graph) -> str:
    """A line for each edge, starting at the entry, and one for each block that is on no other."""
    graph, lines = entry_first(graph), []
    for block, successors in graph.adjacency():
        lines += [f"{block} {successor}\n" for successor in successors]
        if not successors and (block == graph.graph["entry"] or not graph.in_degree(block)):
            lines.append(f"{block}\n")
    return _entry_line(graph) + "".join(lines)


def _entry_line(graph: Graph) -> str:
    entry = graph.graph["entry"]
    return "" if possible_entries(graph) == [entry] else f"# entry={entry}\n"


def _rows(text: str, filename: str) -> Iterator[_Row]:
    for offset, line in _lines(text):
        match = _LINE.match(line)
        assert match is not None, "the pattern matches the empty start of any line"
        if match.end() < len(line):
            cause = f"this is not an edge; {_NOTATION}, and put # before a title or a note"
            raise InputError.at(filename, text, offset + match.end(), cause)
        if match["source"]:
            data = (match["data"] or "").split()
            yield _Row(offset + match.start("source"), match["source"], _targets(match), data)


def _stated_entry(graph: Graph, text: str, filename: str) -> str | None:
    for offset, line in _lines(text):
        if match := _ENTRY.fullmatch(line):
            if (name := match["name"]) in graph:
                return name
            hint = did_you_mean(name, graph) or "; name the node where control starts"
            raise InputError.at(filename, text, offset, f"the entry '{name}' is not a node{hint}")
    return None


def _signs_of_other_formats(rows: list[_Row], graph: Graph) -> Iterator[tuple[_Row, str]]:
    """The rows that seem to be in another notation, each with the sign of that."""
    has_edges = any(row.targets for row in rows)
    for row in rows:
        for name in (row.source, *row.targets):
            bare = name.strip(_PUNCTUATION).rstrip("-")
            if bare != name and bare in graph:
                yield row, f"'{name}' and '{bare}' would be two different nodes"
        if row.data and not any(map(str.isalnum, row.targets[0])):
            yield row, f"'{row.targets[0]}' would be a node, and what follows it a weight"
        if not graph.degree(row.source) and _seems_an_edge(row.source, graph, has_edges):
            yield row, f"'{row.source}' would be one node, without edges"
    yield from _respellings(rows, graph)
    if _is_adjacency_list(rows, graph):
        row = next(row for row in rows if row.data)
        yield row, "this looks like an adjacency list, but only the first two numbers make an edge"
    if _is_matrix(rows):
        yield rows[0], "this looks like an adjacency matrix"


def _respellings(rows: list[_Row], graph: Graph) -> Iterator[tuple[_Row, str]]:
    """The rows that start at a name which nothing leads to, though one much like it is a target."""
    targets = {_loosely(name): name for row in rows for name in row.targets}
    for row in rows:
        twin = targets.get(_loosely(row.source))
        if twin and row.source != rows[0].source and not graph.in_degree(row.source):
            yield row, f"'{row.source}' and '{twin}' would be two different nodes"


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _seems_an_edge(name: str, graph: Graph, has_edges: bool) -> bool:
    ends = re.split(r"[-:=<>|\u2013\u2192]+", name)
    if len(ends) != 2 or not all(ends) or "::" in name:
        return False
    return all(end in graph for end in ends) or (len(graph) > 1 and not has_edges)


def _is_adjacency_list(rows: list[_Row], graph: Graph) -> bool:
    """Whether each block has one row, the rows differ in length, and a weight names a block."""
    has_one_row_each = len({row.source for row in rows}) == len(rows)
    is_ragged = len({len(row.data) for row in rows}) > 1
    return has_one_row_each and is_ragged and any(x in graph for row in rows for x in row.data)


def _is_matrix(rows: list[_Row]) -> bool:
    cells = [[row.source, *row.targets, *row.data] for row in rows]
    return len(rows) > 2 and all(len(each) == len(rows) and {*each} <= {"0", "1"} for each in cells)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((match.start(), match[0]) for match in re.finditer(r"[^\r\n]+", text))


def _targets(line: re.Match[str]) -> list[str]:
    return re.findall(r"[^\s,]+", line["targets"] or line["target"] or "")
