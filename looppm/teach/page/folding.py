"""Folding a graph, so that what a step is about can be read from the back of a lecture hall.

A drawing has a box for each block, except that one box may stand for a whole loop, or for a stretch
of blocks. `foldings` offers ever coarser ones. Loops are folded first, those far from the current
loop and from the edits before the near ones. Then stretches are, around fewer and fewer boxes.

A loop's label is a line of its header's box, since edges go around boxes but would cross a label.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec
from rich.cells import cell_len

from looppm.teach.page.flow import Flow, Mark
from looppm.teach.page.layout import Shape

_LONGEST_NAME = 26
_BOXES_KEPT = (16, 12, 9, 6, 3)
_ENCLOSING_LOOPS_KEPT = 2


class Box(msgspec.Struct, omit_defaults=True):
    """What is written in one box."""

    kind: Literal["block", "loop", "stretch"]
    text: str
    block: int
    """Its first block, in `Record.blocks`."""
    mark: Mark = ""
    loop: int | None = None
    """The loop that it stands for, or is the header of."""
    label: str = ""
    """That loop's."""


class Folding(NamedTuple):
    """One way to draw a graph. The boxes and the open loops are in the order of `shape`."""

    boxes: list[Box]
    loops: list[int]
    shape: Shape
    essentials: list[int]
    """The boxes that should be in view together: the current loop's, and the edited ones."""


class _Piece(NamedTuple):
    """The blocks of one box."""

    places: range
    folded_loop: int | None = None


def unfolded(flow: Flow) -> Folding:
    """Every block in a box of its own."""
    return _folding(flow, _pieces(flow, set(flow.spans)), None, bool(flow.marks))


def foldings(flow: Flow, focus: int | None, shows_edits: bool) -> Iterator[Folding]:
    """Ways to draw `flow` while the loop `focus` is current, the most detailed first."""
    marks = flow.marks if shows_edits else {}
    around = set(flow.enclosing(focus))
    children = {loop for loop, parent in flow.parents.items() if parent == focus}
    changed = _loops_around(flow, list(marks))
    edited = _loops_around(flow, [place for place in marks if marks[place] == "edited"])
    choices = [changed | children, changed, edited, children, set()]
    for opened in dict.fromkeys(frozenset(around | choice) for choice in choices):
        yield _folding(flow, _pieces(flow, opened), focus, shows_edits)
    pieces = _pieces(flow, around)
    ranking = _by_interest(flow, pieces, focus, marks)
    for count in _BOXES_KEPT:
        if count < len(pieces):
            yield _folding(flow, _join(flow, pieces, set(ranking[:count])), focus, shows_edits)


def _loops_around(flow: Flow, places: list[int]) -> set[int]:
    found: set[int] = set()
    for place in places:
        for loop in flow.enclosing(flow.blocks[place].loop):
            if loop in found:
                break
            found.add(loop)
    return found


def _pieces(flow: Flow, opened: set[int] | frozenset[int]) -> list[_Piece]:
    """A piece for each block, or for each outermost loop that is not `opened`."""
    pieces, place = [], 0
    while place < len(flow.blocks):
        loop = flow.loop_headed_by.get(place)
        if loop is None or loop in opened or len(flow.spans[loop]) == 1:
            pieces.append(_Piece(range(place, place + 1)))
        else:
            pieces.append(_Piece(flow.spans[loop], loop))
        place = pieces[-1].places.stop
    return pieces


def _by_interest(
    flow: Flow, pieces: list[_Piece], focus: int | None, marks: dict[int, Mark]
) -> list[_Piece]:
    """The headers of the current loop and of those just around it, the edits, and then the rest."""
    nest = [flow.spans[loop] for loop in flow.enclosing(focus) if loop in flow.spans]
    headers = [span[0] for span in nest[: 1 + _ENCLOSING_LOOPS_KEPT]]
    center = headers[0] if headers else min(marks, default=0)

    def rank(piece: _Piece) -> tuple[bool, bool, bool, bool, int]:
        start = piece.places.start
        is_marked = any(place in marks for place in piece.places)
        is_inside = bool(nest) and start in nest[0]
        return start == center, is_marked, start in headers, is_inside, -abs(start - center)

    return sorted(pieces, key=rank, reverse=True)


def _join(flow: Flow, pieces: list[_Piece], kept: set[_Piece]) -> list[_Piece]:
    """Join the neighbors that are not `kept`, but not across the border of a loop that is drawn."""
    headed = (flow.loop_headed_by.get(piece.places.start) for piece in kept)
    borders = {flow.spans[loop].stop for loop in headed if loop is not None}
    joined: list[_Piece] = []
    for piece in pieces:
        if not joined or piece in kept or joined[-1] in kept or piece.places.start in borders:
            joined.append(piece)
        else:
            joined[-1] = _Piece(range(joined[-1].places.start, piece.places.stop))
    return joined


def _folding(flow: Flow, pieces: list[_Piece], focus: int | None, shows_edits: bool) -> Folding:
    boxes = [_box(flow, piece, flow.marks if shows_edits else {}) for piece in pieces]
    box_of = [index for index, piece in enumerate(pieces) for _ in piece.places]
    # A loop gets a frame if its header has a box to itself, and no box reaches out of it.
    ends = {piece.places.stop for piece in pieces}
    headed = (box.loop for box in boxes if box.kind == "block" and box.loop is not None)
    loops = [loop for loop in headed if flow.spans[loop].stop in ends]
    frames: list[int | None] = [None] * len(boxes)
    outer_frames = []
    for frame, loop in enumerate(loops):
        first, last = box_of[flow.spans[loop][0]], box_of[flow.spans[loop][-1]]
        outer_frames.append(frames[first])
        frames[first : last + 1] = [frame] * (last + 1 - first)
    edges = {
        (box_of[source], box_of[target], flow.is_back_edge(source, target)): None
        for source, target in flow.edges
        if box_of[source] != box_of[target] or boxes[box_of[source]].kind == "block"
    }
    sizes = [(max(map(cell_len, (box.text, box.label))), 2 if box.label else 1) for box in boxes]
    shape = Shape(tuple(sizes), tuple(frames), tuple(outer_frames), tuple(edges))
    current = range(0) if focus is None else flow.spans.get(focus, range(0))
    essentials = [n for n, box in enumerate(boxes) if box.mark or pieces[n].places[0] in current]
    return Folding(boxes, loops, shape, essentials)


def _box(flow: Flow, piece: _Piece, marks: dict[int, Mark]) -> Box:
    start, size = piece.places.start, len(piece.places)
    found = {marks.get(place, "") for place in piece.places} if marks else {""}
    mark: Mark = "new" if found == {"new"} else "" if found == {""} else "edited"
    count = f"{size} blocks, folded"
    if size > 1 and piece.folded_loop is None:
        return Box("stretch", count, flow.entries[start], mark)
    loop, label = flow.loop_headed_by.get(start), ""
    if loop is not None:
        unit = flow.record.units[loop]
        line = unit.label.removeprefix(unit.name)
        label = _shortened(unit.name, _LONGEST_NAME + 4 - len(line)) + line
    if piece.folded_loop is not None:
        return Box("loop", count, flow.entries[start], mark, loop, label)
    name = _shortened(flow.blocks[start].name, _LONGEST_NAME)
    return Box("block", name, flow.entries[start], mark, loop, label)


def _shortened(name: str, room: int) -> str:
    """Names that passes make up differ at their ends, so it is the middle that goes."""
    return name if len(name) <= room else f"{name[: (room - 1) // 2]}…{name[-(room // 2) :]}"
