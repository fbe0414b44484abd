"""loop-unroll-full: replace a loop that runs a few times by that many copies of its body.

    loop:                                       %x = mul %x0, %x0
      %i = phi [0, ..], [%next, %loop]          store %x, %p
      %x0 = phi [%a, ..], [%x, %loop]           %x.1 = mul %x, %x
      %x = mul %x0, %x0                 ->      store %x.1, %p
      store %x, %p
      %next = add %i, 1
      br (icmp ult %next, 2), %loop, %exit

The counter, its test and the branch disappear, and each copy knows which iteration it is. That may
give the copies of an inner loop constant trip counts, so they are visited next, as new siblings.
"""

from looppm.analyses import Loop, loop_facts
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.ir.dialect import SsaCore
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop import unroll_cost, unrolling
from looppm.passes.loop.unroll_peeling import peel_first_iterations

_MOST_UNCERTAIN_TRIPS = 8


@loop_pass("loop-unroll-full", needs=[SsaCore], class_name="LoopFullUnrollPass")
def loop_unroll_full(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    threshold: int = unroll_cost.THRESHOLD,
) -> PreservedAnalyses:
    """Replace a loop with a small, known trip count by that many copies of its body.

    The copies must come to fewer than `threshold` instructions, or up to four times that if much
    of them folds. A loop that runs at most 8 times need not have an exact count. Hints may forbid
    or force unrolling, but one loop never grows beyond 50,000 instructions or 500 inner loops. Of
    a loop that stays, it peels up to 7 iterations if that settles a test or a variable.
    """
    remarks, count = analyses.remarks, loop_facts.hints_of(loop).get("unroll.count")
    if reason := obstacle_to_unrolling_fully(loop, standard, threshold, count):
        remarks.declined(loop, because=reason)
        may_peel = count is None and not is_frugal(loop)
        if not (may_peel and peel_first_iterations(loop, threshold, remarks, standard, updater)):
            return PreservedAnalyses.all()
    else:
        unroll_fully(loop, remarks, standard, updater)
    return PreservedAnalyses.loop_standard()


def obstacle_to_unrolling_fully(
    loop: Loop, standard: StandardAnalyses, threshold: int, count: int | None = None
) -> str | None:
    """Say why `loop` stays a loop, or return None. `count` is a factor that was asked for."""
    if loop_facts.is_disabled(loop, "unroll") or count == 1:
        return "it is not to be unrolled"
    tests = unrolling.counted_tests(loop, standard)
    trips = unrolling.most_trips(tests)
    is_exact = any(each.exact and each.exact.constant is not None for each in tests.values())
    if trips is None or not (is_exact or trips <= _MOST_UNCERTAIN_TRIPS):
        return "its trip count is not a known constant"
    if count and count < trips:
        return f"it is to be unrolled {count} times, and runs {trips} times"
    return (
        unroll_cost.obstacle_to_growing(loop, trips)
        or unrolling.obstacle_to_unrolling(loop, standard)
        or (None if count or is_forced(loop) else _objection_to_size(loop, trips, threshold))
    )


def _objection_to_size(loop: Loop, trips: int, threshold: int) -> str | None:
    size = unroll_cost.machine_size(loop)
    unrolled = unroll_cost.unrolled_size(size, trips)
    if is_frugal(loop):
        return None if unrolled <= size else "the function is to be kept small"
    if unrolled < threshold or unroll_cost.pays_by_folding(loop, trips, threshold):
        return None
    return f"{trips} copies come to {unrolled} instructions, and the threshold is {threshold}"


def is_forced(loop: Loop) -> bool:
    """Whether a hint asks for `loop` to be unrolled, whatever its size."""
    hints = loop_facts.hints_of(loop)
    return bool(hints.get("unroll.full") or hints.get("unroll.enable"))


def is_frugal(loop: Loop) -> bool:
    """Whether the function of `loop` asks for small code."""
    return bool(loop.function.dialect.size_level(loop.function))


def unroll_fully(
    loop: Loop, remarks: Remarks, standard: StandardAnalyses, updater: LoopUpdater | None = None
) -> None:
    """Replace `loop` by copies of its body. Ask `obstacle_to_unrolling_fully` first."""
    tests = unrolling.counted_tests(loop, standard)
    trips = unrolling.most_trips(tests)
    assert trips is not None
    remarks.applied(loop, f"unrolled completely, with {trips} iteration{'s' * (trips > 1)}")
    unroll_cost.share_allowance(loop, trips)
    unrolling.unroll_completely(loop, tests, standard, updater)
