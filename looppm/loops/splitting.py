"""Sending edges through a new block: the one edit that canonical form is made of.

    a   b            a   b
     \\ /      ->      \\ /
    target            new
                       |
                     target

No loop appears or vanishes, so dominators and forest are updated in a few steps. The new block
is in the target's loop, unless the edges enter that loop from outside.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.core.errors import ContractError
from looppm.core.host import EdgeSplitting, block_name
from looppm.ir import Block
from looppm.loops.standard import AnyStandard, check_tool


def split_predecessors(
    standard: AnyStandard, sources: Iterable[Any], target: Any, name: str
) -> Any:
    """Send the edges from `sources` to `target` through a new block, and return it.

    If `target` is a header, the edges must be all back edges or all entering edges.
    """
    host, forest, sources = standard.host, standard.loops, list(sources)
    loop = _loop_of_new_block(standard, sources, target)
    block = host.insert_block(standard.function, name, sources, target)
    if not sources:
        host.set_entry(standard.function, block)
    standard.domtree.add_split_block(block, sources, target)
    forest.add_block(block, loop)
    if loop is not None and loop.header == target and isinstance(block, Block):
        latches = [source for source in sources if forest.loop_of(source) is loop]
        if latches:
            block.function.place_block(block, before=latches[-1].next)
    return block


def checked_split(standard: AnyStandard, source: Any, target: Any, name: str, user: str) -> Any:
    """`split_predecessors` for one edge that a user named, which may not exist."""
    check_tool(user, standard, EdgeSplitting)
    edge = " -> ".join(name_stem(standard, block) for block in (source, target))
    if target not in standard.loops.successors(source):
        raise ContractError(f"{user}: there is no edge {edge}; name a block and its successor")
    if not standard.loops.can_redirect_edge(source, target):
        raise ContractError(
            f"{user}: the host cannot move the edge {edge}; "
            "test standard.loops.can_redirect_edge(source, target) first"
        )
    return split_predecessors(standard, [source], target, name)


def name_stem(standard: AnyStandard, block: Any) -> str:
    """The name of `block`, as a stem for the names of new ones."""
    name = block_name(standard.host, standard.function, block)
    return f"bb{name[1:]}" if name.startswith("%") else name


def _loop_of_new_block(standard: AnyStandard, sources: list[Any], target: Any) -> AnyLoop | None:
    reachable = [source for source in sources if source in standard.domtree]
    loop = standard.loops.loop_of(target)
    if loop is None or not reachable:
        return None
    return loop if reachable[0] in loop.blocks else loop.parent
