"""A host for Tiny with every protocol, and a loop pass that edits through it.

The pass knows only conditions that the loop does not assign. `if level > 2` assigns a temporary
until licm hoists it, so `loop(licm,unswitch)` does more than `loop(unswitch,licm)`.
"""

import looppm
from examples.tiny import host
from examples.tiny.host import position, retarget
from examples.tiny.ir import Function, Instruction, Operand, branch, jump
from looppm import AnalysisManager, Loop, LoopUpdater, PreservedAnalyses, StandardAnalyses
from looppm.loops import synchronize, version_loop
from looppm.protocols import BlockCopying


class TinyHost(host.TinyHost):
    # EdgeEditing: inserting and deleting loops

    def redirect_edge(self, function: Function, source: str, old: str, new: str) -> None:
        retarget(function.blocks[source], {old: new})

    def add_edge(
        self, function: Function, source: str, target: str, condition: Operand | None
    ) -> None:
        code = function.blocks[source]
        code[-1] = branch(condition or 0, target, *code[-1].targets)

    def remove_blocks(self, function: Function, labels: list[str]) -> None:
        for label in labels:
            del function.blocks[label]

    # BlockCopying: peeling and versioning. Frozen instructions can be shared.

    def copy_blocks(self, function: Function, labels: list[str], suffix: str) -> dict[str, str]:
        copies = {old: function.add_block(old + suffix, *function.blocks[old]) for old in labels}
        for copy in copies.values():
            retarget(function.blocks[copy], copies)
        return copies

    # BlockSplitting

    def split_block(
        self, function: Function, label: str, before: Instruction | None, name: str
    ) -> str:
        code = function.blocks[label]
        start = position(before or code[-1], code)
        rest = function.add_block(name, *code[start:])
        code[start:] = [jump(rest)]
        return rest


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
