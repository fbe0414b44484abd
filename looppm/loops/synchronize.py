"""Bringing everything up to date after the CFG was edited. Every editing tool ends here.

1. The dominator tree works out which edges changed, and which blocks came and went.
2. The forest follows it, and reports the loops that appeared, vanished or moved.
3. The canonical form of those loops is restored.
4. The updater, if there is one, drops stale results and schedules the new loops.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.analyses.loop_forest.update import ForestChange
from looppm.core.host import EdgeSplitting, missing_methods
from looppm.ir import Function
from looppm.loops.simplify import simplify_loop
from looppm.loops.standard import AnyStandard

if TYPE_CHECKING:
    from looppm.loops.updater import LoopUpdater


def synchronize(
    standard: AnyStandard,
    edited: Iterable[Any] | None = None,
    updater: LoopUpdater | None = None,
    *,
    remove_unreachable: bool = False,
) -> ForestChange:
    """Catch up with edits to the successors of the `edited` blocks, or of any blocks if None.

    With `remove_unreachable`, the host is asked to delete the blocks that the edit cut off, and
    the unreachable ones that branch to them. If it cannot show those, nothing is deleted.
    """
    domtree, forest = standard.domtree, standard.loops
    graph_change = domtree.resynchronize() if edited is None else domtree.update(edited)
    if updater is None:
        change = forest.update(domtree, graph_change)
    else:
        root = updater.fixed_root
        change = forest.update(domtree, graph_change, updater.mark_loop_as_deleted, root)
    if remove_unreachable and graph_change.removed:
        _remove_blocks(list(graph_change.removed), standard)
    affected = [*change.added, *change.edited, *change.moved]
    affected += _loops_beside(graph_change.touched, standard)
    if change.intact and edited is not None and hasattr(standard.host, "close_blocks"):
        # An intact loop is as simple as it was, and may be far larger than the edit.
        restore_canonical_form([loop for loop in affected if loop is not change.intact], standard)
        standard.host.close_blocks(change.blocks, standard)
    else:
        restore_canonical_form(affected, standard)
    if isinstance(standard.function, Function):
        for loop in change.added:  # A copy would otherwise share the identifier of its original.
            standard.function.dialect.edit_loop_hints(loop.latches, {}, ())
    if updater is not None:
        _report(change, updater)
    return change


def _report(change: ForestChange, updater: LoopUpdater) -> None:
    """Make the calls that a pass would have made, had it done the edit by hand."""
    updater.mark_loop_nest_changed()
    parents = {loop.parent for loop in change.edited}
    for loop in change.edited:
        if loop not in parents:
            updater.invalidate_loop_and_parents(loop)
    added = set(change.added)
    outermost = [loop for loop in change.added if loop.parent not in added]
    if change.moved or not updater.can_add(outermost):
        updater.reschedule(change)
        return
    if any(loop.parent is updater.current for loop in outermost):
        updater.add_child_loops([loop for loop in updater.current.children if loop in added])
    if siblings := [loop for loop in outermost if loop.parent is not updater.current]:
        updater.add_sibling_loops(siblings)


def restore_canonical_form(loops: Iterable[AnyLoop], standard: AnyStandard) -> None:
    """Simplify and close `loops`, as far as the host allows. `standard` must be up to date."""
    inner_first = sorted(dict.fromkeys(loops), key=standard.loops.tree.ranks.__getitem__)[::-1]
    if not missing_methods(standard.host, EdgeSplitting):
        for loop in inner_first:
            simplify_loop(loop, standard)
    if hasattr(standard.host, "close_loops"):
        standard.host.close_loops(inner_first, standard)


def _loops_beside(blocks: Iterable[Any], standard: AnyStandard) -> list[AnyLoop]:
    """The loops that have one of `blocks` as an exit or a preheader, which it may be no longer."""
    graph, forest = standard.domtree.graph, standard.loops
    found: dict[AnyLoop, None] = {}
    for block in blocks:
        for neighbor in (*graph.predecessors[block], *graph.successors[block]):
            for loop in forest.tree.ancestors(forest.loop_of(neighbor)):
                if loop in found or block in loop.blocks:
                    break
                found[loop] = None
    return list(found)


def _remove_blocks(cut_off: list[Any], standard: AnyStandard) -> None:
    """Delete them with the blocks that were unreachable all along and would branch to nothing."""
    predecessors = _predecessor_lookup(cut_off, standard)
    if predecessors is None:
        return  # A block that we cannot see may branch to them, so they stay, unreachable.
    blocks, seen = list(cut_off), set(cut_off)
    for block in blocks:
        newcomers = [source for source in predecessors(block) if source not in seen]
        seen.update(newcomers)
        blocks += newcomers
    standard.host.remove_blocks(standard.function, blocks)


def _predecessor_lookup(
    cut_off: list[Any], standard: AnyStandard
) -> Callable[[Any], Iterable[Any]] | None:
    """What gives the other unreachable predecessors of a block, each once, if they can be known."""
    host, function = standard.host, standard.function
    if hasattr(host, "predecessors"):
        return standard.loops.predecessors
    sources: defaultdict[Any, list[Any]] = defaultdict(list)
    if hasattr(host, "blocks"):
        for block in host.blocks(function):
            if block not in standard.domtree:
                for target in dict.fromkeys(host.successors(function, block)):
                    sources[target].append(block)
        return sources.__getitem__
    known = {*standard.domtree.graph.successors, *cut_off}
    has_no_others = isinstance(function, Mapping) and function.keys() == known
    return sources.__getitem__ if has_no_others else None
