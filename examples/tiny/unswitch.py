"""unswitch: test once, before the loop, a condition that every iteration would find the same.

    while i < n {                          if c {
      if c { A } else { B }       ->         while i < n { A }
    }                                      } else {
                                             while i < n { B }
                                           }

It knows only conditions that the loop does not assign. `if level > 2` assigns a temporary in every
iteration, until licm hoists it. So `loop(licm,unswitch)` does more than `loop(unswitch,licm)`.
"""

import looppm
from looppm import AnalysisManager, Loop, LoopUpdater, PreservedAnalyses, StandardAnalyses
from looppm.loops import synchronize, version_loop
from looppm.protocols import BlockCopying

from .ir import Instruction, jump


@looppm.loop_pass("unswitch", needs=[BlockCopying])
def unswitch(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    limit: int = 40,
) -> PreservedAnalyses:
    """Give each side of an invariant branch its own loop, of at most `limit` instructions."""
    if "unswitched" in loop.marks:
        return PreservedAnalyses.all()
    label = invariant_branch(loop, standard)
    if label is None:
        analyses.remarks.declined(loop, because="none of its conditions is known before it starts")
    elif (size := len(instructions_of(loop))) > limit:
        analyses.remarks.declined(loop, because=f"it has {size} instructions, over {limit=}")
    else:
        analyses.remarks.applied(loop, f"unswitched on {loop.function.blocks[label][-1]}")
        specialize(loop, label, standard, updater)
        return PreservedAnalyses.loop_standard()
    return PreservedAnalyses.all()


def invariant_branch(loop: Loop, standard: StandardAnalyses) -> str | None:
    """The label of a block whose condition has a value before the loop, and keeps it."""
    blocks = loop.function.blocks
    known = set(loop.function.parameters)
    label = loop.preheader
    while label is not None:
        known.update(instruction.result for instruction in blocks[label])
        label = standard.domtree.immediate_dominator(label)
    known.difference_update(instruction.result for instruction in instructions_of(loop))
    for label in loop.blocks:
        last = blocks[label][-1]
        if last.opcode == "branch" and last.operands[0] in known:
            return str(label)
    return None


def specialize(loop: Loop, label: str, standard: StandardAnalyses, updater: LoopUpdater) -> None:
    blocks = loop.function.blocks
    # The copy inherits the mark. Without it, each invariant branch would double the code again.
    loop.marks.add("unswitched")
    (condition,) = blocks[label][-1].operands
    copy = version_loop(loop, condition, standard, updater).copies[label]
    blocks[copy][-1] = jump(blocks[copy][-1].targets[0])
    blocks[label][-1] = jump(blocks[label][-1].targets[1])
    synchronize(standard, [copy, label], updater, remove_unreachable=True)


def instructions_of(loop: Loop) -> list[Instruction]:
    return [instruction for label in loop.blocks for instruction in loop.function.blocks[label]]
