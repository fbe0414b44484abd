r"""What the DOT of each compiler means: its functions, their entries, and which edges are real.

Each tool is known by the names that it gives to nodes, and has one function here. That function
turns a drawing into one drawing for each function, with the attribute `entry` set, or returns
nothing if the drawing is not that tool's.
"""

from __future__ import annotations

import html
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from looppm.formats.cfg.names import made_unique
from looppm.llvm.names import unescape

if TYPE_CHECKING:
    from looppm.formats.cfg.drawing import Drawing, Edge

_ADDRESS = re.compile(r"Node0x[0-9a-fA-F]+")
_FIRST_FIELD = re.compile(r"\{((?:\\l\.\.\.|\\[^l]|[^|}\\])*)(\\l)?")
_ESCAPE = re.compile(r"\\l\.\.\.|\\(.)")  # A long line is broken with `\l...`.
_OTHER_GRAPHS = {
    "Dominator tree for ": "a dominator tree",
    "Post dominator tree for ": "a post-dominator tree",
    "Call graph": "a call graph",
    "DDG for ": "a data dependence graph",
}


def functions_in(drawing: Drawing) -> list[Drawing]:
    """A drawing for each function. One that no known tool has made is a single function."""
    return _gcc(drawing) or _rustc(drawing) or _spirv_cfg(drawing) or _llvm(drawing) or [drawing]


def other_kind(drawing: Drawing) -> str | None:
    """What LLVM has drawn, if that is not control flow."""
    kinds = (kind for title, kind in _OTHER_GRAPHS.items() if drawing.name.startswith(title))
    return next(kinds, None) if all(map(_ADDRESS.fullmatch, drawing.nodes)) else None


def _gcc(drawing: Drawing) -> list[Drawing]:
    """`-fdump-tree-*-graph` and `-fdump-rtl-*-graph`: a cluster for each function."""
    return [
        replace(
            part,
            name=part.name.removeprefix("cluster_"),
            # Fake edges, which only join dead ends to the exit, are those without weight.
            edges=[edge for edge in part.edges if edge.attributes.get("weight") != "0"],
        )
        for part in _with_entries(drawing, drawing.parts, r"fn_\d+_basic_block_0")
    ]


def _rustc(drawing: Drawing) -> list[Drawing]:
    """`-Zunpretty=mir-cfg` and `-Zdump-mir-graphviz`: a graph or cluster for each function."""
    functions = _with_entries(drawing, drawing.parts or [drawing], r"bb0__\d+_\d+")
    return [replace(each, name=_name_in_signature(each) or each.name) for each in functions]


def _name_in_signature(function: Drawing) -> str | None:
    match = re.match(r"fn (.*?)\((?:_1: |\) -)", function.attributes.get("label", ""))
    return html.unescape(match[1]) if match else None


def _with_entries(drawing: Drawing, parts: list[Drawing], pattern: str) -> list[Drawing]:
    """`parts`, if they hold every edge and each has one entry, whose name matches `pattern`."""
    if sum(len(part.edges) for part in parts) < len(drawing.edges):
        return []
    functions = []
    for part in parts:
        entries = [node for node in part.nodes if re.fullmatch(pattern, node)]
        if len(entries) != 1:
            return []
        functions.append(replace(part, attributes={"entry": entries[0]} | part.attributes))
    return functions


def _spirv_cfg(drawing: Drawing) -> list[Drawing]:
    """A legend, and then the functions one after another, each starting at a labeled block."""
    functions: list[Drawing] = []
    function_of: dict[str, Drawing] = {}
    for node, attributes in drawing.nodes.items():
        if label := re.fullmatch(r"\S+\r?\nFn (.*) entry", attributes.get("label", "")):
            start = {"entry": node}
            functions.append(replace(drawing, name=label[1], attributes=start, nodes={}, edges=[]))
        if functions:
            function_of[node] = functions[-1]
            functions[-1].nodes[node] = attributes
    for edge in drawing.edges:
        # These lead to a construct's merge block and continue target, and are never taken.
        is_structure = edge.attributes.get("style") in ("dashed", "dotted")
        if edge.source in function_of and not is_structure:
            function_of[edge.source].edges.append(edge)
    return functions


def _llvm(drawing: Drawing) -> list[Drawing]:
    r"""`dot-cfg` and `dot-cfg-only`: one function, whose nodes are named after their addresses.

    Node0x55d0 [shape=record, label="{loop:\l|  br i1 %more, ...\l|{<s0>T|<s1>F}}"];
    Node0x55d0:s0 -> Node0x55d0;
    """
    if not any(map(_ADDRESS.fullmatch, drawing.nodes)):
        return []
    names = made_unique({node: _block_name(drawing, node) for node in drawing.nodes})
    title = re.fullmatch(r".*?CFG for '(.*)' function", drawing.name, re.DOTALL)
    entry = drawing.attributes.get("entry", next(iter(names)) if title else None)
    function = replace(
        drawing,
        name=title[1] if title else drawing.name,
        attributes={} if entry is None else {"entry": names[entry]},
        nodes={name: {} for name in names.values()},
        edges=[
            edge._replace(source=names[edge.source], target=names[edge.target])
            for edge in sorted(drawing.edges, key=_successor_number)
        ],
    )
    return [function]


def _block_name(drawing: Drawing, node: str) -> str:
    """The name in the label's first field, such as `loop`, or `%7` if it is only a number."""
    field = _FIRST_FIELD.match(drawing.nodes[node].get("label", ""))
    if field is None or not _ADDRESS.fullmatch(node):
        return node
    name = _ESCAPE.sub(r"\1", field[1])
    # With the instructions comes the block's label as IR spells it, and a line break.
    return _name_in_label(name.rstrip().removesuffix(":")) if field[2] else name


def _name_in_label(label: str) -> str:
    if not (label.startswith('"') and label.isascii()):
        return f"%{label}" if label.isdigit() else label
    return unescape(label.strip('"')).decode("utf-8", "surrogateescape")


def _successor_number(edge: Edge) -> int:
    return int(edge.port[1:]) if re.fullmatch(r"s[0-9]{1,9}", edge.port) else 0
