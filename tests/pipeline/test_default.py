"""`default` runs on any host, and says which passes it had to leave out."""

from pathlib import Path

import pytest

import looppm
from examples.tiny.host import TinyHost
from examples.tiny.interpreter import Interpreter
from examples.tiny.parser import parse
from looppm.observe import Checker
from looppm.pipeline.catalog import description
from looppm.pipeline.default import DEFAULT
from looppm.pipeline.registry import Registry
from looppm.pipeline.stages import Step
from support.small import two_deep

EXAMPLES = Path(__file__).parents[2] / "examples"
STEPS = [
    step for stage in DEFAULT for step in ([stage] if isinstance(stage, Step) else stage.stages)
]
NAMES = {step.text.partition("<")[0] for step in STEPS}


def run(pipeline, module, **options):
    """The names of the passes that ran, and those that were left out, once for each remark."""
    events = []
    looppm.run(pipeline, module, listeners=[Checker(quiet=True), events.append], **options)
    ran = {each.pass_.name for each in events if isinstance(each, looppm.events.PassReturned)}
    left_out = [
        each.pass_.name
        for each in events
        if isinstance(each, looppm.events.Remark) and "the host lacks" in each.message
    ]
    return ran, sorted(left_out)


def test_on_llvm_ir_every_pass_runs():
    ran, left_out = run("default", looppm.llvm.read(EXAMPLES / "blur.ll"))
    assert ran >= NAMES
    assert left_out == []


def test_on_a_bare_graph_each_pass_is_left_out_with_one_remark():
    graph = two_deep()
    ran, left_out = run("default", graph)
    assert left_out == sorted(NAMES)
    assert not ran & NAMES
    assert list(graph.edges) == list(two_deep().edges)


def test_the_example_compiler_gets_the_passes_that_it_can_run():
    source = (EXAMPLES / "tiny/samples/shade.tiny").read_text(encoding="utf-8")
    before, after = parse(source), parse(source)
    ran, left_out = run("default", after, host=TinyHost())
    assert ran & NAMES == {"licm", "dce"}
    assert left_out == sorted(NAMES - ran)

    expected, actual = [], []
    slow, fast = Interpreter(before, expected.append), Interpreter(after, actual.append)
    slow.call("main")
    fast.call("main")
    assert actual == expected
    assert fast.executed < slow.executed


@pytest.mark.parametrize("pipeline", ["mem2reg", "default,mem2reg", "default,loop(licm)"])
def test_a_pass_that_is_asked_for_by_name_is_refused_before_anything_runs(pipeline):
    events = []
    with pytest.raises(looppm.HostError, match=r"mem2reg|licm"):
        looppm.run(pipeline, two_deep(), listeners=[events.append])
    assert events == []


def test_leaving_passes_out_does_not_change_the_pipeline_for_the_next_host():
    pipeline = looppm.parse_pipeline("default")
    text = str(pipeline)
    run(pipeline, two_deep())
    assert str(pipeline) == text
    assert run(pipeline, looppm.llvm.read(EXAMPLES / "blur.ll"))[0] >= NAMES


def test_the_help_gives_the_reason_for_every_position():
    lines = [line.strip() for line in description(Registry(), "default").splitlines()]
    assert all(step.reason and f"{step.text}: {step.reason}" in lines for step in STEPS)
