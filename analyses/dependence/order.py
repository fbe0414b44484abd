"""Which of two accesses comes first within one iteration of the loops around both.

Reverse postorder answers that, once each inner loop is shrunk to its header. If the body has a
cycle that is no loop, because it has several entries, then either may come first.
"""

from looppm.analyses.dependence.accesses import Access
from looppm.analyses.loop_facts import inner_retreating_edges, loop_closed_by
from looppm.analyses.loop_forest.loop import Loop
from looppm.ir import Block


class ExecutionOrder:
    """The order of the code in `loop`."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._positions = {block: position for position, block in enumerate(loop.blocks)}
        self.is_irreducible = not all(
            loop_closed_by(*edge, loop.forest) for edge in inner_retreating_edges(loop)
        )

    def loops_around(self, one: Block, other: Block) -> tuple[Loop, ...]:
        """The loops that hold both blocks, from this one inward."""
        return tuple(loop for loop in self._chain(one) if other in loop.blocks)

    def may_precede(self, first: Access, second: Access) -> bool:
        """Whether `first` may run before `second` while no loop around both starts over."""
        if self.is_irreducible:
            return True
        if first.instruction is second.instruction:
            return second.is_write and not first.is_write
        if first.block is second.block:
            return first.instruction.comes_before(second.instruction)
        depth = len(self.loops_around(first.block, second.block))
        return self._position(first.block, depth) < self._position(second.block, depth)

    def _chain(self, block: Block) -> list[Loop]:
        forest = self._loop.forest
        around = list(forest.tree.ancestors(forest.loop_of(block)))
        return around[around.index(self._loop) :: -1]

    def _position(self, block: Block, depth: int) -> int:
        own_loops = self._chain(block)[depth:]
        return self._positions[own_loops[0].header if own_loops else block]
