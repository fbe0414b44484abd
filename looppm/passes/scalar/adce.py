"""adce, aggressive dead code elimination: assume that all is dead until it is proven live.

    entry:                                  entry:
      br %c, %then, %join                     br %join
    then:                                   join:
      %square = mul %x, %x            ->      ret %x
      br %join
    join:
      %unused = phi [%square, %then], [0, %entry]
      ret %x

Instructions with effects are live. A live instruction needs its operands, and it needs the
branches that decide whether its block runs. A live phi also needs those that decide which
predecessor runs. The rest goes, including values that only feed each other around a loop.

Nothing live lies between a dead branch and its immediate post-dominator, so it jumps straight
there. Back edges are live, because a loop that computes nothing may still never end. See Cytron
and others, "Efficiently Computing Static Single Assignment Form" (1991), section 7.1.
"""

from collections import defaultdict
from collections.abc import Iterator

from looppm.analyses import PostDominatorTree, PostDominatorTreeAnalysis, postorder
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import Block, Function, Instruction, cleanup
from looppm.ir.dialect import SsaCore


@function_pass("adce", needs=[SsaCore], class_name="ADCEPass")
def adce(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Remove the instructions and branches that no effect of the function depends on.

    Loops stay, even empty ones, since they may never end; loop-deletion removes those that do.
    """
    postdomtree = analyses.get_result(PostDominatorTreeAnalysis, function)
    live = _find_live(function, postorder(analyses.host, function), postdomtree)
    dead = [each for each in function.instructions() if each not in live]
    branches = [each for each in dead if each.next is None and each.operands]
    computations = [each for each in dead if each.next is not None]
    if not branches and not computations:
        return PreservedAnalyses.all()

    for instruction in (*computations, *branches):
        analyses.remarks.applied(instruction, "removed, since no effect depends on it")
    for instruction in (*computations, *branches):
        instruction.set_operands(())
    for instruction in computations:
        instruction.erase()
    if not branches:
        return PreservedAnalyses.none().preserve_set(AnalysisSet.CFG)

    for branch in branches:
        cleanup.jump_instead(branch.block, postdomtree.immediate_post_dominator(branch.block))
    reachable = set(postorder(analyses.host, function))
    function.erase_blocks([block for block in function.blocks if block not in reachable])
    return PreservedAnalyses.none()


class _Liveness:
    """What has been proven live so far."""

    def __init__(self) -> None:
        self.instructions: set[Instruction] = set()
        self.blocks: set[Block] = set()
        """Those for which it matters whether they run."""
        self.deciders: dict[Block, list[Instruction]] = defaultdict(list)
        """For each other block, the branches that become live if it does."""

    def mark(self, pending: list[Instruction]) -> None:
        """Mark the `pending` instructions, and all that they need."""
        while pending:
            instruction = pending.pop()
            if instruction in self.instructions:
                continue
            self.instructions.add(instruction)
            pending += [each for each in instruction.operands if isinstance(each, Instruction)]
            for block in (instruction.block, *(instruction.blocks if instruction.is_phi else ())):
                self.blocks.add(block)
                pending += self.deciders.pop(block, ())


def _find_live(
    function: Function, order: list[Block], postdomtree: PostDominatorTree
) -> set[Instruction]:
    live = _Liveness()
    live.mark([*_essential(function, order), *(root.terminator for root in postdomtree.roots)])
    live.mark([block.terminator for block in order if not _may_be_skipped(block, postdomtree)])
    for block in order:
        branch = block.terminator
        # Stopping at the first live block avoids listing all dependences, which can be quadratic.
        for controlled in () if branch in live.instructions else postdomtree.controlled_by(block):
            if controlled in live.blocks:
                live.mark([branch])
                break
            live.deciders[controlled].append(branch)
    return live.instructions


def _may_be_skipped(block: Block, postdomtree: PostDominatorTree) -> bool:
    """Whether the IR lets `block` jump to where its branch leads in the end, if that is dead."""
    target = postdomtree.immediate_post_dominator(block)
    if target is None or not block.terminator.operands:
        return True
    return block.function.dialect.structure.can_jump_instead(block, target)


def _essential(function: Function, order: list[Block]) -> Iterator[Instruction]:
    """What is live for its own sake. `order` has the reachable blocks in postorder."""
    positions = {block: position for position, block in enumerate(order)}
    for block in function.blocks:
        *body, terminator = block
        yield from (each for each in body if not cleanup.is_removable(each))
        if terminator.opcode not in ("br", "switch") or block not in positions:
            yield terminator
        elif any(positions[target] >= positions[block] for target in terminator.blocks):
            yield terminator  # It has a back edge.
