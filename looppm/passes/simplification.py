"""Simplifying a region until nothing more folds, as many passes do after their own work.

    %zero = sub %x, %x
    %sum = add %y, %zero        ->      ret %y
    ret %sum

Algorithm: keep a queue of the instructions to look at, at first all of them. Replacing one queues
its users again, since they may fold in turn, and erases whatever it alone kept alive. Every step
removes an instruction, so the work ends. No edge changes.
"""

from collections import deque
from collections.abc import Iterable

from looppm.analyses import DominatorTree, LoopForest
from looppm.analyses.loop_facts import keeps_lcssa
from looppm.core.remarks import Remarks
from looppm.fold import simplify
from looppm.ir import Block, Instruction
from looppm.ir.cleanup import erase_dead, is_removable


def simplify_blocks(
    blocks: Iterable[Block],
    forest: LoopForest | None = None,
    *,
    domtree: DominatorTree | None = None,
    remarks: Remarks | None = None,
) -> int:
    """Fold and erase what can be in `blocks`, and return how many instructions went.

    Given the `forest`, it keeps LCSSA. Given an up-to-date `domtree`, it folds a little more.
    It is quickest if definitions come before their uses, as in reverse postorder.
    """
    queue = deque(each for block in blocks if not block.is_erased for each in block)
    is_queued = dict.fromkeys(queue, True)
    count = 0
    while queue:
        instruction = queue.popleft()
        is_queued[instruction] = False
        if instruction.parent is None:
            continue
        if not instruction.users:
            count += _erase_if_dead(instruction, remarks)
            continue
        value = simplify(instruction, domtree=domtree)
        if value is None or (forest is not None and not keeps_lcssa(instruction, value, forest)):
            continue
        for user in instruction.users:
            if is_queued.get(user) is False:
                is_queued[user] = True
                queue.append(user)
        if remarks:
            remarks.applied(instruction, "replaced by a simpler value")
        instruction.replace_all_uses_with(value)
        # A call may fold and still have to run. Its users have changed, so it counts either way.
        count += erase_dead([instruction]) or 1
    return count


def _erase_if_dead(instruction: Instruction, remarks: Remarks | None) -> int:
    if not is_removable(instruction):
        return 0
    if remarks:
        remarks.applied(instruction, "removed, since nothing reads it")
    return erase_dead([instruction])
