"""loop-parallelize: share out the iterations of loops over OpenMP teams.

Each nest is searched from the outside in, for loops that are independent (`independence`) and long
enough to repay starting the teams. What cannot be known until the loop starts is tested then
(`run_time_tests`), and `sharing` does the rewrite. It is a module pass because it adds functions,
and must follow calls to keep one region out of another (`calls`).

A function is done in three rounds: choose all its loops, compute what they need in their
preheaders, and only then change edges. So the analyses are right for as long as they are asked.
"""

import re
from dataclasses import dataclass
from typing import Annotated

from looppm.analyses import CallGraphAnalysis, Loop, loop_facts
from looppm.analyses.dependence import DependenceAnalysis
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import PipelineError
from looppm.core.passes import module_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined
from looppm.ir import Block, Builder, Function, Instruction, Module, Value
from looppm.ir.dialect import SsaCore
from looppm.llvm.details import ModuleDetails
from looppm.llvm.openmp.calls import Calls
from looppm.llvm.openmp.independence import Independence, independence_of
from looppm.llvm.openmp.regions import withdraw_promises
from looppm.llvm.openmp.runtime import INT64
from looppm.llvm.openmp.sharing import SharedLoop, share_out
from looppm.loops import Expander, LoopWalk
from looppm.transforms import RunTimeTests, describe_tests

_INT32 = range(1 << 31)
_HINT = "parallelize"
_LEAST_WORK = 10_000
"""Roughly how many instructions could run in the time that it takes to start and join teams."""
_LEAST_TRIPS = 16
_GUESSED_TRIPS = 32
_MOST_TRIPS = 1 << 62
"""The runtime's own arithmetic on the count must not overflow either."""
_MOST_INSTRUCTIONS = 2000
_MOST_LEVELS = 10
_DEVICE = re.compile(r'target\s+triple\s*=\s*"(amdgcn|r600|nvptx|spir|dxil|bpf)')
_FUNCLETS = frozenset({"catchpad", "cleanuppad"})


@module_pass("loop-parallelize", needs=[SsaCore], class_name="LoopParallelizePass")
def loop_parallelize(
    module: Module,
    analyses: AnalysisManager,
    *,
    teams: Annotated[int, _INT32] = 0,
    threads: Annotated[int, _INT32] = 1,
    min_trips: Annotated[int | None, _INT32] = None,
) -> PreservedAnalyses:
    """Run the outermost loops whose iterations are independent on OpenMP teams.

    There are `teams` teams of `threads` threads each. With teams=0 the program takes OMP_NUM_TEAMS,
    or else fills the machine; with threads=0 the runtime sizes each team. A loop with fewer than
    `min-trips` iterations stays serial. By default that is as many as take some 10,000
    instructions, and at least 16 unless each is very long. The output needs libomp: link it with
    clang -fopenmp.
    """
    if not isinstance(module.details, ModuleDetails):
        raise PipelineError("loop-parallelize works on LLVM IR only; take it out of the pipeline")
    calls = Calls(module, analyses.get_result(CallGraphAnalysis, module))
    inner, obstacle = analyses.inner(module), _obstacle_in_module(module)
    is_changed, forking = False, []
    for function in calls.callers_first():
        if module.dialect.is_optnone(function):
            analyses.remarks.declined(function, because="it is marked optnone")
            continue
        version = function.version
        plans = _Planner(function, inner, calls, min_trips).plans(obstacle)
        for loop in [_prepare(plan) for plan in plans]:
            share_out(loop, teams, threads)
        forking += [function] if plans else []
        if function.version != version:
            inner.invalidate(function, PreservedAnalyses.none())
            is_changed = True
    withdraw_promises(forking, calls.sites)
    return PreservedAnalyses.none() if is_changed else PreservedAnalyses.all()


def _obstacle_in_module(module: Module) -> str | None:
    if module.details.has_coroutines:
        return "the module has coroutines, which may change threads themselves"
    if any(map(_DEVICE.match, module.details.header)):
        return "the module is for a device, and libomp runs on the host"
    defined = (*module.globals, *(name for name, each in module.functions.items() if each.entry))
    own = next((name for name in defined if name.startswith(("omp_get_", "__kmpc_"))), None)
    return own and f"the module defines @{own}, a name that belongs to the OpenMP runtime"


@dataclass(frozen=True)
class _Plan:
    """A loop that will be shared out."""

    loop: Loop
    proof: Independence
    count: Expression
    exit: Block | None
    """Where the loop leads, if `count` includes its last iteration."""
    guards: dict[str, RunTimeTests]
    expander: Expander


