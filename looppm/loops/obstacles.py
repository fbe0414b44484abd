"""What stops the editing tools. Each function gives a reason, or None if nothing does.

Edges are the easy part. In SSA form a copy assigns new values, so the code after a loop must get
them through its exits, and must not need them if the loop is deleted. Without SSA a copy assigns
the same variables as the original, which is right unless both are to run in full.

Where a host's answers leave open what its edges carry, a trial copy settles it, and is removed.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from looppm.analyses import Assignments, known_blocks
from looppm.analyses.host_values import has_phis, may_be_phi, phi_inputs, shows_ssa, spelled
from looppm.analyses.loop_facts import obstacle_to_reshaping
from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.core.host import BlockCopying, InstructionAccess, assigned_in, missing_methods

_STRUCTURED = (
    "it is one structured operation, whose edges are fixed; edit loop.operation with the tools of "
    "its own IR, and then call updater.sync()"
)


def obstacle_to_copying(loop: AnyLoop) -> str | None:
    """Say what stops `peel_loop` and `version_loop`, or return None."""
    return _obstacle_to_copying_blocks(loop) or _obstacle_to_merging_values(loop)


def obstacle_to_cloning(loop: AnyLoop) -> str | None:
    """Say what stops `clone_loop`, or return None."""
    if reason := _obstacle_to_copying_blocks(loop):
        return reason
    exit_edges = loop.exit_edges
    if not exit_edges or not all(loop.forest.can_redirect_edge(*edge) for edge in exit_edges):
        return "it has no exit, or one that is fixed"
    return _obstacle_to_redirecting(loop, loop.exit_blocks) or _obstacle_to_restarting(loop)


def obstacle_to_deleting(loop: AnyLoop, exit: Any = None) -> str | None:
    """Say what stops `delete_loop`, or return None. Whether its work matters is your call."""
    if loop.operation is not None:
        return _STRUCTURED
    exits = loop.exit_blocks
    if loop.preheader is None:
        return "it has no preheader"
    if not exits:
        return "it never exits"
    if exit is None and len(exits) > 1:
        return f"it has {len(exits)} exit blocks, and none was chosen with exit="
    if exit is not None and exit not in exits:
        return f"{exit!r} is not one of its exit blocks"
    exit = exits[0] if exit is None else exit
    forest = loop.forest
    exiting = [source for source, target in loop.exit_edges if target == exit]
    if not all(forest.can_redirect_edge(source, exit) for source in exiting):
        return "its exit cannot be entered by a plain jump"
    if hasattr(forest.host, "obstacle_to_bypassing"):
        reason: str | None = forest.host.obstacle_to_bypassing(loop, exit)
        return reason
    return (
        _result_used_afterward(loop)
        or _obstacle_to_redirecting(loop, [exit])
        or _obstacle_to_choosing_edge(loop, exiting, exit)
        or _result_passed_to_exit(loop, exiting[0], exit)
    )


# Copying


def _obstacle_to_copying_blocks(loop: AnyLoop) -> str | None:
    forest = loop.forest
    if loop.operation is not None:
        return _STRUCTURED
    if reason := obstacle_to_reshaping(loop):
        return reason
    if loop.preheader is None:
        return "it has no preheader"
    if not all(forest.can_redirect_edge(latch, loop.header) for latch in loop.latches):
        return "one of its back edges cannot be moved"
    if hasattr(forest.host, "obstacle_to_copying"):
        reason = forest.host.obstacle_to_copying(loop.function, list(loop.blocks))
    return reason


def _obstacle_to_merging_values(loop: AnyLoop) -> str | None:
    """The code after the loop must get the value of whichever copy ran."""
    host = loop.forest.host
    if hasattr(host, "close_loops") or not _may_rename(host):
        return None
    reads = [
        read
        for read in _reads_outside(loop, loop.forest.graph.successors)
        if not _is_on_exit_edges(loop, read)
    ]
    exits = set(loop.exit_blocks)
    if shows_ssa(host):
        for read in reads:
            is_doubtful = not hasattr(host, "phi_inputs") and may_be_phi(host, read.instruction)
            if not is_doubtful or read.block not in exits:
                return _not_closed(read)
    if not reads or missing_methods(host, BlockCopying):
        return None
    # The host does not say whether these are phis. If they are, a copy adds its values to them.
    with _trial_copy(loop) as copies:
        copied = set(_assigned(loop, copies.values()))
        for read in reads:
            reader = list(host.instructions(loop.function, read.block))[read.position]
            if len(copied.intersection(host.operands(reader))) < len(read.values):
                return _not_closed(read)
    return None


def _obstacle_to_restarting(loop: AnyLoop) -> str | None:
    """The original must not find what the copy has left in their common variables."""
    host = loop.forest.host
    if getattr(host, "is_ssa", False) or missing_methods(host, InstructionAccess):
        return None
    assignments = Assignments(loop.forest.graph)
    variables = _assigned(loop, loop.blocks)
    carried = [each for each in variables if assignments.is_live_into(each, loop.header)]
    if carried and _may_rename(host) and not missing_methods(host, BlockCopying):
        with _trial_copy(loop) as copies:
            copied = _assigned(loop, copies.values())
        carried = [each for each in carried if each in copied]
    if not carried:
        return None
    return (
        f"a copy would overwrite the value that {carried[0]} has before the loop, "
        "so the original could not start afresh"
    )


def _may_rename(host: Any) -> bool:
    """Whether copies may assign new values. A host with phis need not have set `is_ssa`."""
    signs = ("redirect_edge_like", "phi_inputs", "block_arguments")
    has_sign = any(hasattr(host, name) for name in signs)
    return shows_ssa(host) or (has_sign and not missing_methods(host, InstructionAccess))


@contextmanager
def _trial_copy(loop: AnyLoop) -> Iterator[dict[Any, Any]]:
    """Make a copy that nothing enters, give the copy of each block, and remove them again."""
    host, blocks = loop.forest.host, list(loop.blocks)
    copy_of = host.copy_blocks(loop.function, blocks, ".trial")
    copies = {block: copy_of[block] for block in blocks}
    try:
        yield copies
    finally:
        host.remove_blocks(loop.function, list(copies.values()))


# Deleting


def _result_used_afterward(loop: AnyLoop) -> str | None:
    """In SSA form, deleting a definition that is still used would leave the IR malformed."""
    host = loop.forest.host
    if not _may_rename(host):
        return None
    outside = [block for block in known_blocks(host, loop.function) if block not in loop.blocks]
    surviving = _assigned(loop, outside)
    for read in _reads_outside(loop, outside):
        if lost := [value for value in read.values if value not in surviving]:
            return f"{spelled(lost[0])} is computed in it and used after it"
    return None


def _result_passed_to_exit(loop: AnyLoop, exiting: Any, exit: Any) -> str | None:
    """A branch lists its operands together. To see those of one edge, give them to a plain jump."""
    host, function = loop.forest.host, loop.function
    if not _may_rename(host) or not _has_arguments(loop, exit):
        return None
    if missing_methods(host, BlockCopying) or _obstacle_to_copying_blocks(loop):
        return "its exit has arguments, which may be computed in it"
    with _trial_copy(loop) as copies:
        header = copies[loop.header]
        jump = host.insert_block(function, "trial", [copies[loop.latches[0]]], header)
        copies[jump] = jump  # It is removed with them.
        host.redirect_edge_like(function, jump, header, exit, exiting)
        reads = list(_reads_outside(loop, [jump]))
    return f"{spelled(reads[0].values[0])} is computed in it and used after it" if reads else None


def _obstacle_to_redirecting(loop: AnyLoop, exits: list[Any]) -> str | None:
    """`redirect_edge` alone would hand the values meant for one block to another."""
    host = loop.forest.host
    if hasattr(host, "redirect_edge_like") or missing_methods(host, InstructionAccess):
        return None
    for block in (loop.header, *exits):
        code = host.instructions(loop.function, block)
        if _has_arguments(loop, block) or any(phi_inputs(host, each) for each in code):
            return "its edges carry values, and the host has no redirect_edge_like"
    return None


def _obstacle_to_choosing_edge(loop: AnyLoop, exiting: list[Any], exit: Any) -> str | None:
    """The preheader takes the place of all the edges to `exit`, so they must carry the same."""
    host = loop.forest.host
    edges = sum(loop.forest.successors(source).count(exit) for source in exiting)
    if edges == 1 or not _may_rename(host):
        return None
    if _has_arguments(loop, exit):
        return "the arguments of its exit may depend on which way it is left"
    for instruction in host.instructions(loop.function, exit):
        if (inputs := phi_inputs(host, instruction)) is not None:
            if len({inputs[source] for source in exiting}) > 1:
                return f"{spelled(instruction)} depends on which way it is left"
        elif len(exiting) > 1 and has_phis(host) and may_be_phi(host, instruction):
            return f"{spelled(instruction)} may be a phi that depends on which way it is left"
    return None


def _has_arguments(loop: AnyLoop, block: Any) -> bool:
    host = loop.forest.host
    return hasattr(host, "block_arguments") and bool([*host.block_arguments(loop.function, block)])


# The values that leave a loop


class _Read(NamedTuple):
    """An instruction outside a loop, and the values of the loop that it reads."""

    block: Any
    position: int
    instruction: Any
    values: list[Hashable]


def _assigned(loop: AnyLoop, blocks: Iterable[Any]) -> Collection[Hashable]:
    host = loop.forest.host
    return {value: None for block in blocks for value in assigned_in(host, loop.function, block)}


def _reads_outside(loop: AnyLoop, blocks: Iterable[Any]) -> Iterator[_Read]:
    host, defined = loop.forest.host, _assigned(loop, loop.blocks)
    for block in blocks:
        if block not in loop.blocks:
            for position, instruction in enumerate(host.instructions(loop.function, block)):
                operands = dict.fromkeys(host.operands(instruction))
                if values := [each for each in operands if each in defined]:
                    yield _Read(block, position, instruction, values)


def _is_on_exit_edges(loop: AnyLoop, read: _Read) -> bool:
    """Whether it is a phi that reads the loop's values only as control leaves the loop."""
    inputs, reachable = phi_inputs(loop.forest.host, read.instruction), loop.forest.graph.successors
    return inputs is not None and all(
        source in loop.blocks
        for source, value in inputs.items()
        if value in read.values and source in reachable
    )


def _not_closed(read: _Read) -> str:
    return (
        f"{spelled(read.values[0])} is computed in it and used after it, "
        "but not through a phi or an argument of its exit"
    )
