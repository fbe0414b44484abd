"""What a student sees and can reach on a laptop's screen, in runs on C, C++ and GLSL."""

import base64
import gzip
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import looppm
from looppm.teach import explain
from support import tools
from support.browsing import press, step_of, texts
from support.commands import run

SMOOTH = Path(__file__).parents[1] / "data/smooth.c"
PIPELINE = (
    "mem2reg,loop(loop-rotate,licm,simple-loop-unswitch<nontrivial>),"
    "loop(indvars,loop-unroll-full),simplifycfg,loop(licm)"
)
SHADER = """#version 450
layout(std430, binding = 0) buffer Data { uint v[]; } data;
void main() {
  for (uint i = 0u; i < data.v[0]; i++) {
    data.v[i + 1u] = i;
  }
}
"""

# Steps to the end as the Next button does, and asks a question of the page at each stop.
SURVEY = """question => {
  const isWithin = (element, pane) => {
    const [inner, outer] = [element, pane].map((each) => each.getBoundingClientRect());
    return inner.left >= outer.left - 1 && inner.right <= outer.right + 1
        && inner.top >= outer.top - 1 && inner.bottom <= Math.min(outer.bottom, innerHeight) + 1;
  };
  const all = (selector) => [...document.querySelectorAll(selector)];
  const [next] = all("#next"), answers = [];
  while (next.ariaDisabled === "false") {
    next.click();
    answers.push({ headline: all("#headline")[0].textContent, ...question(all, isWithin) });
  }
  return answers;
}"""
GRAPH = """(all, isWithin) => {
  const [pane] = all("#graph"), [picture] = all("#graph svg");
  const labels = all("#graph text").map((text) => text.getBBox());
  const isOnLabel = ({ x, y }) => labels.some(
    (box) => box.x < x && x < box.x + box.width && box.y + 2 < y && y < box.y + box.height - 2);
  const points = all("#graph .edge").flatMap((edge) =>
    Array.from({ length: 12 }, (_, n) => edge.getPointAtLength(edge.getTotalLength() * n / 11)));
  return {
    type: parseFloat(getComputedStyle(picture).fontSize) * picture.getScreenCTM().a,
    overflow: pane.scrollWidth - pane.clientWidth,
    crossings: points.filter(isOnLabel).length,
    hidden: all("#graph :is(.new, .edited, .current)").filter((e) => !isWithin(e, pane)).length,
    edited: all("#graph :is(.new, .edited)").length,
    folded: all("#graph .folded .loop-label").length,
    lines: all("#code :is(ins, del)").length,
    hasWorklist: isWithin(all("#worklist")[0], document.body),
  };
}"""
CAUSES = """(all, isWithin) => ({
  causes: all("#notes .cause").map((cause) => isWithin(cause, all("#notes")[0])),
  isScrolled: all("#notes")[0].scrollHeight > all("#notes")[0].clientHeight,
})"""


def survey(page, question):
    return page.evaluate(f"({SURVEY})({question})")


def page_of(path, *flags, folder=None):
    output = (folder or path.parent) / "run.html"
    outcome = run("explain", path, *flags, "-o", output)
    assert outcome.status == 0, outcome.stderr
    return output


def record_in(path):
    packed = re.search(r'octet-stream">([^<]*)', path.read_text())[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))["record"]


@pytest.fixture(scope="module")
def smooth(tmp_path_factory):
    """Four loops in ten lines, under unswitching and unrolling."""
    tools.find("clang-22")
    return page_of(SMOOTH, f"-passes={PIPELINE}", folder=tmp_path_factory.mktemp("smooth"))


def steps_with(path, kind, text=""):
    steps = enumerate(record_in(path)["steps"], 1)
    return [
        number
        for number, step in steps
        if any(n["kind"] == kind and text in n.get("text", "") for n in step.get("notes", ()))
    ]


def search(page, query):
    page.keyboard.press("/")
    page.keyboard.type(query)
    page.keyboard.press("Enter")
    return page.text_content("#headline")


def lines(page, selector):
    rows = page.locator(f"#source {selector}").all()
    return [int(row.get_attribute("data-line")) for row in rows]


def test_each_first_visit_has_a_reason_of_its_own(page, show, smooth):
    show(smooth, f"#step={steps_with(smooth, 'visited')[0]}")
    reasons = texts(page, "#worklist [aria-current] .aside")
    for loop in ("for.cond1 ", "for.cond17 "):
        page.click(f"#worklist button:has-text('{loop}')")
        reasons += texts(page, "#worklist [aria-current] .aside")
    assert reasons == [
        "inner loops go first",
        "its inner loops are done",
        "its sibling for.cond1 (line 3) came before",
    ]


