from itertools import permutations

import networkx
import pytest

import looppm
from looppm import PreservedAnalyses, events
from looppm.hosts import SsaHost
from looppm.teach import explore
from looppm.teach.costs import weighted_and_size
from support.ordering import GUARDED, TINY, interpreted, miscompile, shade
from support.tiny_editing import unswitch

IDLE = ["no-op-loop", "no-op-loopnest", "no-op-function", "loop-simplify", "no-op-module"]


def guarded(over, **settings):
    return explore(over, looppm.llvm.parse(GUARDED), **settings)


def graph():
    return networkx.DiGraph(["ea", "aa", "ax"], entry="e")


def pipelines(outcomes):
    return [outcome.pipeline for outcome in outcomes]


def test_it_equals_running_every_order_separately():
    names = ["loop-rotate", "licm", "indvars", "loop-unroll-full"]
    module = looppm.llvm.parse(GUARDED)
    untouched = str(module)
    exploration = explore(names, module)
    assert str(module) == untouched

    expected, texts = {}, {}
    for order in permutations(names):
        for pipeline in (f"loop({','.join(order)})", ",".join(f"loop({n})" for n in order)):
            alone, heard = looppm.llvm.parse(GUARDED), []
            looppm.run(pipeline, alone, listeners=[heard.append])
            finished = [each for each in heard if isinstance(each, events.AnalysisFinished)]
            computed = sum(not each.analysis.name.endswith("-proxy") for each in finished)
            expected[pipeline] = (*weighted_and_size(alone, SsaHost()), computed)
            texts[pipeline] = str(alone)
    found = {each.pipeline: tuple(each.costs.values()) for each in exploration.outcomes}
    assert found == expected
    assert list(found.values()) == sorted(expected.values())
    groups = [{texts[each.pipeline] for each in group} for group in exploration.groups]
    assert sum(map(len, groups)) == len(set(texts.values()))
    assert len(groups) > 1


def test_a_pass_sees_the_caches_that_its_prefix_left():
    @looppm.function_pass("peek")
    def peek(function, analyses):
        if analyses.get_cached_result(looppm.analyses.LoopAnalysis, function) is not None:
            function.graph["warm"] = 1
        return PreservedAnalyses.all()

    exploration = explore(
        [peek, "require<loops>"], graph(), cost=lambda result: result.graph.get("warm", 0)
    )
    assert [(each.pipeline, each.cost) for each in exploration.outcomes] == [
        ("peek,require<loops>", 0),
        ("require<loops>,peek", 1),
    ]
    assert len(exploration.groups) == 2


def test_the_common_start_runs_once_and_the_end_every_time(mocker):
    spies = [mocker.Mock(return_value=PreservedAnalyses.all()) for _ in range(2)]
    passes = [looppm.function_pass(name)(spy) for name, spy in zip("ab", spies, strict=True)]
    exploration = explore(IDLE[1:4], graph(), before="a", after="b", passes=passes)
    assert [spy.call_count for spy in spies] == [1, 6]
    assert exploration.best.pipeline.endswith(",b")


def test_equal_results_are_grouped():
    best, worst = guarded("licm,loop-rotate").groups
    assert pipelines(best) == ["loop(loop-rotate,licm)", "loop(loop-rotate),loop(licm)"]
    assert pipelines(worst) == ["loop(licm,loop-rotate)", "loop(licm),loop(loop-rotate)"]


def test_names_of_values_do_not_split_a_group():
    def renaming(name):
        def run(function, analyses):
            function.entry.name = name
            return PreservedAnalyses.all()

        return looppm.function_pass(name)(run)

    assert len(guarded([renaming("a"), renaming("b")]).groups) == 1


def test_rotation_enables_hoisting_and_the_remark_says_why():
    exploration = guarded("licm,loop-rotate")
    [effect] = exploration.effects
    assert (effect.cause, effect.enables, effect.target) == ("loop-rotate", True, "licm")
    assert effect.reason
    assert (
        "loop-rotate enables licm: 1 change instead of 0 in sum\n"
        f"    otherwise it declines, because {effect.reason}\n"
    ) in str(exploration)


def needing(name, wanted="", unwanted=""):
    """A pass without remarks, which adds a node if some others are there, and some are not."""

    def run(function, analyses):
        if all(each in function for each in wanted) and not any(e in function for e in unwanted):
            function.add_node(name)
        return PreservedAnalyses.none()

    return looppm.function_pass(name)(run)


def effects(exploration):
    return [(each.cause, each.enables, each.target, each.after) for each in exploration.effects]


def test_effects_of_silent_passes_with_those_that_need_a_third():
    passes = [needing("P"), needing("Q", unwanted="P"), needing("R", wanted="PQ")]
    assert effects(explore(passes, graph())) == [
        ("P", True, "R", ("Q",)),
        ("P", False, "Q", ()),
    ]


def test_a_sample_still_tries_every_pair():
    exploration = explore([needing("Q", wanted="P"), *IDLE, needing("P")], graph(), limit=1)
    assert effects(exploration) == [("P", True, "Q", ())]
    assert len(exploration.outcomes) == 2


