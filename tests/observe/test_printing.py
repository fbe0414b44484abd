"""Printing the IR before and after passes, and when it changes."""

import io

import pytest

import looppm
from looppm.observe import PrintChanged, PrintIR
from support.commands import OPTNONE
from support.small import graph_of, keeping_all, once


def printed(pipeline, module, listener, **settings):
    stream = io.StringIO()
    looppm.run(pipeline, module, listeners=[listener(stream=stream, **settings)])
    return stream.getvalue()


def one_loop():
    return looppm.llvm.parse(OPTNONE.replace(" optnone", "").replace("untouchable", "f"))


@pytest.mark.parametrize("names", ["no-op-loop", "dce,no-op-loop", ["no-op-loop"]])
def test_on_any_host_a_loop_is_shown_in_its_function(names):
    assert printed("no-op-loop", graph_of("ea aa ax"), PrintIR, after=names) == (
        "; *** IR Dump After NoOpLoopPass on loop %a in function f ***\ne -> a\na -> a, x\nx\n"
    )


def test_on_any_host_a_module_is_its_functions():
    module = {"f": graph_of("ex"), "g": graph_of("ey")}
    assert printed("no-op-module", module, PrintIR, before=True).endswith(
        "[module] ***\n; function f\ne -> x\nx\n\n; function g\ne -> y\ny\n"
    )


@pytest.mark.parametrize(
    ("listener", "settings"), [(PrintIR, {"after": True}), (PrintChanged, {"quiet": True})]
)
def test_a_deleted_loop_leaves_its_function_to_be_shown(listener, settings):
    module = one_loop()
    text = printed(once("delete", "loop", looppm.loops.delete_loop), module, listener, **settings)
    banner = "*** IR Dump After delete on loop %loop in function f (invalidated) ***"
    assert text.endswith(f"{banner}\n{module.functions['f']}")


def test_a_change_is_seen_whatever_the_pass_claims():
    liar = keeping_all(looppm.function_pass, "liar", lambda graph, _: graph.add_edge("x", "y"))
    assert printed(liar, graph_of("ex"), PrintChanged, quiet=True, diff=True) == (
        "*** IR Dump After liar on f ***\n e -> x\n-x\n+x -> y\n+y\n"
    )


def test_a_claim_alone_is_no_change():
    assert printed("invalidate<all>", one_loop(), PrintChanged, quiet=True) == ""


@pytest.mark.parametrize("listener", [PrintIR(after=True), PrintChanged(quiet=True)])
def test_a_host_that_cannot_print_is_refused_before_any_pass(listener):
    class Host:
        functions = looppm.hosts.GraphHost.functions
        entry = looppm.hosts.GraphHost.entry
        successors = looppm.hosts.GraphHost.successors

    never = keeping_all(looppm.module_pass, "never", lambda *_: pytest.fail("it ran"))
    with pytest.raises(looppm.HostError, match="needs print_function"):
        looppm.run(never, graph_of("ex"), host=Host(), listeners=[listener])
