"""The trace and bisection on other IRs than LLVM's; tests/cli compares them with opt's."""

import io

import looppm
from looppm.observe import DebugPassManager, OptBisect
from support.small import keeping_all, once, two_deep, visits


def trace(pipeline, module, **settings):
    stream = io.StringIO()
    looppm.run(pipeline, module, listeners=[DebugPassManager(stream=stream)], **settings)
    return stream.getvalue().splitlines()


def test_a_host_without_instructions_gets_no_count():
    assert trace("no-op-function", two_deep())[-1] == "Running pass: NoOpFunctionPass on f"


def test_a_host_that_does_not_list_its_blocks_has_the_reachable_ones_counted():
    class Host(looppm.hosts.GraphHost):
        def instructions(self, graph, block):
            return ["work", "branch"]

    assert trace("no-op-function", two_deep(), host=Host())[-1].endswith("f (12 instructions)")


def test_a_deleted_loop_is_cleared_by_name():
    delete = once("delete", "i", looppm.loops.delete_loop)
    lines = trace("loop(delete)", two_deep(), passes=[delete])
    assert lines[-3:] == [
        "Running pass: delete on loop %i in function f",
        "Clearing all analysis results for: i",
        "Running pass: delete on loop %o in function f",
    ]


def test_a_cleared_function_is_named():
    clear = keeping_all(looppm.function_pass, "clear", lambda f, analyses: analyses.clear(f))
    assert trace(clear, two_deep())[-1] == "Clearing all analysis results for: f"


def test_the_default_stream_is_looked_up_when_writing(monkeypatch):
    listener = DebugPassManager()
    monkeypatch.setattr("sys.stderr", stream := io.StringIO())
    looppm.run("no-op-module", two_deep(), listeners=[listener])
    assert stream.getvalue() == "Running pass: NoOpModulePass on [module]\n"


def test_bisection_counts_on_through_several_runs():
    log, stream = [], io.StringIO()
    bisect = OptBisect(5, stream=stream)
    for _ in range(2):
        looppm.run(visits(log), two_deep(), listeners=[bisect])
    assert log == ["i", "o", "i"]
    assert stream.getvalue().endswith("BISECT: NOT running pass (6) log on loop %o in function f\n")
