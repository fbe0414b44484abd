"""Peeling: unrolling only the first few iterations, or the last, when they differ from the others.

    for (i = 0; i < n; i++)                 if (0 < n) first(0);
      if (i == 0) first(i);         ->      for (i = 1; i < n; i++)
      else other(i);                          other(i);

Two things settle after a few iterations: comparing an induction variable with a number near its
start, and a variable that is assigned the same value every time, such as a flag `is_first`. If the
trip count is a constant, a comparison may also be seen to change its answer only in the last
iteration.
"""

import operator
from collections.abc import Iterator
from typing import NamedTuple

from looppm.analyses import Induction, Loop, loop_facts
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.core.remarks import Remarks
from looppm.ir import (
    BOOLEAN,
    VOID,
    Builder,
    Instruction,
    IntegerConstant,
    IntegerType,
    Value,
    cleanup,
    edges,
)
from looppm.loops import peel_loop, synchronize
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.unroll import cost as unroll_cost
from looppm.passes.loop.unroll import unrolling
from looppm.passes.loop.unroll.chain import Chain, forget_final_values, tidy
from looppm.passes.loop.unroll.request import Request

_MOST_PEELED = 7
_PEELED = "peeled.count"


class _Settling(NamedTuple):
    """A value that no longer changes once some `iterations` have passed."""

    instruction: Instruction
    iterations: int
    value: Value


class _Ending(NamedTuple):
    """Comparisons with their `answers` in all iterations but the last, and how to stop short."""

    answers: dict[Instruction, bool]
    variable: Value
    limit: int
    """What `variable` is in the last iteration but one, and in no earlier one."""


class _Line(NamedTuple):
    """An integer that changes by `step` in each iteration, and does not wrap."""

    start: int
    step: int

    def at(self, iteration: int) -> int:
        return self.start + self.step * iteration


def peel_if_simpler(
    loop: Loop,
    request: Request,
    threshold: int,
    remarks: Remarks,
    standard: StandardAnalyses,
    updater: LoopUpdater | None = None,
) -> bool:
    """Peel `loop` if that makes the rest of it simpler, and say whether it did."""
    most = _most_to_peel(loop, request, threshold, standard)
    if most < 1:
        return False
    evolution = standard.scalar_evolution
    found = [*_settling_phis(loop), *_settling_comparisons(loop, evolution)]
    if settling := [each for each in found if each.iterations <= most]:
        count = max(each.iterations for each in settling)
        noun = "iteration" if count == 1 else "iterations"
        remarks.applied(loop, f"peeled {count} {noun}", kind="peeled the first iterations")
        _record(loop, count)
        _peel_first(loop, count, settling, standard, updater)
    elif ending := _ending(loop, evolution):
        remarks.applied(loop, "peeled the last iteration")
        _record(loop, 1)
        _peel_last(loop, ending, standard, updater)
    else:
        return False
    return True


# Rewriting


def _record(loop: Loop, count: int) -> None:
    """Note in the hints of `loop` that `count` more iterations are to run outside it."""
    hints = loop_facts.hints_of(loop)
    loop_facts.set_hint(loop, _PEELED, hints.get(_PEELED, 0) + count)
    if estimate := hints.get("estimated_trip_count"):
        loop_facts.set_hint(loop, "estimated_trip_count", max(estimate - count, 0))


def _peel_first(
    loop: Loop,
    count: int,
    settling: list[_Settling],
    standard: StandardAnalyses,
    updater: LoopUpdater | None,
) -> None:
    entry, originals = loop.preheader, list(loop.blocks)
    forget_final_values(originals)
    region = list(originals)
    for _ in range(count):
        copies = peel_loop(loop, standard, updater)
        region += [*(copies[block] for block in originals), loop.preheader]
    for each in settling:
        each.instruction.replace_all_uses_with(each.value)
    tidy(entry, region)
    edited = [block for block in (entry, *region) if not block.is_erased]
    synchronize(standard, edited, updater, remove_unreachable=True)


def _peel_last(
    loop: Loop, ending: _Ending, standard: StandardAnalyses, updater: LoopUpdater | None
) -> None:
    header, latch, (exit,) = loop.header, loop.latch, loop.exit_blocks
    chain = Chain(loop, standard)
    last = chain.copy(".peel")
    for comparison, answer in ending.answers.items():
        comparison.replace_all_uses_with(IntegerConstant(BOOLEAN, answer))
        last[comparison].replace_all_uses_with(IntegerConstant(BOOLEAN, not answer))
    for phi in header.phis:
        last[phi].remove_incoming(loop.preheader)
        last[phi].set_value_from(latch, phi.value_from(latch))
    more = Builder(latch.terminator).icmp("ne", ending.variable, ending.limit, "more")
    edges.replace_terminator(latch, Instruction("br", VOID, [more], [header, last[header]]))
    cleanup.jump_instead(last[latch], exit)
    chain.finish(updater)


