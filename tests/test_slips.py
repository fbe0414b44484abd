"""The slips that newcomers make are refused with the fix, and never give wrong code."""

import networkx
import pytest

import looppm
from looppm import ir
from looppm.loops import peel_loop, version_loop
from support.small import keeping_all, once, two_deep, visits

LOOP = """
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
"""
size = looppm.function_analysis("size")(lambda graph, analyses: len(graph))


def edit(action):
    module = looppm.llvm.parse(LOOP)
    looppm.run(once("edit", "loop", action), module)
    return module


def test_a_condition_from_inside_the_loop_cannot_version_it():
    with pytest.raises(looppm.ContractError, match="before it is computed in %loop"):
        edit(lambda loop, *tools: version_loop(loop, loop.latch.terminator.operands[0], *tools))


def test_lcssa_does_not_hide_a_use_that_its_definition_cannot_reach():
    def misuse(loop, standard, updater):
        ir.Builder(loop.preheader).binary("add", loop.header.phis[0], 1)
        peel_loop(loop, standard, updater)

    with pytest.raises(looppm.VerificationError, match="dominate"):
        looppm.run("verify", edit(misuse))


def test_the_builder_takes_an_integer_on_the_right_and_stays_before_the_terminator():
    module = edit(lambda loop, *_: ir.Builder(loop.header).binary("shl", loop.header.phis[0], 3))
    assert "shl i32 %i, 3\n  br i1" in str(module)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda loop, *_: ir.Builder(loop.header).freeze(3), "3 is not a value"),
        (lambda loop, *_: loop.header.phis[0].set_operand(0, 3), "3 is not a value"),
        (lambda loop, *_: loop.header.phis[0].replace_with(3), "3 is not a value"),
        (lambda loop, *tools: version_loop(loop, True, *tools), "True is not a value"),
        (lambda *_: ir.IntegerConstant(3, ir.BOOLEAN), "the type comes first"),
        (lambda loop, _, updater: peel_loop(loop, updater), "where it takes `standard`"),
    ],
)
def test_a_wrong_kind_of_argument_is_named(slip, message):
    with pytest.raises(TypeError, match=message):
        edit(slip)


@pytest.mark.parametrize(
    ("pipeline", "keywords", "message"),
    [
        ("dce", {"passes": visits([])}, r"passes=\[...\]"),
        ("licm<a,b>", {}, "separated by semicolons"),
        ("size", {"analyses": [size]}, "write require<size>"),
        ([visits([])], {}, "unpack it"),
        ("no-op-loop", {"listeners": [looppm.observe.Checker]}, r"write Checker\(\)"),
    ],
)
def test_a_wrong_call_of_run_is_explained(pipeline, keywords, message):
    with pytest.raises((TypeError, looppm.PipelineError), match=message):
        looppm.run(pipeline, two_deep(), **keywords)


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("kernel.ll", "looppm.llvm.read"),
        (looppm.llvm.parse(LOOP).functions["f"], "give its module"),
        (networkx.Graph(), "DiGraph"),
    ],
)
def test_a_wrong_kind_of_module_is_explained(module, message):
    with pytest.raises(looppm.HostError, match=message):
        looppm.run("no-op-loop", module)


def test_a_loop_pass_is_told_how_to_get_a_function_analysis():
    greedy = keeping_all(looppm.loop_pass, "p", lambda _, a, *__: a.outer.get_result(size))
    with pytest.raises(looppm.ContractError, match="loop-simplify,lcssa,require<"):
        looppm.run(greedy, two_deep())


def test_any_analysis_can_be_printed(capsys):
    looppm.run("print<size>", two_deep(), analyses=[size])
    assert capsys.readouterr().err == "size on f: 6\n"


def test_a_pass_named_in_text_can_be_spied_on(mocker):
    log = visits([])
    spy = mocker.spy(log, "run")
    looppm.run("log", two_deep(), passes=[log])
    assert spy.call_count == 2


def test_an_expectation_that_is_never_expected_fails():
    mocks = looppm.testing.Mocks()
    mocks.loop_pass("L").runs("never")
    with pytest.raises(AssertionError, match="never given to expect_in_order"):
        mocks.verify()
