"""Peeling: unrolling only the first few iterations, when they differ from all the others.

    for (i = 0; i < n; i++)                 if (0 < n) first(0);
      if (i == 0) first(i);         ->      for (i = 1; i < n; i++)
      else other(i);                          other(i);

Two things settle after a few iterations: a comparison of a counter with a number near its start,
and a variable that is assigned the same value every time, such as a flag `is_first`.
"""

import operator
from collections.abc import Iterator
from typing import NamedTuple

from looppm.analyses import Loop, loop_facts
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.core.remarks import Remarks
from looppm.ir import BOOLEAN, Instruction, IntegerConstant, IntegerType, Value, cleanup
from looppm.loops.cloning import peel_loop
from looppm.loops.standard import StandardAnalyses
from looppm.loops.synchronize import synchronize
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop import unroll_cost, unrolling

_MOST_PEELED = 7
_MARK = "peeled"


class _Settling(NamedTuple):
    """A value that no longer changes once some `iterations` have passed."""

    instruction: Instruction
    iterations: int
    value: Value


def peel_first_iterations(
    loop: Loop,
    threshold: int,
    remarks: Remarks,
    standard: StandardAnalyses,
    updater: LoopUpdater | None = None,
) -> bool:
    """Peel `loop` if that makes the rest of it simpler, and say whether it did."""
    settling = _worth_peeling_for(loop, threshold, standard)
    if not settling:
        return False
    count = max(each.iterations for each in settling)
    remarks.applied(loop, f"peeled {count} iteration{'s' * (count > 1)}")
    loop.marks.add(_MARK)
    entry, originals = loop.preheader, list(loop.blocks)
    unrolling.forget_final_values(originals)
    peeled = []
    for _ in range(count):
        peeled.append(loop.preheader)
        copies = peel_loop(loop, standard, updater)
        peeled += (copies[block] for block in originals)
    region = dict.fromkeys([*peeled[1:], loop.preheader, *originals])
    for each in settling:
        each.instruction.replace_all_uses_with(each.value)
        cleanup.erase_dead([each.instruction])
    unrolling.tidy(entry, region)
    edited = [block for block in (entry, *region) if not block.is_erased]
    synchronize(standard, edited, updater, remove_unreachable=True)
    return True


def _worth_peeling_for(loop: Loop, threshold: int, standard: StandardAnalyses) -> list[_Settling]:
    if loop.children or _MARK in loop.marks or loop_facts.is_disabled(loop, "unroll"):
        return []
    found = [*_settling_phis(loop), *_settling_comparisons(loop, standard.scalar_evolution)]
    if not found or unrolling.obstacle_to_unrolling(loop, standard) or not loop.is_simplified:
        return []
    if any(each.effects.is_convergent for each in loop_facts.instructions_in(loop)):
        return []
    most = threshold // unroll_cost.machine_size(loop) - 1
    if trips := unrolling.most_trips(unrolling.counted_tests(loop, standard)):
        most = min(most, trips - 1)
    return [each for each in found if each.iterations <= most]


def _settling_phis(loop: Loop) -> Iterator[_Settling]:
    """The variables that get an invariant value, directly or handed down through others."""
    header, latch = loop.header, loop.latch
    for phi in () if latch is None else header.phis:
        value: Value = phi
        for iterations in range(1, _MOST_PEELED + 1):
            if not (isinstance(value, Instruction) and value.is_phi and value.block is header):
                break
            value = value.value_from(latch)
            if loop_facts.is_invariant(value, loop):
                yield _Settling(phi, iterations, value)
                break


def _settling_comparisons(loop: Loop, evolution: ScalarEvolution) -> Iterator[_Settling]:
    """The comparisons, other than the latch's exit test, that soon stop changing their answer."""
    latch_tests = [each for latch in loop.latches for each in latch.terminator.operands]
    for icmp in loop_facts.instructions_in(loop):
        if icmp.opcode != "icmp" or icmp in latch_tests or not icmp.users:
            continue
        if (line := _difference(icmp, loop, evolution)) is None:
            continue
        start, step = line
        holds = getattr(operator, icmp.predicate[-2:])
        # Once the difference has the sign of the step it keeps that sign, and the answer with it.
        final, crossing = holds(step, 0), -start // step
        if 0 <= crossing <= _MOST_PEELED:
            early = [n for n in range(crossing + 1) if holds(start + step * n, 0) != final]
            if early and early[-1] < _MOST_PEELED:
                yield _Settling(icmp, early[-1] + 1, IntegerConstant(BOOLEAN, int(final)))


def _difference(
    icmp: Instruction, loop: Loop, evolution: ScalarEvolution
) -> tuple[int, int] | None:
    """The start and step of left minus right, if these are numbers and neither side wraps."""
    if not isinstance(icmp.operands[0].type, IntegerType):
        return None
    for is_signed in {"s": [True], "u": [False]}.get(icmp.predicate[0], [True, False]):
        left, right = (evolution.exact(each, is_signed=is_signed) for each in icmp.operands)
        line = left and right and (left - right).affine(loop)
        if line and line.start.constant is not None and line.step.constant:
            return line.start.constant, line.step.constant
    return None