class _Planner:
    """Chooses the loops of one function."""

    def __init__(
        self, function: Function, analyses: AnalysisManager, calls: Calls, min_trips: int | None
    ) -> None:
        self._walk = LoopWalk(function, analyses)
        self._standard = self._walk.standard
        self._dependences = analyses.get_result(DependenceAnalysis, function)
        self._function, self._remarks = function, analyses.remarks
        self._calls, self._min_trips = calls, min_trips
        self._sizes: dict[Loop, int] = {}
        self._levels: dict[Loop, int] = {}

    def plans(self, obstacle: str | None) -> list[_Plan]:
        """A plan for each outermost loop that qualifies, unless there is an `obstacle` to all."""
        positions = {block: position for position, block in enumerate(self._function.blocks)}
        nests = sorted(self._standard.loops.top_level, key=lambda each: positions[each.header])
        for nest in nests:
            self._measure(nest)
        obstacle, plans = obstacle or self._obstacle_in_function(), []
        for loop in self._walk.outer_first(nests):
            try:
                Declined.raise_if(obstacle or self._obstacle_to_trying(loop))
                plan = self._plan(loop)
            except Declined as declined:
                self._remarks.declined(loop, because=declined.reason)
            else:
                self._remarks.applied(loop, _description(plan), kind="parallelized")
                self._walk.continue_inside([])
                self._calls.enclose_callees(loop_facts.instructions_in(loop))
                plans.append(plan)
        return plans

    def _measure(self, nest: Loop) -> None:
        for loop in reversed(nest.preorder()):
            own = sum(map(loop_facts.size_of_block, loop.own_blocks))
            self._sizes[loop] = own + sum(self._sizes[child] for child in loop.children)
            self._levels[loop] = 1 + max((self._levels[each] for each in loop.children), default=0)

    def _obstacle_in_function(self) -> str | None:
        if self._function in self._calls.enclosed:
            return f"{self._function!r} may run inside an OpenMP region, and teams cannot be nested"
        if any(each.opcode in _FUNCLETS for each in self._function.instructions()):
            return f"{self._function!r} has exception funclets, in which a plain call is undefined"
        return None

    def _obstacle_to_trying(self, loop: Loop) -> str | None:
        if loop_facts.is_disabled(loop, _HINT):
            return "its metadata forbids that, as it does on the serial version of a parallel loop"
        if self._sizes[loop] > _MOST_INSTRUCTIONS or self._levels[loop] > _MOST_LEVELS:
            return (
                f"it has over {_MOST_INSTRUCTIONS} instructions or {_MOST_LEVELS} levels of loops"
            )
        return None

    def _plan(self, loop: Loop) -> _Plan:
        proof = independence_of(loop, self._standard, self._dependences, self._calls)
        if not any(each.effects.writes for each in loop_facts.instructions_in(loop)):
            raise Declined("it writes nothing, so there is no work to share")
        evolution = self._standard.scalar_evolution
        is_rotated = loop.exiting_blocks == [loop.latch]
        exit = loop.exit_blocks[0] if is_rotated and not loop.exit_blocks[0].phis else None
        trips = proof.backedge_count + 1 if is_rotated else proof.backedge_count
        count = proof.backedge_count if exit is None else trips
        least = _default_min_trips(loop, evolution) if self._min_trips is None else self._min_trips

        is_long, is_safe = RunTimeTests(evolution), RunTimeTests(evolution)
        is_long.require(trips - least if least > 1 else count - 1)
        is_long.require(-count + _MOST_TRIPS)
        is_safe.require_all(proof.assumptions)
        if is_long.is_futile:
            raise Declined(
                f"it has fewer than {max(least, 2)} iterations, or more than can be counted"
            )
        if is_safe.is_futile:
            raise Declined(
                "the tests that would prove it independent are too many, or could hardly pass"
            )

        tested = evolution.backedge_count(loop).tested
        expander = Expander(evolution, loop.preheader.terminator, tested)
        guards = {"is.long": is_long, "is.independent": is_safe}
        reasons = [guard.obstacle(expander) for guard in guards.values()]
        reasons += map(expander.obstacle, (count, *(each.step for each in proof.variables)))
        Declined.raise_if(next(filter(None, reasons), None))
        return _Plan(loop, proof, count, exit, guards, expander)


def _default_min_trips(loop: Loop, evolution: ScalarEvolution) -> int:
    """How many iterations it takes to repay starting the teams."""
    work: dict[Loop, int] = {}
    for each in reversed(loop.preorder()):
        work[each] = 1 + sum(map(loop_facts.size_of_block, each.own_blocks))
        for child in each.children:
            count = evolution.backedge_count(child)
            guess = min(_GUESSED_TRIPS, count.maximum or _GUESSED_TRIPS)
            work[each] += work[child] * (guess if count.constant is None else count.constant + 1)
    is_heavy = work[loop] >= _LEAST_TRIPS * _LEAST_WORK  # A row of tiles, for instance.
    return 2 if is_heavy else max(_LEAST_TRIPS, _LEAST_WORK // work[loop])


def _description(plan: _Plan) -> str:
    conditions = ["it is long enough"] if plan.guards["is.long"] else []
    tested = " and ".join(conditions + describe_tests(plan.proof.assumptions))
    return "shared out over teams" + (tested and f", if at run time {tested}")


def _prepare(plan: _Plan) -> SharedLoop:
    """Compute in the preheader all that the rewrite needs, the cheapest test first."""
    loop, expander = plan.loop, plan.expander
    entrance: Instruction = loop.preheader.terminator
    builder = Builder(entrance)
    conditions = [each.emit(expander, builder, name) for name, each in plan.guards.items() if each]
    steps: dict[Instruction, Value] = {
        each.value: expander.expand(each.step, each.step_type) for each in plan.proof.variables
    }
    count = expander.expand(plan.count, INT64)
    for each in loop.preorder():
        loop_facts.disable(each, _HINT)
    blocks, private = list(loop.blocks), plan.proof.private
    return SharedLoop(blocks, loop.latch, entrance, conditions, count, steps, private, plan.exit)
