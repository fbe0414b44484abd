"""Where the boxes and arrows of a drawing go, as Graphviz's `dot` decides.

Graphviz is told only how wide each name is. So no name needs quoting, no font is measured, and
graphs of the same shape share a layout. The unit is the pixel, with y growing downward.
"""

from typing import Any, NamedTuple

import msgspec
import pygraphviz  # type: ignore[import-untyped]

_CHARACTER_WIDTH = 9.7  # In the 16-pixel monospace type that graph.css gives the graph.
_LONGEST_NAME = 30  # graph.js shortens the names that do not fit their boxes.
_LINE_HEIGHT = 24
_PADDING = 2  # In characters: room for a mark before the name.
_PIXELS_PER_INCH = 72

Box = tuple[int, int, int, int]
"""Left, top, width and height."""


class Shape(NamedTuple):
    """A graph without its names. Blocks and loops are known by their positions here."""

    blocks: tuple[tuple[int, int | None], ...]
    """The length of each one's name, and the loop around it."""
    loops: tuple[tuple[int, int | None], ...]
    """Likewise."""
    edges: tuple[tuple[int, int, bool], ...]
    """Source, target, and whether it is a back edge."""

    @property
    def size(self) -> int:
        """A measure of the work of laying it out."""
        return len(self.blocks) + len(self.edges)


class Layout(msgspec.Struct):
    """The places of the parts of a shape."""

    size: tuple[int, int]
    blocks: list[Box]
    loops: list[Box]
    edges: list[tuple[bool, list[int]]]
    """Whether it is a back edge, and the x and y of each control point of a Bezier spline."""


def lay_out(shape: Shape) -> Layout:
    """Run `dot` on `shape`."""
    graph = pygraphviz.AGraph(string=_dot_text(shape))
    result = msgspec.json.decode(graph.draw(format="json0", prog="dot"))
    graph.close()
    _, _, width, height = _numbers(result["bb"])
    objects = {each["name"]: each for each in result.get("objects", ())}
    return Layout(
        (width, height),
        [_block_box(objects[f"block_{each}"], height) for each in range(len(shape.blocks))],
        [_loop_box(objects[f"cluster_{each}"], height) for each in range(len(shape.loops))],
        [_spline(edge, height) for edge in result.get("edges", ()) if edge.get("class")],
    )


def _dot_text(shape: Shape) -> str:
    lines = [
        "ranksep=0.28; nodesep=0.25; nslimit=8; mclimit=0.5; labeljust=l;",
        f'node [shape=box, fixedsize=true, label="", height={_LINE_HEIGHT / _PIXELS_PER_INCH:f}];',
        "edge [dir=none];",
        *_contents_of(None, shape),
    ]
    for source, target, is_back in shape.edges:
        # Turning back edges around keeps each header above its body.
        upper, lower = (target, source) if is_back else (source, target)
        lines.append(f"block_{upper} -> block_{lower} [class={'back' if is_back else 'forward'}];")
    lines += [f"block_{a} -> block_{b} [style=invis, weight=0];" for a, b in _latch_to_exit(shape)]
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _latch_to_exit(shape: Shape) -> list[tuple[int, int]]:
    """Unseen edges that put each loop's exits below it, not beside it: the pane is narrow."""
    loop_of = [loop for _, loop in shape.blocks]
    latches = {loop_of[header]: latch for latch, header, is_back in shape.edges if is_back}
    return [
        (latches[loop], target)
        for source, target, is_back in shape.edges
        if (loop := loop_of[source]) is not None and loop in latches and not is_back
        if latches[loop] != source and loop_of[target] == shape.loops[loop][1]
    ]


def _contents_of(loop: int | None, shape: Shape) -> list[str]:
    """The statements for what is directly in `loop`. No shape is deep enough to overflow."""
    lines = [
        f"block_{block} [width={_width(length) / _PIXELS_PER_INCH:f}];"
        for block, (length, around) in enumerate(shape.blocks)
        if around == loop
    ]
    for inner, (length, around) in enumerate(shape.loops):
        if around == loop:
            cell = f'<td fixedsize="true" width="{_width(length)}" height="10"></td>'
            label = f'label=<<table border="0" cellspacing="0"><tr>{cell}</tr></table>>;'
            lines += [f"subgraph cluster_{inner} {{", label, *_contents_of(inner, shape), "}"]
    return lines


def _width(length: int) -> int:
    return round((min(length, _LONGEST_NAME) + _PADDING) * _CHARACTER_WIDTH) + 8


def _numbers(text: str) -> list[int]:
    return [round(float(number)) for number in text.replace(",", " ").split()]


def _block_box(node: dict[str, Any], page_height: int) -> Box:
    (x, y), width = _numbers(node["pos"]), round(float(node["width"]) * _PIXELS_PER_INCH)
    return x - width // 2, page_height - y - _LINE_HEIGHT // 2, width, _LINE_HEIGHT


def _loop_box(cluster: dict[str, Any], page_height: int) -> Box:
    left, bottom, right, top = _numbers(cluster["bb"])
    return left, page_height - top, right - left, top - bottom


def _spline(edge: dict[str, Any], page_height: int) -> tuple[bool, list[int]]:
    is_back, points = edge["class"] == "back", [_numbers(each) for each in edge["pos"].split()]
    if is_back:
        points.reverse()
    return is_back, [number for x, y in points for number in (x, page_height - y)]
