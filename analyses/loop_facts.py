"""Simple questions about a loop on the SSA core, which most loop passes ask."""

from collections.abc import Iterator, Mapping

from looppm.analyses.loop import Loop
from looppm.ir import Block, Function, Instruction, Value, opcodes

__all__ = [
    "disable",
    "hints_of",
    "instructions_in",
    "is_disabled",
    "is_free",
    "is_invariant",
    "must_progress",
    "obstacle_to_reshaping",
    "size_of",
    "size_of_block",
]

_FREE = opcodes.LIFETIME_MARKERS | {"phi", "assume", "freeze"}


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


def is_invariant(value: Value, loop: Loop) -> bool:
    """Whether `value` is defined outside `loop`."""
    return not isinstance(value, Instruction) or value.block not in loop.blocks


def size_of(loop: Loop) -> int:
    """How many of its instructions will become machine code, as a bound on the cost of a copy."""
    return sum(map(size_of_block, loop.blocks))


def size_of_block(block: Block) -> int:
    """What `block` adds to the `size_of` a loop."""
    return sum(not is_free(each) for each in block)


def is_free(instruction: Instruction) -> bool:
    """Whether `instruction` is unlikely to become machine code, as a phi or a plain jump is."""
    return instruction.opcode in _FREE or (instruction.opcode == "br" and not instruction.operands)


def hints_of(loop: Loop) -> Mapping[str, int]:
    """What the programmer or a pass asked for, such as "unroll.disable" or "unroll.count"."""
    dialect = loop.function.dialect
    return {name: n for latch in loop.latches for name, n in dialect.loop_hints(latch).items()}


def is_disabled(loop: Loop, transformation: str) -> bool:
    """Whether hints forbid a `transformation`, such as "unroll" or "distribute"."""
    hints = hints_of(loop)
    if hints.get(f"{transformation}.disable") or hints.get(f"{transformation}.enable") == 0:
        return True
    requests = (name for name in hints if not name.endswith(".disable") and ".followup" not in name)
    is_forced = any(name.startswith(f"{transformation}.") for name in requests)
    return "disable_nonforced" in hints and not is_forced


def disable(loop: Loop, transformation: str) -> None:
    """Replace the hints for `transformation` with one that forbids it, also in the output."""
    for latch in loop.latches:
        loop.function.dialect.disable_transformation(latch, transformation)


def must_progress(loop: Loop) -> bool:
    """Whether running forever without an observable effect would be undefined behavior."""
    return loop.function.dialect.must_progress(loop.function) or "mustprogress" in hints_of(loop)


def obstacle_to_reshaping(loop: Loop) -> str | None:
    """Say why the IR does not let a pass edit the edges of `loop` at will, or return None."""
    function = loop.function
    if not isinstance(function, Function):
        return None
    return function.dialect.structure.obstacle_to_reshaping(function)
