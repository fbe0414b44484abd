import re
import sys
from pathlib import Path

import networkx
import pytest

import looppm
from examples.tiny.parser import parse
from looppm import PreservedAnalyses
from looppm.teach import explain, load
from looppm.teach.explaining.narration import wrapped
from looppm.teach.recording.symbols import brief
from looppm.testing import nest
from support.commands import NEST
from support.records import claiming
from support.tiny_editing import TinyHost, unswitch

ROOT = Path(__file__).parents[3]
DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def blur():
    module = looppm.llvm.read(ROOT / "examples/blur.ll")
    return explain("mem2reg,loop(loop-rotate,licm,no-op-loop)", module)


def told(text):
    """The first word of each step that has a line of its own."""
    lines = (line.split() for line in text.splitlines()[:-1])
    return [words[1].rstrip(":,") for words in lines if words and words[0].isdigit()]


def test_the_short_view():
    pipeline = "loop(no-op-loop,no-op-loop,licm),invalidate<loops>,require<loops>"
    text = str(explain(pipeline, looppm.llvm.parse(NEST)))
    assert text + "\n" == (DATA / "short-view.txt").read_text()


def test_the_input_is_left_alone_and_the_result_is_that_of_run():
    module = looppm.llvm.parse(NEST)
    before, explanation = str(module), explain("licm,dce", module)
    assert str(module) == before
    looppm.run("licm,dce", module)
    assert str(explanation.module) == str(module) != before
    assert explanation.error is None


CALLER = """
declare i64 @strlen(ptr)
define i64 @f(ptr %p) cold {
  %n = call i64 @strlen(ptr %p)
  ret i64 %n
}"""


def test_a_change_to_attributes_alone_is_told():
    @looppm.function_pass("mark")
    def mark(function, analyses):
        function.attributes = function.attributes.without("cold").with_("hot")
        function.arguments[0].attributes = looppm.ir.Attributes(noalias=True)
        return PreservedAnalyses.none()

    text = str(explain("inferattrs,mark,dce", looppm.llvm.parse(CALLER), passes=[mark]))
    assert "inferattrs: changed only attributes" in text
    assert "parameter 1 of @strlen: added " in text
    assert "mark: changed only attributes" in text
    assert "@f: added hot; removed cold" in text
    assert "%p of @f: added noalias" in text
    assert "dce: no change" in text
    assert "3 passes ran, and 2 changed the code" in text


def test_a_change_to_the_attributes_of_a_call_is_a_change_to_the_code():
    @looppm.function_pass("mark")
    def mark(function, analyses):
        next(iter(function.entry)).set_argument_attributes(0, looppm.ir.Attributes(nonnull=True))
        return PreservedAnalyses.none()

    assert "mark: changed the code" in str(explain(mark, looppm.llvm.parse(CALLER)))


def test_a_compilers_own_ir_and_passes():
    program = parse((ROOT / "examples/tiny/samples/shade.tiny").read_text())
    explanation = explain("loop(licm,unswitch)", program, host=TinyHost(), passes=[unswitch])
    assert "unswitch: changed the code" in str(explanation)
    assert "because it is a new sibling loop" in str(explanation)
    assert "| +" in explanation.narrate(verbose=True)


def test_a_host_with_only_three_methods():
    class Host:
        def functions(self, program):
            return program

        def entry(self, function):
            return 0

        def successors(self, function, block):
            return function[block]

    assert "visit 1" in str(explain("no-op-loop", {"f": [[1], [1, 2], []]}, host=Host()))


def test_a_function_filter(blur):
    assert "function blur" in str(blur)
    assert "function blur" not in blur.narrate(function="main")
    assert told(blur.narrate(function="main")).count("loop-rotate") == 1


def test_a_loop_answers_to_its_first_name_and_to_a_later_header(blur):
    text = blur.narrate(loop="for.cond1")
    assert told(text) == ["the", "visit", "loop-rotate", "licm", "no-op-loop"]
    assert text.count("visit ") == 1
    assert blur.narrate(loop="%for.body4") == text


def test_a_name_that_two_functions_use_is_narrowed_by_the_function(blur):
    assert told(blur.narrate(loop="for.cond")).count("licm") == 2
    assert told(blur.narrate(loop="for.cond", function="main")).count("licm") == 1


