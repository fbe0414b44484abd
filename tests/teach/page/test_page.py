"""What goes into a page. `test_page_in_browser.py` has what a reader sees of it."""

import networkx
import pytest

import looppm
from looppm.teach.page import contents as budgets
from looppm.teach.page import render
from looppm.teach.page.contents import contents
from looppm.teach.page.excerpts import LARGEST_DRAWING
from looppm.testing import nest
from support.commands import NEST
from support.records import record


@pytest.fixture(scope="module")
def small():
    return record("licm", looppm.llvm.parse(NEST))


def holds(outer, inner):
    return all(
        outer[axis] <= inner[axis]
        and inner[axis] + inner[axis + 2] <= outer[axis] + outer[axis + 2]
        for axis in (0, 1)
    )


def test_a_small_run_is_whole_and_always_gives_the_same_page(small):
    assert contents(small).omissions == []
    assert len(contents(small).drawings) == len(small.snapshots)
    assert render(small) == render(small)


def test_a_loops_box_holds_its_blocks_and_no_others(small):
    packed = contents(small)
    drawing = packed.drawings["0"]
    layout = packed.layouts[drawing.layout]
    boxes = zip(drawing.blocks, layout.blocks, strict=True)
    blocks = {small.blocks[index].name: box for index, box in boxes}
    inside = {
        small.units[loop].name: {name for name in blocks if holds(box, blocks[name])}
        for loop, box in zip(drawing.loops, layout.loops, strict=True)
    }
    assert inside == {"outer": {"outer", "inner", "latch"}, "inner": {"inner"}}


def test_a_large_graph_is_drawn_around_each_loop():
    made = record("no-op-loop", nest(*(f"a{number}" for number in range(LARGEST_DRAWING))))
    packed = contents(made)
    assert "drawn only around the current loop" in packed.omissions[0]
    focused = {int(key.split("/")[1]): each for key, each in packed.drawings.items() if "/" in key}
    assert len(focused) == LARGEST_DRAWING
    assert all(loop in drawing.loops for loop, drawing in focused.items())


def test_a_graph_with_very_many_edges_is_drawn_in_part():
    graph = networkx.complete_graph(20, networkx.DiGraph)
    graph.add_edge("entry", 0)
    graph.graph["entry"] = "entry"
    assert len(contents(record("no-op-function", graph)).drawings["0"].blocks) < len(graph)


def test_what_the_budgets_leave_out_is_said(small, monkeypatch):
    monkeypatch.setattr(budgets, "LAYOUT_BUDGET", 1)
    monkeypatch.setattr(budgets, "CODE_BUDGET", 1)
    packed, count = contents(small), len(small.snapshots)
    assert packed.omissions == [
        f"The largest {count} of {count} drawings are left out.",
        "The code of nest is left out.",
    ]
    assert packed.record.steps == small.steps
    assert not any(block.code for block in packed.record.blocks)