@pytest.mark.parametrize("width", [1280, 1180])
def test_the_graph_can_be_read_at_every_step(page, show, smooth, width):
    page.set_viewport_size({"width": width, "height": 720})
    show(smooth)
    stops = survey(page, GRAPH)
    assert [stop for stop in stops if stop["type"] < 13.99 or not stop["hasWorklist"]] == []
    assert [stop for stop in stops if stop["overflow"] or stop["crossings"] or stop["hidden"]] == []
    for pass_ in ("simple-loop-unswitch", "loop-unroll-full"):
        assert any(pass_ in s["headline"] and s["edited"] and s["folded"] for s in stops)


def test_the_graph_unfolds_and_keeps_the_worklist_when_it_is_enlarged(page, show, smooth):
    show(smooth, f"#step={steps_with(smooth, 'applied', 'hoisted')[0]}")
    assert texts(page, "#graph .folded .loop-label") == ["↻ for.cond17 (line 7)"]
    press(page, "z", "3")
    assert page.locator("#graph .folded").count() == 0
    assert texts(page, "section:visible h2") == ["Worklist", "Control flow"]


def test_a_loss_shows_its_cause_and_a_recomputation_leads_back_to_it(page, show, smooth):
    show(smooth)
    stops = survey(page, CAUSES)
    assert all(is_in_view for stop in stops for is_in_view in stop["causes"])
    assert any(stop["causes"] and stop["isScrolled"] for stop in stops)
    numbers = {int(stop["headline"].split()[1]) for stop in stops}
    assert numbers >= set(steps_with(smooth, "declined"))

    [lost] = steps_with(smooth, "applied", "merged into its predecessor")
    show(smooth, f"#step={lost + 1}")
    expect(page.locator("#notes")).to_contain_text(f"domtree, loops, lost in step {lost}")
    page.click("#notes button:has-text('lost in step')")
    assert step_of(page) == lost
    assert texts(page, "#notes .cause") == ["↳ because simplifycfg on smooth preserved nothing"]


def test_a_loop_is_reached_by_a_click_or_a_search(page, show, smooth):
    def current():
        return texts(page, "#worklist [aria-current] button")

    show(smooth, f"#step={steps_with(smooth, 'applied', 'hoisted')[0]}")
    page.click("#graph .folded")
    assert current() == ["▶ for.cond17 (line 7)"]
    page.click("#worklist li:last-child button")
    assert current() == ["▶ for.cond (line 2)"]
    press(page, "Home")
    page.click("#source [data-line='3']")
    assert current() == ["▶ for.cond1 (line 3)"]
    search(page, "8")
    assert current() == ["▶ for.cond17 (line 7)"]
    search(page, "for.body3.us")
    assert current() == ["▶ for.body3.us (line 3)"]
    assert "licm on loop for.cond17" in search(page, "%add22")
    assert texts(page, "#code ins.found") == ["+   %add22 = add nsw i32 %n, 1"]
    search(page, "no such thing")
    assert page.inner_text("#matches") == "Nothing matches."


def test_a_clicked_pass_stays_under_the_pointer_and_back_undoes_the_jump(page, show, smooth):
    show(smooth, "#step=7")
    button = page.locator("#pipeline button:has-text('loop-unroll-full')")
    button.hover()
    place = button.bounding_box()
    page.mouse.down()
    page.mouse.up()
    assert "loop-unroll-full on" in page.text_content("#headline")
    assert button.bounding_box() == place
    page.click("#back")
    assert step_of(page) == 7
    address = button.evaluate("button => { button.click(); return location.hash; }")
    assert address == f"#step={step_of(page)}" != "#step=7"
    page.go_back()
    expect(page.locator("#headline")).to_contain_text("Step 7 of")


def test_a_loop_that_is_gone_or_has_another_header_says_so(page, show, smooth):
    show(smooth, f"#step={steps_with(smooth, 'applied', 'unrolled completely')[0]}")
    assert page.text_content("#headline").endswith(": unrolled completely, into 3 iterations")
    assert "gone: unrolled completely" in page.text_content("#worklist li.gone:first-child")
    assert page.locator("#worklist [aria-current]").count() == 0
    show(smooth, f"#step={steps_with(smooth, 'applied', 'rotated')[0]}")
    expect(page.locator("#worklist [aria-current] .header")).to_have_text("header now for.body6")


