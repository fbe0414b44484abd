"""Tools that split edges and blocks, and insert and delete loops, on any host that can edit.

Each tool keeps `standard` and the canonical form right. Given the updater, it also schedules new
loops, reports deleted ones and drops stale results, so the pass has nothing left to tell.
"""

from typing import Any

from looppm.analyses.host_values import phi_inputs, shows_ssa
from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.core.errors import ContractError
from looppm.core.host import BlockSplitting, EdgeEditing, assigned_in
from looppm.ir import BOOLEAN, Block, Instruction
from looppm.ir.values import checked_value
from looppm.loops.obstacles import obstacle_to_deleting
from looppm.loops.splitting import checked_split, name_stem
from looppm.loops.standard import AnyStandard, check_tool
from looppm.loops.synchronize import restore_canonical_form, synchronize
from looppm.loops.updater import LoopUpdater


def split_edge(
    source: Any,
    target: Any,
    standard: AnyStandard,
    updater: LoopUpdater | None = None,
    *,
    name: str = "",
) -> Any:
    """Put a new block on the edge from `source` to `target`, and return it."""
    check_tool("split_edge", standard)
    name = name or f"{name_stem(standard, source)}.{name_stem(standard, target)}"
    block = checked_split(standard, source, target, name, "split_edge")
    if (loop := standard.loops.loop_of(source)) is not None:
        if block not in loop.blocks:
            # The old exit is now entered from outside, and its phis no longer close the loop.
            restore_canonical_form(standard.loops.tree.ancestors(loop), standard)
        if updater is not None:
            updater.invalidate_loop_and_parents(loop)
    return block


def split_block(
    block: Any,
    before: Any,
    standard: AnyStandard,
    updater: LoopUpdater | None = None,
    *,
    name: str = "",
) -> Any:
    """Move the instruction `before`, and all after it, to a new block, and return that.

    If `before` is None, only the branch moves. `block` then jumps to the new block.
    """
    check_tool("split_block", standard, BlockSplitting)
    if before is not None and phi_inputs(standard.host, before) is not None:
        raise ContractError(
            f"split_block cannot move {before!r}: a phi belongs at the start of its block. "
            "Split before an instruction that follows the phis."
        )
    host = standard.host
    if hasattr(host, "can_split_block") and not host.can_split_block(standard.function, block):
        raise ContractError(
            f"split_block cannot split {name_stem(standard, block)}: it is part of a structured "
            "operation, which has no room for another block. Use the tools of its own IR."
        )
    name = name or f"{name_stem(standard, block)}.split"
    rest = host.split_block(standard.function, block, before, name)
    synchronize(standard, [block], updater)
    return rest


def insert_loop(
    source: Any,
    target: Any,
    standard: AnyStandard,
    updater: LoopUpdater | None = None,
    *,
    name: str = "loop",
    condition: Any = None,
) -> AnyLoop:
    """Put an empty loop on the edge from `source` to `target`, and return it.

        source -> name.ph -> name -> name.latch -> name.exit -> target
                               ^---------'

    It repeats while `condition` holds. Without one it never does, so the program means the same.
    """
    check_tool("insert_loop", standard, EdgeEditing)
    check_condition(condition, source, standard, "insert_loop")
    host, function = standard.host, standard.function
    if isinstance(source, Block) and (
        reason := function.dialect.structure.obstacle_to_reshaping(function)
    ):
        raise ContractError(f"insert_loop cannot add a loop to {function!r}: {reason}")
    if source not in standard.domtree:
        raise ContractError(
            f"insert_loop: {name_stem(standard, source)} is unreachable, so no loop can follow it; "
            "pick an edge whose source is in standard.domtree"
        )
    exit = checked_split(standard, source, target, f"{name}.exit", "insert_loop")
    latch = host.insert_block(function, f"{name}.latch", [source], exit)
    header = host.insert_block(function, name, [source], latch)
    host.insert_block(function, f"{name}.ph", [source], header)
    host.add_edge(function, latch, header, condition)
    synchronize(standard, [source], updater)
    loop = standard.loops.loop_of(header)
    assert loop is not None
    return loop


def delete_loop(
    loop: AnyLoop, standard: AnyStandard, updater: LoopUpdater | None = None, *, exit: Any = None
) -> None:
    """Make the preheader jump straight to the exit, and delete the loop with all that is in it."""
    check_tool("delete_loop", standard, EdgeEditing)
    if reason := obstacle_to_deleting(loop, exit):
        raise ContractError(
            f"cannot delete loop {loop.name}: {reason}. Ask obstacle_to_deleting(loop) first."
        )
    exiting, exit = next(edge for edge in loop.exit_edges if exit is None or edge[1] == exit)
    preheader = loop.preheader
    redirect_edge_like(standard, preheader, loop.header, exit, model=exiting)
    synchronize(standard, [preheader], updater, remove_unreachable=True)


def check_condition(condition: Any, block: Any, standard: AnyStandard, tool: str) -> None:
    """In SSA form, refuse a condition that cannot be tested at the end of `block`."""
    if condition is None or not shows_ssa(standard.host):
        return
    if not isinstance(block, Block):
        _check_host_condition(condition, block, standard, tool)
        return
    if checked_value(condition).type != BOOLEAN:
        raise ContractError(f"{tool} needs an i1 as its condition, but got an {condition.type}")
    if isinstance(condition, Instruction) and not standard.domtree.dominates(
        condition.block, block
    ):
        raise ContractError(
            f"{tool} would test {condition!r} at the end of {block!r}, before it is computed in "
            f"{condition.block!r}. Compute it in {block!r}, or before."
        )


def _check_host_condition(condition: Any, block: Any, standard: AnyStandard, tool: str) -> None:
    for home in standard.domtree.graph.successors:
        is_home = condition in assigned_in(standard.host, standard.function, home)
        if is_home and not standard.domtree.dominates(home, block):
            here, there = name_stem(standard, block), name_stem(standard, home)
            raise ContractError(
                f"{tool} would test {condition!r} at the end of {here}, before it is computed in "
                f"{there}. Compute it in {here}, or before."
            )


def redirect_edge_like(standard: AnyStandard, source: Any, old: Any, new: Any, model: Any) -> None:
    """Redirect an edge, giving it the values of the edge from `model` to `new`, if any."""
    if hasattr(standard.host, "redirect_edge_like"):
        standard.host.redirect_edge_like(standard.function, source, old, new, model)
    else:
        standard.host.redirect_edge(standard.function, source, old, new)
