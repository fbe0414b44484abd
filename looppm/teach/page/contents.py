"""What goes into a page, and what a large run has to leave out.

Every step is kept. Drawings take time and code takes space, so each has a budget, which is spent on
the smallest first. Budgets count blocks and characters, not seconds, so that a record gives the
same page on every machine.
"""

from collections import Counter

import msgspec
from msgspec.structs import replace

from looppm.teach.page.excerpts import LARGEST_DRAWING, Excerpt, excerpts
from looppm.teach.page.layout import Layout, Shape, lay_out
from looppm.teach.recording.record import Record

LAYOUT_BUDGET = 150_000
"""Blocks and edges, over all distinct drawings."""
CODE_BUDGET = 50_000_000
"""Characters, before compression."""


class Drawing(msgspec.Struct):
    """A layout, and what to write in its boxes."""

    layout: int
    blocks: tuple[int, ...]
    loops: tuple[int, ...]


class Contents(msgspec.Struct):
    """All that the scripts are given."""

    record: Record
    layouts: list[Layout]
    drawings: dict[str, Drawing]
    """By snapshot, as in "7", or by snapshot and the loop in focus, as in "7/12"."""
    without_code: list[int]
    """The functions whose code was left out."""
    omissions: list[str]


def contents(record: Record) -> Contents:
    """Draw what the budget allows of `record`, and say what it did not."""
    wanted = dict(excerpts(record))
    shapes = _affordable_shapes(wanted)
    drawings = {
        key: Drawing(shapes[excerpt.shape], excerpt.blocks, excerpt.loops)
        for key, excerpt in wanted.items()
        if excerpt.shape in shapes
    }
    without_code = _unaffordable_functions(record)
    omissions = []
    if partial := dict.fromkeys(each.function for each in wanted.values() if not each.is_whole):
        omissions.append(
            f"A graph with over {LARGEST_DRAWING} blocks, or very many edges, is drawn only around "
            f"the current loop or the latest change. That affects {_names(record, [*partial])}."
        )
    if missing := len(wanted) - len(drawings):
        omissions.append(f"The largest {missing} of {len(wanted)} drawings are left out.")
    if without_code:
        omissions.append(f"The code of {_names(record, without_code)} is left out.")
    layouts = [lay_out(shape) for shape in shapes]
    return Contents(_strip_code(record, without_code), layouts, drawings, without_code, omissions)


def _affordable_shapes(wanted: dict[str, Excerpt]) -> dict[Shape, int]:
    """The shapes to lay out, numbered."""
    distinct = dict.fromkeys(excerpt.shape for excerpt in wanted.values())
    chosen: dict[Shape, int] = {}
    spent = 0
    for shape in sorted(distinct, key=lambda shape: shape.size):
        spent += shape.size
        if spent <= LAYOUT_BUDGET:
            chosen[shape] = len(chosen)
    return chosen


def _unaffordable_functions(record: Record) -> list[int]:
    sizes: Counter[int] = Counter()
    for snapshot in record.snapshots:
        sizes[snapshot.function] += sum(map(len, snapshot.text))
    for block, function in _owners(record).items():
        sizes[function] += sum(map(len, record.blocks[block].code))
    excess, largest = sizes.total() - CODE_BUDGET, []
    for function, size in sizes.most_common():
        if excess > 0:
            largest.append(function)
            excess -= size
    return largest


def _owners(record: Record) -> dict[int, int]:
    """For each block, a function that has it."""
    return {block: each.function for each in record.snapshots for block in each.blocks}


def _strip_code(record: Record, functions: list[int]) -> Record:
    stripped = set(functions)
    needed = {b for each in record.snapshots if each.function not in stripped for b in each.blocks}
    blocks = (
        b if index in needed else replace(b, code=()) for index, b in enumerate(record.blocks)
    )
    snapshots = (replace(s, text=()) if s.function in stripped else s for s in record.snapshots)
    return replace(record, blocks=tuple(blocks), snapshots=tuple(snapshots))


def _names(record: Record, functions: list[int]) -> str:
    return ", ".join(record.units[function].name for function in functions)
