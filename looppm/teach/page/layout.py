"""Where the boxes and arrows of a drawing go, as Graphviz's `dot` decides.

Graphviz is told only how much text each box has. So no name needs quoting, no font is measured, and
graphs of the same shape share a layout. The unit is the pixel, with y growing downward.
"""

from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
import pygraphviz  # type: ignore[import-untyped]

_CHARACTER_WIDTH = 8.45  # In the 14-pixel monospace type that graph.css gives the graph.
_LINE_HEIGHT = 20  # As in graph.js.
_PADDING = 2  # In characters: room for a mark before the name.
_PIXELS_PER_INCH = 72
_LONGEST_ROW = 28  # In characters.
_COLUMN_WEIGHT = 50  # How much more it matters that a column is straight than that an edge is.
_BOX_GAP = 11  # `nodesep`, in pixels.
_EDGE_LANE = 17  # About the width that an edge takes in a rank that it passes.

Rectangle = tuple[int, int, int, int]
"""Left, top, width and height."""


class Shape(NamedTuple):
    """A graph without its names. Boxes, and the frames of loops, are known by their positions."""

    boxes: tuple[tuple[int, int], ...]
    """The columns and the lines of each one's text."""
    frames: tuple[int | None, ...]
    """The frame around each box."""
    outer_frames: tuple[int | None, ...]
    """The frame around each frame."""
    edges: tuple[tuple[int, int, bool], ...]
    """Source, target, and whether it is a back edge."""
    is_column: bool = False
    """Whether the boxes go in short rows, one below the other, for want of width."""

    @property
    def size(self) -> int:
        """A measure of the work of laying it out."""
        return len(self.boxes) + len(self.edges)


class Layout(msgspec.Struct):
    """The places of the parts of a shape."""

    size: tuple[int, int]
    boxes: list[Rectangle]
    frames: list[Rectangle]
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
        [_box(objects[f"box_{each}"], height) for each in range(len(shape.boxes))],
        [_frame(objects[f"cluster_{each}"], height) for each in range(len(shape.outer_frames))],
        [_spline(edge, height) for edge in result.get("edges", ()) if edge.get("class")],
    )


def estimated_width(shape: Shape) -> int:
    """The width of the fullest rank, with its passing edges. A layout is seldom narrower.

    It takes a small fraction of the time of a layout. Each box is put as high as its edges allow.
    """
    links = {(min(source, target), max(source, target)) for source, target, _ in shape.edges}
    ranks = [0] * len(shape.boxes)
    for upper, lower in sorted(links | {(a, b) for a, b, _ in _unseen_edges(shape)}):
        if upper < lower:
            ranks[lower] = max(ranks[lower], ranks[upper] + 1)
    widths: Counter[int] = Counter()
    for rank, (columns, _) in zip(ranks, shape.boxes, strict=True):
        widths[rank] += _box_width(columns) + _BOX_GAP
    for upper, lower in links:
        for rank in range(ranks[upper] + 1, ranks[lower]):
            widths[rank] += _EDGE_LANE
    return max(widths.values()) - _BOX_GAP


def _box_width(columns: int) -> int:
    return round((columns + _PADDING) * _CHARACTER_WIDTH) + 6


def _dot_text(shape: Shape) -> str:
    lines = [
        "ranksep=0.22; nodesep=0.15; nslimit=8; mclimit=0.5;",
        'node [shape=box, fixedsize=true, label=""];',
        "edge [dir=none];",
        *_contents_of(None, shape),
    ]
    for source, target, is_back in shape.edges:
        # Turning back edges around keeps each header above its body.
        upper, lower = (target, source) if is_back else (source, target)
        lines.append(f"box_{upper} -> box_{lower} [class={'back' if is_back else 'forward'}];")
    lines += [f"box_{a} -> box_{b} [style=invis, weight={w}];" for a, b, w in _unseen_edges(shape)]
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _unseen_edges(shape: Shape) -> list[tuple[int, int, int]]:
    """The pane is narrow, so these put each loop's exits below it, or the rows in a column."""
    if shape.is_column:
        rows = pairwise(_rows(shape))
        return [(a, b, _COLUMN_WEIGHT) for upper, lower in rows for a in upper for b in lower]
    latches = {shape.frames[header]: latch for latch, header, is_back in shape.edges if is_back}
    return [
        (latches[frame], target, 1)
        for source, target, is_back in shape.edges
        if (frame := shape.frames[source]) is not None and frame in latches and not is_back
        if latches[frame] != source and shape.frames[target] == shape.outer_frames[frame]
    ]


def _rows(shape: Shape) -> list[list[int]]:
    """Each box starts a row, unless it and the one before are short, like the arms of a diamond."""
    links = {(source, target) for source, target, _ in shape.edges}
    rows: list[list[int]] = []
    for box, (columns, _) in enumerate(shape.boxes):
        is_free = bool(rows) and len(rows[-1]) == 1 and (box - 1, box) not in links
        is_short = columns + shape.boxes[box - 1][0] <= _LONGEST_ROW
        if is_free and is_short and shape.frames[box] == shape.frames[box - 1]:
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _contents_of(frame: int | None, shape: Shape) -> list[str]:
    """The statements for what is directly in `frame`. No shape is deep enough to overflow."""
    statements = []
    for box, (columns, lines) in enumerate(shape.boxes):
        if shape.frames[box] == frame:
            width = _box_width(columns) / _PIXELS_PER_INCH
            height = lines * _LINE_HEIGHT / _PIXELS_PER_INCH
            statements.append(f"box_{box} [width={width:f}, height={height:f}];")
    for inner, around in enumerate(shape.outer_frames):
        if around == frame:
            statements += [f"subgraph cluster_{inner} {{", *_contents_of(inner, shape), "}"]
    return statements


def _numbers(text: str) -> list[int]:
    return [round(float(number)) for number in text.replace(",", " ").split()]


def _box(node: dict[str, Any], page_height: int) -> Rectangle:
    x, y = _numbers(node["pos"])
    width, height = (round(float(node[side]) * _PIXELS_PER_INCH) for side in ("width", "height"))
    return x - width // 2, page_height - y - height // 2, width, height


def _frame(cluster: dict[str, Any], page_height: int) -> Rectangle:
    left, bottom, right, top = _numbers(cluster["bb"])
    return left, page_height - top, right - left, top - bottom


def _spline(edge: dict[str, Any], page_height: int) -> tuple[bool, list[int]]:
    is_back, numbers = edge["class"] == "back", _numbers(edge["pos"])
    points = list(zip(numbers[::2], numbers[1::2], strict=True))
    if is_back:
        points.reverse()
    return is_back, [number for x, y in points for number in (x, page_height - y)]
