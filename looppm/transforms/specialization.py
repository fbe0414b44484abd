"""What one call runs of its callee, given those of its arguments that are constants.

    define @scale(%x, %by) {                    call @scale(%a, 1)
      %is_one = icmp eq %by, 1                  %is_one is true,
      br %is_one, %same, %multiply              so %multiply is never reached

An inliner needs this twice: to price a call, and to copy no more than it has priced.

Algorithm: walk from the entry, folding each instruction that has a known operand, and follow only
the edges that remain possible. A block is reached after its dominators, so its operands have had
their turn; only a phi's have not, and a phi is never folded. The walk is lazy, so that a cost model
can give up on a large callee after a few steps.
"""

from collections.abc import Iterator

from looppm.fold import simplify
from looppm.ir import Block, Constant, Function, Instruction, Value
from looppm.ir.cleanup import known_successor


class Specialization:
    """Iterating gives each instruction of `callee` that `call` may run."""

    def __init__(self, call: Instruction, callee: Function) -> None:
        passed = zip(callee.arguments, call.operands[1:], strict=False)
        self.constants: dict[Value, Value] = {
            parameter: argument
            for parameter, argument in passed
            if isinstance(argument, Constant) and "byval" not in parameter.attributes
        }
        """The value of each parameter, and of each instruction so far, that has a known one."""
        self.jumps: dict[Block, Block] = {}
        """For each block so far whose branch is decided, where it goes."""
        self._callee = callee
        self._may_prune = callee.dialect.structure.obstacle_to_reshaping(callee) is None

    def __iter__(self) -> Iterator[Instruction]:
        blocks = [self._callee.entry] if self._callee.entry else []
        reached = set(blocks)
        for block in blocks:
            for instruction in block:
                if self.constants and not self.constants.keys().isdisjoint(instruction.operands):
                    self._fold(instruction)
                yield instruction
            for successor in [self.jumps[block]] if block in self.jumps else block.successors:
                if successor not in reached:
                    reached.add(successor)
                    blocks.append(successor)

    def _fold(self, instruction: Instruction) -> None:
        operands = [self.constants.get(each, each) for each in instruction.operands]
        if not instruction.blocks:
            if instruction.users and isinstance(value := simplify(instruction, operands), Constant):
                self.constants[instruction] = value
        elif self._may_prune and (target := known_successor(instruction, operands[0])):
            self.jumps[instruction.block] = target
