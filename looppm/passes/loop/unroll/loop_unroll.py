"""loop-unroll: do several iterations for each exit test.

    i = 0;                          i = 0;
    do                              for (rounds = (n - 1) / 4; rounds != 0; rounds--)
      work(i++);            ->        work(i++), work(i++), work(i++), work(i++);
    while (i < n);                  do
                                      work(i++);        // the remainder
                                    while (i < n);

No remainder is needed if it is known which of the copies will be the last to run, as it is for a
constant count. A loop that cannot be counted at all is unrolled only on request, since every copy
must keep its test.

This is a function pass because it is meant to run last: no loop pass needs to see its output.
"""

from dataclasses import dataclass
from typing import Annotated

from looppm.analyses import Loop, costs, loop_facts
from looppm.analyses.scalar_evolution import Expression
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined, Remarks
from looppm.ir import Block, Function, IntegerType
from looppm.ir.dialect import SsaCore
from looppm.loops import Expander, LoopWalk
from looppm.loops.standard import StandardAnalyses
from looppm.passes.loop.unroll import cost as unroll_cost
from looppm.passes.loop.unroll import unrolling
from looppm.passes.loop.unroll.loop_unroll_full import obstacle_to_unrolling_fully, unroll_fully
from looppm.passes.loop.unroll.peeling import peel_if_simpler
from looppm.passes.loop.unroll.request import Request

_FACTORS = (8, 4, 2)
_COUNT_BUDGET, _SPARING_COUNT_BUDGET = 16, 4
"""The most that computing the number of rounds may cost, unless unrolling was asked for."""
_WIDTHS = (32, 64, 128)
"""The variable that counts the rounds has the first of these that is enough."""


@dataclass(frozen=True)
class _Options:
    count: int | None
    threshold: int
    partial_threshold: int
    full_unroll_max: int | None
    partial: bool
    runtime: bool
    peeling: bool
    upperbound: bool
    sparing: bool


@dataclass(frozen=True)
class _Rounds:
    """How many whole rounds `test` is sure to let the loop run."""

    test: Block
    count: Expression
    type: IntegerType


@dataclass(frozen=True)
class _Plan:
    """How many copies to make, and how to count their rounds if a remainder is needed."""

    factor: int
    tests: unrolling.Tests
    rounds: _Rounds | None = None

    @property
    def copies(self) -> int:
        return self.factor if self.rounds is None else self.factor + 1


@function_pass("loop-unroll", needs=[SsaCore], class_name="LoopUnrollPass")
def loop_unroll(
    function: Function,
    analyses: AnalysisManager,
    *,
    count: Annotated[int | None, range(1, unroll_cost.HARD_LIMIT + 1)] = None,
    threshold: int | None = None,
    partial_threshold: int | None = None,
    full_unroll_max: int | None = None,
    partial: bool = True,
    runtime: bool = True,
    peeling: bool = True,
    upperbound: bool = True,
    sparing: bool = False,
    O0: bool | None = None,  # noqa: N803
    O1: bool | None = None,  # noqa: N803
    O2: bool | None = None,  # noqa: N803
    O3: bool | None = None,  # noqa: N803
) -> PreservedAnalyses:
    """Unroll each loop completely if it is small, and otherwise by a factor.

    The factor is the loop's `unroll.count` hint, or `count`. Without either, an innermost loop is
    unrolled 8, 4 or 2 times, to at most `threshold` instructions: 150, or 300 with `O3`. `partial`
    allows that where no remainder loop is needed, and `runtime` where one is; `partial-threshold`
    is a limit for these two alone. A loop with a convergent operation never gets a remainder. With
    `upperbound`, a loop that runs at most 8 times is unrolled completely without an exact count.
    `peeling`, `full-unroll-max` and the limit of 50,000 instructions are those of loop-unroll-full.
    With `sparing`, a loop that calls a function or has several exits gets no factor by its size.
    `O0` to `O2` change nothing. The loops that result get the hints in
    `llvm.loop.unroll.followup_*`, or else one that keeps them from being unrolled again.
    """
    if threshold is None:
        threshold = unroll_cost.THRESHOLD * (2 if O3 else 1)
    if partial_threshold is None:
        partial_threshold = threshold
    limits = count, threshold, partial_threshold, full_unroll_max
    options = _Options(*limits, partial, runtime, peeling, upperbound, sparing)
    walk = LoopWalk(function, analyses)
    remarks, standard = analyses.remarks, walk.standard
    changes = [_visit(loop, options, remarks, standard) for loop in walk.inner_first()]
    return walk.preserved(any(changes))