def test_one_loop_pipeline_against_separate_adaptors():
    @looppm.loop_pass("a")
    def a(loop, analyses, standard, updater):
        if any(child.marks for child in loop.children):
            loop.function.add_node("bonus")
        return PreservedAnalyses.loop_standard()

    @looppm.loop_pass("b")
    def b(loop, analyses, standard, updater):
        loop.marks.add("done")
        return PreservedAnalyses.all()

    nest = networkx.DiGraph(["eo", "oi", "ii", "il", "lo", "lx"], entry="e")
    exploration = explore([a, b], nest, cost=lambda result: -("bonus" in result))
    assert [[(each.pipeline, each.cost) for each in pair] for pair in exploration.adaptors] == [
        [("loop(a,b)", -1), ("loop(a),loop(b)", 0)],
        [("loop(b,a)", -1), ("loop(b),loop(a)", -1)],
    ]
    assert "differ in 1 of 2 orders.\nOne pipeline costs less in 1, and more in 0." in str(
        exploration
    )


@pytest.mark.parametrize(
    ("over", "count", "example"),
    [
        ("licm", 1, "loop(licm)"),
        ("licm,dce,licm", 5, "loop(licm),dce,loop(licm)"),
        ("loop(licm, indvars),licm<no-allowspeculation>", 2, None),
        ("licm,no-op-module,dce", 6, "function(loop(licm),dce),no-op-module"),
        ("default,repeat<2>(licm)", 2, "default,loop(repeat<2>(licm))"),
    ],
)
def test_pieces_of_every_kind(over, count, example):
    found = pipelines(guarded(over).outcomes)
    assert len(set(found)) == len(found) == count
    assert example in (None, *found)


def test_the_seed_decides_the_sample():
    first, again, other = (explore(IDLE, graph(), limit=4, seed=seed) for seed in (1, 1, 2))
    assert first.outcomes == again.outcomes != other.outcomes
    assert str(first).startswith("Tried 4 of 120 orders (seed 1)")
    given = "function(loop(no-op-loop,no-op-loopnest),no-op-function,loop-simplify),no-op-module"
    assert given in pipelines(other.outcomes)


def test_progress_counts_every_run(capsys, monkeypatch):
    calls = []
    explore(IDLE[:2], graph(), progress=lambda *counts: calls.append(counts))
    assert calls == [(done, 4) for done in range(5)]
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "TTY_COMPATIBLE": "1"}.items():
        monkeypatch.setenv(name, value)
    explore(IDLE[:2], graph(), progress=False)
    assert capsys.readouterr().err == ""
    explore(IDLE[:2], graph())
    assert "4/4" in capsys.readouterr().err


def test_the_example_compiler():
    program = shade()
    exploration = explore([unswitch, "licm", "dce"], program, cost=interpreted, **TINY)
    assert repr(program) == repr(shade())
    assert ("licm", True, "unswitch<limit=40>", ()) in effects(exploration)
    for outcome in exploration.outcomes:
        alone = shade()
        looppm.run(outcome.pipeline, alone, **TINY)
        assert outcome.cost == interpreted(alone)
    assert exploration.best.cost < exploration.outcomes[-1].cost


def test_a_pass_object_keeps_its_options_to_itself():
    over = [unswitch.with_options(limit=1), "unswitch"]
    exploration = explore(over, shade(), host=TINY["host"], before="licm")
    assert {each.costs["size"] for each in exploration.outcomes} == {35}
    assert exploration.start.costs["size"] == 23
    with pytest.raises(looppm.PipelineError, match="two function passes are called 'P'"):
        explore([needing("P"), needing("P")], graph())


def test_a_cost_function_may_edit_what_it_is_given():
    def destructive(result):
        result.clear()
        return 1.5

    exploration = explore(IDLE[:2], graph(), cost=destructive)
    assert exploration.best.costs["destructive"] == 1.5
    assert exploration.best.costs["size"] == 3


def test_an_order_that_miscompiles_comes_last():
    @looppm.loop_pass("risky")
    def risky(loop, analyses, standard, updater):
        if loop.name == "test":
            return PreservedAnalyses.all()
        return miscompile(loop, analyses, standard, updater)

    exploration = guarded(["loop-rotate", risky], cost="executed")
    assert [each.changes_behavior for each in exploration.outcomes] == [False, False, True, True]
    assert "! After 2 pipelines, main behaves differently" in str(exploration)


@pytest.mark.parametrize(
    ("over", "settings", "error", "message"),
    [
        ("", {}, looppm.PipelineError, "no passes to order"),
        ("licm,dcee", {}, looppm.PipelineError, "did you mean 'dce'"),
        ("licm", {"after": "dcee"}, looppm.PipelineError, "did you mean 'dce'"),
        (looppm.passes.licm, {}, TypeError, "or a list"),
        ("licm", {"limit": 0}, ValueError, "1 or more"),
        ("licm", {"seed": None}, TypeError, "an integer"),
        ("licm", {"executor": 4}, TypeError, "get_executor"),
        ("licm", {"cost": "sise"}, ValueError, "did you mean 'size'"),
        ("licm", {"cost": lambda module: None}, TypeError, "return a number"),
        ("licm", {"cost": lambda module: float("nan")}, TypeError, "return a number"),
        ("licm", {"time_limit": 0}, ValueError, "more than 0"),
    ],
)
def test_slips(over, settings, error, message):
    with pytest.raises(error, match=message):
        guarded(over, **settings)
