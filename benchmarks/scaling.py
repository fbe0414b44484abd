"""What ten times the input costs, in each direction in which a program can grow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

import looppm
from benchmarks import workloads
from benchmarks.measure import duration, memory, process_seconds, seconds, table_line, verdict
from benchmarks.rows import saved

TARGET = 13
HEADING = (
    "| Input | Sizes | Time | Growth | Memory growth | opt-22's growth | Met |\n" + "|---" * 7 + "|"
)

_MANAGERS_ONLY = "function(require<domtree>,require<loops>,loop(no-op-loop,require<no-op-loop>))"
_FUSION = "function(mem2reg,simplifycfg,loop-simplify,loop-fusion)"
_WHOLE = "default<O2>"
_PLOTS_IN_A_ROW = 5


class Shape(NamedTuple):
    """One direction of growth. `make` gives the input of a size."""

    name: str
    make: Callable[[int], str]
    smallest: int
    pipeline: str = workloads.LOOP_PIPELINE
    is_checked: bool = False


SHAPES = [
    Shape("functions", workloads.many_functions, 50),
    Shape("loops in one function", workloads.many_loops, 300),
    Shape("statements in one block", workloads.long_block, 300),
    Shape("cases of one switch", workloads.wide_switch, 300),
    Shape("depth of a nest", workloads.deep_nest, 300, _MANAGERS_ONLY),
    Shape("adjacent loops, fused", workloads.adjacent_loops, 30, _FUSION),
    Shape("loops that leave their parent", workloads.loops_leaving_their_parent, 100),
    Shape("loops that share an exit", workloads.loops_sharing_an_exit, 100),
    Shape("functions, checked", workloads.many_functions, 50, is_checked=True),
    Shape("loops in one function, checked", workloads.many_loops, 20, is_checked=True),
    Shape("callers of one function, at -O2", workloads.many_callers, 30, _WHOLE),
    Shape("calls in one function, at -O2", workloads.many_calls, 50, _WHOLE),
    Shape("depth of a chain of calls, at -O2", workloads.call_chain, 30, _WHOLE),
    Shape("depth of a doubling call tree, at -O2", workloads.call_tree, 30, _WHOLE),
    Shape("functions in one cycle, at -O2", workloads.call_cycle, 30, _WHOLE),
    Shape("fields of a structure, at -O2", workloads.many_fields, 300, _WHOLE),
    Shape("accesses in one block, at -O2", workloads.accesses_in_a_block, 200, _WHOLE),
    Shape("accesses under branches, at -O2", workloads.accesses_in_branches, 50, _WHOLE),
]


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


def _optimize(text: str, shape: Shape) -> str:
    module = looppm.llvm.parse(text)
    listeners = [looppm.observe.Checker(quiet=True)] if shape.is_checked else []
    looppm.run(shape.pipeline, module, listeners=listeners)
    return str(module)


def _peer_seconds(text: str, shape: Shape) -> float:
    flags = [f"-passes={shape.pipeline}", *(["-verify-each"] if shape.is_checked else [])]
    with saved(text) as path:
        return process_seconds(["opt-22", "-S", path, *flags], repeats=1)[0]


def measure(shape: Shape) -> Curve:
    """One curve."""
    sizes = [shape.smallest, 3 * shape.smallest, 10 * shape.smallest]
    texts = list(map(shape.make, sizes))
    runs = [partial(_optimize, text, shape) for text in texts]
    times = seconds(*runs, repeats=2)
    peer_times = [_peer_seconds(text, shape) for text in texts]
    return Curve(shape.name, sizes, times, peer_times, memory(runs[-1])[1] / memory(runs[0])[1])


def plot(curves: list[Curve], path: Path) -> None:
    """Draw each curve beside opt's, on logarithmic axes, where linear growth is a diagonal."""
    from matplotlib.figure import Figure

    height = ceil(len(curves) / _PLOTS_IN_A_ROW)
    figure = Figure(figsize=(12, 3 * height), layout="constrained")
    for place, curve in enumerate(curves, start=1):
        axes = figure.add_subplot(height, _PLOTS_IN_A_ROW, place)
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
