"""Simple questions about a loop on the SSA core, which most loop passes ask, and its hints.

A pass asks `is_disabled` and `is_forced` before it transforms a loop, and afterward calls
`follow_up` on each loop that results.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from looppm.analyses.costs import code_size
from looppm.analyses.loop_forest.forest import LoopForest
from looppm.analyses.loop_forest.loop import Loop
from looppm.ir import Block, Function, Instruction, Value
from looppm.ir.structure import has_convergent_operation

__all__ = [
    "disable",
    "follow_up",
    "hints_of",
    "instructions_in",
    "is_convergent",
    "is_disabled",
    "is_forced",
    "is_free",
    "is_invariant",
    "must_progress",
    "obstacle_to_reshaping",
    "set_hint",
    "size_of",
    "size_of_block",
    "source_line",
]

_DONE = {"distribute": "isdistributed", "vectorize": "isvectorized"}
"""The hints by which LLVM recognizes its own output. It knows no `.disable` for these two."""


def instructions_in(loop: Loop) -> Iterator[Instruction]:
    """Each instruction of `loop` and its inner loops, operands before their users but for phis."""
    for block in loop.blocks:
        yield from block


def inner_retreating_edges(loop: Loop) -> Iterator[tuple[Block, Block]]:
    """The edges that close a cycle inside `loop`. One with several entries is no child loop."""
    positions = {block: position for position, block in enumerate(loop.blocks)}
    for source, position in positions.items():
        for target in source.successors:
            if 0 < positions.get(target, 0) <= position:
                yield source, target


def loop_closed_by(source: Block, target: Block, forest: LoopForest) -> Loop | None:
    """The loop of which the edge from `source` to `target` is a back edge, if there is one."""
    loop = forest.loop_of(target)
    return loop if loop is not None and loop.header is target and source in loop.blocks else None


def is_invariant(value: Value, loop: Loop) -> bool:
    """Whether `value` is defined outside `loop`."""
    return not isinstance(value, Instruction) or value.block not in loop.blocks


def is_convergent(loop: Loop) -> bool:
    """Whether it may matter which threads run an iteration together, be it on their way out."""
    ways_out = loop.function.dialect.structure.ways_out(loop.header, loop.exit_blocks)
    return has_convergent_operation([*loop.blocks, *ways_out])


def size_of(loop: Loop) -> int:
    """The `code_size` of all its instructions, which is what a copy of `loop` costs."""
    return sum(map(size_of_block, loop.blocks))


def size_of_block(block: Block) -> int:
    """What `block` adds to the `size_of` a loop."""
    return sum(map(code_size, block))


def is_free(instruction: Instruction) -> bool:
    """Whether `instruction` is unlikely to become machine code, as a phi or a plain jump is."""
    return code_size(instruction) == 0


def source_line(loop: Loop) -> int | None:
    """The line on which `loop` is written, or else the first that is known in its header."""
    if not isinstance(loop.function, Function):
        return None
    dialect = loop.function.dialect
    lines = chain(map(dialect.loop_line, loop.latches), map(dialect.source_line, loop.header))
    return next(filter(None, lines), None)


def hints_of(loop: Loop) -> Mapping[str, int]:
    """What the programmer or a pass asked for, such as "unroll.disable" or "unroll.count"."""
    if not isinstance(loop.function, Function):
        return {}
    dialect = loop.function.dialect
    return {name: n for latch in loop.latches for name, n in dialect.loop_hints(latch).items()}


def is_disabled(loop: Loop, transformation: str) -> bool:
    """Whether hints forbid a `transformation`, such as "unroll", "distribute" or "licm"."""
    hints = hints_of(loop)
    if _is_refused(transformation, hints):
        return True
    # LLVM does not count licm as optional, since it leaves the loop the same loop.
    is_optional = transformation != "licm" and not _is_requested(transformation, hints)
    return is_optional and bool(hints.get("disable_nonforced"))


def is_forced(loop: Loop, transformation: str) -> bool:
    """Whether hints ask for a `transformation`, which is then due even where it does not pay."""
    hints = hints_of(loop)
    return _is_requested(transformation, hints) and not _is_refused(transformation, hints)


def _is_requested(transformation: str, hints: Mapping[str, int]) -> bool:
    return any(hints.get(f"{transformation}.{word}", 0) > 0 for word in ("enable", "full", "count"))


def _is_refused(transformation: str, hints: Mapping[str, int]) -> bool:
    if transformation in _DONE and hints.get(_DONE[transformation]):
        return True
    disable, enable, count = (
        hints.get(f"{transformation}.{word}") for word in ("disable", "enable", "count")
    )
    return bool(disable) or enable == 0 or count == 1


def set_hint(loop: Loop, name: str, number: int = 1) -> None:
    """Give `loop` a hint. Unlike its `marks`, that outlasts the forest, and copies inherit it.

    A pass keeps its own records under names that start with "looppm.", which no follow-up drops.
    """
    _edit_hints(loop, {name: number})


def disable(loop: Loop, transformation: str) -> None:
    """Replace the hints for `transformation` with one that forbids it, also in the output."""
    dropped = [name for name in hints_of(loop) if name.startswith(f"{transformation}.")]
    _replace_hints(loop, dropped, transformation)


def follow_up(loop: Loop, transformation: str, role: str, *, inherits: bool = True) -> None:
    """Give a result of `transformation`, which still has the original's hints, the ones it is due.

    Those are in the original's `followup_all` and `followup_<role>`, where `role` is "unrolled" or
    "remainder", for instance. If there are neither, the transformation is disabled, and the loop
    keeps its other hints; without `inherits`, only those that forbid something.
    """
    hints = hints_of(loop)
    followups = [f"{transformation}.followup_{each}" for each in ("all", role)]
    replaceable = [name for name in hints if not name.startswith("looppm.")]
    if any(name in hints for name in followups):
        _edit_hints(loop, dict.fromkeys(replaceable), followups)
    elif inherits:
        disable(loop, transformation)
    else:
        own = f"{transformation}."
        dropped = [n for n in replaceable if n.startswith(own) or not n.endswith(".disable")]
        _replace_hints(loop, dropped, transformation)


def _replace_hints(loop: Loop, dropped: list[str], disabled: str) -> None:
    _edit_hints(loop, {**dict.fromkeys(dropped), _DONE.get(disabled, f"{disabled}.disable"): 1})


def _edit_hints(
    loop: Loop, changes: Mapping[str, int | None], followups: Sequence[str] = ()
) -> None:
    loop.function.dialect.edit_loop_hints(loop.latches, changes, followups)


def must_progress(loop: Loop) -> bool:
    """Whether running forever without an observable effect would be undefined behavior."""
    dialect = loop.function.dialect
    promises = (dialect.loop_hints(latch).get("mustprogress") for latch in loop.latches)
    return dialect.must_progress(loop.function) or all(promises)


def obstacle_to_reshaping(loop: Loop) -> str | None:
    """Say why the IR does not let a pass edit the edges of `loop` at will, or return None."""
    function = loop.function
    if not isinstance(function, Function):
        return None
    return function.dialect.structure.obstacle_to_reshaping(function)
