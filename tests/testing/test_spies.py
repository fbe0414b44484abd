"""The editing tools and the built-in analyses, seen through ordinary mocks."""

from unittest.mock import create_autospec

import pytest

import looppm
from looppm import LoopUpdater, PreservedAnalyses
from looppm.analyses import DominatorTreeAnalysis
from looppm.analyses.scalar_evolution import ScalarEvolutionAnalysis
from looppm.loops import clone_loop, delete_loop, insert_loop
from looppm.testing import nest


@pytest.fixture
def standard():
    function = nest(["outer", "inner"])
    managers = looppm.AnalysisManagers(looppm.hosts.GraphHost())
    return looppm.StandardAnalyses.fetch(function, managers.function)


def test_a_mock_updater_hears_of_deleted_loops(standard):
    updater, (outer, inner) = create_autospec(LoopUpdater, instance=True), standard.loops
    delete_loop(outer, standard, updater)
    assert [call.args for call in updater.mark_loop_as_deleted.mock_calls] == [(inner,), (outer,)]


def test_a_mock_updater_hears_of_siblings_and_children(standard):
    updater, (_, inner) = create_autospec(LoopUpdater, instance=True), standard.loops
    updater.current = inner
    copy = clone_loop(inner, standard, updater)
    updater.add_sibling_loops.assert_called_once_with([copy.loop])
    child = insert_loop(inner.latch, inner.header, standard, updater)
    updater.add_child_loops.assert_called_once_with([child])


def test_a_spy_sees_the_real_updater(mocker, mocks):
    def delete(loop, analyses, standard, updater):
        delete_loop(loop, standard, updater)
        return PreservedAnalyses.loop_standard()

    spy = mocker.spy(LoopUpdater, "mark_loop_as_deleted")
    mocks.loop_pass("delete", default=delete)
    mocks.run("delete", nest(["outer", "inner"]))
    assert [call.args[1].name for call in spy.mock_calls] == ["inner", "outer"]


def test_a_stub_takes_the_place_of_scalar_evolution(mocks):
    mocks.stub(ScalarEvolutionAnalysis).run.return_value = "stub"
    handle = mocks.loop_pass("look")
    mocks.run("look", looppm.llvm.read("examples/blur.ll"))
    assert handle.run.call_args.args[2].scalar_evolution == "stub"


def test_a_stub_calls_the_real_analysis_and_is_dropped_like_it(mocks):
    stub = mocks.stub(DominatorTreeAnalysis)
    keeps_cfg = PreservedAnalyses.none().preserve_set(looppm.AnalysisSet.CFG)
    mocks.function_pass("tidy", default=lambda *_: keeps_cfg)
    text = "require<loops>,tidy,require<domtree>,invalidate<all>,require<domtree>"
    mocks.run(text, nest(["only"]))
    assert stub.run.call_count == 2
