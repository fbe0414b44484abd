"""Wrong passes are caught, and right ones are not. `scripts/check_passes.py` is the full run."""

import pytest

import looppm
from looppm.checks import check_pipeline
from support import student_passes
from support.transforms import BUILT_IN, EXAMPLE_FILES, EXAMPLES

PLUGINS = [student_passes.__file__, *EXAMPLE_FILES]


@pytest.mark.parametrize("pipeline", student_passes.WRONG)
def test_a_wrong_pass_is_caught_on_a_small_function_that_its_twin_gets_right(pipeline):
    time_limit = 0.3 if "spins" in pipeline else 60
    failure = check_pipeline(pipeline, plugins=PLUGINS, time_limit=time_limit).failure
    twin = pipeline.partition("<")[0]
    assert failure.kind in student_passes.WRONG[pipeline].split()
    assert failure.pass_name == twin
    assert failure.instructions <= 25
    reduced = looppm.llvm.parse(failure.input)
    assert check_pipeline(twin, [reduced], plugins=PLUGINS).failure is None


@pytest.mark.parametrize("pipeline", [*student_passes.RIGHT, *BUILT_IN, *EXAMPLES])
def test_a_right_pass_raises_no_alarm(pipeline):
    report = check_pipeline(pipeline, plugins=PLUGINS, count=60, time_limit=60)
    assert report.failure is None, str(report)
    assert report.verdict != "never-fired", str(report)
