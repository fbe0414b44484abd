"""Wrong passes are caught, and right ones are not. `scripts/check_passes.py` is the full run."""

import pytest

import looppm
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
