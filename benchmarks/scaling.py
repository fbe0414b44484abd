"""What ten times the input costs, in each direction in which a program can grow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import looppm
from benchmarks import workloads
from benchmarks.measure import duration, memory, process_seconds, seconds, table_line, verdict
from benchmarks.rows import saved

TARGET = 13
HEADING = (
    "| Input | Sizes | Time | Growth | Memory growth | opt-22's growth | Met |\n" + "|---" * 7 + "|"
)

_MANAGERS_ONLY = "function(require<domtree>,require<loops>,loop(no-op-loop,require<no-op-loop>))"
SHAPES = {
    "functions": (workloads.many_functions, 50, workloads.LOOP_PIPELINE),
    "loops in one function": (workloads.many_loops, 300, workloads.LOOP_PIPELINE),
    "statements in one block": (workloads.long_block, 300, workloads.LOOP_PIPELINE),
    "cases of one switch": (workloads.wide_switch, 300, workloads.LOOP_PIPELINE),
    "depth of a nest": (workloads.deep_nest, 300, _MANAGERS_ONLY),
}


@dataclass
class Curve:
    """Reading, running a pipeline and writing, at three sizes. The last is ten times the first."""

    name: str
    sizes: list[int]
    times: list[float]
    peer_times: list[float]
    memory_growth: float

    def __str__(self) -> str:
        growth = self.times[-1] / self.times[0]
        return table_line(
            self.name,
            f"{self.sizes[0]:,} to {self.sizes[-1]:,}",
            f"{duration(self.times[0])} to {duration(self.times[-1])}",
            f"{growth:.1f}",
            f"{self.memory_growth:.1f}",
            f"{self.peer_times[-1] / self.peer_times[0]:.1f}",
            verdict(max(growth, self.memory_growth) <= TARGET),
        )


def _optimize(text: str, pipeline: str) -> str:
    module = looppm.llvm.parse(text)
    looppm.run(pipeline, module)
    return str(module)


def _peer_seconds(text: str, pipeline: str) -> float:
    with saved(text) as path:
        return process_seconds(["opt-22", "-S", path, f"-passes={pipeline}"], repeats=1)[0]


def measure(name: str, make: Callable[[int], str], smallest: int, pipeline: str) -> Curve:
    """One curve. `make` gives the input of a size."""
    sizes = [smallest, 3 * smallest, 10 * smallest]
    texts = list(map(make, sizes))
    runs = [partial(_optimize, text, pipeline) for text in texts]
    times = seconds(*runs, repeats=2)
    peer_times = [_peer_seconds(text, pipeline) for text in texts]
    return Curve(name, sizes, times, peer_times, memory(runs[-1])[1] / memory(runs[0])[1])


def plot(curves: list[Curve], path: Path) -> None:
    """Draw each curve beside opt's, on logarithmic axes, where linear growth is a diagonal."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 3), layout="constrained")
    for axes, curve in zip(figure.subplots(1, len(curves), sharey=True), curves, strict=True):
        linear = [curve.times[0] * size / curve.sizes[0] for size in curve.sizes]
        axes.loglog(curve.sizes, curve.times, "o-", label="looppm")
        axes.loglog(curve.sizes, curve.peer_times, "s--", label="opt-22")
        axes.loglog(curve.sizes, linear, ":", color="gray", label="linear")
        axes.set_xticks(curve.sizes, [f"{size:,}" for size in curve.sizes])
        axes.set_xticks([], minor=True)
        axes.set_xlabel(curve.name)
    figure.axes[0].set_ylabel("seconds")
    figure.axes[0].legend()
    figure.savefig(path, dpi=90)