# Deciding


def _most_to_peel(loop: Loop, request: Request, threshold: int, standard: StandardAnalyses) -> int:
    """How many iterations may be peeled. Each is a copy, and one must be left for the loop."""
    is_unwanted = request.is_forbidden or request.is_for_size or request.count
    if is_unwanted or loop.children or not loop.is_simplified:
        return 0
    if unrolling.obstacle_to_unrolling(loop, standard) or unrolling.obstacle_to_splitting(loop):
        return 0
    left = _MOST_PEELED - max(loop_facts.hints_of(loop).get(_PEELED, 0), 0)
    copies = min(threshold // unroll_cost.machine_size(loop), left + 1)
    if bound := unrolling.bound_of(loop, unrolling.counted_tests(loop, standard)):
        copies = min(copies, bound.iterations)
    return 0 if unroll_cost.obstacle_to_growing(loop, copies) else copies - 1


def _settling_phis(loop: Loop) -> Iterator[_Settling]:
    """The variables that get an invariant value, directly or handed down through others."""
    header, latch = loop.header, loop.latch
    for phi in header.phis:
        value: Value = phi
        for iterations in range(1, _MOST_PEELED + 1):
            if not (isinstance(value, Instruction) and value.is_phi and value.block is header):
                break
            value = value.value_from(latch)
            if loop_facts.is_invariant(value, loop):
                yield _Settling(phi, iterations, value)
                break


def _settling_comparisons(loop: Loop, evolution: ScalarEvolution) -> Iterator[_Settling]:
    """The comparisons that soon stop changing their answer."""
    for icmp, difference in _comparisons(loop, evolution):
        # Once the difference has the sign of the step it keeps that sign, and the answer with it.
        final, crossing = _answer(icmp, difference.step), -difference.start // difference.step
        if 0 <= crossing <= _MOST_PEELED:
            early = [n for n in range(crossing + 1) if _answer(icmp, difference.at(n)) != final]
            if early:
                yield _Settling(icmp, early[-1] + 1, IntegerConstant(BOOLEAN, final))


def _ending(loop: Loop, evolution: ScalarEvolution) -> _Ending | None:
    """What sets the last iteration apart, in a loop whose only exit test is in its latch."""
    last = evolution.backedge_count(loop).constant
    if not last or list(loop.exiting_blocks) != [loop.latch]:
        return None
    answers = {}
    for icmp, difference in _comparisons(loop, evolution):
        first, usual, final = (_answer(icmp, difference.at(n)) for n in (0, last - 1, last))
        if first == usual != final:
            answers[icmp] = usual
    tests = Induction(evolution).exit_tests(loop) if answers else []
    if not tests or not isinstance((variable := tests[0].variable.value).type, IntegerType):
        return None
    line = _line(evolution.exact(variable, is_signed=True), loop)
    return line and _Ending(answers, variable, line.at(last - 1))


def _comparisons(loop: Loop, evolution: ScalarEvolution) -> Iterator[tuple[Instruction, _Line]]:
    """Each comparison but the latch's exit test whose left side minus its right is a line."""
    for icmp in loop_facts.instructions_in(loop):
        if icmp.opcode != "icmp" or icmp in loop.latch.terminator.operands or not icmp.users:
            continue
        if not isinstance(icmp.operands[0].type, IntegerType):
            continue
        for is_signed in {"s": [True], "u": [False]}.get(icmp.predicate[0], [True, False]):
            left, right = (evolution.exact(each, is_signed=is_signed) for each in icmp.operands)
            if difference := _line(left and right and left - right, loop):
                yield icmp, difference
                break


def _line(exact: Expression | None, loop: Loop) -> _Line | None:
    recurrence = exact and exact.affine(loop)
    if recurrence and recurrence.start.constant is not None and recurrence.step.constant:
        return _Line(recurrence.start.constant, recurrence.step.constant)
    return None


def _answer(icmp: Instruction, difference: int) -> bool:
    """What `icmp` yields when its left side minus its right is `difference`."""
    return bool(getattr(operator, icmp.predicate[-2:])(difference, 0))
