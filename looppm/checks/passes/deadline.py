"""Stopping a pass that does not end, within the process.

A child process could be killed, but a pass from a notebook cannot be sent to one, and a worker of
a pool may not start one. So a clock ticks, and once the time is up, each tick raises `TimeIsUp` in
the pass. The ticks are signals where the thread can take them, which also ends a sleep. Elsewhere
they come from a second thread, and take effect at the next line of Python.
"""

import ctypes
import signal
import threading
import time
from collections.abc import Callable
from types import FrameType

_TICK = 0.02


class TimeIsUp(BaseException):
    """It is no `Exception`, so that a pass does not catch it by accident."""


class Deadline:
    """Allows some seconds, counted from the start of `run` or the last `restart`."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = 0.0
        self._is_running = False

    def restart(self) -> None:
        """Allow the whole time again."""
        self._end = time.monotonic() + self._seconds

    def run(self, work: Callable[[], object]) -> None:
        """Call `work`, and raise `TimeIsUp` inside it if it takes too long."""
        is_main = threading.current_thread() is threading.main_thread()
        takes_signals = is_main and hasattr(signal, "setitimer")
        stop_ticking = self._tick_by_signal() if takes_signals else self._tick_by_thread()
        try:
            self.restart()
            self._is_running = True
            work()
        finally:
            self._is_running = False
            stop_ticking()

    def _is_due(self) -> bool:
        """Whether to raise now. The next time is a while off, so that the stack can unwind."""
        if not self._is_running or time.monotonic() < self._end:
            return False
        self._end = time.monotonic() + 10 * _TICK
        return True

    def _tick_by_signal(self) -> Callable[[], None]:
        def tick(number: int, frame: FrameType | None) -> None:
            if self._is_due():
                raise TimeIsUp

        started = time.monotonic()
        handler = signal.signal(signal.SIGALRM, tick)
        delay, interval = signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)

        def stop() -> None:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
            if delay:  # The caller has an alarm of its own, as pytest-timeout does.
                left = max(delay - (time.monotonic() - started), _TICK)
                signal.setitimer(signal.ITIMER_REAL, left, interval)

        return stop

    def _tick_by_thread(self) -> Callable[[], None]:
        worker, is_over = ctypes.c_ulong(threading.get_ident()), threading.Event()

        def watch() -> None:
            while not is_over.wait(_TICK):
                if self._is_due():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(TimeIsUp))

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()

        def stop() -> None:
            is_over.set()
            watcher.join()

        return stop