def test_cpp_and_rust_names_are_demangled_and_can_be_searched(page, show):
    method, rust = "_ZN4Grid5clearEi", "_ZN4demo3sum17h9b2b3a0e5b4d1b31E"
    module = looppm.llvm.parse(
        f"define void @{method}() {{\n call void @{rust}()\n ret void\n}}\n"
        f"define void @{rust}() {{\n ret void\n}}"
    )
    show(explain("no-op-function", module))
    assert texts(page, "#function option")[1:] == ["Grid::clear(int)", "demo::sum"]
    assert "no-op-function on demo::sum" in search(page, "sum")
    assert "on Grid::clear(int)" in search(page, method)
    assert "call void @demo::sum()" in page.text_content("#code")
    assert "_Z" not in page.inner_text("body")


def test_the_source_has_the_loop_and_the_remarks_marked(page, show, smooth):
    show(smooth)
    assert texts(page, "#source > div") == SMOOTH.read_text().splitlines()
    search(page, "%add22")
    assert (lines(page, ".in-loop"), lines(page, ".applied")) == ([7, 8], [8])
    assert "hoisted out of the loop" in page.get_attribute("#source .applied", "title")
    expect(page.locator("#source .applied")).to_be_in_viewport(ratio=1)
    show(smooth, f"#step={steps_with(smooth, 'declined', 'no invariant test')[0]}")
    expect(page.locator("#source .declined")).to_have_attribute("data-line", "4")


def test_a_shaders_loop_has_its_lines(page, show, tmp_path):
    tools.find("glslangValidator")
    (tmp_path / "fill.comp").write_text(SHADER)
    show(page_of(tmp_path / "fill.comp", "-passes=mem2reg,loop(licm)"))
    assert "(line 4)" in texts(page, "#graph .loop-label")[0]
    search(page, "5")
    assert lines(page, ".in-loop")[:2] == [4, 5]


def test_source_stays_text_and_a_headers_lines_are_not_taken_for_it(page, show, tmp_path):
    tools.find("clang-22")
    hostile = "// </script><img src=x onerror=alert(1)> $data &amp;"
    (tmp_path / "secret.h").write_text("void zero(int *p) {\n  while (*p) *p++ = 0; // hush\n}\n")
    (tmp_path / "main.c").write_text(
        f'#include "secret.h"\n{hostile}\nint main() {{ return 0; }}\n'
    )
    path = page_of(tmp_path / "main.c", "-passes=mem2reg,loop(loop-rotate)")
    show(path, f"#step={steps_with(path, 'applied', 'rotated')[0]}")
    assert texts(page, "#source > div")[1] == hostile
    assert page.locator("img, #source [class]").count() == 0
    assert "hush" not in str(record_in(path))
    assert str(tmp_path) not in str(record_in(path))


def test_a_file_that_debug_information_names_is_read_only_if_the_user_names_it(tmp_path):
    tools.find("clang-22")
    module = looppm.llvm.read(SMOOTH, clang_flags=["-g"])
    (tmp_path / "smooth.ll").write_text(str(module))
    assert SMOOTH.name in str(module)
    assert "source" not in record_in(page_of(tmp_path / "smooth.ll", "-passes=mem2reg"))
    named = record_in(page_of(tmp_path / "smooth.ll", "-passes=mem2reg", f"-source={SMOOTH}"))
    assert named["source"] == {"name": "smooth.c", "lines": SMOOTH.read_text().splitlines()}
    explain("mem2reg", module, source=SMOOTH).save(tmp_path / "python.html")
    assert record_in(tmp_path / "python.html")["blocks"] == named["blocks"]


def test_llvms_own_run_has_a_graph_at_every_step_and_only_its_own_edits(page, show, tmp_path):
    tools.find("clang-22")
    tools.find("opt-22")
    pipeline = "-passes=llvm(globalopt,function(sroa,loop(loop-rotate,loop-unroll-full)))"
    (tmp_path / "fill.c").write_text(
        "static int unused = 1, kept[3];\n"
        "int *fill(void) {\n  for (int i = 0; i < 3; i++) kept[i] = unused;\n  return kept;\n}"
    )
    show(page_of(tmp_path / "fill.c", pipeline))
    assert texts(page, "#function option")[1:] == ["fill"]
    stops = survey(page, GRAPH)
    [first, *_] = (stop for stop in stops if stop["lines"])
    assert "globalopt" in first["headline"]
    assert first["lines"] <= 6
    assert any("completely unrolled" in stop["headline"] for stop in stops)
