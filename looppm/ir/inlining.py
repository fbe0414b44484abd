"""The part of inlining that is particular to one IR, reached as `dialect.inlining`.

`looppm.transforms.inline_call` copies the callee's code and connects it. What that leaves open is
all that depends on which function an instruction is in: exceptions, debug scopes, stack frames.

The base class knows the neutral operations, and refuses code that has any other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from looppm.ir import opcodes
from looppm.ir.attributes import Attributes
from looppm.ir.block import Block
from looppm.ir.function import Function
from looppm.ir.instruction import Instruction
from looppm.ir.values import Value

_NEUTRAL = opcodes.COMPUTATIONS | opcodes.TERMINATORS | {"phi", "load", "store", "call"}


@dataclass
class InlinedBody:
    """A callee's code that has been copied into the caller, but is not yet connected to it."""

    call: Instruction
    """The call, which is still in its place."""
    callee: Function
    """The function that it calls."""
    copies: dict[Any, Any]
    """The copy of each block and instruction, and what stands for each parameter."""
    blocks: list[Block]
    """The new blocks. Control is to enter at the first."""
    returns: list[Instruction]
    """Each `ret` among them."""
    slots: list[Instruction]
    """The stack slots of a fixed size, which are going to move to the top of the caller."""

    def instructions(self) -> list[Instruction]:
        """All that is in the new blocks."""
        return [each for block in self.blocks for each in block]


class Inlining:
    """What one dialect knows about replacing a call by the code of its callee."""

    threshold_factor: float = 1
    """How many times more code an inlined call is worth than on a usual processor."""

    unrolls_recursion = False
    """Whether a call is so dear, and code so cheap, that a function may be inlined into itself."""

    def requests(self, call: Instruction, callee: Function) -> Attributes:
        """What the program asks for, by LLVM's names, such as `noinline` or `alwaysinline`."""
        own = callee.attributes
        if "alwaysinline" in call.attributes:
            own = own.without("noinline")
        return Attributes({**own, **call.attributes})

    def obstacle(
        self, call: Instruction, callee: Function, code: Sequence[Instruction]
    ) -> str | None:
        """Say why `code`, all that `call` may run of `callee`, cannot move to the caller."""
        foreign = next((each for each in code if each.opcode not in _NEUTRAL), None)
        if foreign is not None:
            return f"the callee's {foreign.opcode} may depend on the function that it is in"
        return callee.dialect.structure.obstacle_to_reshaping(call.block.function)

    def pass_arguments(self, call: Instruction, callee: Function) -> Sequence[Value]:
        """What stands for each parameter. Code that prepares one goes before `call`."""
        return call.operands[1 : 1 + len(callee.arguments)]

    def adapt(self, body: InlinedBody) -> None:
        """Make the copied code part of the caller, and keep the lists in `body` up to date."""
