"""loop-unroll-full: replace a loop that runs a few times by that many copies of its body.

    loop:                                       %x = mul %x0, %x0
      %i = phi [0, ..], [%next, %loop]          store %x, %p
      %x0 = phi [%a, ..], [%x, %loop]           %x.1 = mul %x, %x
      %x = mul %x0, %x0                 ->      store %x.1, %p
      store %x, %p
      %next = add %i, 1
      br (icmp ult %next, 2), %loop, %exit

The induction variable, its test and the branch disappear, and each copy knows which iteration it
is. That may give the copies of an inner loop constant trip counts, so they are visited next, as new
siblings.

The loop need not be rotated. If its test is at the top, the code up to there gets one more copy.
"""

from typing import Annotated

from looppm.analyses import Loop
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.ir.dialect import SsaCore
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.unroll import cost as unroll_cost
from looppm.passes.loop.unroll import unrolling
from looppm.passes.loop.unroll.peeling import peel_if_simpler
from looppm.passes.loop.unroll.request import Request

_MOST_UNCERTAIN_TRIPS = 8


@loop_pass("loop-unroll-full", needs=[SsaCore], class_name="LoopFullUnrollPass")
def loop_unroll_full(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    threshold: int = unroll_cost.THRESHOLD,
    count: Annotated[int | None, range(1, unroll_cost.HARD_LIMIT + 1)] = None,
    full_unroll_max: int | None = None,
    peeling: bool | None = None,
) -> PreservedAnalyses:
    """Replace a loop with a small, known trip count by that many copies of its body.

    The copies must come to fewer than `threshold` instructions, or up to four times that if much
    of them folds. Hints may forbid or force unrolling, but one loop never grows beyond 50,000
    instructions, where each copy of an inner loop counts for 100 more. Of a loop that stays, it
    peels iterations at the start, or one at the end, if that settles a test or a variable: at most
    7 in all runs together, which `llvm.loop.peeled.count` records; `no-peeling` turns that off.
    `count` stands for an `unroll.count` hint on each loop that has none. Unless unrolling is asked
    for, a loop stays if it runs more than `full-unroll-max` times.
    """
    remarks, request = analyses.remarks, Request.of(loop, count)
    if reason := obstacle_to_unrolling_fully(
        loop, request, threshold, standard, most_copies=full_unroll_max
    ):
        remarks.declined(loop, because=reason)
        if peeling is False or not peel_if_simpler(
            loop, request, threshold, remarks, standard, updater
        ):
            return PreservedAnalyses.all()
    else:
        unroll_fully(loop, remarks, standard, updater)
    return PreservedAnalyses.loop_standard()


def obstacle_to_unrolling_fully(
    loop: Loop,
    request: Request,
    threshold: int,
    standard: StandardAnalyses,
    *,
    upper_bound: bool = False,
    most_copies: int | None = None,
) -> str | None:
    """Say why `loop` stays a loop, or return None.

    With `upper_bound`, or on request, it is enough to know that it runs at most 8 times.
    """
    if request.is_forbidden:
        return "it is not to be unrolled"
    tests = unrolling.counted_tests(loop, standard)
    bound = unrolling.bound_of(loop, tests)
    is_exact = any(each.exact and each.exact.constant is not None for each in tests.values())
    most_uncertain = request.count or _MOST_UNCERTAIN_TRIPS * (upper_bound or request.is_forced)
    if bound is None or not (is_exact or bound.iterations <= most_uncertain):
        return "its trip count is not a known constant"
    if request.count and request.count < bound.iterations:
        return f"it is to be unrolled {request.count} times, and runs {bound.iterations} times"
    if most_copies is not None and most_copies < bound.iterations and not request.is_forced:
        return f"it runs {bound.iterations} times, and full-unroll-max is {most_copies}"
    return (
        unroll_cost.obstacle_to_growing(loop, bound.trips)
        or unrolling.obstacle_to_unrolling_completely(loop, tests, standard)
        or _objection_to_size(loop, bound, request, threshold)
    )


def _objection_to_size(
    loop: Loop, bound: unrolling.Bound, request: Request, threshold: int
) -> str | None:
    is_tuned_later = loop.function.dialect.is_tuned_later
    if is_tuned_later and not all(Request.of(each).is_forced for each in loop.children):
        return "the copies of its inner loops would stay loops, so it is left to the next compiler"
    if request.is_forced:
        return None
    size = unroll_cost.machine_size(loop)
    unrolled = unroll_cost.unrolled_size(size, bound.iterations)
    if bound.trips > bound.iterations:
        unrolled += unroll_cost.size_up_to(bound.test, loop)
    if request.is_for_size:
        return None if unrolled <= size else "the function is to be kept small"
    if is_tuned_later and (loop.parent or loop.children) and unrolled > size:
        return "its nest would grow, which the next compiler can judge better"
    if unrolled < threshold or unroll_cost.pays_by_folding(loop, bound.trips, threshold):
        return None
    return f"its copies come to {unrolled} instructions, and the threshold is {threshold}"


def unroll_fully(
    loop: Loop, remarks: Remarks, standard: StandardAnalyses, updater: LoopUpdater | None = None
) -> None:
    """Replace `loop` by copies of its body. Ask `obstacle_to_unrolling_fully` first."""
    tests = unrolling.counted_tests(loop, standard)
    bound = unrolling.bound_of(loop, tests)
    assert bound is not None
    copies = "1 iteration" if bound.iterations == 1 else f"{bound.iterations} iterations"
    rest = " and the code up to the exit test" if bound.trips > bound.iterations else ""
    remarks.applied(loop, f"unrolled completely, into {copies}{rest}", kind="unrolled completely")
    unroll_cost.share_allowance(loop, bound.trips)
    unrolling.unroll_completely(loop, bound.trips, tests, standard, updater)
