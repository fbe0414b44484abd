"""The analyses that every loop pass is handed, and the proxy that ties loop results to them.

Loop passes cannot compute function analyses, so the adaptor fetches a fixed *bundle* beforehand,
and every loop pass keeps it up to date. Loop analyses may hold on to parts of the bundle without
declaring so. That is safe because losing any bundled analysis clears all the function's loops.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeAlias

from looppm.analyses import (
    Aliasing,
    DominatorTree,
    DominatorTreeAnalysis,
    Induction,
    Loop,
    LoopAnalysis,
    LoopForest,
)
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.analyses.type_variables import BlockT, FunctionT
from looppm.core.analysis import AnalysisLike, Invalidator
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.cache import InnerAccess
from looppm.core.events import ClearReason
from looppm.core.host import require_methods
from looppm.core.level import Level
from looppm.core.preserved import AnalysisSet, PreservedAnalyses, StandardKey
from looppm.core.proxies import InnerProxy, relay, shared_manager
from looppm.loops.worklist import in_visit_order


class StandardAnalyses(Generic[FunctionT, BlockT]):
    """What loop passes receive as `standard`: `loops`, `domtree`, and whatever the host adds."""

    scalar_evolution: ScalarEvolution
    """The function's `ScalarEvolution`, on the SSA core only."""
    aliasing: Aliasing
    """The function's `Aliasing`, on the SSA core only."""

    def __init__(
        self, loops: LoopForest[FunctionT, BlockT], domtree: DominatorTree[BlockT], **others: Any
    ) -> None:
        self.loops = loops
        """The function's `LoopForest`."""
        self.domtree = domtree
        """The function's `DominatorTree`."""
        self.host = loops.host
        """The object that answers questions about the IR."""
        self.function = loops.function
        """The function that they describe."""
        self.__dict__.update(others)
        # The forest may have outlived the tree whose snapshot it shared.
        loops.graph = domtree.graph

    @cached_property
    def induction(self) -> Induction:
        """Induction variables, counted loops and reductions, on the SSA core only."""
        return Induction(self.scalar_evolution)

    @classmethod
    def fetch(
        cls, function: FunctionT, analyses: AnalysisManager
    ) -> StandardAnalyses[FunctionT, BlockT]:
        """The bundle for `function`, so that a function pass can use the loop editing tools."""
        bundle = _bundle(analyses.host)
        return cls(**{name: analyses.get_result(bundle[name], function) for name in bundle})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"standard has no '{name}'; a host adds analyses to it by defining loop_analyses()"
        )


AnyStandard: TypeAlias = StandardAnalyses[Any, Any]
"""The bundle on any host."""


def check_tool(tool: str, standard: StandardAnalyses, *protocols: type) -> None:
    """Refuse an editing tool's call if it did not get `standard`, or the host cannot edit so."""
    if not isinstance(standard, StandardAnalyses):
        raise TypeError(
            f"{tool} got a {type(standard).__name__} where it takes `standard`, "
            "which comes just before `updater`"
        )
    require_methods(standard.host, tool, *protocols)


def standard_preserved() -> PreservedAnalyses:
    """A function pass's claim after using the editing tools: `standard`, but no loop results."""
    return PreservedAnalyses.none().preserve(
        StandardKey.DOMTREE, StandardKey.LOOPS, StandardKey.SCALAR_EVOLUTION
    )


def _bundle(host: Any) -> Mapping[str, AnalysisLike[Any]]:
    others = host.loop_analyses() if hasattr(host, "loop_analyses") else {}
    return {"loops": LoopAnalysis, "domtree": DominatorTreeAnalysis, **others}


@dataclass(eq=False)
class LoopAccess(InnerAccess):
    """The loop proxy's result."""

    standard: StandardAnalyses


class LoopProxy(InnerProxy):
    """Preserve this in a function pass that cleared the results of every loop it deleted."""

    name = "loop-proxy"
    class_name = "InnerAnalysisManagerProxy<LoopAnalysisManager, Function>"
    key = StandardKey.LOOP_PROXY

    def __init__(self) -> None:
        super().__init__(Level.LOOP)

    def run(self, function: Any, analyses: AnalysisManager, *_: Any) -> LoopAccess:
        standard = StandardAnalyses.fetch(function, analyses)
        return LoopAccess(shared_manager(analyses), standard)

    def invalidate(
        self, result: LoopAccess, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        forest, manager = result.standard.loops, result.manager
        loops = in_visit_order(forest, reversed(forest.top_level))
        is_kept = preserved.is_preserved(LoopProxy, AnalysisSet.ALL_FUNCTION)
        if not is_kept or any(map(invalidator.invalidate, _bundle(manager.host).values())):
            for loop in reversed(loops):
                manager.clear(loop, ClearReason.LOOP_PROXY_LOST)
            return True
        relay(manager, loops, preserved, invalidator)
        return False


def standard_arguments(functions: AnalysisManager, loop: Loop) -> tuple[StandardAnalyses]:
    """What a loop analysis receives after `analyses`."""
    access = functions.cached_results(loop.function).get(LoopProxy)
    return ((access or functions.get_result(LoopProxy, loop.function)).standard,)
