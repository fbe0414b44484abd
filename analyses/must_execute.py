"""The instructions that are certain to run once a loop is entered.

Such an instruction may move to the preheader even if it can trap, since the program was about to
run it anyway. Dominating the exits is not enough for that: on the way there, a call may throw or
never return, and an inner loop may never end.

Algorithm: follow the first iteration through the blocks in reverse postorder, keeping the set of
blocks that control may be heading for. A block that is alone in that set must run. The walk ends
at the first place where control may leave the loop, start over, or get stuck. In the first
iteration the header's phis have their starting values, which often decides the first exit test.
"""

from collections.abc import Iterator
from functools import cached_property

from looppm.analyses.loop_facts import is_invariant, loop_closed_by, must_progress
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.orders import depth_first_search
from looppm.fold import simplify
from looppm.ir import Block, Instruction, Value
from looppm.ir.cleanup import known_successor


class MustExecute:
    """The instructions that are certain to run once `loop` is entered. Ask with `in`.

    It describes the loop as it was when first asked.
    """

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._progressing: dict[Loop, bool] = {}

    def __contains__(self, instruction: Instruction) -> bool:
        return instruction in self._instructions

    @cached_property
    def _instructions(self) -> frozenset[Instruction]:
        return frozenset(self._follow_first_iteration())

    def _follow_first_iteration(self) -> Iterator[Instruction]:
        loop = self._loop
        ahead, behind, may_interact = {loop.header}, set(), False
        for block in self._blocks_in_order():
            if block not in ahead:
                continue
            ahead.remove(block)
            behind.add(block)
            for instruction in block:
                if not ahead:
                    yield instruction
                effects = instruction.effects
                if effects.may_stop:
                    return
                may_interact |= effects.is_ordered
            for target in self._possible_successors(block):
                if target is loop.header or target not in loop.blocks:
                    return
                if target not in behind:
                    ahead.add(target)
                # A loop that must make progress may run forever if other threads can see it do so.
                elif may_interact or not self._must_progress(block, target):
                    return

    def _blocks_in_order(self) -> Iterator[Block]:
        """Reverse postorder, with the body of an inner loop before what follows that loop."""
        loop, loop_of = self._loop, self._loop.forest.loop_of

        def successors(block: Block) -> list[Block]:
            inside = [target for target in block.successors if target in loop.blocks]
            own = loop_of(block) or loop
            return sorted(inside, key=own.blocks.__contains__)

        # Most walks end in the header, and need no search.
        yield loop.header
        yield from reversed(depth_first_search(loop.header, successors).postorder[:-1])

    def _possible_successors(self, block: Block) -> tuple[Block, ...]:
        terminator = block.terminator
        selector = self._first_value(terminator.operands[0]) if terminator.operands else None
        target = known_successor(terminator, selector)
        return block.successors if target is None else (target,)

    def _first_value(self, condition: Value) -> Value:
        """What `condition` is in the first iteration, if that is plain to see."""
        if isinstance(condition, Instruction) and condition.opcode == "icmp":
            operands = [self._starting_value(operand) for operand in condition.operands]
            if all(is_invariant(operand, self._loop) for operand in operands):
                return simplify(condition, operands) or condition
        return self._starting_value(condition)

    def _starting_value(self, value: Value) -> Value:
        if isinstance(value, Instruction) and value.is_phi and value.block is self._loop.header:
            preheader = self._loop.preheader
            return value if preheader is None else value.value_from(preheader)
        return value

    def _must_progress(self, source: Block, target: Block) -> bool:
        """Whether the edge is the back edge of an inner loop that may not just spin."""
        if (inner := loop_closed_by(source, target, self._loop.forest)) is None:
            return False
        if inner not in self._progressing:
            self._progressing[inner] = must_progress(inner) or must_progress(self._loop)
        return self._progressing[inner]