def test_a_pass_filter_names_each_loop(blur):
    text = blur.narrate(pass_="licm")
    assert told(text) == ["licm"] * 4
    assert "loop for.cond5" in text


@pytest.mark.parametrize(
    ("filters", "complaint"),
    [
        ({"function": "blurr"}, "no function 'blurr'; did you mean 'blur'"),
        ({"function": "main", "loop": "x"}, "no loop 'x'; it has for.cond$"),
        ({"pass_": "adce"}, "no pass 'adce'; it has .*mem2reg"),
    ],
)
def test_a_filter_that_matches_nothing_says_what_would(blur, filters, complaint):
    with pytest.raises(looppm.InputError, match=complaint):
        blur.narrate(**filters)


def test_the_short_view_counts_the_remarks_that_verbose_lists():
    @looppm.loop_pass("fussy")
    def fussy(loop, analyses, standard, updater):
        for number in range(9):
            analyses.remarks.declined(loop, because=f"of reason {number}")
        analyses.remarks.applied(loop, "admired")
        return PreservedAnalyses.all()

    explanation = explain(fussy, nest("a"))
    assert "reason 2\n         admired\n         and 6 more remarks" in str(explanation)
    assert explanation.narrate(verbose=True).count("declined, because of reason") == 9


def test_a_refusal_is_told_once_for_each_loop():
    @looppm.loop_pass("shy")
    def shy(loop, analyses, standard, updater):
        analyses.remarks.declined(loop, because="it is Monday")
        return PreservedAnalyses.all()

    explanation = explain("loop(shy,shy,shy)", nest("a", "b"), passes=[shy])
    assert str(explanation).count("shy: no change; declined, because it is Monday") == 2
    assert str(explanation).count("shy, shy: no change (declined as before)") == 2
    assert explanation.narrate(pass_="shy").count("Monday") == 6


def test_the_end_of_one_loops_pipeline_is_not_the_end_of_the_adaptor():
    text = str(explain("loop(invalidate<no-op-loop>,require<no-op-loop>)", nest("a", "b")))
    assert "the pipeline of a is done; as a whole" in text
    assert "adaptor is done" not in text


def test_a_visit_without_a_pass_says_so():
    idle = claiming(looppm.loop_nest_pass, "idle", PreservedAnalyses.all())
    text = str(explain("loop(loop(idle))", nest(["outer", "inner"]), passes=[idle]))
    assert (
        "visit inner, because inner loops go first (no pass runs on it); waiting: outer\n" in text
    )
    assert "visit outer, because its inner loops are done\n" in text


def test_remarks_call_values_what_the_code_calls_them():
    text = explain("default", looppm.llvm.read(ROOT / "examples/blur.ll")).narrate(verbose=True)
    remarks = [line for line in text.splitlines() if not line.lstrip().startswith("|")]
    made_up = set(re.findall(r"%t\d+|%[\w.]+'\d+", "\n".join(remarks)))
    assert made_up
    assert all(f"  {name} = " in text for name in made_up)
    assert "<unnamed>" not in text
    assert "<badref>" not in text


def test_a_terminal_gets_lines_that_fit_and_code_as_it_is():
    code = "     | + " + "x " * 30
    assert wrapped(f" 7   loop-rotate said one two loop-rotate\n\n{code}", 34).splitlines() == [
        " 7   loop-rotate said one two",
        "         loop-rotate",
        "",
        code,
    ]


def test_a_first_visit_is_explained_by_the_forest():
    def visits(pipeline):
        text = str(explain(pipeline, nest(["outer", "a", "b"], "last"), passes=[idle]))
        return re.findall(r"visit (\w+), because ([^;\n]*)", text)

    idle = claiming(looppm.loop_nest_pass, "idle", PreservedAnalyses.all())
    assert visits("no-op-loop") == [
        ("a", "inner loops go first"),
        ("b", "its sibling a came before"),
        ("outer", "its inner loops are done"),
        ("last", "its sibling outer came before"),
    ]
    assert visits("loop(idle)") == [
        ("outer", "these passes take a whole nest at a time"),
        ("last", "its sibling outer came before"),
    ]


