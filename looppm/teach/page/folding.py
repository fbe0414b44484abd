"""Folding a graph, so that what a step is about can be read from the back of a lecture hall.

A drawing has a box for each block, except that one box may stand for a whole loop, or for a stretch
of blocks. `foldings` offers ever coarser ones. Loops are folded first, those far from the current
loop and from the edits before the near ones. Then stretches are, around fewer and fewer boxes.

A loop's label is a line of its header's box, since edges go around boxes but would cross a label.
"""

from collections.abc import Iterator, Set
from itertools import islice, pairwise, takewhile
from typing import Literal, NamedTuple

import msgspec
from rich.cells import cell_len

from looppm.teach.page.flow import Flow, Mark
from looppm.teach.page.layout import Shape

LARGEST_DRAWING = 60
"""In boxes."""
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
    return _folding(flow, list(_walk(flow, set(flow.spans), 0)), None, flow.marks)


def foldings(flow: Flow, focus: int | None, shows_edits: bool) -> Iterator[Folding]:
    """Ways to draw `flow` while the loop `focus` is current, the most detailed first."""
    marks = flow.marks if shows_edits else {}
    around = set(flow.enclosing(focus))
    children = {loop for loop, parent in flow.parents.items() if parent == focus}
    changed = _loops_around(flow, list(marks))
    edited = _loops_around(flow, [place for place in marks if marks[place] == "edited"])
    choices = [changed | children, changed, edited, children, set()]
    for opened in dict.fromkeys(frozenset(around | choice) for choice in choices):
        pieces = list(islice(_walk(flow, opened, 0), LARGEST_DRAWING + 1))
        if len(pieces) <= LARGEST_DRAWING:
            yield _folding(flow, pieces, focus, marks)
    ranking = _by_interest(flow, around, focus, marks)
    for count in _BOXES_KEPT:
        yield _folding(flow, _with_stretches(flow, around, ranking[:count]), focus, marks)


def _loops_around(flow: Flow, places: list[int]) -> set[int]:
    found: set[int] = set()
    for place in places:
        for loop in flow.enclosing(flow.blocks[place].loop):
            if loop in found:
                break
            found.add(loop)
    return found


def _piece_at(flow: Flow, opened: Set[int], place: int) -> _Piece:
    """The outermost loop around a block that is not `opened`, or else the block."""
    closed = list(
        takewhile(lambda loop: loop not in opened, flow.enclosing(flow.blocks[place].loop))
    )
    span = flow.spans.get(closed[-1], range(0)) if closed else range(0)
    is_folded = len(span) > 1 and place in span
    return _Piece(span, closed[-1]) if is_folded else _Piece(range(place, place + 1))


def _walk(flow: Flow, opened: Set[int], place: int, is_upward: bool = False) -> Iterator[_Piece]:
    """The pieces from the one at `place` to an end of the graph."""
    while 0 <= place < len(flow.blocks):
        piece = _piece_at(flow, opened, place)
        yield piece
        place = piece.places.start - 1 if is_upward else piece.places.stop


def _by_interest(
    flow: Flow, opened: Set[int], focus: int | None, marks: dict[int, Mark]
) -> list[_Piece]:
    """The current loop's header, the edits, the headers just around, and then what is nearest."""
    nest = [flow.spans[loop] for loop in flow.enclosing(focus) if loop in flow.spans]
    headers = [span[0] for span in nest[: 1 + _ENCLOSING_LOOPS_KEPT]]
    center = headers[0] if headers else min(marks, default=0)
    edits = sorted(marks, key=lambda place: abs(place - center))
    current = nest[0] if nest else range(0)
    walks = (_walk(flow, opened, center, is_upward) for is_upward in (False, True))
    near = [piece for walk in walks for piece in islice(walk, max(_BOXES_KEPT))]
    near.sort(key=lambda piece: (piece.places[0] not in current, abs(piece.places[0] - center)))
    first = [_piece_at(flow, opened, place) for place in (center, *edits, *headers)]
    return list(dict.fromkeys(first + near))


def _with_stretches(flow: Flow, opened: Set[int], kept: list[_Piece]) -> list[_Piece]:
    """`kept`, and a stretch for each gap. A stretch ends where a loop with a frame does."""
    cuts = {0, len(flow.blocks)}
    for piece in kept:
        cuts |= {piece.places.start, piece.places.stop}
        if piece.places.start in flow.loop_headed_by:
            cuts.add(flow.spans[flow.loop_headed_by[piece.places.start]].stop)
    pieces = []
    for start, stop in pairwise(sorted(cuts)):
        first = _piece_at(flow, opened, start)
        pieces.append(first if first.places == range(start, stop) else _Piece(range(start, stop)))
    return pieces


def _folding(
    flow: Flow, pieces: list[_Piece], focus: int | None, marks: dict[int, Mark]
) -> Folding:
    boxes = [_box(flow, piece, marks) for piece in pieces]
    box_of: list[int] = []
    for index, piece in enumerate(pieces):
        box_of += [index] * len(piece.places)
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
        if box_of[source] != box_of[target]
        or (source == target and boxes[box_of[source]].kind == "block")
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
