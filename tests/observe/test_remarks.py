"""A remark is one line, whatever its subject."""

import io

import pytest

import looppm
from looppm.observe import PassRemarks
from support.commands import NEST
from support.small import graph_of, keeping_all, two_deep


def remarks(pipeline, module, **filters):
    stream = io.StringIO()
    looppm.run(pipeline, module, listeners=[PassRemarks(stream=stream, **filters)])
    return stream.getvalue().splitlines()


def mention(decorator, pick):
    def action(unit, analyses, *_):
        analyses.remarks.applied(pick(unit), "seen")

    return keeping_all(decorator, "mention", action)


@pytest.mark.parametrize(
    ("decorator", "pick", "expected"),
    [
        (looppm.module_pass, lambda module: module, "the module: [module]"),
        (looppm.module_pass, lambda module: module.functions["nest"], "the module: @nest"),
        (looppm.function_pass, lambda function: function, "function nest: nest"),
        (looppm.function_pass, lambda function: function.entry, "function nest: %entry"),
        (looppm.function_pass, lambda f: f.entry.terminator, "function nest: br label %outer"),
        (looppm.loop_nest_pass, lambda nest: nest, "function nest: loop %outer"),
    ],
)
def test_subjects_in_llvm_ir(decorator, pick, expected):
    lines = remarks(mention(decorator, pick), looppm.llvm.parse(NEST))
    assert lines == [f"remark: mention in {expected}: seen"]


def test_a_subject_may_be_any_object():
    lines = remarks(mention(looppm.function_pass, lambda _: "x =\n  1"), two_deep())
    assert lines == ["remark: mention in function f: x = 1: seen"]


def test_a_subject_may_be_gone_already():
    def erase(function):
        (unused,) = [each for each in function.instructions() if each.name == "unused"]
        unused.erase()
        return unused

    lines = remarks(mention(looppm.function_pass, erase), looppm.llvm.parse(NEST))
    assert lines == ["remark: mention in function nest: %unused: seen"]


def test_each_kind_has_its_own_filter_on_the_name_of_the_pass():
    @looppm.loop_pass("loop-advise")
    def advise(loop, analyses, standard, updater):
        analyses.remarks.applied(loop, "admired")
        analyses.remarks.declined(loop, because="it is perfect")
        return looppm.PreservedAnalyses.all()

    start = "remark: loop-advise in function f: loop %a: "
    graph = graph_of("ea aa ax")
    assert remarks(advise, graph, applied="adv", missed="^adv") == [start + "admired"]
    assert remarks(advise, graph, applied=False) == [start + "declined because it is perfect"]
