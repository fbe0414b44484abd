"""What goes into a page. `test_page_in_browser.py` has what a reader sees of it."""

import networkx
import pytest

import looppm
from looppm.teach.page import contents as budgets
from looppm.teach.page import drawings, render
from looppm.teach.page.contents import contents
from looppm.teach.page.drawings import PANE
from looppm.teach.page.folding import LARGEST_DRAWING
from looppm.teach.page.layout import Shape, estimated_width, lay_out
from looppm.testing import nest
from support.commands import NEST
from support.ordering import ROOT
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
    assert {f"{each}/whole" for each in range(len(small.snapshots))} <= set(
        contents(small).drawings
    )
    assert render(small) == render(small)


def test_a_loops_box_holds_its_blocks_and_no_others(small):
    packed = contents(small)
    drawing = packed.drawings["0"]
    layout = packed.layouts[drawing.layout]
    boxes = zip(drawing.boxes, layout.boxes, strict=True)
    blocks = {box.text: place for box, place in boxes}
    inside = {
        small.units[loop].name: {name for name in blocks if holds(box, blocks[name])}
        for loop, box in zip(drawing.loops, layout.frames, strict=True)
    }
    assert inside == {"outer": {"outer", "inner", "latch"}, "inner": {"inner"}}


def deep_nest(depth):
    shape = "a0"
    for level in range(1, depth):
        shape = [f"a{level}", shape]
    return nest(shape)


@pytest.mark.parametrize(
    "graph",
    [nest(*(f"a{number}" for number in range(LARGEST_DRAWING))), deep_nest(LARGEST_DRAWING)],
)
def test_a_large_graph_is_folded_around_each_loop_and_loses_no_block(graph):
    made = record("no-op-loop", graph)
    packed = contents(made)
    assert "cannot be unfolded" in packed.omissions[0]
    focused = {int(key.split("/")[1]): each for key, each in packed.drawings.items() if "/" in key}
    assert len(focused) == LARGEST_DRAWING
    for loop, drawing in focused.items():
        assert loop in drawing.loops
        assert packed.layouts[drawing.layout].size[0] <= PANE[0]
        counts = (1 if box.kind == "block" else int(box.text.split()[0]) for box in drawing.boxes)
        assert sum(counts) == len(made.snapshots[0].blocks)


def test_a_graph_with_very_many_edges_is_folded():
    graph = networkx.complete_graph(20, networkx.DiGraph)
    graph.add_edge("entry", 0)
    graph.graph["entry"] = "entry"
    assert len(contents(record("no-op-function", graph)).drawings["0"].boxes) < len(graph)


def fan(count):
    """A box with an edge to each of `count` others."""
    edges = tuple((0, 1 + each, False) for each in range(count))
    return Shape(((12, 1),) * (1 + count), (None,) * (1 + count), (), edges)


@pytest.mark.parametrize("shape", [fan(1), fan(6), fan(6)._replace(is_column=True)])
def test_the_estimate_of_a_width_is_near_the_layouts(shape):
    assert estimated_width(shape) == pytest.approx(lay_out(shape).size[0], rel=0.15)


def test_what_is_plainly_too_wide_is_not_laid_out(monkeypatch):
    graph = networkx.DiGraph(entry="entry")
    for number in range(LARGEST_DRAWING):
        networkx.add_path(graph, ["entry", f"a_case_of_the_switch_{number}", "exit"])
    made, tried = record("no-op-function", graph), []
    monkeypatch.setattr(drawings, "lay_out", lambda shape: tried.append(shape) or lay_out(shape))
    spared = contents(made)
    count = len(tried)
    monkeypatch.setattr(drawings, "estimated_width", lambda shape: 0)
    assert contents(made) == spared
    assert count < len(tried) - count


def test_a_snapshot_that_is_seen_only_with_a_current_loop_has_no_other_folding():
    made = record("loop(loop-rotate,licm)", looppm.llvm.read(ROOT / "examples/blur.ll"))
    keys, shown, latest = contents(made).drawings, set(), {}
    for step in made.steps:
        latest |= {change.function: change.after for change in step.changes}
        is_visit = any(note.kind == "visited" for note in step.notes)
        if made.units[step.unit].level != "loop" and not is_visit:
            shown |= set(latest.values())
    plain = {int(key) for key in keys if "/" not in key}
    assert plain == shown | set(made.initial)
    assert len(plain) < len(made.snapshots)


def test_what_the_budgets_leave_out_is_said(small, monkeypatch):
    monkeypatch.setattr(budgets, "LAYOUT_BUDGET", 0)
    monkeypatch.setattr(budgets, "CODE_BUDGET", 1)
    packed, count = contents(small), len(small.snapshots)
    assert packed.omissions == [
        f"The largest {count} of {count} graphs are left out.",
        "The code of nest is left out.",
    ]
    assert packed.record.steps == small.steps
    assert not any(block.code for block in packed.record.blocks)
