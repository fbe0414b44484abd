"""A sample of the campaign `scripts/check_passes.py built-in`."""

from functools import cache
from itertools import islice

import pytest

import looppm
from looppm.checks import check_pipeline
from looppm.checks.passes.loops.generator import generate
from support.transforms import BUILT_IN, IDLE


@cache
def loop(number, is_promoted):
    return generate(1, number, is_promoted=is_promoted)


def loops_changed_by(pipeline):
    for number in range(1000):
        text = loop(number, is_promoted=pipeline not in ("mem2reg", "sroa"))
        module = looppm.llvm.parse(text)
        if pipeline not in ("loop-simplify", "lcssa"):
            looppm.run("loop-simplify,lcssa", module)
        before = str(module)
        looppm.run(pipeline, module)
        if str(module) != before:
            yield looppm.llvm.parse(text)


@pytest.mark.parametrize("pipeline", [each for each in BUILT_IN if each not in IDLE])
def test_a_pass_is_right_on_the_first_loop_that_it_changes(pipeline):
    modules = list(islice(loops_changed_by(pipeline), 1))
    assert modules, "no generated loop makes it fire"
    report = check_pipeline(pipeline, modules, time_limit=60)
    assert report.failure is None, str(report)
