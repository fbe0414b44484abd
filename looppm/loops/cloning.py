"""Tools that copy a loop: peel, version and clone. They work on any host that can copy blocks.

Each makes one copy of the loop's blocks, and they differ only in how they connect it. The rest is
`synchronize`'s work: it finds the copied loops, repairs the canonical form and tells the updater.
A copy starts with the `marks` of its original, so mark a loop first to keep a pass off both.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic

from looppm.analyses import Loop
from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.analyses.type_variables import BlockT, FunctionT
from looppm.core.errors import ContractError
from looppm.core.host import BlockCopying
from looppm.ir import Block
from looppm.ir.cloning import drop_stale_entries
from looppm.loops.editing import check_condition, redirect_edge_like
from looppm.loops.obstacles import obstacle_to_cloning, obstacle_to_copying
from looppm.loops.splitting import name_stem, split_predecessors
from looppm.loops.standard import AnyStandard, check_tool
from looppm.loops.synchronize import synchronize
from looppm.loops.updater import LoopUpdater


@dataclass(frozen=True)
class LoopCopy(Generic[FunctionT, BlockT]):
    """A copy of a loop."""

    loop: Loop[FunctionT, BlockT]
    copies: Mapping[Any, Any]
    """The copy of each block and, on the SSA core, of each instruction."""


def peel_loop(
    loop: AnyLoop,
    standard: AnyStandard,
    updater: LoopUpdater | None = None,
    *,
    suffix: str = ".peel",
) -> Mapping[Any, Any]:
    """Run the first iteration before the loop, and return the copy of each block.

        preheader -> header.peel ... latch.peel -> header ... latch
                                                     ^-----------'

    The copy keeps all the exits, so this is right whatever the trip count.
    """
    _check(loop, standard, "peel_loop")
    _close(loop, standard)
    host, function = standard.host, standard.function
    preheader, header = loop.preheader, loop.header
    copying = _Copying(loop, standard, suffix)
    copies = copying.copies
    host.redirect_edge(function, preheader, header, copies[header])
    for latch in loop.latches:
        host.redirect_edge(function, copies[latch], copies[header], header)
    copying.finish(preheader, updater)
    return copies


def version_loop(
    loop: Loop[FunctionT, BlockT],
    condition: Any,
    standard: AnyStandard,
    updater: LoopUpdater | None = None,
    *,
    suffix: str = ".version",
) -> LoopCopy[FunctionT, BlockT]:
    """Run a copy of the loop if `condition` holds, and the original if not.

    `condition` must be available at the end of the preheader. The copy is yours to specialize.
    """
    _check(loop, standard, "version_loop")
    preheader = loop.preheader
    check_condition(condition, preheader, standard, "version_loop")
    _close(loop, standard)
    copying = _Copying(loop, standard, suffix)
    standard.host.add_edge(standard.function, preheader, copying.copies[loop.header], condition)
    copying.finish(preheader, updater)
    return copying.result()


def clone_loop(
    loop: Loop[FunctionT, BlockT],
    standard: AnyStandard,
    updater: LoopUpdater | None = None,
    *,
    suffix: str = ".clone",
) -> LoopCopy[FunctionT, BlockT]:
    """Run a copy of the loop first. However that is left, the original then starts afresh.

    The work is now done twice. It is for you to divide it, as loop distribution does.
    Memory is not restored. Without SSA, neither are variables, so `obstacle_to_cloning` refuses a
    loop that assigns one whose earlier value may still be read.
    """
    check_tool("clone_loop", standard, BlockCopying)
    if reason := obstacle_to_cloning(loop):
        raise ContractError(
            f"cannot clone loop {loop.name}: {reason}. Ask obstacle_to_cloning(loop) first."
        )
    host, function, exit_edges = standard.host, standard.function, loop.exit_edges
    first, header = loop.preheader, loop.header
    second = split_predecessors(
        standard, [first], header, f"{name_stem(standard, header)}.preheader"
    )
    copying = _Copying(loop, standard, suffix, leading=[second])
    for exiting, exit in exit_edges:
        redirect_edge_like(standard, copying.copies[exiting], exit, second, model=first)
    host.redirect_edge(function, first, second, copying.copies[second])
    copying.finish(first, updater)
    return copying.result()


def _check(loop: AnyLoop, standard: AnyStandard, tool: str) -> None:
    check_tool(tool, standard, BlockCopying)
    if reason := obstacle_to_copying(loop):
        raise ContractError(
            f"{tool} cannot copy loop {loop.name}: {reason}. Ask obstacle_to_copying(loop) first."
        )


def _close(loop: AnyLoop, standard: AnyStandard) -> None:
    """A loop pass finds its loop closed, but a function pass may not."""
    if hasattr(standard.host, "close_loops"):
        standard.host.close_loops(loop.preorder()[::-1], standard)


class _Copying:
    """A copy that has been made, and is waiting to be connected."""

    def __init__(
        self, loop: AnyLoop, standard: AnyStandard, suffix: str, leading: list[Any] | None = None
    ) -> None:
        self._loop = loop
        self._standard = standard
        self._blocks = [*(leading or ()), *loop.blocks]
        self.copies: Mapping[Any, Any] = standard.host.copy_blocks(
            standard.function, self._blocks, suffix
        )

    def finish(self, edited: Any, updater: LoopUpdater | None) -> None:
        standard = self._standard
        if isinstance(edited, Block):
            drop_stale_entries([self.copies[block] for block in self._blocks])
        originals = {self.copies[each.header]: each for each in self._loop.preorder()}
        for copy in synchronize(standard, [edited], updater).added:
            if copy.header in originals:
                copy.marks.update(originals[copy.header].marks)

    def result(self) -> LoopCopy[Any, Any]:
        loop = self._standard.loops.loop_of(self.copies[self._loop.header])
        assert loop is not None
        return LoopCopy(loop, self.copies)
