"""What the result of a pipeline costs. Less is better.

- `size`: the instructions that can be reached, phis aside. A block counts as one if the host does
  not describe instructions. Across a bridge they are the user's own, with constants and copies.
- `weighted`: the same, as if every loop ran ten times. It knows no trip counts and no branches.
- `analyses`: how many analysis results the pipeline computed, proxies aside, as in `explain`.
- `executed`: the instructions that `main` executes, measured by running it.
"""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, TypeAlias

from looppm import ir
from looppm.analyses import DominatorTree, LoopForest, postorder
from looppm.bridges.bridge import Bridge
from looppm.bridges.view import BridgeView
from looppm.core.errors import did_you_mean
from looppm.core.host import InstructionAccess, missing_methods

Cost: TypeAlias = str | Callable[[Any], float]
"""One of `NAMES`, or a function of the optimized module."""

STATIC = ("weighted", "size", "analyses")
NAMES = (*STATIC, "executed")

_ASSUMED_TRIPS = 10
_DEEPEST_WEIGHED = 15  # A nest may be thousands deep, and its cost must still fit in a table.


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
    weighted = size = 0
    host = BridgeView(host) if isinstance(host, Bridge) else host
    for function in host.functions(module).values():
        if host.entry(function) is None:
            continue
        forest = LoopForest(DominatorTree(host, function))
        for block in postorder(host, function):
            count = _size_of(host, function, block)
            depth = loop.depth if (loop := forest.loop_of(block)) else 0
            weighted += count * _ASSUMED_TRIPS ** min(depth, _DEEPEST_WEIGHED)
            size += count
    return weighted, size


def _size_of(host: Any, function: Any, block: Any) -> int:
    if isinstance(host, BridgeView):
        return len(host.operations(function, block))
    if missing_methods(host, InstructionAccess):
        return 1
    return sum(map(_is_paid_for, host.instructions(function, block)))


def _is_paid_for(instruction: Any) -> bool:
    return not (isinstance(instruction, ir.Instruction) and instruction.is_phi)
