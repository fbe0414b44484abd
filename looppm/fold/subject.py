"""The operation that the folder is asked about."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from looppm.ir import Block, Function, Instruction, Type, Value, opcodes

_NEUTRAL = opcodes.COMPUTATIONS | {"phi", "load", "call"}
_EXTRACTS = ("extractvalue", "extractelement")


class Dominance(Protocol):
    """What the folder asks of a dominator tree."""

    def dominates(self, dominator: Block, block: Block) -> bool:
        """Whether every path to `block` visits `dominator`."""


class Subject(NamedTuple):
    """An instruction as the folder sees it: with its own operands, or with stand-ins."""

    opcode: str
    type: Type
    operands: tuple[Value, ...]
    flags: frozenset[str]
    predicate: str
    instruction: Instruction
    domtree: Dominance | None
    """Set only if the operation runs where `instruction` stands, in a finished graph."""

    @property
    def function(self) -> Function | None:
        """The function that the instruction is in. Without one, there is no dialect to ask."""
        block = self.instruction.parent
        return None if block is None else block.function


def subject_of(
    instruction: Instruction,
    stand_ins: Sequence[Value] | None = None,
    domtree: Dominance | None = None,
) -> Subject:
    """The subject for `instruction`, with the `stand_ins` for its operands if there are any."""
    operands, flags = instruction.operands, instruction.flags
    if stand_ins is not None:
        # What its flags promise, and what is known at its place, concern the real operands.
        operands, flags, domtree = tuple(stand_ins), flags - opcodes.POISON_FLAGS, None
    opcode, type, predicate = instruction.opcode, instruction.type, instruction.predicate
    return Subject(opcode, type, operands, flags, predicate, instruction, domtree)


def ask(
    folder: Callable[[Subject], Value | None],
    instruction: Instruction,
    stand_ins: Sequence[Value] | None = None,
    domtree: Dominance | None = None,
) -> Value | None:
    """The answer of `folder` if the dialect allows it; or the dialect's, for its own opcodes."""
    block = instruction.parent
    is_neutral = instruction.opcode in _NEUTRAL
    value = folder(subject_of(instruction, stand_ins, domtree)) if is_neutral else None
    # A dialect may have its own ways to build what a neutral extract takes apart.
    if value is None and (not is_neutral or instruction.opcode in _EXTRACTS):
        operands = instruction.operands if stand_ins is None else stand_ins
        return None if block is None else block.function.dialect.simplified(instruction, operands)
    if value is None or value.type != instruction.type:
        return None
    return (
        value if block is None or block.function.dialect.allows_fold(instruction, value) else None
    )
