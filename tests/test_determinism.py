"""What a pipeline makes depends neither on the hash seed nor on what other threads are doing."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import StringIO
from pathlib import Path
from threading import Barrier, BrokenBarrierError

import pytest

import looppm
from looppm.observe import DebugPassManager
from support.commands import start

BLUR = Path(__file__).parent.parent / "examples/blur.ll"


@pytest.mark.parametrize(
    "command", [["opt", "-debug-pass-manager", "-pass-remarks-missed"], ["explain", "-verbose"]]
)
def test_the_hash_seed_changes_nothing(command):
    first, second = (
        start(*command, "-passes=default", BLUR, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first.returncode == 0, first.stderr
    assert (first.stdout, first.stderr) == (second.stdout, second.stderr)


def test_two_pipelines_in_two_threads_do_as_each_does_alone():
    pipelines = ["default", "mem2reg,loop(loop-rotate,licm,indvars),loop-unroll,simplifycfg"]
    barrier = Barrier(2)

    def keep_in_step(_):
        with suppress(BrokenBarrierError):
            barrier.wait()

    def outcome(pipeline, *listeners):
        module, trace = looppm.llvm.read(BLUR), StringIO()
        looppm.run(pipeline, module, listeners=[DebugPassManager(stream=trace), *listeners])
        return str(module), trace.getvalue()

    def outcome_in_step(pipeline):
        try:
            return outcome(pipeline, keep_in_step)
        finally:
            barrier.abort()

    alone = list(map(outcome, pipelines))
    with ThreadPoolExecutor(2) as executor:
        assert list(executor.map(outcome_in_step, pipelines)) == alone
