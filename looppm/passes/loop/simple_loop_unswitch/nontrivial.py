"""Nontrivial unswitching: one version of the loop for each outcome of an invariant test.

    do {                                if (flag)
      if (flag) left();         ->        do { left(); both(); } while (more());
      else right();                     else
      both();                             do { right(); both(); } while (more());
    } while (more());

A switch gives up one of its targets at a time. Both versions are visited afterward, so the next
test gets its turn then.

Invariant: each time a loop is copied, even as part of an outer one, it and its copy count one more
doubling, and a loop with four is never copied again. The count is among the loop's hints, so no
loop has more than 16 versions, however many tests its nest holds and however often the pass runs.
LLVM instead multiplies the cost by the number of sibling loops, which also charges for loops that
have nothing to do with this one.
"""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from looppm.analyses import Loop, loop_facts
from looppm.core.remarks import Remarks
from looppm.ir import FALSE, TRUE, Block, Builder, Instruction, Value, cleanup, edges
from looppm.loops import obstacle_to_copying, version_loop
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.simple_loop_unswitch.invariant_tests import (
    Links,
    drop_edges,
    frozen,
    has_invariant_condition,
    invariant_links,
    specialize,
    straight_path,
)

_MOST_GROWTH = 64
_MOST_LOOPS_IN_NEST = 32
_MOST_DOUBLINGS = 4
_DOUBLINGS = "looppm.unswitch.doublings"


class _Candidate(NamedTuple):
    """A test. The copy of the loop runs if it is sure to go to `target`, and else the original."""

    test: Instruction
    target: Block
    links: Links | None = None


def unswitch_best_test(
    loop: Loop, remarks: Remarks, standard: StandardAnalyses, updater: LoopUpdater
) -> bool:
    """Unswitch the test that adds the least code, and say whether there was a suitable one."""
    candidates = list(_candidates(loop))
    reason = obstacle_to_unswitching(loop) if candidates else "it holds no invariant test"
    if reason is None:
        sizes = _dominated_sizes(loop, standard)
        growth = {each.test: _growth(each, sizes, loop) for each in candidates}
        best = min(candidates, key=lambda each: growth[each.test])
        if growth[best.test] <= _MOST_GROWTH:
            remarks.applied(best.test, "made a version of the loop for each outcome")
            _unswitch(best, loop, standard, updater)
            return True
        reason = (
            f"it would grow by {growth[best.test]} instructions, and {_MOST_GROWTH} is the most"
        )
    remarks.declined(loop, because=reason)
    return False


def _candidates(loop: Loop) -> Iterator[_Candidate]:
    # A test that is invariant here but lies in an inner loop had its turn there.
    for block in loop.own_blocks:
        test = block.terminator
        if cleanup.known_successor(test) is not None:
            continue
        if has_invariant_condition(test, loop):
            # A branch's last target and a switch's first, its default, stay with the original.
            rest = test.blocks[1 if test.opcode == "br" else 0]
            yield _Candidate(test, next(each for each in test.blocks if each is not rest))
        elif links := invariant_links(test, loop):
            yield _Candidate(test, links.target(test), links)


def obstacle_to_unswitching(loop: Loop) -> str | None:
    """Say why `loop` must not get a second version, or return None."""
    nest = loop.preorder()
    if loop.function.dialect.size_level(loop.function) > 0:
        return "its function is optimized for size"
    if loop_facts.is_disabled(loop, "unswitch.nontrivial"):
        return "a hint forbids it"
    if len(nest) > _MOST_LOOPS_IN_NEST:
        return f"it would copy more than {_MOST_LOOPS_IN_NEST} loops"
    if max(map(_doublings, nest)) >= _MOST_DOUBLINGS:
        return "it or a loop inside it has been copied often enough"
    if loop_facts.is_convergent(loop):
        return "it holds a convergent operation, which threads must reach together"
    return obstacle_to_copying(loop)


# Cost


def _doublings(loop: Loop) -> int:
    return max(loop_facts.hints_of(loop).get(_DOUBLINGS, 0), 0)


