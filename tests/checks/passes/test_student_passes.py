"""Wrong passes are caught, and right ones are not. `scripts/check_passes.py` is the full run."""

import pytest

import looppm
from looppm.analyses import loop_facts
from looppm.checks import check_pipeline
from support import student_passes

PLUGINS = [student_passes.__file__]
SAMPLE = [
    "hoist<bug=takes-phis-for-invariant>",
    "delete<bug=ignores-header>",
    "peel<bug=claims-all>",
    "peel<bug=one-exit>",
]


@pytest.mark.parametrize("pipeline", SAMPLE)
def test_a_wrong_pass_is_caught_on_a_small_function_that_its_twin_gets_right(pipeline):
    failure = check_pipeline(pipeline, plugins=PLUGINS, time_limit=60).failure
    twin = pipeline.partition("<")[0]
    assert failure.kind in student_passes.WRONG[pipeline].split()
    assert failure.pass_name == twin
    assert failure.instructions <= 25
    reduced = looppm.llvm.parse(failure.input)
    assert check_pipeline(twin, [reduced], plugins=PLUGINS, time_limit=60).failure is None


def test_a_call_that_may_not_return_is_caught_when_it_moves_above_output():
    @looppm.loop_pass("hoist-calls")
    def hoist_calls(loop, analyses, standard, updater):
        for each in loop.header:
            is_invariant = all(loop_facts.is_invariant(operand, loop) for operand in each.operands)
            if each.opcode == "call" and is_invariant and not each.effects.writes:
                each.move_before(loop.preheader.terminator)
        return looppm.PreservedAnalyses.loop_standard()

    failure = check_pipeline(hoist_calls, count=0, time_limit=60).failure
    assert failure.kind == "wrong"
    assert "@may_hang" in failure.input
