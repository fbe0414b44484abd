"""Timing, against a clock that moves only when a test moves it."""

import contextlib
import io

import pytest

import looppm
from looppm.observe import TimePasses
from support.small import keeping_all, two_deep


@pytest.fixture
def spend(mocker):
    spent = []
    mocker.patch("looppm.observe.timing.perf_counter", side_effect=lambda: sum(spent))
    return spent.append


def rows(pass_, times=1):
    stream = io.StringIO()
    timer = TimePasses(stream=stream)
    for _ in range(times):
        looppm.run(pass_, two_deep(), listeners=[timer])
    return [" ".join(line.split()) for line in stream.getvalue().splitlines() if "%" in line]


def test_a_pass_is_not_charged_for_its_analyses(spend):
    slow = looppm.loop_analysis("slow")(lambda *_: spend(5))

    def work(loop, analyses, *_):
        spend(1)
        analyses.get_result(slow, loop)
        spend(2)

    assert rows(keeping_all(looppm.loop_pass, "work", work))[:4] == [
        "6.0000 (100.0%) 2 work",
        "0.0000 ( 0.0%) 1 LoopSimplifyPass",
        "6.0000 (100.0%) 3 Total",
        "10.0000 (100.0%) 2 slow",
    ]


def test_each_run_is_reported_by_itself(spend):
    report = rows(keeping_all(looppm.module_pass, "work", lambda *_: spend(1)), times=2)
    assert report.count("1.0000 (100.0%) 1 work") == 2


def test_an_analysis_that_failed_is_not_charged_for_later_passes(spend):
    failing = looppm.module_analysis("failing")(lambda *_: 1 / 0)

    def attempt(module, analyses):
        with contextlib.suppress(ZeroDivisionError):
            analyses.get_result(failing, module)

    first = keeping_all(looppm.module_pass, "first", attempt)
    second = keeping_all(looppm.module_pass, "second", lambda *_: spend(1))
    assert "0.0000 ( 0.0%) 1 failing" in rows(looppm.ModulePassManager(first, second))
