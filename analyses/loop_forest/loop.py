"""Natural loops.

A *back edge* is one whose target, the *header*, dominates its source, a *latch*. The loop of a
header is every block that reaches a latch without passing the header. A cycle with two entries
has no header, so it is not a loop.

A loop stores only the blocks that are in none of its children, because listing all of them in
every loop would take quadratic space on a deep nest. Questions about edges go to the host.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeAlias

from looppm.analyses.orders import depth_first_search
from looppm.analyses.type_variables import BlockT, FunctionT, MaybeNone
from looppm.core.errors import ContractError
from looppm.core.host import block_name

if TYPE_CHECKING:
    from looppm.analyses.loop_forest.forest import LoopForest


class Loop(Generic[FunctionT, BlockT]):
    """One loop of a forest. It keeps its identity while passes edit it.

    Once removed from the forest it still answers `name`, `function` and `is_deleted`.

    To a type checker, a plain `Loop` is one of `looppm.ir`. On your own IR, give the types of its
    functions and blocks, as in `Loop[MyFunction, str]`.
    """

    __slots__ = (
        "_blocks",
        "_deletion",
        "_forest",
        "_header",
        "_own_blocks",
        "function",
        "is_deleted",
        "marks",
    )

    def __init__(self, forest: LoopForest[FunctionT, BlockT], header: BlockT) -> None:
        self.function: FunctionT = forest.function
        """The function it is in."""
        self.is_deleted = False
        """Whether it has been removed from the forest."""
        self.marks: set[str] = set()
        """Words that passes leave on it, to recognize their own output. They go with the forest."""
        self._forest: LoopForest[FunctionT, BlockT] = forest
        self._header = header
        self._own_blocks: dict[BlockT, None] = {}
        self._blocks = LoopBlocks(self)
        self._deletion: tuple[str, str] | None = None
        """Its last name, and who removed it."""

    @property
    def name(self) -> str:
        """The name of its header."""
        if self._deletion is not None:
            return self._deletion[0]
        return block_name(self._forest.host, self.function, self._header)

    @property
    def forest(self) -> LoopForest[FunctionT, BlockT]:
        """The forest it belongs to."""
        if self._deletion is not None:
            raise self._deleted_error()
        return self._forest

    def _deleted_error(self) -> ContractError:
        assert self._deletion is not None
        name, remover = self._deletion
        return ContractError(
            f"loop {name} was deleted by {remover}, so it has no blocks or relatives any more. "
            "Read what you need before deleting a loop, or test loop.is_deleted first."
        )

    def __repr__(self) -> str:
        return f"<deleted loop {self.name}>" if self.is_deleted else f"<loop {self.name}>"

    # Its place in the forest

    @property
    def parent(self) -> Loop[FunctionT, BlockT] | None:
        """The innermost other loop that contains it."""
        return self.forest.tree.parents[self]

    @property
    def children(self) -> tuple[Loop[FunctionT, BlockT], ...]:
        """The loops directly inside it, in the order they are visited."""
        return tuple(self.forest.tree.children(self))

    @property
    def depth(self) -> int:
        """How many loops it is in, counting itself: 1 for a top-level loop."""
        return self.forest.tree.depth(self)

    @property
    def outermost(self) -> Loop[FunctionT, BlockT]:
        """The top-level loop that contains it, which may be itself."""
        *_, outermost = self.forest.tree.ancestors(self)
        return outermost

    def contains(self, other: Loop[FunctionT, BlockT] | None) -> bool:
        """Whether `other` is this loop or is inside it."""
        return other is self or (
            other is not None
            and other.forest is self.forest
            and self._forest.tree.is_ancestor(self, other)
        )

    def preorder(self) -> list[Loop[FunctionT, BlockT]]:
        """This loop and all those inside it, each before its children."""
        return list(self.forest.tree.preorder(self))

    # Its blocks

    @property
    def header(self) -> BlockT:
        """The block through which control enters."""
        if self._deletion is not None:
            raise self._deleted_error()
        return self._header

    @property
    def blocks(self) -> LoopBlocks[BlockT]:
        """All its blocks, those of inner loops included: the header, then reverse postorder."""
        if self._deletion is not None:
            raise self._deleted_error()
        return self._blocks

    @property
    def own_blocks(self) -> Collection[BlockT]:
        """Its blocks that are in no inner loop."""
        if self._deletion is not None:
            raise self._deleted_error()
        return self._own_blocks.keys()

    @property
    def latches(self) -> list[BlockT]:
        """The blocks of the loop that branch back to the header."""
        return list(filter(self.blocks.__contains__, self._forest.predecessors(self._header)))

    @property
    def latch(self) -> BlockT | MaybeNone:
        """The only latch, or None if there are several."""
        latches = self.latches
        return latches[0] if len(latches) == 1 else None

    @property
    def entering_blocks(self) -> list[BlockT]:
        """The blocks outside the loop that branch to the header."""
        blocks = self.blocks
        return [block for block in self._forest.predecessors(self._header) if block not in blocks]

    @property
    def preheader(self) -> BlockT | MaybeNone:
        """The only entering block, if all it does next is enter the loop; otherwise None.

        Code put there runs once, exactly when the loop is about to start.
        """
        forest, entering = self._forest, self.entering_blocks
        if len(entering) != 1 or len(forest.successors(entering[0])) != 1:
            return None
        if entering[0] not in forest.graph.successors:
            return None  # The loop starts at the entry, and this block never runs.
        has_room = forest.can_redirect_edge(entering[0], self._header) or self.operation is not None
        return entering[0] if has_room else None

    @property
    def operation(self) -> Any:
        """The structured operation that the loop is, such as an `scf.for`; otherwise None."""
        host = self._forest.host
        if not hasattr(host, "loop_operation"):
            return None
        return host.loop_operation(self.function, self._header)

    @property
    def exit_edges(self) -> list[tuple[BlockT, BlockT]]:
        """Each pair of a block in the loop and a successor of it outside."""
        blocks, successors = dict.fromkeys(self.blocks), self._forest.host.successors
        edges = {
            (block, successor): None
            for block in blocks
            for successor in successors(self.function, block)
            if successor not in blocks
        }
        return list(edges)

    @property
    def exiting_blocks(self) -> list[BlockT]:
        """The blocks of the loop that have a successor outside it."""
        return list({exiting: None for exiting, _ in self.exit_edges})

    @property
    def exit_blocks(self) -> list[BlockT]:
        """The blocks outside the loop that have a predecessor in it."""
        return list({exit: None for _, exit in self.exit_edges})

    def is_dedicated_exit(self, exit: BlockT) -> bool:
        """Whether `exit` is entered from this loop only."""
        return all(map(self.blocks.__contains__, self._forest._sources_of(exit)))

    @property
    def is_simplified(self) -> bool:
        """Whether it has a preheader, one latch and only dedicated exits."""
        return (
            self.preheader is not None
            and self.latch is not None
            and all(map(self.is_dedicated_exit, self.exit_blocks))
        )


AnyLoop: TypeAlias = Loop[Any, Any]
"""A loop of any host."""


class LoopBlocks(Collection[BlockT]):
    """A live, read-only view of a loop's blocks. `in` is fast; iterating walks the loop."""

    __slots__ = ("_loop",)

    def __init__(self, loop: Loop[Any, BlockT]) -> None:
        self._loop = loop

    def __contains__(self, block: Any) -> bool:
        loop = self._loop
        if block in loop._own_blocks:
            return True
        innermost = loop.forest._innermost.get(block)
        return innermost is not None and loop._forest.tree.is_ancestor(loop, innermost)

    def __len__(self) -> int:
        return sum(len(loop._own_blocks) for loop in self._loop.preorder())

    def __iter__(self) -> Iterator[BlockT]:
        loop = self._loop
        members = {block: None for inner in loop.preorder() for block in inner._own_blocks}
        if len(members) == 1 and loop._header in members:
            return iter(members)
        successors = partial(loop._forest.host.successors, loop.function)
        search = depth_first_search(
            loop._header, lambda block: filter(members.__contains__, successors(block))
        )
        # In the middle of an edit, some members may be cut off from the header.
        return iter(dict.fromkeys(reversed(search.postorder)) | members)

    def __repr__(self) -> str:
        return f"<blocks of loop {self._loop.name}: {list(self)}>"
