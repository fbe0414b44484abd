"""No pipeline changes what a program prints."""

import pytest

from looppm.llvm.clang import handover_flags
from support import programs, tools

PIPELINES = {
    "licm": "function(mem2reg,loop-mssa(licm))",
    "loop passes": programs.LOOP_PIPELINE,
    "default": "default",
}


@pytest.mark.parametrize("pipeline", PIPELINES.values(), ids=PIPELINES)
@pytest.mark.parametrize("path", programs.PROGRAMS, ids=lambda path: path.name)
def test_the_program_prints_the_same(path, pipeline):
    before = programs.ir_of(path)
    assert_prints(programs.output_of(before), programs.transformed(before, pipeline))


@pytest.mark.parametrize("path", programs.PROGRAMS + programs.ABSTRACTIONS, ids=lambda p: p.name)
def test_the_program_prints_the_same_after_inlining(path):
    before = programs.ir_of(path, *handover_flags(2))
    # libstdc++ does not export what must be inlined, and lli inlines nothing.
    runnable = tools.run("opt-22", "-passes=always-inline", "-S", input=before).stdout
    assert_prints(programs.output_of(runnable), programs.transformed(before, "default<O2>"))


def assert_prints(expected, after):
    assert expected
    assert programs.output_of(after) == expected
    assert programs.output_of(programs.optimized_by_llvm(after)) == expected
