"""Block frequencies: how often each block runs, on average, when control enters once.

Invariant: a block runs as often as the edges into it are taken. Every frequency is finite: a loop
without exits is taken to run 4096 times, as in LLVM.

Algorithm: from the innermost loop outward, pour one unit into the header and let it flow along the
edges in reverse postorder. If a share p leaves the loop, the header runs 1/p times per entry, and
from then on the loop is one node that passes all it gets to its exits. Multiplying from the outside
inward gives the frequencies. The time is linear, if an edge counts once per loop that it leaves.
See Wu and Larus, "Static Branch Frequency and Program Profile Analysis" (1994).

In a cycle with several entries, which is no loop, some of the flow arrives too late for the sweep.
It is poured in again a fixed number of times, and the rest is taken to decay geometrically.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from looppm.analyses.dominance.dominators import DominatorTree
from looppm.analyses.frequency.probabilities import BranchProbabilities, BranchProbabilityAnalysis
from looppm.analyses.loop_forest.forest import LoopAnalysis, LoopForest
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.orders import known_blocks, reverse_postorder
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager

_ENDLESS_TRIPS = 4096
_HIGHEST = 1e300
_LEAST_PROBABILITY = 2.0**-64
"""Even an edge of weight 0 may be taken, or a loop could have exits and yet no way out."""
_MOST_SWEEPS = 32
_LEAST_DRAIN = 1e-12
"""A cycle that loses less than this in a sweep loses only rounding errors, and is endless."""

_Flow = dict[Any, float]


def frequencies_in(loop: Loop, domtree: DominatorTree) -> dict[Any, float]:
    """How often each block of `loop` runs each time that the loop is entered.

    It is computed from the loop as it is now, so a loop pass can call it after any edit.
    """
    blocks = list(loop.blocks)
    probabilities = BranchProbabilities(loop.forest, domtree, blocks)
    return frequencies_from(blocks, loop.forest, probabilities.leaving)


def frequencies_from(
    order: list[Any], forest: LoopForest, chances: Callable[[Any], Mapping[Any, float]]
) -> _Flow:
    """The frequencies of the blocks in a reverse postorder, if the first is entered once."""
    # A region is a loop, or None for all. Its nodes are its own blocks and its children's headers.
    nodes: dict[Loop | None, list[Any]] = {None: []}
    parents: dict[Loop, Loop | None] = {}
    for block in order:
        loop = forest.loop_of(block)
        if loop is not None and block == loop.header:
            parents[loop] = loop.parent if loop.parent in nodes else None
            nodes[parents[loop]].append(block)
            nodes[loop] = []
        nodes[loop].append(block)

    edges = {
        block: {to: max(p, _LEAST_PROBABILITY) for to, p in chances(block).items()}
        for block in order
    }
    per_entry: dict[Loop | None, _Flow] = {}
    for loop in reversed(parents):
        visits, exits = _pour(nodes[loop], edges, is_loop=True)
        leaving = max(sum(exits.values()), 1 / _HIGHEST)
        trips = 1 / leaving if exits else _ENDLESS_TRIPS
        per_entry[loop] = {node: min(share * trips, _HIGHEST) for node, share in visits.items()}
        edges[loop.header] = {target: share / leaving for target, share in exits.items()}

    frequencies, _ = _pour(nodes[None], edges, is_loop=False)
    for loop in parents:
        entries = frequencies[loop.header]
        frequencies |= {node: min(n * entries, _HIGHEST) for node, n in per_entry[loop].items()}
    return {block: frequencies[block] for block in order}


def _pour(nodes: Sequence[Any], edges: Mapping[Any, _Flow], is_loop: bool) -> tuple[_Flow, _Flow]:
    """Pour one unit into the first node. Return what passes each node, and what goes elsewhere."""
    visits: _Flow = dict.fromkeys(nodes, 0.0)
    exits: _Flow = defaultdict(float)
    poured = dict.fromkeys(nodes[:1], 1.0)
    for sweep in range(1, _MOST_SWEEPS + 1):
        passed, sent = _sweep(nodes, edges, poured)
        if is_loop:
            sent.pop(nodes[0], None)  # That starts the next iteration.
        late = {target: share for target, share in sent.items() if target in visits and share}
        repeats = 1.0
        if late and sweep == _MOST_SWEEPS:
            drained = 1 - sum(late.values()) / sum(poured.values())
            repeats = 1 / drained if drained > _LEAST_DRAIN else _ENDLESS_TRIPS
        for node, share in passed.items():
            visits[node] += share * repeats
        for target, share in sent.items():
            if target not in visits:
                exits[target] += share * repeats
        if not (poured := late):
            break
    return visits, exits


def _sweep(nodes: Sequence[Any], edges: Mapping[Any, _Flow], poured: _Flow) -> tuple[_Flow, _Flow]:
    """What passes each node, and what is sent to blocks that the sweep does not meet again."""
    passed: _Flow = {}
    sent: _Flow = defaultdict(float, poured)
    for node in nodes:
        passed[node] = share = sent.pop(node, 0.0)
        for target, probability in edges[node].items():
            sent[target] += share * probability
    return passed, sent


class BlockFrequencyAnalysis(Analysis[Mapping[Any, float]]):
    """How often each block runs per call of the function, as a mapping from blocks to numbers."""

    name = "block-freq"
    class_name = "BlockFrequencyAnalysis"

    def run(self, function: Any, analyses: AnalysisManager) -> Mapping[Any, float]:
        probabilities = analyses.get_result(BranchProbabilityAnalysis, function)
        forest = analyses.get_result(LoopAnalysis, function)
        order = reverse_postorder(analyses.host, function)
        reached = frequencies_from(order, forest, probabilities.leaving)
        return dict.fromkeys(known_blocks(analyses.host, function), 0.0) | reached
