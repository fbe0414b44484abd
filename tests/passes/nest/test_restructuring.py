"""Restructure random nests, and run them before and after: memory must end up the same."""

import os

import pytest

import looppm
from looppm.observe import Checker, VerifyEach
from support.affine_nests import FORMS, NestInterpreter, arguments_for, prepared, random_nest

SCALE = int(os.environ.get("LOOPPM_NESTS", "10"))
PIPELINES = {
    "loop(loop-interchange)": 5,
    "loop(loop-tile<size=2>)": 3,
    "loop(loop-strip-mine<size=2>)": 1,
    "loop(loop-tile<size=3>),loop(loop-interchange)": 2,
    "loop-distribute": 3,
    "loop-fusion": 3,
    "loop-fusion,loop-distribute,loop-fusion": 1,
}
"""The rarer it is that a pipeline fires, the more nests it gets."""


def memories(module, arguments):
    interpreter = NestInterpreter(module.functions["nest"])
    return [interpreter.execute(each).memory for each in arguments]


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_the_result_stays_the_same(pipeline):
    changed = 0
    for seed in range(SCALE * PIPELINES[pipeline]):
        may_overlap, form = seed % 7 == 6, list(FORMS)[seed % len(FORMS)]
        is_crowded = "fusion" in pipeline
        text = random_nest(seed, is_regular=True, is_crowded=is_crowded, may_overlap=may_overlap)
        module = prepared(text, form)
        original = str(module)
        looppm.run("loop(no-op-loop)", module)
        canonical = str(module)
        looppm.run(pipeline, module, listeners=[VerifyEach(), Checker(quiet=True)])
        if str(module) != canonical:
            changed += 1
            arguments = arguments_for(seed, may_overlap=may_overlap)
            expected = memories(looppm.llvm.parse(original), arguments)
            assert memories(module, arguments) == expected, f"seed {seed}"
    assert changed >= 3, "the passes hardly fired, so little was tested"
