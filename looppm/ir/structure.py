"""The questions about the shape of the CFG that a dialect answers, reached as `dialect.structure`.

LLVM IR allows any graph. An IR with *structured* control flow marks where each `if` and each loop
ends, and allows only the edges that respect those marks. A few edits can keep the marks right, and
each of those has a question here. Any other edit must ask `obstacle_to_reshaping` first.

The base class has no marks, and allows everything.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from looppm.ir.block import Block

if TYPE_CHECKING:
    from looppm.ir.dialect import Dialect
    from looppm.ir.function import Function


class Structure:
    """What one dialect demands of the CFG, reached as `dialect.structure`.

    Structured control flow, as in SPIR-V, marks where each `if` and each loop ends. An edit of
    edges that has no question of its own here must ask `obstacle_to_reshaping` first.
    """

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def obstacle_to_reshaping(self, function: Function) -> str | None:
        """Say why edges may not be edited at will, or return None."""
        return None

    # Edits to one block

    def can_reroute(self, sources: Collection[Block], target: Block) -> bool:
        """Whether the edges from `sources` to `target` may all go through one new block."""
        return all(self._dialect.can_redirect_edge(source, target) for source in sources)

    def can_jump_instead(self, block: Block, target: Block) -> bool:
        """Whether the branch or switch that ends `block` may become a jump to `target`."""
        return True

    def can_append(self, block: Block, predecessor: Block) -> bool:
        """Whether `block` may become part of its only `predecessor`, which just jumps to it."""
        return True

    def can_bypass(self, source: Block, block: Block) -> bool:
        """Whether the edges from `source` may skip `block`, which only jumps on."""
        return self._dialect.can_redirect_edge(source, block)

    def note_inserted(self, block: Block) -> None:
        """The new `block` has taken over some of the edges to its one successor."""

    def note_split(self, block: Block, rest: Block) -> None:
        """The end of `block` has moved to the new block `rest`, to which it now jumps."""

    def note_appending(self, block: Block, predecessor: Block) -> None:
        """`block` is about to become the end of `predecessor`."""

    def has_needless_mark(self, block: Block) -> bool:
        """Whether `block` is marked as the start of a construct that nothing needs any more."""
        return False

    def unmark(self, block: Block) -> None:
        """Let `block` start no construct: its mark is needless, or its loop is being flattened."""

    # Loops

    def ways_out(self, header: Block, exits: Collection[Block]) -> list[Block]:
        """The blocks, from `exits` on, that are part of the iteration which leaves a loop.

        They lead to a `break` or a `return`, so the natural loop does not have them. But threads
        that left in other iterations are not there yet, as a convergent operation can tell.
        """
        return []

    def obstacle_to_skipping(self, header: Block, exit: Block) -> str | None:
        """Say why control may not go to `exit` in place of the loop of `header`, or return None."""
        return None

    def obstacle_to_flattening(
        self, header: Block, exits: Sequence[tuple[Block, Block]], decided: Collection[Block]
    ) -> str | None:
        """Say why the body of a loop may not become straight code, or return None.

        `exits` are the edges that leave the loop. The `decided` blocks are going to end in jumps.
        """
        return None


def has_convergent_operation(blocks: Iterable[Block]) -> bool:
    """Whether any of `blocks` may do something that depends on which threads run it together."""
    code = (instruction for block in blocks for instruction in block)
    # A terminator without targets, such as a `discard`, ends each thread by itself.
    return any(each.effects.is_convergent and (each.next or each.blocks) for each in code)
