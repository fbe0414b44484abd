"""Timing, and the shape of one row of results."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs. Noise from other programs only ever adds time."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result  # Freeing it is not part of the work.
    return min(times)


def duration(value: float) -> str:
    """Seconds, in the unit that reads best."""
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if value >= size:
            return f"{value / size:.3g} {unit}"
    return f"{value * 1e9:.0f} ns"


@dataclass
class Row:
    """One cost of ours beside a peer's. The target is the largest acceptable ratio."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float
    show: Callable[[float], str] = duration

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        cells = [
            self.work,
            self.show(self.ours),
            f"{self.peer}: {self.show(self.theirs)}",
            f"{ratio:.2g}",
            f"{self.target:.2g}",
            "yes" if ratio <= self.target else "**no**",
        ]
        return f"| {' | '.join(cells)} |"


HEADING = "| Work | looppm | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|"
