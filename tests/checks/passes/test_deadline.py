"""A pass is stopped however it is stuck, in the main thread and in a worker's."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from looppm.checks.passes.deadline import Deadline, TimeIsUp

has_signals = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="there is no timer")


def spin():
    while True:
        pass


def spin_again_after_catching_it():
    try:
        spin()
    except BaseException:
        spin()


def is_stopped(work):
    try:
        Deadline(0.01).run(work)
    except TimeIsUp:
        return True
    return False


@pytest.mark.parametrize("work", [spin, spin_again_after_catching_it])
def test_pure_python_is_stopped_in_any_thread(work):
    assert is_stopped(work)
    with ThreadPoolExecutor(1) as executor:
        assert executor.submit(is_stopped, work).result()
        assert executor.submit(int, "7").result() == 7


@has_signals
def test_a_sleep_is_ended():
    assert is_stopped(lambda: time.sleep(1000))


@has_signals
def test_the_callers_alarm_is_put_back():
    handler = signal.getsignal(signal.SIGALRM)
    earlier = signal.setitimer(signal.ITIMER_REAL, 1000)
    Deadline(100).run(list)
    left, _ = signal.setitimer(signal.ITIMER_REAL, *earlier)
    assert left > 0
    assert signal.getsignal(signal.SIGALRM) == handler
