"""LLVM's unit tests for its pass managers, retold. Each docstring starts with LLVM's name for it.

A test that takes `run` runs twice: on networkx graphs, and on the same graphs as LLVM IR.
"""

import pytest

from looppm import AnalysisSet
from looppm.testing import as_llvm
from looppm.testing.scenario_host import ScenarioHost


@pytest.fixture(params=["networkx", "llvm"])
def run(request, mocks):
    """Run a pipeline of the test's handles on graphs, given by function name."""

    def run_on_host(pipeline, graphs):
        if request.param == "networkx":
            return mocks.run(pipeline, graphs, host=ScenarioHost())
        return mocks.run(pipeline, as_llvm(graphs))

    return run_on_host


@pytest.fixture
def analysis(mocks):
    return mocks.loop_analysis("LA")


@pytest.fixture(params=["recorded", "manual"])
def depend(request):
    """Give a handle's `run` the job of fetching other analyses, so that it goes when they do.

    The manager can record that by itself. In LLVM the analysis has to see to it: it asks the
    invalidator about results of its own unit, and registers against those of the enclosing one.
    """
    is_manual = request.param == "manual"

    def make_dependent(analysis, on=None, outer=None):
        def run(unit, analyses, *_):
            if on is not None:
                analyses.get_result(on, unit)
            is_outer_cached = outer and analyses.outer.get_cached_result(outer) is not None
            if is_manual and is_outer_cached:
                analyses.outer.register_invalidation(outer, analysis, unit)
            return "a result"

        def invalidate(result, unit, preserved, invalidator):
            if not preserved.is_preserved(analysis, AnalysisSet(f"all-{analysis.level}")):
                return True
            return on is not None and invalidator.invalidate(on)

        analysis.run.side_effect = run
        if is_manual:
            analysis.invalidate.side_effect = invalidate

    return make_dependent
