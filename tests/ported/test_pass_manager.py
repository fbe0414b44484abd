"""Module and function managers, from LLVM's PassManagerTest.cpp."""

import pytest

from looppm import LoopUpdater, PreservedAnalyses
from looppm.testing import cfg, nest


@pytest.fixture
def three_functions():
    return {name: cfg("entry") for name in "fgh"}


def test_results_are_cached_until_a_pass_spoils_them(mocks, run, three_functions):
    """Basic"""
    module_analysis, analysis = mocks.module_analysis("MA"), mocks.function_analysis("FA")
    found = []

    def peek(function, analyses):
        results = (
            analyses.outer.get_cached_result(module_analysis),
            analyses.get_cached_result(analysis, function),
        )
        found.append([result is not None for result in results])
        return PreservedAnalyses.all()

    use = mocks.function_pass("use", default=analysis.fetch)
    mocks.function_pass("peek", default=peek)
    spoil = mocks.function_pass("spoil")
    mocks.module_pass("wipe", default=lambda *_: PreservedAnalyses.none())
    mocks.module_pass("idle")
    spoil_f = [spoil.runs("f", returns=PreservedAnalyses.none()), spoil.runs("g"), spoil.runs("h")]
    stages = {
        "function(use)": [analysis.runs(name) for name in "fgh"],
        "wipe,function(use)": [analysis.runs(name) for name in "fgh"],
        "idle,function(use,spoil)": spoil_f,
        "require<MA>,function(use)": [module_analysis.runs("module"), analysis.runs("f")],
        "function(spoil,peek)": spoil_f,  # Peeking computes nothing, even where it misses.
    }
    for calls in stages.values():
        mocks.expect_in_order(*calls)
    run(",".join(stages), three_functions)

    assert (use.run.call_count, analysis.run.call_count) == (12, 7)
    assert found == [[True, False], [True, True], [True, True]]


def test_passes_get_all_extra_arguments_and_analyses_the_first(mocks, run):
    """CustomizedPassManagerArgs: here the extra arguments are `standard` and `updater`."""
    analysis = mocks.loop_analysis("LA")
    handle = mocks.loop_pass("L", default=analysis.fetch)
    run("loop(L)", {"f": nest("a")})

    loop, analyses, standard, updater = handle.run.call_args.args
    assert standard.loops.top_level == (loop,)
    assert isinstance(updater, LoopUpdater)
    analysis.run.assert_called_once_with(loop, analyses, standard)


def test_invalidation_is_transitive(mocks, run, depend, three_functions):
    """IndirectAnalysisInvalidation"""
    module_analysis = mocks.module_analysis("MA")
    base, middle, top = (mocks.function_analysis(name) for name in ("base", "middle", "top"))
    depend(middle, on=base, outer=module_analysis)
    depend(top, on=middle)
    mocks.function_pass("use", default=top.fetch)
    spoil = mocks.function_pass("spoil")
    mocks.expect_in_order(
        spoil.runs("f", returns=PreservedAnalyses.none()),
        spoil.runs("g", returns=PreservedAnalyses.none().preserve(base)),
        # Preserving `middle` does not help it, because what it was computed from is lost.
        spoil.runs("h", returns=PreservedAnalyses.none().preserve(middle)),
    )
    # Nobody preserved MA, so it goes when the first adaptor returns, and takes the upper two along.
    run("require<MA>,function(use,spoil,use),require<MA>,function(use)", three_functions)

    counts = [each.run.call_count for each in (base, module_analysis, middle, top)]
    assert counts == [5, 2, 9, 9]
