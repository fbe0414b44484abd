"""Simplifying a region until nothing more folds, as many passes do after their own work.

    %zero = sub %x, %x
    %sum = add %y, %zero        ->      ret %y
    ret %sum

Algorithm: keep a queue of the instructions to look at, at first all of them. Replacing one queues
its users again, since they may fold in turn, and its operands, since they may have died. Every
step removes an instruction, so the work ends.

Invariant: no edge changes, and nothing outside the region is erased, as a loop pass must promise.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from looppm.analyses import DominatorTree, LoopForest
from looppm.core.remarks import Remarks
from looppm.fold import simplify
from looppm.ir import Block, Instruction, Value
from looppm.ir.cleanup import is_removable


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
    worklist = _Worklist(each for block in blocks if not block.is_erased for each in block)
    count = 0
    for instruction in worklist:
        is_used = bool(instruction.users)
        value = simplify(instruction, domtree=domtree) if is_used else None
        if value is not None and (forest is None or keeps_lcssa(instruction, value, forest)):
            what = "replaced by a simpler value"
            worklist.add_again(instruction.users)
            instruction.replace_all_uses_with(value)
        elif not is_used and is_removable(instruction):
            what = "removed, since nothing reads it"
        else:
            continue
        if remarks:
            remarks.applied(instruction, what)
        worklist.add_again(instruction.operands)
        instruction.erase()
        count += 1
    return count


def keeps_lcssa(old: Instruction, new: Value, forest: LoopForest) -> bool:
    """Whether `new` can replace `old` without being used outside the loop that defines it."""
    home = forest.loop_of(new.block) if isinstance(new, Instruction) else None
    return home is None or old.block in home.blocks


class _Worklist:
    """A queue of the instructions of one region, in which none waits twice."""

    def __init__(self, region: Iterable[Instruction]) -> None:
        self._queue = deque(dict.fromkeys(region))
        self._done: set[Instruction] = set()

    def __iter__(self) -> Iterator[Instruction]:
        while self._queue:
            instruction = self._queue.popleft()
            self._done.add(instruction)
            if instruction.parent is not None:
                yield instruction

    def add_again(self, values: Iterable[Value]) -> None:
        """Queue those of `values` that are in the region and have had their turn."""
        for value in values:
            if isinstance(value, Instruction) and value in self._done:
                self._done.remove(value)
                self._queue.append(value)
