"""What `check_pipeline` and `check_pass` make of a run."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import looppm
from looppm import PreservedAnalyses
from looppm.checks import check_pipeline
from looppm.checks.passes import campaign
from looppm.testing import check_pass
from support import student_passes
from support.commands import NEST

PLUGINS = [student_passes.__file__]
UNMODELED = """
declare i32 @llvm.x86.bmi.pdep.32(i32, i32)
define i32 @f(i32 %x) {
  %unused = add i32 %x, 1
  %y = call i32 @llvm.x86.bmi.pdep.32(i32 %x, i32 %x)
  ret i32 %y
}
"""


@looppm.loop_pass("boast")
def boast(loop, analyses, standard, updater):
    analyses.remarks.applied(loop, "did wonders")
    analyses.remarks.declined(loop, because="it is hard")
    loop.header.terminator.flags = loop.header.terminator.flags
    return PreservedAnalyses.loop_standard()


@looppm.loop_pass("for-ever")
def for_ever(loop, analyses, standard, updater):
    updater.revisit_current_loop()
    return PreservedAnalyses.all()


def test_a_right_pass_passes_and_is_counted():
    report = check_pass(student_passes.final_value, count=60)
    activity = report.passes["final-value"]
    assert 0 < activity.checked <= activity.fired < report.functions


def test_a_wrong_pass_fails_the_test_with_its_input():
    with pytest.raises(AssertionError, match=r"(?s)hoist changes what the function does.*define"):
        check_pass(student_passes.hoist.with_options(bug="speculates"))


def test_a_pass_that_changes_nothing_has_not_passed_whatever_it_or_others_do():
    report = check_pipeline("licm,boast", passes=[boast], count=5)
    assert (report.verdict, report.has_passed) == ("never-fired", False)
    assert report.passes["licm"].fired
    assert "because it is hard" in str(report)


def test_passes_that_prepare_need_not_fire():
    module = looppm.llvm.parse(NEST)
    assert check_pipeline("mem2reg,loop(loop-idiom,hoist)", [module], plugins=PLUGINS).has_passed
    assert check_pipeline("mem2reg,loop(licm)", [module]).has_passed
    assert check_pipeline("licm,loop-idiom", [module]).verdict == "never-fired"
    assert str(module) == str(looppm.llvm.parse(NEST))


def test_mem2reg_gets_variables_to_promote():
    assert check_pass("mem2reg", count=10).passes["mem2reg"].fired == 2


def test_changes_that_cannot_be_checked_are_no_pass():
    report = check_pipeline("dce", [looppm.llvm.parse(UNMODELED)])
    assert (report.verdict, report.has_passed) == ("not-checked", False)
    assert "pdep" in str(report)


def test_the_wrong_pass_of_several_is_named():
    report = check_pipeline("loop(loop-rotate,hoist<bug=speculates>,peel)", plugins=PLUGINS)
    assert report.failure.pass_name == "hoist"


def test_a_worklist_that_never_empties_is_a_failure():
    assert check_pipeline(for_ever, [looppm.llvm.parse(NEST)]).failure.pass_name == "for-ever"


def test_generating_ends_once_enough_was_checked_unless_there_is_a_count(monkeypatch):
    monkeypatch.setattr(campaign, "ENOUGH_CHECKED", 1)
    assert check_pipeline("loop-fusion").checked == 1
    assert check_pipeline("mem2reg", count=10).checked == 2


def test_progress_is_told():
    calls = []
    check_pipeline("no-op-loop", count=2, progress=lambda *call: calls.append(call))
    assert calls == [(done, len(calls) - 1) for done in range(len(calls))]
    assert len(calls) > 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"count": -1}, "0 or more"),
        ({"seed": "1"}, "takes an integer"),
        ({"time_limit": 0}, "more than 0"),
        ({"inputs": "kernel.ll"}, "takes a list"),
        ({"executor": 4}, "get_executor"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        check_pipeline("licm", **settings)


@pytest.mark.parametrize("pipeline", ["shift", "shift<bug=signed>"])
def test_threads_give_the_same_report(pipeline):
    settings = {"plugins": PLUGINS, "count": 45, "time_limit": 60}
    with ThreadPoolExecutor(2) as executor:
        threaded = check_pipeline(pipeline, executor=executor, **settings)
    assert threaded == check_pipeline(pipeline, **settings)


COURSE = """
import sys
from contextlib import contextmanager

import looppm

@looppm.loop_pass("stuck")
def stuck(loop, analyses, standard, updater):
    while True:
        pass

@contextmanager
def dask():
    from distributed import Client, LocalCluster

    settings = dict(dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"})
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", **settings) as cluster:
        with Client(cluster) as client:
            yield client.get_executor()

if __name__ == "__main__":
    check = looppm.checks.check_pipeline
    settings = dict(plugins=[sys.argv[1]], count=25, time_limit=60)
    with dask() as executor:
        there = check("hoist<bug=speculates>", executor=executor, **settings)
        print(there.verdict, check(stuck, executor=executor, count=0, time_limit=0.05).verdict)
    assert there == check("hoist<bug=speculates>", **settings)
"""


def test_workers_of_dask_load_a_plugin_and_stop_a_pass_from_main(tmp_path):
    script = tmp_path / "course.py"
    script.write_text(COURSE)
    command = [sys.executable, script, student_passes.__file__]
    process = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (process.returncode, process.stdout) == (0, "wrong hang\n"), process.stderr
