import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import looppm
from looppm.teach import explore
from support.ordering import GUARDED, ROOT, miscompile

SCRIPT = """
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

import looppm

@looppm.loop_analysis("size")
def size(loop, analyses, standard):
    return len(loop.blocks)

@looppm.loop_pass("mine")
def mine(loop, analyses, standard, updater, *, least: int = 1):
    if (analyses.get_cached_result(size, loop) or 0) >= least:
        analyses.remarks.applied(loop, "found the size")
    return looppm.PreservedAnalyses.all()

def length(module):
    return len(str(module))

@contextmanager
def dask():
    from distributed import Client, LocalCluster

    settings = dict(dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"})
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", **settings) as cluster:
        with Client(cluster) as client:
            yield client.get_executor()

def processes():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

def explore(**settings):
    over = ["mine<least=2>", "require<size>", "loop-rotate"]
    module = looppm.llvm.parse(TEXT)
    return looppm.teach.explore(over, module, passes=[mine], analyses=[size], **settings)

if __name__ == "__main__":
    here = explore(cost=length)
    with POOL() as executor:
        there = explore(cost=length, executor=executor)
        places = explore(cost=process, executor=executor)
    assert (there.outcomes, there.effects) == (here.outcomes, here.effects)
    assert os.getpid() not in [outcome.cost for outcome in places.outcomes]
    print(there)
"""


@pytest.mark.parametrize("pool", ["processes", "dask"])
def test_other_processes_run_a_pass_and_an_analysis_from_main(pool, tmp_path):
    script = tmp_path / "course.py"
    heading = f"TEXT = {GUARDED!r}\ndef process(module): return os.getpid()\n"
    script.write_text(heading + SCRIPT.replace("POOL", pool))
    process = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, timeout=300, cwd=ROOT
    )
    assert process.returncode == 0, process.stderr
    assert "require<size> enables mine<least=2>: 1 change instead of 0 in sum" in process.stdout


def test_threads_give_the_same_report():
    module, over = looppm.llvm.parse(GUARDED), "licm,loop-rotate,indvars"
    with ThreadPoolExecutor(3) as executor:
        threaded = explore(over, module, executor=executor)
    assert threaded.report(verbose=True) == explore(over, module).report(verbose=True)


def test_a_failing_order_is_named():
    @looppm.loop_pass("crash")
    def crash(loop, analyses, standard, updater):
        raise ValueError("out of ideas")

    with ThreadPoolExecutor(1) as executor, pytest.raises(ValueError, match="ideas") as caught:
        explore([crash, "dce"], looppm.llvm.parse(GUARDED), executor=executor)
    assert "in pipeline function(loop(crash),dce)" in caught.value.__notes__


def test_decorated_passes_and_analyses_survive_pickling():
    @looppm.function_analysis("local")
    def local(function, analyses):
        return 1

    for pass_ in (miscompile, looppm.passes.licm, looppm.parse_pipeline("default")):
        assert str(pickle.loads(pickle.dumps(pass_))) == str(pass_)
    assert pickle.loads(pickle.dumps(miscompile)).definition is miscompile.definition
    with pytest.raises((AttributeError, pickle.PicklingError), match="local"):
        pickle.dumps(local)