def _dominated_sizes(loop: Loop, standard: StandardAnalyses) -> Counter[Block]:
    """For each block of `loop`, the size of the part of the loop that it dominates."""
    sizes: Counter[Block] = Counter()
    for block in reversed(list(loop.blocks)):
        sizes[block] += loop_facts.size_of_block(block)
        if block is not loop.header:
            sizes[standard.domtree.immediate_dominator(block)] += sizes[block]
    return sizes


def _growth(candidate: _Candidate, sizes: Counter[Block], loop: Loop) -> int:
    """The size of what both versions need. An arm that only one of them can reach costs nothing."""
    test, target, links = candidate
    arms = [arm for arm in dict.fromkeys(test.blocks) if arm is not loop.header]
    # The original still needs both arms of a partly invariant branch.
    saved = [arm for arm in arms if len(arm.predecessors) == 1 and not (links and arm is target)]
    comparisons = test.blocks.count(target) - 1
    return sizes[loop.header] - sum(sizes[arm] for arm in saved) + 2 * comparisons


# Rewriting


class _Split(NamedTuple):
    """The condition under which the copy runs, and what that tells each version."""

    condition: Value
    known_in_copy: dict[Value, Value]
    known_in_original: dict[Value, Value]


def _unswitch(
    candidate: _Candidate, loop: Loop, standard: StandardAnalyses, updater: LoopUpdater
) -> None:
    test, target, _ = candidate
    for each in loop.preorder():
        loop_facts.set_hint(each, _DOUBLINGS, _doublings(each) + 1)
    doublings = _doublings(loop)
    split = _add_condition(candidate, loop)
    # Dedicating the exits again will rename targets, so remember this one by its position.
    position = test.blocks.index(target)
    copy = version_loop(loop, split.condition, standard, updater, suffix=".us")
    originals, copies = list(loop.blocks), list(copy.loop.blocks)
    twin = copy.copies[test]
    cleanup.jump_instead(twin.block, twin.blocks[position])
    if test.opcode == "switch":
        edges.replace_terminator(test.block, drop_edges(test, {test.blocks[position]: None}))
    specialize(copies, split.known_in_copy, standard)
    specialize(originals, split.known_in_original, standard)
    # A cycle that had two entries may be a loop now, and it has been copied like the rest.
    for added in updater.sync([*copies, *originals], remove_unreachable=True).added:
        loop_facts.set_hint(added, _DOUBLINGS, max(doublings, _doublings(added)))


def _add_condition(candidate: _Candidate, loop: Loop) -> _Split:
    """Compute, in the preheader, whether the test is sure to go to the candidate's target."""
    test, target, links = candidate
    builder = Builder(loop.preheader.terminator)
    if links is not None:
        chain = links.test_before(loop.preheader.terminator)
        condition = chain if links.decisive == TRUE else builder.binary("xor", chain, TRUE)
        decisive: dict[Value, Value] = dict.fromkeys(links.values, links.decisive)
        neutral: dict[Value, Value] = dict.fromkeys(links.values, links.neutral)
        return _Split(condition, decisive if len(decisive) == 1 else {}, neutral)
    selector, *values = test.operands
    safe = selector if _must_run(test, loop) else frozen(selector, builder)
    if test.opcode == "br":
        return _Split(safe, {selector: TRUE}, {selector: FALSE})
    cases = [value for value, block in zip(values, test.blocks[1:], strict=True) if block is target]
    matches: list[Value] = [builder.icmp("eq", safe, case) for case in cases]
    condition = reduce(lambda left, right: builder.binary("or", left, right), matches)
    return _Split(condition, {selector: cases[0]} if len(cases) == 1 else {}, {})


def _must_run(test: Instruction, loop: Loop) -> bool:
    """Whether entering `loop` leads to `test`, so that a poison condition was fatal already."""
    for block in straight_path(loop):
        if any(each.effects.may_stop for each in block):
            return False
        if block is test.block:
            return True
    return False
