"""Fitting a pipeline to an xDSL module, so that every pass runs without a word about bridges.

The run stays on the host, so users' passes and all listeners see xDSL's objects. Each stretch of
built-in passes in which one needs the SSA core becomes a single pass. That takes a function across
the bridge and back or, if the bridge cannot take it, says so and runs what the host can.
"""

import warnings
from itertools import groupby
from typing import Any

from looppm.bridges.crossing import is_done_by_lifting
from looppm.bridges.lifting import lift
from looppm.bridges.lowering import lower
from looppm.bridges.own_passes import is_own, parts_of, relay_to, with_passes
from looppm.bridges.xdsl import XdslBridge, obstacle_to_lifting
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.level import Level
from looppm.core.pass_manager import FunctionPassManager
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses
from looppm.hosts import SsaHost
from looppm.hosts.xdsl.dead_code import dce_in_regions
from looppm.hosts.xdsl.functions import unseen_regions
from looppm.ir.dialect import SsaCore
from looppm.levels import AnalysisManagers
from looppm.passes import dce
from looppm.pipeline.binding import without_passes


def fit_to_xdsl(pipeline: Pass, module: Any) -> Pass:
    """The pipeline to run on the host. It warns of regions in which no loop will be found."""
    for regions in dict.fromkeys(unseen_regions(module)):
        warnings.warn(f"looppm sees no loops in {regions}", stacklevel=1)
    return _with_own_dce(_with_bridge(pipeline))


def _needs_core(pass_: Pass) -> bool:
    return any(SsaCore in each.needs for each in pass_.walk())


def _with_own_dce(pass_: Pass) -> Pass:
    if getattr(pass_, "definition", None) is dce.definition:
        return dce_in_regions
    inner = list(map(_with_own_dce, pass_.passes))
    return pass_ if inner == list(pass_.passes) else with_passes(pass_, inner)


def _with_bridge(container: Pass) -> Pass:
    if not container.passes or not _needs_core(container):
        return container
    if container.passes[0].level is not Level.FUNCTION:
        return with_passes(container, list(map(_with_bridge, container.passes)))
    parts = [
        p for each in container.passes for p in (parts_of(each) if _needs_core(each) else [each])
    ]
    passes: list[Pass] = []
    for has_own, group in groupby(parts, key=lambda part: any(map(is_own, part.walk()))):
        stretch = list(group)
        if not has_own and any(map(_needs_core, stretch)):
            passes.append(_AcrossBridge(stretch))
        else:
            passes += map(_with_bridge, stretch)
    return with_passes(container, passes)


class _AcrossBridge(Pass):
    """Runs some built-in passes on a lifted function, as one pass on the function itself."""

    level = Level.FUNCTION
    name = "xdsl-bridge"

    def __init__(self, passes: list[Pass]) -> None:
        self._all = with_passes(FunctionPassManager(), passes)
        unfit = [each for each in self._all.walk() if SsaCore in each.needs]
        self._on_host = _with_own_dce(without_passes(self._all, unfit))
        self._demanded = list(dict.fromkeys(e.name for e in unfit if not e.is_dispensable))
        self.is_required = any(each.is_required for each in unfit)

    def __str__(self) -> str:
        return ",".join(map(str, self._all.passes))

    def run(self, function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        if (reason := obstacle_to_lifting(function)) is None:
            return self._cross(function, analyses)
        analyses.remarks.declined(function, because=f"{reason}, so it gets only the host's passes")
        if self._demanded:
            names, where = ", ".join(self._demanded), analyses.host.function_name(function)
            warnings.warn(f"looppm did not run {names} on {where}: {reason}", stacklevel=1)
        return self._on_host.run(function, analyses)

    def _cross(self, function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        outer = analyses.context
        bridge = XdslBridge(function)
        module = lift(function, bridge)
        (lifted,) = module.functions.values()
        version = lifted.version
        listeners = [relay_to(analyses, function)] if outer.listeners else []
        managers = AnalysisManagers(SsaHost(), listeners=listeners)
        context = managers.module.context
        context.module, context.budget = module, outer.budget
        self._all.run(lifted, managers.function)
        if lifted.version == version and not is_done_by_lifting(self._all):
            return PreservedAnalyses.all()
        new = bridge.lower(function, lower(lifted))
        if lifted.version == version and _size(new) >= _size(function):
            return PreservedAnalyses.all()
        # The function stays the same object, since the user and the caches know it by that.
        for block in list(function.body.blocks):
            function.body.detach_block(block).drop_all_references()
        new.body.move_blocks(function.body)
        return PreservedAnalyses.none()


def _size(function: Any) -> int:
    return sum(len(block.ops) for block in function.body.blocks)
