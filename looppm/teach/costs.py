"""What the result of a pipeline costs. Less is better.

- `size`: the instructions that can be reached, phis aside. A block counts as one if the host does
  not describe instructions. Across a bridge they are the user's own, with constants and copies.
- `weighted`: their time, weighted by how often each is expected to run; see `estimate`.
- `analyses`: how many analysis results the pipeline computed, proxies aside, as in `explain`.
- `executed`: the instructions that `main` executes, measured by running it.
- `time`: the milliseconds that `main` takes, as the median of several runs. `spread` is how far
  the slowest of those runs was from the fastest.
"""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, TypeAlias

from looppm import ir
from looppm.analyses import (
    BranchProbabilities,
    DominatorTree,
    LoopForest,
    postorder,
    reverse_postorder,
)
from looppm.analyses.frequency.frequencies import frequencies_from
from looppm.bridges.bridge import Bridge
from looppm.bridges.lifting import lift
from looppm.bridges.view import BridgeView
from looppm.core.errors import did_you_mean
from looppm.core.host import InstructionAccess, missing_methods
from looppm.teach.estimate import estimated_time

Cost: TypeAlias = str | Callable[[Any], float]
"""One of `NAMES`, or a function of the optimized module."""

STATIC = ("weighted", "size", "analyses")
MEASURED = ("executed", "time")
NAMES = (*STATIC, *MEASURED)

_HIGHEST = 1e18  # A nest may be thousands deep, and its cost must still fit in a table.


def name_of(cost: Cost) -> str:
    """What reports call `cost`, which is refused if it is none."""
    if isinstance(cost, str):
        if cost not in NAMES:
            hint = did_you_mean(cost, NAMES) or f"; give a function, or one of {', '.join(NAMES)}"
            raise ValueError(f"unknown cost '{cost}'{hint}")
        return cost
    if not callable(cost) or isinstance(cost, type):
        raise TypeError(f"cost= takes a name, or a function of the module, not {cost!r}")
    name = getattr(cost, "__name__", "")
    return name if name.isidentifier() and name not in NAMES else "cost"


def checked(value: Any, name: str) -> float:
    """What a user's cost function returned, if orders can be ranked by it."""
    if not isinstance(value, Real) or (isinstance(value, float) and math.isnan(value)):
        raise TypeError(f"the cost function {name} returned {value!r:.80}; return a number")
    return value  # type: ignore[return-value]


def weighted_and_size(module: Any, host: Any) -> tuple[int, int]:
    """The two costs that can be read off the IR."""
    view = BridgeView(host) if isinstance(host, Bridge) else host
    functions = [each for each in view.functions(module).values() if view.entry(each) is not None]
    size = sum(_size_of(view, each, block) for each in functions for block in postorder(view, each))
    core = lift(module, host) if isinstance(host, Bridge) else module
    if isinstance(core, ir.Module):
        time = estimated_time(core)
    else:
        time = sum(_time_in_place(host, function) for function in functions)
    return round(min(time, _HIGHEST)), size


def _time_in_place(host: Any, function: Any) -> float:
    """A host tells neither trip counts nor what an instruction costs."""
    domtree = DominatorTree(host, function)
    forest, order = LoopForest(domtree), reverse_postorder(host, function)
    frequencies = frequencies_from(order, forest, BranchProbabilities(forest, domtree).leaving)
    return sum(times * _size_of(host, function, block) for block, times in frequencies.items())


def _size_of(host: Any, function: Any, block: Any) -> int:
    if isinstance(host, BridgeView):
        return len(host.operations(function, block))
    if missing_methods(host, InstructionAccess):
        return 1
    return sum(map(_is_paid_for, host.instructions(function, block)))


def _is_paid_for(instruction: Any) -> bool:
    return not (isinstance(instruction, ir.Instruction) and instruction.is_phi)
