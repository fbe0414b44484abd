"""Names for the nodes of a graph, and how DOT spells them.

Graphviz gives backslashes and `&` a meaning in labels, and renames any node that starts with `%`.
So a name is escaped in one way as an identifier, which `unquote` undoes, and in another as a label.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\0": "\\0"}
_MEANINGS = {escape: character for character, escape in _ESCAPES.items()} | {"\\%": "%", "\\\n": ""}


def made_unique(names: Mapping[Any, str]) -> dict[Any, str]:
    """The same names, with a number after each one that repeats an earlier one."""
    taken, unique = set(names.values()), {}
    counts: Counter[str] = Counter()
    for key, stem in names.items():
        name = stem
        while counts[stem] and name in taken:
            name = f"{stem}.{counts[stem]}"
            counts[stem] += 1
        counts[stem] = counts[stem] or 1
        taken.add(name)
        unique[key] = name
    return unique


def entry_first(graph: Graph) -> Graph:
    """A copy of a CFG whose first node is its entry."""
    copy = type(graph)(**graph.graph)
    copy.add_nodes_from([graph.graph["entry"], *graph])
    copy.add_edges_from(graph.edges)
    return copy


def quote(name: str) -> str:
    """`name` as a DOT identifier."""
    return '"' + ("\\" if name.startswith("%") else "") + _escaped(name) + '"'


def quote_label(text: str) -> str:
    """A DOT label that shows `text` as it is."""
    return '"' + _escaped(text.replace("&", "&amp;")) + '"'


def unquote(identifier: str) -> str:
    """The name that a DOT identifier stands for, whether it is bare, quoted or HTML."""
    text = without_quotes(identifier).replace("\r\n", "\n")
    return re.sub(r"(?s)\\.", lambda match: _MEANINGS.get(match[0], match[0]), text)


def without_quotes(identifier: str) -> str:
    """A DOT identifier without the quotes or angle brackets around it."""
    return identifier[1:-1] if identifier.startswith(('"', "<")) else str(identifier)


def _escaped(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))
