"""The dataflow solver: the facts that hold at the start and the end of each block, on any host.

A problem says what a block makes of a fact (`transfer`) and what holds where paths meet (`join`).
Facts are any values that `==` compares and that nobody changes, such as frozen sets or bit sets.

Invariant: a block that is not waiting agrees with its neighbors. The solver ends if `transfer` is
monotone and facts can change only finitely often.

Algorithm: start from `initial` everywhere, and sweep over the waiting blocks in the direction of
flow, so that only a back edge calls for another sweep. See Kildall, "A Unified Approach to Global
Program Optimization" (1973), and Kam and Ullman (1976) for the number of sweeps.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from heapq import heappop, heappush
from typing import Any, Generic, TypeVar

from looppm.analyses.orders import known_blocks, postorder, reverse_postorder

Fact = TypeVar("Fact")
_Edges = Mapping[Any, Sequence[Any]]


@dataclass(frozen=True)
class Solution(Generic[Fact]):
    """The answer to a dataflow problem. Start and end are the block's, whichever way facts flow."""

    at_start: dict[Any, Fact]
    """For each block, what holds before its first instruction."""
    at_end: dict[Any, Fact]
    """For each block, what holds after its last instruction."""


def solve_forward(
    host: Any,
    function: Any,
    transfer: Callable[[Any, Fact], Fact],
    *,
    join: Callable[[Fact, Fact], Fact],
    initial: Fact,
    boundary: Fact,
) -> Solution[Fact]:
    """Let facts flow from the entry, where `boundary` holds, through the reachable blocks.

    `transfer(block, fact)` turns the fact at the start of `block` into that at its end. `initial`
    is the fact that changes no other in a `join`: the empty set for a union.
    """
    order = reverse_postorder(host, function)
    successors, predecessors = _edges(host, function, order)
    given = dict.fromkeys(order[:1], boundary)
    return Solution(*_solve(order, predecessors, successors, transfer, join, initial, given))


def solve_backward(
    host: Any,
    function: Any,
    transfer: Callable[[Any, Fact], Fact],
    *,
    join: Callable[[Fact, Fact], Fact],
    initial: Fact,
    boundary: Fact,
) -> Solution[Fact]:
    """Let facts flow against the edges, from the blocks without successors, where `boundary` holds.

    `transfer(block, fact)` turns the fact at the end of `block` into that at its start. Endless
    loops are solved too, and so are unreachable blocks if the host lists them.
    """
    order = list(dict.fromkeys([*postorder(host, function), *known_blocks(host, function)[::-1]]))
    successors, predecessors = _edges(host, function, order)
    given = {block: boundary for block in order if not successors[block]}
    at_end, at_start = _solve(order, successors, predecessors, transfer, join, initial, given)
    return Solution(at_start, at_end)


def _edges(host: Any, function: Any, blocks: Collection[Any]) -> tuple[_Edges, _Edges]:
    successors = {block: list(host.successors(function, block)) for block in blocks}
    predecessors: dict[Any, list[Any]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in successors[block]:
            predecessors[successor].append(block)
    return successors, predecessors


def _solve(
    order: Sequence[Any],
    upstream: _Edges,
    downstream: _Edges,
    transfer: Callable[[Any, Fact], Fact],
    join: Callable[[Fact, Fact], Fact],
    initial: Fact,
    given: Mapping[Any, Fact],
) -> tuple[dict[Any, Fact], dict[Any, Fact]]:
    """What flows into each block, and what flows out of it."""
    inflow, outflow = dict.fromkeys(order, initial), dict.fromkeys(order, initial)
    positions = {block: position for position, block in enumerate(order)}
    worklist = [(0, position) for position in range(len(order))]
    waiting = set(order)
    while worklist:
        sweep, position = heappop(worklist)
        block = order[position]
        waiting.remove(block)
        arriving = (outflow[neighbor] for neighbor in upstream[block])
        inflow[block] = reduce(join, arriving, given.get(block, initial))
        if (fact := transfer(block, inflow[block])) == outflow[block]:
            continue
        outflow[block] = fact
        for neighbor in downstream[block]:
            if neighbor not in waiting:
                waiting.add(neighbor)
                is_ahead = positions[neighbor] > position
                heappush(worklist, (sweep if is_ahead else sweep + 1, positions[neighbor]))
    return inflow, outflow
