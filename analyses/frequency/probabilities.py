"""Branch probabilities: how likely control is to take each edge out of a block.

The first of these that has something to say about a branch decides:

1. Its weights: `!prof` in LLVM IR, the branch weights of SPIR-V, a host's `branch_weights`.
2. The trip count of the loop that it ends, if that is a known number.
3. Where its edges lead. Staying in a loop is 31 times as likely as leaving it, and a path that must
   run into a cold call, an exception or a dead end is less likely still.
4. The looks of its condition.

Other hosts than the SSA core have the first, and the rule for loops. The odds are LLVM's, which
does not use trip counts. Invariant: the probabilities of a block's edges add up to one.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from looppm.analyses.dominance.dominators import DominatorTree, DominatorTreeAnalysis
from looppm.analyses.frequency.conditions import chance_of
from looppm.analyses.loop_forest.forest import LoopAnalysis, LoopForest
from looppm.analyses.orders import depth_first_search, known_blocks
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.analyses.verifier import normal_successor
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import HostError
from looppm.core.host import block_name
from looppm.ir import Block, Function

# How much a path weighs, by what it must run into.
_ORDINARY, _COLD, _ABNORMAL, _IMPOSSIBLE = 0xFFFFF, 0xFFFF, 1, 0
_ODDS_OF_STAYING = 31
_DEEPEST_COUNTED = 16
"""Counting looks at the whole loop, which would be quadratic in a very deep nest."""


class BranchProbabilities:
    """The probabilities of the edges out of `blocks`, by default all, as the function is now."""

    def __init__(
        self, forest: LoopForest, domtree: DominatorTree, blocks: Iterable[Any] | None = None
    ) -> None:
        estimator = _Estimator(forest, domtree)
        if blocks is None:
            blocks = known_blocks(forest.host, forest.function)
        self._edges = {block: estimator.probabilities(block) for block in blocks}

    def leaving(self, block: Any) -> Mapping[Any, float]:
        """For each successor of `block`, the probability that control goes there next."""
        return self._edges[block]

    def of(self, source: Any, target: Any) -> float:
        """The probability that control goes from `source` straight to `target`."""
        return self._edges[source].get(target, 0.0)


class _Estimator:
    """Weighs the edges of one block at a time, looking no further than it must."""

    def __init__(self, forest: LoopForest, domtree: DominatorTree) -> None:
        self._forest = forest
        self._domtree = domtree
        self._host = forest.host
        self._function = forest.function
        self._path_weights: dict[Block, int] = {}

    def probabilities(self, block: Any) -> dict[Any, float]:
        targets = list(self._host.successors(self._function, block))
        if len(targets) < 2:
            return dict.fromkeys(targets, 1.0)
        weights = (
            self._by_profile(block, targets)
            or self._by_trip_count(block, targets)
            or self._by_destination(block, targets)
            or _by_condition(block)
            or [1] * len(targets)
        )
        total, probabilities = sum(weights), dict.fromkeys(targets, 0.0)
        for target, weight in zip(targets, weights, strict=True):
            probabilities[target] += weight / total
        return probabilities

    def _by_profile(self, block: Any, targets: list[Any]) -> Sequence[float] | None:
        host, function = self._host, self._function
        if not hasattr(host, "branch_weights"):
            return None
        weights = list(host.branch_weights(function, block) or ())
        if weights and (len(weights) != len(targets) or min(weights) < 0):
            raise HostError(
                f"{type(host).__name__}.branch_weights gave {weights} for block "
                f"{block_name(host, function, block)}, which has {len(targets)} successors; "
                "give a number of at least 0 for each, or None"
            )
        return weights if any(weights) else None

    def _by_trip_count(self, block: Any, targets: list[Any]) -> Sequence[float] | None:
        loop = self._forest.loop_of(block)
        if loop is None or not isinstance(self._function, Function):
            return None
        stays = [target in loop.blocks for target in targets]
        if sorted(stays) != [False, True] or loop.depth > _DEEPEST_COUNTED:
            return None
        count = self._evolution.backedge_count(loop).exits[block].exact
        if count is None or count.constant is None:
            return None
        return [count.constant if is_staying else 1 for is_staying in stays]

    @cached_property
    def _evolution(self) -> ScalarEvolution:
        return ScalarEvolution(self._forest, self._domtree)

    def _by_destination(self, block: Any, targets: list[Any]) -> Sequence[float] | None:
        loop = self._forest.loop_of(block)
        weights = []
        for target in targets:
            weight = self._edge_weight(block, target)
            if weight != _IMPOSSIBLE and loop is not None and target not in loop.blocks:
                weight = max(weight // _ODDS_OF_STAYING, _ABNORMAL)
            weights.append(weight)
        return weights if len(set(weights)) > 1 else None

    def _edge_weight(self, source: Any, target: Any) -> int:
        if not isinstance(target, Block):
            return _ORDINARY
        if target not in self._path_weights:
            # An edge to a loop's header is ordinary, so this search stays out of other loops.
            for block in depth_first_search(target, self._unweighed_successors).postorder:
                onward = (self._known_edge_weight(block, each) for each in block.successors)
                self._path_weights[block] = min(_own_weight(block), max(onward, default=_ORDINARY))
        return self._known_edge_weight(source, target)

    def _unweighed_successors(self, block: Block) -> list[Block]:
        unweighed = (each for each in block.successors if each not in self._path_weights)
        return [each for each in unweighed if not self._is_header(each)]

    def _known_edge_weight(self, source: Block, target: Block) -> int:
        weight = _ORDINARY if self._is_header(target) else self._path_weights.get(target, _ORDINARY)
        is_unwinding = normal_successor(source.terminator) not in (None, target)
        return min(weight, _ABNORMAL) if is_unwinding else weight

    def _is_header(self, block: Block) -> bool:
        loop = self._forest.loop_of(block)
        return loop is not None and loop.header is block


def _own_weight(block: Block) -> int:
    dialect = block.function.dialect
    calls = [each for each in block if each.opcode == "call"]
    if block.terminator.opcode == "unreachable":
        return _ABNORMAL if any(map(dialect.never_returns, calls)) else _IMPOSSIBLE
    return _COLD if any(map(dialect.is_cold, calls)) else _ORDINARY


def _by_condition(block: Any) -> Sequence[float] | None:
    if not isinstance(block, Block) or block.terminator.opcode != "br":
        return None
    chance = chance_of(block.terminator.operands[0])
    return [chance, 1 - chance]


class BranchProbabilityAnalysis(Analysis[BranchProbabilities]):
    """How likely each edge is, from a profile or else from heuristics."""

    name = "branch-prob"
    class_name = "BranchProbabilityAnalysis"

    def run(self, function: Any, analyses: AnalysisManager) -> BranchProbabilities:
        forest = analyses.get_result(LoopAnalysis, function)
        return BranchProbabilities(forest, analyses.get_result(DominatorTreeAnalysis, function))
