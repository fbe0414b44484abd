"""Metadata, kept as text.

Most of it is debug information that is only ever copied, so a node stays the text it was read as.
The dialect's own few questions search that text; `nodes` takes it apart for passes.
"""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import islice

Attachments = tuple[tuple[str, str], ...]
"""The `metadata` of an instruction: pairs such as `("!dbg", "!12")`."""

_NUMBERED = re.compile(r"!\d+")
_PUNCTUATION = re.compile(r'"[^"]*"|[][{}()<>,]')


class MetadataTable:
    """The nodes of a module. A node is given by its number, as in `!12`, or by its own text."""

    def __init__(self) -> None:
        self.nodes: dict[str, str] = {}
        self.named: list[str] = []
        self.loop_identifiers: set[str] = set()
        """Those that passes made. Only a branch refers to one, and most are soon replaced."""
        self.has_garbage = False
        """Whether code was inlined or removed, so that the writer should look for unused nodes."""
        self._naming_globals: list[str] = []
        self._searched = 0
        self._added: dict[str, str] = {}
        self._next_number: int | None = None

    def text(self, node: str) -> str:
        """The definition of `node`."""
        return self.nodes.get(node, node)

    def field(self, node: str, name: str) -> str | None:
        """A field of a specialized node, if it is a number or a numbered node."""
        match = re.search(rf"[(,]\s*{name}:\s*(!?\d{{1,20}})\b", self.text(node))
        return match[1] if match else None

    def operands(self, node: str) -> list[str]:
        """The text of each operand or field, which may be another node written in place."""
        return list(_operands_in(self.text(node)))

    def reached_from(self, text: str) -> set[str]:
        """The numbered nodes that `text` leads to. A string that looks like a number keeps one."""
        reached: set[str] = set()
        while found := set(_NUMBERED.findall(text)) - reached:
            reached |= found
            text = " ".join(self.nodes.get(node, "") for node in found)
        return reached

    def nodes_naming_globals(self) -> list[str]:
        """Those that may name one. Each node is searched once, however often this is asked."""
        new = islice(reversed(self.nodes.items()), len(self.nodes) - self._searched)
        self._naming_globals += [node for node, text in new if "@" in text]
        self._searched = len(self.nodes)
        return self._naming_globals

    def add_distinct(self, members: Sequence[str]) -> str:
        """Define a tuple that holds itself, and then `members`."""
        node = self.add("distinct")
        self.nodes[node] = f"distinct !{{{', '.join([node, *members])}}}"
        return node

    def add(self, text: str) -> str:
        """Define a node and return its number. Unless it is `distinct`, it is added only once."""
        if text in self._added:
            return self._added[text]
        if self._next_number is None:
            self._next_number = max((int(node[1:]) for node in self.nodes), default=-1) + 1
        node = f"!{self._next_number}"
        self._next_number += 1
        self.nodes[node] = text
        if not text.startswith("distinct"):
            self._added[text] = node
        return node


@lru_cache(maxsize=256)  # Each loop pass asks for the hints of its loop several times.
def _operands_in(text: str) -> tuple[str, ...]:
    operands, depth, start = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        if depth == 1 and mark[0] in ",})":
            operands.append(text[start : mark.start()].strip())
        if mark[0] in "{([<":
            depth += 1
        elif mark[0] in "})]>":
            depth -= 1
        if depth == 1 and mark[0] in "{(,":
            start = mark.end()
    return tuple(filter(None, operands))


def attached(attachments: Attachments | None, kind: str) -> str | None:
    """The node attached as `kind`, such as "!dbg"."""
    for each, node in attachments or ():
        if each == kind:
            return node
    return None


def only(attachments: Attachments | None, kinds: Container[str]) -> Attachments | None:
    """Those of `attachments` that are of one of the `kinds`."""
    return tuple(pair for pair in attachments or () if pair[0] in kinds) or None


def with_attachment(
    attachments: Attachments | None, kind: str, node: str | None
) -> Attachments | None:
    """`attachments` with `node` as their `kind`, or with nothing of that kind if it is None."""
    others = tuple(pair for pair in attachments or () if pair[0] != kind)
    if node is None:
        return others or None
    return ((kind, node), *others) if kind == "!dbg" else (*others, (kind, node))


def line_zero(scope: str, inlined_at: str | None = None) -> str:
    """The text of a location that has a scope but belongs to no line."""
    inlining = f", inlinedAt: {inlined_at}" if inlined_at else ""
    return f"!DILocation(line: 0, scope: {scope}{inlining})"