def test_a_visit_gives_the_header_that_traces_name():
    module = looppm.llvm.read(ROOT / "examples/blur.ll")
    text = explain("mem2reg,loop(loop-rotate),loop(no-op-loop)", module).narrate(loop="for.cond1")
    assert re.findall("visit (.*), because", text) == [
        "for.cond1",
        "for.cond1, now headed by for.body4",
    ]


@pytest.mark.parametrize(
    ("symbol", "names"),
    [
        (
            "_ZNK4Grid2atIlEEiT_",
            ["int Grid::at<long>(long) const", "Grid::at<long>", "Grid::at", "at"],
        ),
        ("_ZN4demo3sum17h9b2b3a0e5b4d1b31E", ["demo::sum", "sum"]),
        ("_RNvCs15kBYyAo9fc_4demo3sum", ["demo::sum", "sum"]),
        ("_Zx", ["_Zx"]),
    ],
)
def test_a_function_is_shown_demangled_and_answers_to_each_spelling(symbol, names):
    run = explain("no-op-loop", {symbol: nest("a", name=symbol), "other": nest("b", name="other")})
    for name in (symbol, *names):
        assert re.findall("^ *function (.*)", run.narrate(function=name), re.MULTILINE) == names[:1]


def test_a_long_name_loses_its_template_arguments_first():
    assert brief("_ZNSt6vectorIjSaIjEEixEm") == "std::vector<…>::operator[]"
    assert brief("_ZNSt6vectorIjSaIjEElsEm") == "std::vector<…>::operator<<"


def test_a_long_worklist_is_cut():
    text = str(explain("no-op-loop", nest(*(f"a{number}" for number in range(30)))))
    assert "first loop; waiting: a1, a2, a3, a4, a5, a6 and 23 more\n" in text


def test_a_failing_run_gives_what_happened(tmp_path):
    @looppm.loop_pass("crash")
    def crash(loop, analyses, standard, updater):
        analyses.remarks.applied(loop, "looked at")
        return PreservedAnalyses.all() if loop.name == "inner" else 1 / 0

    explanation = explain("loop(licm,crash)", looppm.llvm.parse(NEST), passes=[crash])
    assert isinstance(explanation.error, ZeroDivisionError)
    assert "hoisted out of the loop" in str(explanation)
    assert [line.strip(" 0123456789") for line in str(explanation).splitlines()[-5:]] == [
        "crash: the run ended here",
        "looked at",
        "",
        "passes ran, and 3 changed the code. Analysis results: 4 computed, 4 reused, 0 dropped.",
        "The run ended early: ZeroDivisionError: division by zero",
    ]
    explanation.save(tmp_path / "run.json")
    assert str(load(tmp_path / "run.json")) == str(explanation)


def test_an_endless_run_shows_its_revisits():
    @looppm.loop_pass("again")
    def again(loop, analyses, standard, updater):
        updater.revisit_current_loop()
        return PreservedAnalyses.all()

    explanation = explain(again, nest("a"))
    assert isinstance(explanation.error, looppm.ContractError)
    assert str(explanation).count("visit a, because a pass asked") == looppm.Budget.revisits


def test_an_error_before_the_run_is_raised():
    with pytest.raises(looppm.PipelineError):
        explain("lcim", nest("a"))


def test_an_interruption_is_not_kept():
    @looppm.loop_pass("interrupt")
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        explain(interrupt, nest("a"))


def test_a_name_cannot_steer_the_terminal():
    name = "a\x1b[2J\nb\udcff"
    graph = networkx.DiGraph([("entry", name), (name, name), (name, "end")], entry="entry")
    text = explain("no-op-loop", graph).narrate(verbose=True)
    assert r"visit a\x1b[2J\nb\udcff" in text
    assert "\x1b" not in text


def test_saving_needs_a_known_suffix(blur, tmp_path):
    with pytest.raises(looppm.InputError, match=r"end the name in \.json"):
        blur.save(tmp_path / "run.txt")
    assert list(tmp_path.iterdir()) == []


def test_without_pygraphviz_a_notebook_gets_the_narration(blur, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    monkeypatch.delitem(sys.modules, "looppm.teach.page", raising=False)
    assert blur._repr_html_().startswith("<pre>mem2reg")
    with pytest.raises(looppm.LooppmError, match=r"\.\[report\]"):
        blur.save(tmp_path / "run.html")
