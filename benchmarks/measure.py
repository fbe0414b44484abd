"""Timing, weighing, and the shape of one row of results."""

import gc
import os
import resource
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

Clock = Callable[[], float]


def processor_time() -> float:
    """The seconds that this program, and those that it has run, have spent computing."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(
    *works: Callable[[], object], repeats: int = 5, clock: Clock = processor_time
) -> list[float]:
    """The shortest of several runs of each. Noise from other programs only ever adds time.

    They take turns, so that a slow spell of the machine does not fall on one of them alone.
    """
    rounds = [[_time(work, clock) for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _time(work: Callable[[], object], clock: Clock) -> float:
    gc.collect()
    start = clock()
    result = work()
    elapsed = clock() - start
    del result  # Freeing it is not part of the work.
    return elapsed


def run(*command: object, input: str | None = None) -> subprocess.CompletedProcess[str]:
    """Run a program that must succeed. Python may cache bytecode, as in any installation."""
    variables = {name: text for name, text in os.environ.items() if "WRITEBYTECODE" not in name}
    words = list(map(str, command))
    return subprocess.run(
        words, input=input, capture_output=True, text=True, check=True, env=variables
    )


def process_seconds(
    *commands: Sequence[object], repeats: int = 5, clock: Clock = processor_time
) -> list[float]:
    """The time that each program takes from its start to its end."""
    works = (partial(run, *command) for command in commands)
    return seconds(*works, repeats=repeats, clock=clock)


def memory(work: Callable[[], object]) -> tuple[int, int]:
    """The bytes that the result of `work` holds, and the most that were in use on the way."""
    gc.collect()
    tracemalloc.start()
    result = work()
    gc.collect()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    return held, peak


def duration(value: float) -> str:
    """Seconds, in the unit that reads best."""
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if value >= size:
            return f"{value / size:.3g} {unit}"
    return f"{value * 1e9:.0f} ns"


def table_line(*cells: str) -> str:
    """One row of a Markdown table."""
    return f"| {' | '.join(cells)} |"


def verdict(is_met: bool) -> str:
    """How a table says whether a target is met."""
    return "yes" if is_met else "**no**"


@dataclass
class Row:
    """One cost of ours beside a peer's. The target is the largest acceptable ratio."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None
    show: Callable[[float], str] = duration

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        peer = f"{self.peer}: {self.show(self.theirs)}"
        target = ("", "")
        if self.target is not None:
            target = f"{self.target:.3g}", verdict(ratio <= self.target)
        return table_line(self.work, self.show(self.ours), peer, f"{ratio:.3g}", *target)


HEADING = "| Work | looppm | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|"
