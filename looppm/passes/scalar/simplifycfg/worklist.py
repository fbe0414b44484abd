"""What the rewrites of simplifycfg share: the blocks to look at, and where the loops are.

Blocks come in reverse postorder, so one round can follow a chain of edits from top to bottom.
"""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from looppm.analyses import depth_first_search
from looppm.core.remarks import Remarks
from looppm.ir import Block, Function

# Looking at a block with more edges after each edit nearby would take quadratic time.
_MOST_EDGES = 32


class Options(NamedTuple):
    """The settings of the pass."""

    bonus_inst_threshold: int
    keep_loops: bool
    speculate_blocks: bool


class BlockWorklist:
    """Iterating gives the blocks of this round that still exist."""

    def __init__(self, function: Function, remarks: Remarks, options: Options) -> None:
        self.function = function
        self.options = options
        self.headers: set[Block] = set()
        """The targets of back edges, as of the start of the sweep."""
        self.copies_left = 2 * len(function.blocks)
        """Only copying a block can grow the function, so a bound on that makes the pass end."""
        self._remarks = remarks
        self._touched: dict[Block, None] = {}
        self._obstacles: dict[tuple[Block, str], None] = {}
        self._ranks: dict[Block, int] = {}
        self._round: list[Block] = []
        self._is_first_round = False
        self._swept_version: int | None = None

    def __iter__(self) -> Iterator[Block]:
        # An erased block is empty, and this is quicker to ask.
        return filter(attrgetter("last"), self._round)

    def start_sweep(self) -> bool:
        """Erase the unreachable blocks and list the rest, unless the last sweep changed nothing."""
        if self.function.version == self._swept_version:
            return False
        search = depth_first_search(self.function.entry, lambda block: block.successors)
        unreachable = [block for block in self.function.blocks if block not in search.numbers]
        for block in unreachable:
            self._remarks.applied(block, "removed, since nothing leads to it")
        self.function.erase_blocks(unreachable)
        self._round = search.postorder[::-1]
        self._ranks = ranks = {block: rank for rank, block in enumerate(self._round)}
        self.headers = {
            target
            for block in ranks
            for target in block.successors
            if ranks[target] <= ranks[block]
        }
        self._obstacles.clear()
        self._is_first_round, self._swept_version = True, self.function.version
        return True

    def start_round(self) -> bool:
        """Move on to the blocks around the last round's edits, if there are any."""
        if not self._is_first_round:
            self._round = sorted(filter(is_narrow, self.near_edits()), key=self._ranks.__getitem__)
        self._is_first_round, self._touched = False, {}
        return bool(self._round)

    def near_edits(self) -> dict[Block, None]:
        """The blocks to which an edit of this round may have opened a rewrite."""
        nearby = dict(self._touched)
        for block in filter(is_narrow, self._touched):
            nearby.update(dict.fromkeys((*block.predecessors, *block.successors)))
        return nearby

    def is_back_edge(self, source: Block, target: Block) -> bool:
        """Whether an edge from `source` to `target` starts another iteration of a loop."""
        return target in self.headers and self._ranks[target] <= self._ranks[source]

    def add_copy(self, original: Block, copy: Block) -> None:
        """The new block `copy` stands in for `original` on some paths."""
        self.copies_left -= 1
        self._ranks[copy] = self._ranks[original]
        self._touched[copy] = None

    def applying(self, block: Block, what: str, kind: str | None = None) -> None:
        """Report an edit to `block` that is about to happen, while it still has its old edges."""
        self._remarks.applied(block, what, kind=kind)
        self._touched.update(dict.fromkeys((block, *block.predecessors, *block.successors)))

    def declining(self, block: Block, *, because: str) -> None:
        """Remember an obstacle. It is reported only if no later edit removes it."""
        self._obstacles[block, because] = None

    def report_obstacles(self) -> None:
        """Report what the last sweep declined."""
        for block, reason in self._obstacles:
            self._remarks.declined(block, because=reason)


def is_two_way(block: Block) -> bool:
    """Whether `block` ends in a conditional branch to two different blocks."""
    branch = block.last
    return (
        branch is not None and branch.opcode == "br" and branch.blocks[0] is not branch.blocks[-1]
    )


def is_narrow(block: Block) -> bool:
    """Whether `block` has so few edges that they can be searched again and again."""
    return len(block.predecessors) + len(block.successors) <= _MOST_EDGES
