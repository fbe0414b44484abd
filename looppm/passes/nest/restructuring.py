"""The walk that interchange and tiling share: find each band, ask for a plan, and carry it out.

A plan is first made on whatever can be tested at run time. It takes a fallback only if the plan
that needs no tests is a different one.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from looppm.analyses import LoopNest
from looppm.analyses.dependence import Assumptions, Dependence
from looppm.analyses.loop_facts import disable, is_disabled
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined, Remarks
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.nest.bands import Band, dependences_of, longest_band
from looppm.passes.nest.fallbacks import add_fallback, may_have_fallback, tests_for
from looppm.passes.nest.ranges import obstacle_to_ranges
from looppm.passes.nest.rebuilding import Sweep, rebuild
from looppm.transforms import RunTimeTests, describe_tests


class Plan(NamedTuple):
    """New loops for a band, and how to describe them."""

    band: Band
    sweeps: list[Sweep]
    remark: str
    is_final: bool = False
    """The new loops are marked, because the pass would otherwise act on them again."""
    tests: RunTimeTests | None = None
    """What must pass at run time for the plan to be legal."""


Planner = Callable[[Band, list[Dependence]], Plan]
"""Gives a legal and profitable plan, or declines."""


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
        try:
            plan = _plan(longest_band(loop, standard), transformation, planner, standard)
        except Declined as declined:
            remarks.declined(loop, because=declined.reason)
        else:
            remarks.applied(loop, plan.remark, kind="nest rebuilt")
            plan = _with_fallback(plan, standard, updater)
            made = rebuild(plan.band, plan.sweeps, standard, updater)
            for each in made if plan.is_final else ():
                disable(each, transformation)
            loop, is_changed = made[-1], True
        loops += loop.children
    return PreservedAnalyses.loop_standard() if is_changed else PreservedAnalyses.all()


def _plan(band: Band, transformation: str, planner: Planner, standard: StandardAnalyses) -> Plan:
    for level in band.levels:
        if is_disabled(level.loop, transformation):
            raise Declined(
                f"a hint on loop {level.loop.name} forbids it, as on tiles and fallbacks"
            )
    assumptions = Assumptions(band.outermost) if may_have_fallback(band.outermost) else None
    try:
        hopeful = _plan_under(assumptions, band, planner, standard)
    except Declined:
        if assumptions:
            with suppress(Declined):
                return _plan_under(None, band, planner, standard)
        raise  # Its reason names a dependence that no test would remove.
    if not assumptions:
        return hopeful
    if (tests := tests_for(assumptions, standard.scalar_evolution)) is None:
        return _plan_under(None, band, planner, standard)
    with suppress(Declined):
        if _plan_under(None, band, planner, standard) == hopeful:
            return hopeful
    condition = (
        f"; a copy runs instead unless {' and '.join(describe_tests(assumptions))}" if tests else ""
    )
    return hopeful._replace(remark=hopeful.remark + condition, tests=tests)


def _plan_under(
    assumptions: Assumptions | None, band: Band, planner: Planner, standard: StandardAnalyses
) -> Plan:
    plan = planner(band, dependences_of(band, standard, assumptions))
    Declined.raise_if(obstacle_to_ranges(plan.band, standard.scalar_evolution))
    return plan


def _with_fallback(plan: Plan, standard: StandardAnalyses, updater: LoopUpdater) -> Plan:
    """Make the tests that `plan` needs. Its outermost loop then has a new exit."""
    if not plan.tests:
        return plan
    old, *inner = plan.band.levels
    new = add_fallback(old, plan.tests, standard, updater)
    sweeps = [each._replace(level=new) if each.level is old else each for each in plan.sweeps]
    return plan._replace(band=Band([new, *inner], plan.band.guards), sweeps=sweeps)
