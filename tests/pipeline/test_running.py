from concurrent.futures import ThreadPoolExecutor

import pytest

import looppm
from looppm import HostError, PreservedAnalyses, events
from support.small import graph_of, keeping_all, two_deep, visits


class ToyHost:
    def functions(self, program):
        return program

    def entry(self, function):
        return next(iter(function), None)

    def successors(self, function, label):
        return function[label]


def toy_program():
    return {"declared": {}, "main": {"e": ["h", "x"], "h": ["h", "x"], "x": []}}


def test_three_methods_are_enough_but_give_no_preheaders():
    seen = []
    look = keeping_all(looppm.loop_pass, "look", lambda loop, *_: seen.append(loop.preheader))
    program = toy_program()
    looppm.run(look, program, host=ToyHost())
    assert seen == [None]
    assert program == toy_program()


def test_a_graph_gains_preheaders_even_at_its_entry():
    graph = graph_of("hh hx")
    looppm.run("no-op-loop", graph)
    assert graph.graph["entry"] == "h.preheader"


def test_a_pass_that_needs_more_is_refused_before_anything_runs():
    log = []
    with pytest.raises(HostError, match=r"dce needs instructions, operands.*ToyHost"):
        looppm.run("log,dce", toy_program(), host=ToyHost(), passes=[visits(log)])
    assert log == []


def test_a_host_that_makes_new_functions_each_time_is_refused():
    class Copying(ToyHost):
        def functions(self, program):
            return {name: dict(function) for name, function in program.items()}

    with pytest.raises(HostError, match="Return the same objects"):
        looppm.run("no-op-loop", toy_program(), host=Copying())


def test_unknown_ir_needs_a_host():
    with pytest.raises(HostError, match="give host="):
        looppm.run("no-op-loop", toy_program())


def test_a_graph_needs_an_entry():
    graph = two_deep()
    del graph.graph["entry"]
    with pytest.raises(HostError, match=r'graph\.graph\["entry"\]'):
        looppm.run("no-op-loop", graph)


def test_optnone_skips_all_but_required_passes():
    log, graph = [], two_deep()
    graph.graph["optnone"] = True
    insistent = looppm.loop_pass("must", required=True)(visits(log).definition)
    looppm.run("log,must,log", graph, passes=[visits(log), insistent])
    assert log == ["i", "o"]


def test_the_events_of_one_pass_come_in_order():
    seen = []
    drop = looppm.function_pass("drop")(lambda *_: PreservedAnalyses.none())
    looppm.run("require<domtree>,drop", two_deep(), passes=[drop], listeners=[seen.append])
    start = next(i for i, event in enumerate(seen) if isinstance(event, events.PassProposed))
    assert [type(event).__name__ for event in seen[start : start + 6]] == [
        "PassProposed",
        "PassStarted",
        "PassReturned",
        "InvalidationStarted",
        "AnalysisInvalidated",
        "PassFinished",
    ]


def test_one_pipeline_serves_many_threads():
    pipeline = looppm.parse_pipeline("repeat<50>(loop(no-op-loop),invalidate<all>)")

    def count_events(_):
        seen = []
        looppm.run(pipeline, two_deep(), listeners=[seen.append])
        return len(seen)

    with ThreadPoolExecutor(4) as executor:
        assert set(executor.map(count_events, range(8))) == {count_events(0)}
