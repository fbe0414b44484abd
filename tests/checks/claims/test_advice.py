"""Advice: what the checker says about passes that are right, but could keep more."""

import io
import itertools

import looppm
from looppm import AnalysisSet, PreservedAnalyses
from looppm.observe import Checker


@looppm.function_analysis("bound", is_weaker=lambda cached, fresh: cached >= fresh)
def bound(function, analyses):
    return sum(len(block["code"]) for block in function.values())


def shrinking(preserved):
    @looppm.function_pass("shrink")
    def shrink(function, analyses):
        function["start"]["code"].pop()
        return preserved

    return shrink


def test_a_pass_that_changes_nothing_should_say_so(toy):
    idle = looppm.function_pass("idle")(lambda *_: PreservedAnalyses.none())
    assert toy.check("require<domtree>,idle", idle) == [
        "idle changed nothing but still dropped results, 2 times; "
        "return PreservedAnalyses.all() when nothing changed"
    ]


def test_a_result_that_was_always_still_right_could_be_kept(toy):
    shrink = shrinking(PreservedAnalyses.none())
    assert toy.check("require<domtree>,require<bound>,shrink", shrink, bound) == [
        "shrink dropped domtree 2 times, and it was always still right; "
        "if shrink cannot affect it, preserve it"
    ]


def test_one_needed_drop_justifies_the_others(toy):
    @looppm.function_pass("cut")
    def cut(function, analyses):
        function["start"] = {"code": [], "next": []}
        return PreservedAnalyses.none()

    assert toy.check("require<domtree>,cut", cut) == []


def test_a_weaker_result_is_put_down_to_the_pass_that_weakened_it(toy):
    shrink = shrinking(PreservedAnalyses.none().preserve(bound))
    assert toy.check("require<bound>,shrink,invalidate<domtree>", shrink, bound) == [
        "shrink preserved bound, which is still true but weaker than a fresh result: "
        "the result is 8, but should be 7"
    ]


def test_an_analysis_that_disagrees_with_itself_blames_no_pass(toy):
    serials = itertools.count()
    stamp = looppm.function_analysis("stamp")(lambda *_: next(serials))
    shrink = shrinking(PreservedAnalyses.none().preserve(stamp))
    (advice,) = toy.check("require<stamp>,shrink", shrink, stamp)
    assert advice.startswith("stamp was not checked, since two runs on the same IR disagree")


def test_exact_claims_and_deliberate_invalidation_get_none(toy):
    shrink = shrinking(PreservedAnalyses.none().preserve_set(AnalysisSet.CFG))
    assert toy.check("require<loops>,require<bound>,shrink,invalidate<all>", shrink, bound) == []


def test_each_run_prints_its_own_advice_unless_quiet(toy, capsys):
    idle = looppm.function_pass("idle")(lambda *_: PreservedAnalyses.none())
    stream = io.StringIO()
    listeners = [Checker(stream=stream), Checker(quiet=True)]
    for pipeline in ["require<domtree>,idle", "require<domtree>"]:
        looppm.run(pipeline, toy.build(), host=toy.host, passes=[idle], listeners=listeners)
    (line,) = stream.getvalue().splitlines()
    assert line.startswith("advice: idle changed nothing")
    assert capsys.readouterr().err == ""
