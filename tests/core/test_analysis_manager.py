import pytest

import looppm
from looppm import ContractError, PreservedAnalyses, events
from looppm.analyses import DominatorTreeAnalysis, LoopAnalysis
from looppm.hosts import GraphHost
from support.small import keeping_all, two_deep


@pytest.fixture
def managers():
    return looppm.AnalysisManagers(GraphHost())


@looppm.function_analysis("size")
def size(graph, analyses):
    return len(graph)


@looppm.function_analysis("double")
def double(graph, analyses):
    return 2 * analyses.get_result(size, graph)


def test_a_result_of_none_is_cached_too(managers):
    runs = []
    nothing = looppm.function_analysis("nothing")(lambda *_: runs.append(1))
    graph = two_deep()
    managers.function.get_result(nothing, graph)
    managers.function.get_result(nothing, graph)
    assert runs == [1]


def test_a_recorded_dependency_is_named_as_the_cause():
    seen, graph = [], two_deep()
    keeps_double = looppm.function_pass("p")(lambda *_: PreservedAnalyses.none().preserve(double))
    looppm.run(
        "require<double>,p",
        graph,
        passes=[keeps_double],
        analyses=[double],
        listeners=[seen.append],
    )
    dropped = [event for event in seen if isinstance(event, events.AnalysisInvalidated)]
    assert [(e.analysis, e.dependency, e.was_recorded) for e in dropped] == [
        (size, None, False),
        (double, size, True),
    ]


def test_a_fetch_about_another_unit_is_not_a_dependency(managers):
    graph, other = two_deep(), two_deep()
    nosy = looppm.function_analysis("nosy")(lambda _, analyses: analyses.get_result(size, other))
    managers.function.get_result(nosy, graph)
    managers.function.invalidate(other, PreservedAnalyses.none())
    managers.function.invalidate(graph, PreservedAnalyses.none().preserve(nosy))
    assert managers.function.get_cached_result(nosy, graph) == len(other)


def test_the_forest_outlives_the_dominator_tree(managers):
    graph = two_deep()
    forest = managers.function.get_result(LoopAnalysis, graph)
    managers.function.invalidate(graph, PreservedAnalyses.all().abandon(DominatorTreeAnalysis))
    assert list(managers.function.cached_results(graph).items()) == [(LoopAnalysis, forest)]


def test_managers_keep_results_between_runs(managers):
    graph = two_deep()
    looppm.run("require<loops>", graph, managers=managers)
    forest = managers.function.get_cached_result(LoopAnalysis, graph)
    looppm.run("loop(no-op-loop)", graph, managers=managers)
    assert managers.function.get_cached_result(LoopAnalysis, graph) is forest


def test_a_result_fetched_before_a_run_hears_about_module_passes(managers):
    graph = two_deep()
    managers.function.get_result(size, graph)
    looppm.run("invalidate<all>", graph, managers=managers)
    assert managers.function.get_cached_result(size, graph) is None


def test_nothing_stays_cached_after_a_pass_raises(managers):
    graph = two_deep()
    broken = keeping_all(looppm.loop_pass, "broken", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError) as caught:
        looppm.run("broken", graph, passes=[broken], managers=managers)
    assert caught.value.__notes__ == [
        "in pass broken on loop %i in function f",
        "in pipeline function(loop(broken))",
    ]
    assert not managers.function.cached_results(graph)
    assert looppm.run("no-op-loop", graph, managers=managers).are_all_preserved


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt, ContractError])
@pytest.mark.parametrize("text", ["require<size>,grow", "require<size>,loop(grow-loop)"])
def test_a_manager_run_by_hand_keeps_nothing_stale_after_a_pass_fails(managers, text, error):
    def grow(*_):
        graph.add_node("new")
        if error is not ContractError:  # That one comes of returning no claim.
            raise error

    graph = two_deep()
    passes = [looppm.function_pass("grow")(grow), looppm.loop_pass("grow-loop")(grow)]
    pipeline = looppm.parse_pipeline(text, passes=passes, analyses=[size])
    with pytest.raises(error):
        pipeline.run(graph, managers.module)
    assert managers.function.units() == managers.loop.units() == []
    assert managers.function.get_result(size, graph) == len(graph)
    assert looppm.parse_pipeline("no-op-loop").run(graph, managers.module).are_all_preserved


def test_an_analysis_that_needs_itself_is_an_error(managers):
    first = looppm.function_analysis("first")(lambda f, analyses: analyses.get_result(second, f))
    second = looppm.function_analysis("second")(lambda f, analyses: analyses.get_result(first, f))
    with pytest.raises(ContractError, match="first -> second -> first"):
        managers.function.get_result(first, two_deep())


def test_asking_the_invalidator_about_an_uncached_result_is_an_error(managers):
    class Careless(looppm.Analysis):
        def run(self, graph, analyses):
            return 0

        def invalidate(self, result, unit, preserved, invalidator):
            return invalidator.invalidate(size)

    graph = two_deep()
    managers.function.get_result(Careless, graph)
    with pytest.raises(ContractError, match="Careless asked the invalidator about size"):
        managers.function.invalidate(graph, PreservedAnalyses.none())


def test_invalidation_that_goes_in_a_circle_is_an_error(managers):
    class Vain(looppm.Analysis):
        def run(self, graph, analyses):
            return 0

        def invalidate(self, result, unit, preserved, invalidator):
            return invalidator.invalidate(Vain)

    graph = two_deep()
    managers.function.get_result(Vain, graph)
    with pytest.raises(ContractError, match="Vain -> Vain"):
        managers.function.invalidate(graph, PreservedAnalyses.none())


def test_a_loop_pass_cannot_compute_a_function_analysis():
    greedy = keeping_all(
        looppm.loop_pass, "greedy", lambda loop, a, *_: a.get_result(size, loop.function)
    )
    with pytest.raises(ContractError, match=r"analyses\.outer\.get_cached_result"):
        looppm.run(greedy, two_deep())


def test_a_loop_pass_reads_only_what_the_function_has_cached():
    read = []
    reader = keeping_all(
        looppm.loop_pass, "read", lambda _, a, *__: read.append(a.outer.get_cached_result(size))
    )
    looppm.run("loop(read),require<size>,loop(read)", two_deep(), passes=[reader], analyses=[size])
    assert read == [None, None, 6, 6]
