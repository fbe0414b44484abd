"""simple-loop-unswitch: run a test that no iteration can change once, before the loop.

    do {                                if (!stop)
      if (stop) break;          ->        do {
      work();                               work();
    } while (more());                     } while (more());

This is the *trivial* kind, which copies nothing. If an invariant test leaves the loop at all, it
does so in the first iteration. So if nothing observable happens on the way to it, the loop need
not start. The other kind is in `nontrivial`.

Afterward the loop is visited again, since a simpler loop may give the passes before this one more
to do. That ends, because each time the loop has lost a test or a link of one.
"""

from looppm.analyses import Loop
from looppm.analyses.loop_facts import is_invariant, obstacle_to_reshaping
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.ir import FALSE, TRUE, VOID, Block, Instruction, Value, cleanup, edges
from looppm.ir.dialect import SsaCore
from looppm.loops import name_stem
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.simple_loop_unswitch.invariant_tests import (
    Links,
    drop_edges,
    has_invariant_condition,
    invariant_links,
    specialize,
    straight_path,
)
from looppm.passes.loop.simple_loop_unswitch.nontrivial import unswitch_best_test


@loop_pass("simple-loop-unswitch", needs=[SsaCore], class_name="SimpleLoopUnswitchPass")
def simple_loop_unswitch(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    nontrivial: bool = False,
    trivial: bool = True,
) -> PreservedAnalyses:
    """Move branches and switches on loop-invariant conditions out of the loop.

    By default it moves only exits that come before any side effect. With `nontrivial` it also makes
    a copy of the loop for each outcome of a test, unless the loop is large, holds a convergent
    operation, has `llvm.loop.unswitch.nontrivial.disable` or is in an `optsize` function. No loop
    gets more than 16 versions, however often the pass runs.
    """
    remarks = analyses.remarks
    if reason := obstacle_to_reshaping(loop):
        remarks.declined(loop, because=reason)
        return PreservedAnalyses.all()
    if not loop.is_simplified or loop.preheader.terminator.opcode != "br":
        remarks.declined(loop, because="it lacks a preheader, a single latch or dedicated exits")
        return PreservedAnalyses.all()
    is_changed = trivial and _unswitch_exits(loop, remarks, standard, updater)
    if not is_changed and not (nontrivial and unswitch_best_test(loop, remarks, standard, updater)):
        return PreservedAnalyses.all()
    if not loop.is_deleted:
        updater.revisit_current_loop()
    return PreservedAnalyses.loop_standard()


def _unswitch_exits(
    loop: Loop, remarks: Remarks, standard: StandardAnalyses, updater: LoopUpdater
) -> bool:
    """Move out each invariant exit that an iteration begins with, and say if there was one."""
    entrance = _Entrance(loop, standard)
    for block in straight_path(loop):
        if reason := next(filter(None, (obstacle_to_skipping(i, loop) for i in block)), None):
            remarks.declined(loop, because=reason)
            break
        test = block.terminator
        exits = entrance.exits_of(block)
        if exits and has_invariant_condition(test, loop):
            remarks.applied(test, "moved an invariant exit out of the loop")
            entrance.take_over(test, exits)
        elif (links := invariant_links(test, loop)) and links.target(test) in exits:
            remarks.applied(test, "moved the invariant part of an exit test out of the loop")
            entrance.take_over_links(test, links)
        elif cleanup.known_successor(test) is None:
            remarks.declined(loop, because="its first test is not an exit that could come earlier")
    if not entrance.edited:
        return False
    blocks = list(loop.blocks)
    specialize(blocks, entrance.known, standard)
    updater.sync([*entrance.edited, *blocks], remove_unreachable=True)
    return True


def obstacle_to_skipping(instruction: Instruction, loop: Loop) -> str | None:
    """Say why no exit after `instruction` may be taken before it, or return None."""
    effects = instruction.effects
    if effects.is_observable or effects.is_convergent:
        return f"the effect of a {instruction.opcode_text} comes before any invariant exit"
    is_closed = loop.function.dialect.can_be_in_phi(instruction.type)
    if not is_closed and any(user.block not in loop.blocks for user in instruction.users):
        return f"the code after it needs {instruction!r}"
    return None


class _Entrance:
    """The chain of tests that grows in front of a loop. The analyses hear of it at the end."""

    def __init__(self, loop: Loop, standard: StandardAnalyses) -> None:
        self.edited: list[Block] = []
        self.known: dict[Value, Value] = {}
        """What the conditions must be, given that the loop has started."""
        self._loop = loop
        self._preheader: Block = loop.preheader
        self._name = f"{name_stem(standard, loop.preheader)}.split"

    def exits_of(self, block: Block) -> dict[Block, None]:
        """The exits of `block` that need no value which the loop has yet to compute."""
        return {
            exit: None
            for exit in dict.fromkeys(block.successors)
            if exit not in self._loop.blocks
            and all(is_invariant(each, self._loop) for each in self._first_values(block, exit))
        }

    def take_over(self, test: Instruction, exits: dict[Block, None]) -> None:
        """Take the `exits` of an invariant branch or switch here, and not in the loop."""
        self._add_test(test, list(test.operands), exits)
        if test.opcode == "switch":
            edges.replace_terminator(test.block, drop_edges(test, exits))
            return
        stays_if_true = test.blocks[0] not in exits
        self.known[test.operands[0]] = TRUE if stays_if_true else FALSE
        cleanup.jump_instead(test.block, test.blocks[0 if stays_if_true else 1])

    def take_over_links(self, test: Instruction, links: Links) -> None:
        """Take the exit of a partly invariant branch here too, if its invariant links say so."""
        condition = links.test_before(self._preheader.terminator)
        self._add_test(test, [condition], {links.target(test): None})
        self.known.update(dict.fromkeys(links.values, links.neutral))

    def _add_test(self, test: Instruction, operands: list[Value], exits: dict[Block, None]) -> None:
        guard = self._preheader
        self._preheader = edges.insert_block(self._name, [guard], self._loop.header)
        for exit in exits:
            for phi, value in zip(exit.phis, self._first_values(test.block, exit), strict=True):
                phi.set_value_from(guard, value)
        targets = [target if target in exits else self._preheader for target in test.blocks]
        edges.replace_terminator(guard, Instruction(test.opcode, VOID, operands, targets))
        self.edited.append(guard)

    def _first_values(self, block: Block, exit: Block) -> list[Value]:
        """What an edge carries in the first iteration, when each header phi has its start value."""
        header = self._loop.header
        return [
            value.value_from(self._preheader)
            if isinstance(value, Instruction) and value.is_phi and value.block is header
            else value
            for value in edges.values_along(block, exit)
        ]
