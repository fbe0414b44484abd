"""No pipeline changes what a program prints."""

import pytest

from looppm.llvm.clang import handover_flags
from support import programs

PIPELINES = {
    "licm": "function(mem2reg,loop-mssa(licm))",
    "loop passes": programs.LOOP_PIPELINE,
    "default": "default",
}


@pytest.mark.parametrize("pipeline", PIPELINES.values(), ids=PIPELINES)
@pytest.mark.parametrize("path", programs.PROGRAMS, ids=lambda path: path.name)
def test_the_program_prints_the_same(path, pipeline):
    assert_prints_the_same(programs.ir_of(path), pipeline)


@pytest.mark.parametrize("path", programs.PROGRAMS + programs.ABSTRACTIONS, ids=lambda p: p.name)
def test_the_program_prints_the_same_after_inlining(path):
    assert_prints_the_same(programs.ir_of(path, *handover_flags(2)), "default<O2>")


def assert_prints_the_same(before, pipeline):
    expected = programs.output_of(before)
    assert expected
    after = programs.transformed(before, pipeline)
    assert programs.output_of(after) == expected
    assert programs.output_of(programs.optimized_by_llvm(after)) == expected
