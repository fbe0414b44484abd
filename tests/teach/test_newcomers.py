"""What somebody who has read only the manual expects of explain, compare and explore."""

import re

import pytest

import looppm
from looppm.teach import VerifyBehavior, compare, explain, explore
from support import tools
from support.commands import NEST, run
from support.ordering import GUARDED, ROOT, miscompile

BLUR = ROOT / "examples/blur.c"


@pytest.fixture
def clang():
    tools.find("clang-22")


def test_a_loop_answers_to_its_source_line(clang):
    by_line, by_name = (
        run("explain", BLUR, "-p=mem2reg,licm", f"-loop={loop}") for loop in (6, "for.cond1")
    )
    assert by_line == by_name
    assert "visit for.cond1 (line 6)" in by_line.stdout


def test_compare_labels_loops_as_explain_does(clang):
    outcome = run("compare", BLUR, "-p=mem2reg,licm", "-p=mem2reg")
    assert "licm on loop for.cond1 (line 6) in function blur" in outcome.stdout
    assert "!dbg" not in outcome.stdout


def test_source_lines_do_not_tell_results_apart(clang):
    @looppm.function_pass("forget-lines")
    def forget_lines(function, analyses):
        for each in function.instructions():
            each.metadata = tuple(pair for pair in each.metadata or () if pair[0] != "!dbg")
        return looppm.PreservedAnalyses.all()

    module = looppm.llvm.read(BLUR, clang_flags=["-gline-tables-only"])
    comparison = compare(forget_lines, "no-op-function", module)
    assert str(comparison.modules[0]) != str(comparison.modules[1])
    assert comparison.is_same_result


@pytest.mark.parametrize(
    ("arguments", "is_noted"),
    [
        ("explain -p=dce", True),
        ("explain -p=mem2reg,dce", False),
        ("compare -p=dce -p=adce", True),
        ("compare -p=dce -p=mem2reg", False),
        ("explore -quiet -over=adce -before=dce", True),
    ],
)
def test_each_command_suggests_mem2reg_for_c(arguments, is_noted, clang):
    outcome = run(*arguments.split(), BLUR)
    assert (outcome.status, "mem2reg" in outcome.stderr) == (0, is_noted)


def test_compare_counts_analyses_as_explain_does():
    comparison = compare("licm", "dce", looppm.llvm.parse(NEST))
    for outcome, explanation in zip(comparison.outcomes, comparison.explanations, strict=True):
        assert f"results: {outcome.costs['analyses']} computed" in str(explanation)


def test_a_diff_counts_the_long_stretches_that_are_the_same():
    comparison = compare("mem2reg,licm", "mem2reg", looppm.llvm.read(BLUR.with_suffix(".ll")))
    short, whole = (
        comparison.report(function="blur", verbose=verbose).partition("The final IR")[2]
        for verbose in (False, True)
    )
    hidden = [int(count) - 1 for count in re.findall(r"\((\d+) lines are the same\)", short)]
    assert hidden
    assert short.count("\n") + sum(hidden) == whole.count("\n")
    assert re.findall(r"\n[-+].*", short) == re.findall(r"\n[-+].*", whole)


def test_one_more_pipeline_is_shown_rather_than_counted():
    report = str(explore("no-op-loop,licm", looppm.llvm.parse(NEST), progress=False))
    assert report.count("no-op-loop") == 4
    assert "more)" not in report


def test_a_check_ends_the_story_at_the_faulty_edit():
    story = explain(miscompile, looppm.llvm.parse(GUARDED), listeners=[VerifyBehavior()])
    assert isinstance(story.error, looppm.VerificationError)
    assert "| +" in story.narrate(verbose=True).partition("miscompile: the run ended here")[2]


def test_the_command_takes_the_checks_of_opt(tmp_path):
    (tmp_path / "plugin.py").write_text("from support.ordering import miscompile\n")
    flags = ["-verify-behavior", "-time-limit=60", "-load-pass-plugin", tmp_path / "plugin.py"]
    outcome = run("explain", *flags, "-p=loop(miscompile,licm)", stdin=GUARDED)
    assert outcome.status == 1
    assert "miscompile: the run ended here" in outcome.stdout
    assert "no passes to verify" in run("explain", "-verify-behavior", stdin="{}").stderr


def test_advice_on_an_unknown_flag_fits_the_command():
    assert "-over=licm" in run("explore", "-passes=licm").stderr
    assert "-passes=licm" in run("opt", "-licm").stderr
    assert "-passes=licm" not in run("compare", "-o", "run.html").stderr


@pytest.mark.parametrize(
    ("tool", "passes"), [(explain, ["licm"]), (compare, ["licm", "dce"]), (explore, [["licm"]])]
)
def test_a_module_that_comes_first_is_told_its_place(tool, passes):
    with pytest.raises(looppm.HostError, match="the module comes after the passes"):
        tool(looppm.llvm.parse(NEST), *passes)


def test_compare_can_be_asked_about_one_pass():
    pipelines = ["-p=dce,loop(licm)", "-p=loop(loop-rotate,licm)"]
    assert "first part at dce" in run("compare", *pipelines, stdin=NEST).stdout
    assert "first part at licm" in run("compare", *pipelines, "-pass=licm", stdin=GUARDED).stdout
    same = run("compare", "-p=dce,lcssa,adce", "-p=dce", "-pass=dce", stdin=NEST)
    assert "do not part: dce did the same" in same.stdout
    assert "did you mean 'licm'" in run("compare", *pipelines, "-pass=lcim", stdin=NEST).stderr


def test_a_long_step_goes_on_further_in():
    report = compare("licm", "licm", looppm.llvm.parse(NEST)).report(width=44)
    table = report.split("\n\n")[1].splitlines()
    assert max(map(len, table)) <= 44
    assert any(line.startswith(" " * 6) and "change" in line for line in table)
