"""loop-unroll: do several iterations for each test of the counter.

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

from looppm.analyses import Loop, loop_facts
from looppm.analyses.scalar_evolution import Expression
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import PipelineError
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.ir import Block, Function, IntegerType
from looppm.ir.dialect import SsaCore
from looppm.loops.expander import Expander
from looppm.loops.lcssa import lcssa
from looppm.loops.simplify import loop_simplify
from looppm.loops.standard import StandardAnalyses, bundle_preserved
from looppm.loops.worklist import in_visit_order
from looppm.passes.loop import unroll_cost, unrolling
from looppm.passes.loop.loop_unroll_full import (
    is_forced,
    is_frugal,
    obstacle_to_unrolling_fully,
    unroll_fully,
)
from looppm.passes.loop.unroll_peeling import peel_first_iterations

_FACTORS = (8, 4, 2)
_DEAREST_COUNT = 16
_WIDTHS = (32, 64, 128)


@dataclass(frozen=True)
class _Options:
    count: int | None
    threshold: int
    partial: bool
    runtime: bool
    peeling: bool


@dataclass(frozen=True)
class _Rounds:
    """How many whole rounds `test` is sure to let the loop run."""

    test: Block
    count: Expression
    type: IntegerType


@function_pass("loop-unroll", needs=[SsaCore], class_name="LoopUnrollPass")
def loop_unroll(
    function: Function,
    analyses: AnalysisManager,
    *,
    count: int | None = None,
    threshold: int | None = None,
    partial: bool = True,
    runtime: bool = True,
    peeling: bool = True,
    O1: bool | None = None,  # noqa: N803
    O2: bool | None = None,  # noqa: N803
    O3: bool | None = None,  # noqa: N803
) -> PreservedAnalyses:
    """Unroll each loop completely if it is small, and otherwise by a factor.

    The factor is the loop's `unroll.count` hint, or `count`. Without either, an innermost loop is
    unrolled 8, 4 or 2 times, to at most `threshold` instructions: 150, or 300 with `O3`. `partial`
    allows that where no remainder loop is needed, and `runtime` where one is. A loop with a
    convergent operation never gets a remainder. The limits of loop-unroll-full apply too.
    """
    if count is not None and count < 1:
        raise PipelineError(f"loop-unroll cannot make {count} copies; use count=1 or more")
    if threshold is None:
        threshold = unroll_cost.THRESHOLD * (2 if O3 else 1)
    options, version = _Options(count, threshold, partial, runtime, peeling), function.version
    loop_simplify(function, analyses)
    lcssa(function, analyses)
    standard = StandardAnalyses.fetch(function, analyses)
    for loop in in_visit_order(standard.loops, standard.loops.top_level):
        if not loop.is_deleted:
            _visit(loop, options, analyses.remarks, standard)
    return PreservedAnalyses.all() if function.version == version else bundle_preserved()


def _visit(loop: Loop, options: _Options, remarks: Remarks, standard: StandardAnalyses) -> None:
    asked = max(loop_facts.hints_of(loop).get("unroll.count", 0), 0) or options.count
    if obstacle_to_unrolling_fully(loop, standard, options.threshold, asked) is None:
        unroll_fully(loop, remarks, standard)
        return
    if options.peeling and not asked and not is_frugal(loop):
        peel_first_iterations(loop, options.threshold, remarks, standard)
        if loop.is_deleted:
            return
    tests = unrolling.counted_tests(loop, standard)
    factor = asked or _factor_by_size(loop, tests, options.threshold)
    reason = _obstacle_to_repeating(loop, factor, bool(asked), standard)
    rounds = None if reason else _rounds(loop, factor, tests, options, bool(asked), standard)
    if reason := reason or _obstacle_to_counting(loop, factor, tests, rounds, options, bool(asked)):
        remarks.declined(loop, because=reason)
        return
    remarks.applied(loop, f"unrolled {factor} times{', with a remainder loop' * bool(rounds)}")
    for result in _unroll(loop, factor, tests, rounds, standard):
        loop_facts.disable(result, "unroll")


def _unroll(
    loop: Loop,
    factor: int,
    tests: unrolling.Tests,
    rounds: _Rounds | None,
    standard: StandardAnalyses,
) -> list[Loop]:
    if rounds is None:
        return unrolling.unroll_by(loop, factor, tests, standard)
    # No value is trusted: a call or another exit may end the loop before it tests a poison limit.
    expander = Expander(standard.scalar_evolution, loop.preheader.terminator)
    count = expander.expand(rounds.count, rounds.type)
    return unrolling.unroll_with_remainder(loop, factor, rounds.test, count, standard)


# Deciding


def _factor_by_size(loop: Loop, tests: unrolling.Tests, threshold: int) -> int:
    """The largest factor that is small enough and leaves at least two rounds, or else 1."""
    size, trips = unroll_cost.machine_size(loop), unrolling.most_trips(tests)
    useful = [factor for factor in _FACTORS if trips is None or 2 * factor <= trips]
    small = [factor for factor in useful if unroll_cost.unrolled_size(size, factor) <= threshold]
    return max(small, default=2 if is_forced(loop) else 1)


def _obstacle_to_repeating(
    loop: Loop, factor: int, is_asked: bool, standard: StandardAnalyses
) -> str | None:
    """Say why there should not be `factor` copies of the body, or return None."""
    if loop_facts.is_disabled(loop, "unroll") or (is_asked and factor == 1):
        return "it is not to be unrolled"
    if not is_asked and loop_facts.hints_of(loop).get("unroll.full"):
        return "it is to be unrolled completely, which is not possible"
    if not is_asked and not is_forced(loop):
        if is_frugal(loop):
            return "the function is to be kept small"
        if loop.children:
            return "it has inner loops, which take far longer than its own test"
    if factor == 1:
        return "it is too large, or runs too few times"
    # The remainder is one more copy.
    return unroll_cost.obstacle_to_growing(loop, factor + 1) or unrolling.obstacle_to_unrolling(
        loop, standard
    )


def _obstacle_to_counting(
    loop: Loop,
    factor: int,
    tests: unrolling.Tests,
    rounds: _Rounds | None,
    options: _Options,
    is_asked: bool,
) -> str | None:
    """Say what is wrong with the way that the unrolled loop would end, or return None."""
    if _ends_in_known_copy(tests, factor):
        is_allowed = options.partial or is_asked or is_forced(loop)
        return None if is_allowed else "partial unrolling is turned off"
    if any(each.effects.is_convergent for each in loop_facts.instructions_in(loop)):
        return "it holds a convergent operation, which must not be split off into a remainder"
    if rounds is not None or is_asked:
        return None
    if not _may_have_remainder(loop, options):
        return "its trip count is not a constant, and remainder loops are turned off"
    return "its trip count cannot be computed cheaply before it starts"


def _ends_in_known_copy(tests: unrolling.Tests, factor: int) -> bool:
    return any(unrolling.leaving_copy(count, factor) is not None for count in tests.values())


def _may_have_remainder(loop: Loop, options: _Options) -> bool:
    return options.runtime and not loop_facts.hints_of(loop).get("unroll.runtime.disable")


def _rounds(
    loop: Loop,
    factor: int,
    tests: unrolling.Tests,
    options: _Options,
    is_asked: bool,
    standard: StandardAnalyses,
) -> _Rounds | None:
    """How to count the rounds before a remainder loop, if one is needed and can be had."""
    if _ends_in_known_copy(tests, factor) or not _may_have_remainder(loop, options):
        return None
    evolution = standard.scalar_evolution
    expander = Expander(evolution, loop.preheader.terminator)
    for test, count in tests.items():
        if count.exact is None or count.maximum is None:
            continue
        rounds = evolution.algebra.quotient(count.exact, Expression.number(factor))
        widths = [width for width in _WIDTHS if count.maximum // factor < 1 << width]
        is_affordable = is_asked or is_forced(loop) or expander.cost(rounds) <= _DEAREST_COUNT
        if widths and is_affordable and expander.obstacle(rounds) is None:
            return _Rounds(test, rounds, IntegerType(widths[0]))
    return None
