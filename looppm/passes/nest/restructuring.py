"""The walk that interchange and tiling share: find each band, ask for a plan, and carry it out."""

from collections.abc import Callable
from typing import NamedTuple

from looppm.analyses import LoopNest
from looppm.analyses.dependence import Dependence
from looppm.analyses.loop_facts import disable, is_disabled
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.nest.bands import Band, dependences_of, longest_band
from looppm.passes.nest.ranges import obstacle_to_counting
from looppm.passes.nest.rebuilding import Sweep, rebuild


class Plan(NamedTuple):
    """New loops for a band, and how to describe them."""

    band: Band
    sweeps: list[Sweep]
    remark: str
    is_final: bool = False
    """The new loops are marked, because the pass would otherwise act on them again."""


Planner = Callable[[Band, list[Dependence]], Plan | str]
"""Gives a legal and profitable plan, or the reason why there is none."""


def restructure(
    nest: LoopNest,
    transformation: str,
    planner: Planner,
    remarks: Remarks,
    standard: StandardAnalyses,
    updater: LoopUpdater,
) -> PreservedAnalyses:
    """Try each loop as the start of a band, outer ones first. Hints name the `transformation`."""
    loops, is_changed = [nest.outermost], False
    while loops:
        loop = loops.pop()
        if not loop.children and loop is not nest.outermost:
            continue
        plan = _plan(longest_band(loop, standard), transformation, planner, standard)
        if isinstance(plan, str):
            remarks.declined(loop, because=plan)
        else:
            remarks.applied(loop, plan.remark)
            made = rebuild(plan.band, plan.sweeps, standard, updater)
            for each in made if plan.is_final else ():
                disable(each, transformation)
            loop, is_changed = made[-1], True
        loops += loop.children
    return PreservedAnalyses.loop_standard() if is_changed else PreservedAnalyses.all()


def _plan(
    band: Band | str, transformation: str, planner: Planner, standard: StandardAnalyses
) -> Plan | str:
    if isinstance(band, str):
        return band
    for level in band.levels:
        if is_disabled(level.loop, transformation):
            return f"a hint on loop {level.loop.name} forbids it"
    dependences = dependences_of(band, standard)
    plan = dependences if isinstance(dependences, str) else planner(band, dependences)
    if isinstance(plan, str):
        return plan
    return obstacle_to_counting(plan.band, standard.scalar_evolution) or plan
