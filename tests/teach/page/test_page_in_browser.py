"""The page in Chromium. `test_lecture.py` follows a student through compiled programs."""

import json
from pathlib import Path

import networkx
import pytest
from playwright.sync_api import expect

import looppm
from looppm.teach import explain, load
from looppm.teach.page.folding import LARGEST_DRAWING
from looppm.testing import nest
from support.browsing import press, texts
from support.commands import NEST

HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp;$data"


@pytest.fixture(scope="module")
def hoisting():
    return explain("loop(no-op-loop,licm),invalidate<domtree>", looppm.llvm.parse(NEST))


def test_keys_step_past_what_changes_nothing_or_through_it(page, show, hoisting):
    show(hoisting)
    assert page.text_content("#headline") == "Step 0 of 10 The input"
    assert press(page, "ArrowLeft", *["ArrowRight"] * 4, "ArrowLeft") == [0, 3, 4, 6, 9, 6]
    assert press(page, "Shift+ArrowRight", "PageDown", "End", "ArrowRight") == [7, 9, 10, 10]
    assert press(page, "Home", "f", "ArrowRight", "ArrowRight") == [0, 0, 1, 2]


def test_a_change_to_attributes_alone_is_shown(page, show):
    show(explain("inferattrs", looppm.llvm.parse(f"declare i64 @strlen(ptr)\n{NEST}")), "#step=1")
    assert "changed only attributes" in page.text_content("#headline")
    assert "parameter 1 of @strlen" in page.text_content("#notes")


def test_units_of_a_users_level_are_told_apart(page, show):
    level = looppm.Level("block", parent=looppm.Level.FUNCTION, units=lambda graph, _: graph)
    size = looppm.AnalysisDecorator(level)("size")(lambda block, analyses: 1)
    graph = networkx.DiGraph([("top", "end")], entry="top", name="f")
    story = explain("block(require<size>)", graph, analyses=[size])
    show(story)
    press(page, "End")
    assert texts(page, "#timeline .result")[:2] == ["■ size of top", "■ size of end"]
    show(story, "#step=3")
    assert "require<size> on block top in f" in page.text_content("#headline")


def test_a_link_shows_its_step_in_every_pane_and_follows_the_keys(page, show, hoisting):
    show(hoisting, "#step=6")
    assert "licm on loop inner in nest: changed the code" in page.text_content("#headline")
    assert texts(page, "#pipeline [aria-current]") == ["licm"]
    assert texts(page, "#worklist li") == [
        "▶ innerinner loops go first",
        "1. outerit waits for its inner loops",
    ]
    assert texts(page, "#graph .loop-label.current") == ["▶ inner"]
    assert texts(page, "#graph .edited .name") == ["* outer", "* inner"]
    assert texts(page, "#code ins") == ["+   %square = mul i32 %n, %n"]
    assert "hoisted out of the loop%square" in page.text_content("#notes")
    assert "■ domtree" in texts(page, "#timeline .result")

    press(page, "End")
    assert "□ domtree" in texts(page, "#timeline .result")
    assert "because invalidate<domtree> on nest abandoned domtree" in page.text_content("#notes")
    page.wait_for_url("**/run.html#step=10")
    for link, number in [("step=4&function=nest", 4), ("step=99", 10), ("step=x&function=y", 0)]:
        page.evaluate("link => { location.hash = link }", link)
        expect(page.locator("#headline")).to_contain_text(f"Step {number} of")


def test_a_new_link_wins_over_a_late_update_of_the_address(page, show, hoisting):
    show(hoisting)
    page.evaluate("location.hash = 'step=6'; history.replaceState(null, '', '#step=0')")
    expect(page.locator("#headline")).to_contain_text("Step 6 of")


def test_the_theme_follows_the_system_until_it_is_switched(page, show, hoisting):
    def paper():
        return page.eval_on_selector("section", "pane => getComputedStyle(pane).backgroundColor")

    show(hoisting)
    light = paper()
    page.emulate_media(color_scheme="dark")
    assert paper() != light
    press(page, "t")
    assert paper() == light
    press(page, "3")
    assert texts(page, "section:visible h2") == ["Worklist", "Control flow"]
    press(page, "Escape")
    assert page.locator("section:visible").count() == 6


def test_names_from_the_input_stay_text(page, show):
    @looppm.loop_analysis("quote")
    def quote(loop, analyses, standard):
        return HOSTILE

    @looppm.loop_pass("rant")
    def rant(loop, analyses, standard, updater):
        analyses.remarks.declined(HOSTILE, because=analyses.get_result(quote, loop))
        raise ValueError(HOSTILE)

    edges = [("entry", HOSTILE), (HOSTILE, HOSTILE), (HOSTILE, "<b>")]
    show(explain(rant, networkx.DiGraph(edges, entry="entry", name=HOSTILE)))
    press(page, "End")
    for place in ("headline", "function", "worklist", "notes", "graph", "timeline", "error"):
        assert HOSTILE in page.text_content(f"#{place}"), place
    assert "<b>" in page.text_content("#code")
    assert page.locator("img, b").count() == 0
    assert page.locator("script").count() == 2


def test_a_large_run_says_what_it_left_out_and_keeps_to_one_function(page, show):
    large = nest(*(f"a{number}" for number in range(LARGEST_DRAWING)), name="large")
    show(explain("no-op-loop", {"large": large, "small": nest("b", name="small")}), "#step=40")
    assert page.locator("#graph .folded").count() > 0
    assert page.is_disabled("#fit")
    assert page.locator("#graph .loop.current").count() == 1
    page.click("#show-omissions")
    assert "That affects large." in page.inner_text("#omissions")
    page.keyboard.press("Escape")
    page.select_option("#function", label="small")
    assert "on small" in page.text_content("#headline")
    assert page.locator("#graph .folded").count() == 0


@pytest.mark.parametrize("name", ["version-1.json", "blur.run.json"])
def test_every_step_of_a_released_record_is_shown(page, show, name):
    path = Path(__file__).parents[1] / "data" / name
    show(load(path))
    for number, step in enumerate(json.loads(path.read_text())["steps"], 1):
        assert press(page, "Shift+ArrowRight") == [number]
        shown = page.text_content("main")
        remarks = [
            note for note in step.get("notes", ()) if note["kind"] in ("applied", "declined")
        ]
        assert all(note["text"] in shown for note in remarks)
        assert page.locator("#graph .block").count() > 0
        assert (page.locator("#code :is(ins, del)").count() > 0) == ("changes" in step)
    assert press(page, "End") == [number]
    assert page.is_hidden("#show-omissions")


def test_two_runs_in_a_notebook_step_apart(page, hoisting, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text("<meta charset=utf-8>" + hoisting._repr_html_() * 2, encoding="utf-8")
    page.goto(notebook.as_uri())
    first, second = (page.locator("iframe").nth(index).content_frame for index in (0, 1))
    expect(first.locator("#headline")).to_contain_text("Step 0")
    first.locator("#next").click()
    page.keyboard.press("ArrowRight")
    expect(first.locator("#headline")).to_contain_text("Step 4")
    expect(second.locator("#headline")).to_contain_text("Step 0")