def _visit(loop: Loop, options: _Options, remarks: Remarks, standard: StandardAnalyses) -> bool:
    request, threshold = Request.of(loop, options.count), options.threshold
    most_copies = options.full_unroll_max
    if not obstacle_to_unrolling_fully(
        loop, request, threshold, standard, upper_bound=options.upperbound, most_copies=most_copies
    ):
        unroll_fully(loop, remarks, standard)
        return True
    if options.peeling and peel_if_simpler(loop, request, threshold, remarks, standard):
        return True
    try:
        plan = _plan(loop, request, options, standard)
    except Declined as declined:
        remarks.declined(loop, because=declined.reason)
        return False
    remainder = ", with a remainder loop" if plan.rounds else ""
    remarks.applied(loop, f"unrolled {plan.factor} times{remainder}", kind="unrolled by a factor")
    unroll_cost.share_allowance(loop, plan.copies)
    for result in _unroll(loop, plan, standard):
        if result is not loop:
            loop_facts.follow_up(result, "unroll", "remainder", inherits=False)
            if options.sparing:
                # Later passes should not spend much on preparing so short a loop.
                loop_facts.set_hint(result, "estimated_trip_count", plan.factor // 2)
            continue
        loop_facts.follow_up(loop, "unroll", "unrolled")
        if estimate := loop_facts.hints_of(loop).get("estimated_trip_count"):
            loop_facts.set_hint(loop, "estimated_trip_count", estimate // plan.factor)
    return True


def _unroll(loop: Loop, plan: _Plan, standard: StandardAnalyses) -> list[Loop]:
    if plan.rounds is None:
        return unrolling.unroll_by(loop, plan.factor, plan.tests, standard)
    # No value is trusted: a call or another exit may end the loop before it tests a poison limit.
    expander = Expander(standard.scalar_evolution, loop.preheader.terminator)
    rounds = expander.expand(plan.rounds.count, plan.rounds.type)
    return unrolling.unroll_with_remainder(loop, plan.factor, plan.rounds.test, rounds, standard)


# Deciding


def _obstacle_to_trying(loop: Loop, request: Request) -> str | None:
    """Say why no factor is wanted for `loop`, or return None."""
    if request.is_forbidden:
        return "it is not to be unrolled"
    if request.is_full:
        return "it is to be unrolled completely, which is not possible"
    if request.is_for_size and not request.is_forced:
        return "the function is to be kept small"
    if loop.children and not request.is_forced:
        return "it has inner loops, which take far longer than its own test"
    return None


def _obstacle_to_gaining(loop: Loop) -> str | None:
    """Say why one test fewer in each iteration would make little difference, or return None."""
    if len(loop.exiting_blocks) > 1:
        return "it has several exits, so it may end early and each copy keeps a test"
    calls = (each for each in loop_facts.instructions_in(loop) if each.opcode == "call")
    if any(call.effects.writes or call.effects.may_throw for call in calls):
        return "it calls a function that has effects, which takes far longer than its own test"
    return None


def _plan(loop: Loop, request: Request, options: _Options, standard: StandardAnalyses) -> _Plan:
    """How to unroll `loop` by a factor. Raises `Declined` if it should not be."""
    Declined.raise_if(_obstacle_to_trying(loop, request))
    if is_sparing := options.sparing and not request.is_forced:
        Declined.raise_if(_obstacle_to_gaining(loop))
    tests = unrolling.counted_tests(loop, standard)
    factor = request.count or _factor_by_size(loop, tests, request, options.partial_threshold)
    if factor is None:
        raise Declined("it is too large, or runs too few times")
    Declined.raise_if(unroll_cost.obstacle_to_growing(loop, factor))
    Declined.raise_if(unrolling.obstacle_to_unrolling(loop, standard))
    if any(unrolling.leaving_copy(count, factor) is not None for count in tests.values()):
        if not (options.partial or request.is_forced):
            raise Declined("partial unrolling is turned off")
        return _Plan(factor, tests)
    reason: str | None
    if not (options.runtime and request.allows_remainder):
        reason = "its trip count is not a constant, and remainder loops are turned off"
    elif is_sparing and not costs.has_immediates(loop.function.dialect):
        reason = "in this IR, counting its rounds costs more than a short run would gain"
    else:
        reason = unrolling.obstacle_to_splitting(loop)
    reason = reason or unroll_cost.obstacle_to_growing(loop, factor + 1)
    budget = _SPARING_COUNT_BUDGET if is_sparing else _COUNT_BUDGET
    if not reason and (rounds := _rounds(loop, factor, tests, request, budget, standard)):
        return _Plan(factor, tests, rounds)
    if request.count:
        return _Plan(factor, tests)  # Every copy keeps its tests.
    raise Declined(reason or "its trip count cannot be computed cheaply before it starts")


def _factor_by_size(
    loop: Loop, tests: unrolling.Tests, request: Request, threshold: int
) -> int | None:
    """The largest factor that is small enough and leaves at least two rounds."""
    size, bound = unroll_cost.machine_size(loop), unrolling.bound_of(loop, tests)
    useful = [factor for factor in _FACTORS if bound is None or 2 * factor <= bound.iterations]
    small = [factor for factor in useful if unroll_cost.unrolled_size(size, factor) <= threshold]
    return max(small, default=2 if request.is_forced else None)


def _rounds(
    loop: Loop,
    factor: int,
    tests: unrolling.Tests,
    request: Request,
    budget: int,
    standard: StandardAnalyses,
) -> _Rounds | None:
    """How to count the rounds before a remainder loop, if that can be done."""
    evolution = standard.scalar_evolution
    expander = Expander(evolution, loop.preheader.terminator)
    usable = [width for width in _WIDTHS if _can_count_down(loop, IntegerType(width))]
    for test, count in tests.items():
        if count.exact is None or count.maximum is None:
            continue
        rounds = evolution.algebra.quotient(count.exact, Expression.number(factor))
        enough = (IntegerType(width) for width in usable if count.maximum // factor < 1 << width)
        type = next((each for each in enough if not expander.obstacle(rounds, each)), None)
        is_affordable = request.is_forced or expander.cost(rounds) <= budget
        if type is not None and is_affordable:
            return _Rounds(test, rounds, type)
    return None


def _can_count_down(loop: Loop, type: IntegerType) -> bool:
    dialect = loop.function.dialect
    has_operations = all(costs.can_make(dialect, each, type) for each in ("sub", "icmp.equality"))
    return has_operations and dialect.layout.has_integers_of(type.width)
