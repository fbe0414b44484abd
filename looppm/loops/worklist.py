"""The worklist of loops: a stack without duplicates.

Loops are visited inner first, so that an outer loop is optimized knowing what became of its
insides, and siblings in program order, so that definitions are simplified before their uses.

Invariant: a loop lies below every loop inside it that is also on the stack. Being a stack is what
lets passes add loops: whatever is pushed runs next, before the parent that waits underneath.
"""

from collections.abc import Iterable, Iterator

from looppm.analyses import Loop, LoopForest
from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.analyses.type_variables import BlockT, FunctionT


def in_visit_order(
    forest: LoopForest[FunctionT, BlockT], roots: Iterable[Loop[FunctionT, BlockT]]
) -> list[Loop[FunctionT, BlockT]]:
    """`roots` and all the loops inside them: first root first, children before their parent."""
    order, stack = [], list(roots)
    while stack:
        loop = stack.pop()
        order.append(loop)
        stack += forest.tree.children(loop)
    return order[::-1]


class Worklist:
    """The loops still to be visited. Iterating gives them in the order they would be popped."""

    def __init__(self) -> None:
        self._stack: dict[AnyLoop, None] = {}

    def push(self, loop: AnyLoop) -> None:
        """Make `loop` the next to be visited, moving it if it is there already."""
        self._stack.pop(loop, None)
        self._stack[loop] = None

    def pop(self) -> AnyLoop:
        """Take the next loop."""
        return self._stack.popitem()[0]

    def discard(self, loop: AnyLoop) -> None:
        """Make sure that `loop` is not visited."""
        self._stack.pop(loop, None)

    def __contains__(self, loop: AnyLoop) -> bool:
        return loop in self._stack

    def __iter__(self) -> Iterator[AnyLoop]:
        return reversed(self._stack)

    def __len__(self) -> int:
        return len(self._stack)
