r"""What the DOT of LLVM's `dot-cfg` and `dot-cfg-only` passes says about a function.

    digraph "CFG for 'sum' function" {
      Node0x55d0 [shape=record, label="{loop:\l|  br i1 %more, ...\l|{<s0>T|<s1>F}}"];
      Node0x55d0:s0 -> Node0x55d0;

A node is named after its address, so the block's name must come from the first field of its label.
Each function here leaves any other DOT as it is.
"""

import re
from collections.abc import Mapping

from looppm.llvm.names import unescape

_ADDRESS = re.compile(r"Node0x[0-9a-fA-F]+")
_FIRST_FIELD = re.compile(r'"\{((?:\\l\.\.\.|\\[^l]|[^|}\\])*)(\\l)?')
_ESCAPE = re.compile(r"\\l\.\.\.|\\(.)")  # A long line is broken with `\l...`.


def function_name(title: str) -> str:
    """The name in the title of the graph."""
    match = re.fullmatch(r"CFG for '(.*)' function", title, re.DOTALL)
    return match[1] if match else title


def block_name(node: str, attributes: Mapping[str, str]) -> str:
    """The name of the block that `node` draws, such as `loop`, or `%7` if it has only a number."""
    field = _FIRST_FIELD.match(attributes.get("label") or "")
    if field is None or not _ADDRESS.fullmatch(node):
        return node
    name = _ESCAPE.sub(r"\1", field[1])
    # With the instructions comes the block's label as IR spells it, and a line break.
    return _name_in_label(name.rstrip().removesuffix(":")) if field[2] else name


def successor_number(node: str, port: str) -> int:
    """Which successor the edge that leaves `node` by `port` leads to; 0 if that does not say."""
    return int(port[1:]) if re.fullmatch(r"s[0-9]{1,9}", port) and _ADDRESS.fullmatch(node) else 0


def _name_in_label(label: str) -> str:
    if not (label.startswith('"') and label.isascii()):
        return f"%{label}" if label.isdigit() else label
    return unescape(label.strip('"')).decode("utf-8", "surrogateescape")
