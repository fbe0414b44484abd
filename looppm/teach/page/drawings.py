"""Choosing a drawing for each step: the least folded one that fits the pane in type of full size.

A drawing fits if it is no wider than the pane, and if the current loop and the edited blocks can be
in view together. The rest may need scrolling, up or down.

Layouts take most of the time of a page. So none is made for a drawing that no step shows, or that
an estimate finds too wide.
"""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from looppm.teach.page.flow import Flow
from looppm.teach.page.folding import LARGEST_DRAWING, Box, Folding, foldings, unfolded
from looppm.teach.page.layout import Layout, Shape, estimated_width, lay_out
from looppm.teach.recording.record import Record, Step

_MOST_EDGES = 150
PANE = (464, 530)
"""The least width and height that panes.css leaves for a drawing."""
_TALLEST_COLUMN = 16  # In boxes that have to be in view together.
# How many blocks can be put in order, or folded, in the time that it takes to lay out one box.
_BLOCKS_ORDERED_PER_BOX = 10
_BLOCKS_FOLDED_PER_BOX = 200


class Drawing(msgspec.Struct):
    """A layout, what to write in its boxes, and the loops of its frames."""

    layout: int
    boxes: list[Box]
    loops: list[int]


class Drawings:
    """The drawings of one record. The smallest graphs are drawn first, until `budget` is spent."""

    def __init__(self, record: Record, budget: int) -> None:
        self.by_key: dict[str, Drawing] = {}
        """By snapshot, as in "7"; with the current loop, "7/12"; or unfolded, "7/whole"."""
        self.layouts: list[Layout] = []
        self.too_large: dict[int, None] = {}
        """The functions that have a graph which cannot be unfolded."""
        self.missing = 0
        """How many snapshots lack some of their drawings."""
        self._budget = budget
        self._tried: dict[Shape, Layout] = {}
        self._used: dict[Shape, int] = {}
        changes = (change for step in record.steps for change in step.changes)
        earlier = {
            change.after: change.before for change in changes if change.after != change.before
        }
        views = _views(record)
        shown = [(index, each) for index, each in enumerate(record.snapshots) if index in views]
        for index, snapshot in sorted(shown, key=lambda pair: len(pair[1].blocks)):
            if self._budget <= 0:
                self.missing += 1
            elif snapshot.blocks:
                flow = Flow(record, index, earlier.get(index))
                self._budget -= len(flow.blocks) // _BLOCKS_ORDERED_PER_BOX
                self._draw_snapshot(index, flow, views[index])

    def _draw_snapshot(self, index: int, flow: Flow, views: dict[int | None, bool]) -> None:
        whole = unfolded(flow) if len(flow.blocks) <= LARGEST_DRAWING else None
        if whole is not None and _is_small(whole.shape):
            self._keep(f"{index}/whole", whole)
        else:
            whole = None
            self.too_large[flow.record.snapshots[index].function] = None
        if any(loop not in flow.spans for loop in views):  # No loop is current, or a deleted one.
            self._keep(str(index), self._choose(flow, whole, None, shows_edits=True))
        for loop, is_its_edit in views.items():
            if self._budget <= 0:
                self.missing += 1
                return
            if loop in flow.spans:
                self._keep(f"{index}/{loop}", self._choose(flow, whole, loop, is_its_edit))

    def _choose(
        self, flow: Flow, whole: Folding | None, focus: int | None, shows_edits: bool
    ) -> Folding:
        if whole is not None:
            # While a loop is current, the far ones are folded unless there is room for all.
            if focus is not None:
                whole = whole._replace(essentials=list(range(len(whole.boxes))))
            if fitting := next(filter(self._fits, _arrangements(whole)), None):
                return fitting
        for folding in foldings(flow, focus, shows_edits):
            self._budget -= len(flow.blocks) // _BLOCKS_FOLDED_PER_BOX
            if fitting := next(filter(self._fits, _arrangements(folding)), None):
                return fitting
        return folding._replace(shape=folding.shape._replace(is_column=True))

    def _fits(self, folding: Folding) -> bool:
        if folding.shape not in self._tried and estimated_width(folding.shape) > PANE[0]:
            return False
        layout = self._layout(folding.shape)
        essentials = [layout.boxes[index] for index in folding.essentials]
        top = min((y for _, y, _, _ in essentials), default=0)
        bottom = max((y + height for _, y, _, height in essentials), default=0)
        return layout.size[0] <= PANE[0] and bottom - top <= PANE[1]

    def _layout(self, shape: Shape) -> Layout:
        if shape not in self._tried:
            self._tried[shape] = lay_out(shape)
            self._budget -= shape.size
        return self._tried[shape]

    def _keep(self, key: str, folding: Folding) -> None:
        if folding.shape not in self._used:
            self._used[folding.shape] = len(self.layouts)
            self.layouts.append(self._layout(folding.shape))
        self.by_key[key] = Drawing(self._used[folding.shape], folding.boxes, folding.loops)


def _is_small(shape: Shape) -> bool:
    """Whether it is quick to lay out."""
    return len(shape.boxes) <= LARGEST_DRAWING and len(shape.edges) <= _MOST_EDGES


def _arrangements(folding: Folding) -> Iterator[Folding]:
    """As Graphviz would have it, and then in a column; but none that is hopeless."""
    essentials = folding.essentials or [0]
    if _is_small(folding.shape) and len(essentials) <= 2 * _TALLEST_COLUMN:
        yield folding
        if essentials[-1] - essentials[0] < _TALLEST_COLUMN:
            yield folding._replace(shape=folding.shape._replace(is_column=True))


def _views(record: Record) -> dict[int | None, dict[int | None, bool]]:
    """For each snapshot, the loops that were current while it was the latest; None if no loop was.

    With each comes whether the snapshot was made by a step on that loop.
    """
    latest: dict[int | None, int | None] = {record.snapshots[s].function: s for s in record.initial}
    views: dict[int | None, dict[int | None, bool]] = defaultdict(dict)
    for snapshot in record.initial:
        views[snapshot][None] = False
    recent: dict[int, int | None] = {}  # What changed since the last step without a loop.
    for step in record.steps:
        for change in step.changes:
            if change.after != change.before:
                latest[change.function] = recent[change.function] = change.after
        if (loop := _current_loop(record, step)) is None:
            for each in recent.values():
                views[each][None] = False
            recent.clear()
        else:
            views[latest.get(record.units[loop].function)].setdefault(loop, bool(step.changes))
    return views


def _current_loop(record: Record, step: Step) -> int | None:
    """The loop that `step` ran on, or took from the worklist, as in run.js."""
    if record.units[step.unit].level == "loop":
        return step.unit
    return next((note.unit for note in reversed(step.notes) if note.kind == "visited"), None)
