"""Names: those that messages give to blocks, and those that xDSL will print."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from xdsl.ir import Block, SSAValue

from looppm.hosts.xdsl.flow import CHOICES, LOOPS, After, Node, Start

_Named = TypeVar("_Named", bound=Block | SSAValue)


class BlockNames:
    """What each node was called when first asked. Later edits rename no loop."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._names: dict[Node, str] = {}
        self._counts: Counter[str] = Counter()
        for node in dict.fromkeys(nodes):
            self._add(node)

    def __getitem__(self, node: Node) -> str:
        if node not in self._names:
            self._add(node)
        return self._names[node]

    def _add(self, node: Node) -> None:
        stem = self._stem(node)
        self._names[node] = f"{stem}_{self._counts[stem]}" if self._counts[stem] else stem
        self._counts[stem] += 1

    def _stem(self, node: Node) -> str:
        if isinstance(node, Start):
            return node.operation.name
        if isinstance(node, After):
            return f"{self[Start(node.operation)]}.end"
        owner = node.parent_op()
        if owner is not None and owner.name in LOOPS | CHOICES:
            return node.name_hint or f"{self[Start(owner)]}.body"
        return node.name_hint or f"bb{len(self._names)}"


def named(thing: _Named, name: str) -> _Named:
    """Give a block or a value the nearest name that xDSL can print without a clash."""
    # Its printer tells namesakes apart with `_1`, `_2`, and calls unnamed blocks `bb1`, `bb2`.
    name = re.sub(r"(_\d+)+$", "", re.sub(r"[^\w$.-]|^\d", "_", name, flags=re.ASCII))
    thing.name_hint = name if name and not Block.is_default_block_name(name) else None
    return thing
