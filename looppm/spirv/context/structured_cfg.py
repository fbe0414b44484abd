"""The structured CFG: which selections and loops each block is in.

A construct starts after its header, so a header is in the construct around its own. It runs up to
the merge block, and unlike a natural loop it has the blocks on the way to a break or a return.

Algorithm: walk from the entry, giving each block the place of the first that leads to it. A header
places its merge block and continue target before the walk goes inside. So a break or a continue
finds its target placed already, and even an unreachable merge block has a place.
"""

from typing import NamedTuple

from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.ir import Block, Function
from looppm.spirv.details import Merge, merge_of


class _Place(NamedTuple):
    construct: Block | None = None
    loop: Block | None = None
    switch: Block | None = None
    depth: int = 0
    is_in_continue: bool = False


_OUTSIDE = _Place()


class StructuredCFG:
    """The constructs of one function. Each is known by its header, and None stands for none."""

    def __init__(self, function: Function) -> None:
        self.merges: dict[Block, Merge] = {}
        """For each header, its merge `block` and its `continue_target`."""
        self._places: dict[Block, _Place] = {}
        pending = [] if function.entry is None else [function.entry]
        self._places.update(dict.fromkeys(pending, _OUTSIDE))
        while pending:
            for block, place in self._places_after(pending.pop()):
                if block not in self._places:
                    self._places[block] = place
                    pending.append(block)

    def containing_construct(self, block: Block) -> Block | None:
        """The innermost construct that `block` is in."""
        return self._place(block).construct

    def containing_loop(self, block: Block) -> Block | None:
        """The innermost loop that `block` is in."""
        return self._place(block).loop

    def containing_switch(self, block: Block) -> Block | None:
        """The innermost switch that `block` is in, unless a loop comes between them."""
        return self._place(block).switch

    def nesting_depth(self, block: Block) -> int:
        """How many constructs `block` is in."""
        return self._place(block).depth

    def is_in_continue_construct(self, block: Block) -> bool:
        """Whether `block` is on the way from some loop's continue target to its back edge."""
        merge = self.merges.get(block)
        return self._place(block).is_in_continue or bool(merge and merge.continue_target is block)

    def _place(self, block: Block) -> _Place:
        if not isinstance(block, Block):
            raise TypeError(f"{block!r} is not a block; get one from context.blocks[id]")
        return self._places.get(block, _OUTSIDE)

    def _places_after(self, block: Block) -> list[tuple[Block, _Place]]:
        """The places that `block` gives to others. Where it gives two, the first counts."""
        place, declared = self._places[block], []
        if merge := merge_of(block):
            self.merges[block] = merge
            declared.append((merge.block, place))
            place = place._replace(construct=block, depth=place.depth + 1)
            if merge.continue_target:
                place = place._replace(loop=block, switch=None)
                declared.append((merge.continue_target, place._replace(is_in_continue=True)))
            elif block.terminator.opcode == "switch":
                place = place._replace(switch=block)
        return declared + [(successor, place) for successor in block.successors]


class StructuredCFGAnalysis(Analysis[StructuredCFG]):
    """How a shader's selections and loops nest. It can change while the edges stay the same."""

    name = "structured-cfg"

    def run(self, function: Function, analyses: AnalysisManager) -> StructuredCFG:
        return StructuredCFG(function)
