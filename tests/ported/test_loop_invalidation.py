"""When loop results are kept and dropped, from LLVM's LoopPassManagerTest.cpp.

A result can go in two ways. Either it is *asked* whether it survives, and may say that it does, or
its whole cache is *cleared* and nobody asks.
"""

import pytest

from looppm import AnalysisSet, FunctionProxy, LoopProxy, PreservedAnalyses
from looppm.analyses import DominatorTreeAnalysis, LoopAnalysis
from looppm.testing import nest
from looppm.testing.scenario_host import ScalarEvolutionStandIn

LOOPS_OF_F = ["first", "second", "outer"]
ALL_LOOPS = [*LOOPS_OF_F, "lone"]
BUNDLE = [DominatorTreeAnalysis, LoopAnalysis, ScalarEvolutionStandIn, LoopProxy]


@pytest.fixture
def f():
    return {"f": nest(["outer", "first", "second"])}


@pytest.fixture
def f_and_g(f):
    return f | {"g": nest("lone")}


def test_inner_loops_come_first_and_results_are_kept_for_each(mocks, run, f_and_g, analysis):
    """Basic"""
    handle = mocks.loop_pass("L", default=analysis.fetch)
    for loop in ALL_LOOPS:
        mocks.expect_in_order(handle.runs(loop), analysis.runs(loop))
    # The second adaptor finds those results still cached, until a pass loses one.
    mocks.expect_in_order(
        handle.runs("first", times=2),
        handle.runs("second", returns=PreservedAnalyses.none()),
        handle.runs("second"),
        analysis.runs("second"),
        handle.runs("outer", times=2),
        handle.runs("lone", times=2),
    )
    run("function(loop(L)),function(loop(L,L))", f_and_g)


def test_a_function_pass_reaches_the_results_of_its_loops(mocks, run, f_and_g, analysis):
    """FunctionPassInvalidationOfLoopAnalyses"""
    handle = mocks.function_pass("F")
    mocks.expect_in_order(
        *map(analysis.runs, LOOPS_OF_F),
        # The loops are still the same, so each result is asked, and one chooses to stay.
        handle.runs("f", returns=PreservedAnalyses.loop_standard()),
        analysis.is_asked("first"),
        analysis.is_asked("second", returns=False),
        analysis.is_asked("outer"),
        analysis.runs("first"),
        analysis.runs("outer"),
        handle.runs("f"),
        analysis.runs("lone"),
        handle.runs("g"),
        # Here the loops may be gone, so nobody is asked. Those of f are not affected.
        handle.runs("g", returns=PreservedAnalyses.none()),
        analysis.runs("lone"),
    )
    require = "loop(require<LA>)"
    run(f"function({require},{require},F,{require},F,{require}),function({require})", f_and_g)


def test_a_module_pass_reaches_them_through_two_proxies(mocks, run, f_and_g, analysis):
    """ModulePassInvalidationOfLoopAnalyses"""
    handle = mocks.module_pass("M")
    both_sets = PreservedAnalyses.none().preserve_set(AnalysisSet.ALL_FUNCTION)
    both_sets.preserve_set(AnalysisSet.ALL_LOOP)
    mocks.expect_in_order(
        *map(analysis.runs, ALL_LOOPS),
        # With both proxies preserved, the question travels all the way down.
        handle.runs(returns=PreservedAnalyses.loop_standard().preserve(FunctionProxy)),
        analysis.is_asked("first"),
        analysis.is_asked("second", returns=False),
        analysis.is_asked("outer"),
        analysis.is_asked("lone"),
        *map(analysis.runs, ["first", "outer", "lone"]),
        # Without the loop proxy, the loops are cleared.
        handle.runs(returns=PreservedAnalyses.none().preserve(FunctionProxy)),
        *map(analysis.runs, ALL_LOOPS),
        # Without the function proxy, no claim about what lies below it is even looked at.
        handle.runs(returns=both_sets),
        *map(analysis.runs, ALL_LOOPS),
    )
    require_twice = "function(loop(require<LA>)),function(loop(require<LA>))"
    run(",M,".join([require_twice] * 4), f_and_g)


@pytest.mark.parametrize("lost", [None, *BUNDLE], ids=lambda lost: getattr(lost, "name", "nothing"))
def test_losing_a_bundled_analysis_clears_the_loops(mocks, run, f, analysis, lost):
    """InvalidationOfBundledAnalyses: a loop result may hold on to any of them without saying so."""
    claim = PreservedAnalyses.none().preserve(*(each for each in BUNDLE if each is not lost))
    mocks.expect_in_order(
        *map(analysis.runs, LOOPS_OF_F),
        mocks.function_pass("F").runs("f", returns=claim),
        *(analysis.is_asked(loop, times=0 if lost else 1) for loop in LOOPS_OF_F),
        *map(analysis.runs, LOOPS_OF_F),
    )
    run("function(loop(require<LA>),F,loop(require<LA>))", f)


def test_a_preserved_result_goes_with_its_dependency(mocks, run, depend, f, analysis):
    """IndirectInvalidation"""
    base = mocks.loop_analysis("base")
    depend(analysis, on=base)
    handle = mocks.loop_pass("L", default=analysis.fetch)
    for loop in LOOPS_OF_F:
        mocks.expect_in_order(analysis.runs(loop), base.runs(loop))
    mocks.expect_in_order(
        handle.runs("first", returns=PreservedAnalyses.loop_standard().preserve(analysis)),
        # The dependency finished first, so it is asked first, and only once.
        base.is_asked("first"),
        analysis.is_asked("first"),
        handle.runs("first"),
        analysis.runs("first"),
        base.runs("first"),
        handle.runs("second", times=2),
        handle.runs("outer", times=2),
    )
    run("function(loop(require<LA>),loop(L,L))", f)


def test_a_loop_result_goes_with_the_function_result_it_read(mocks, run, depend, f_and_g, analysis):
    """IndirectOuterPassInvalidation"""
    function_analysis, handle = mocks.function_analysis("FA"), mocks.function_pass("F")
    depend(analysis, outer=function_analysis)
    every_loop_result = PreservedAnalyses.loop_standard().preserve_set(AnalysisSet.ALL_LOOP)
    mocks.expect_in_order(
        handle.runs("f", does=function_analysis.fetch),
        function_analysis.runs("f"),
        *map(analysis.runs, LOOPS_OF_F),
        handle.runs("f", returns=every_loop_result),
        *map(analysis.runs, LOOPS_OF_F),
        # In g there was no function result to read, so the same claim costs nothing.
        handle.runs("g"),
        analysis.runs("lone"),
        handle.runs("g", returns=every_loop_result),
    )
    run("function(F,loop(require<LA>),F,loop(require<LA>))", f_and_g)
