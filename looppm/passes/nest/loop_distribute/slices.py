"""Slices: all that must run in a loop for one of its instructions to do what it does.

An instruction needs its operands, and the branches that decide whether it runs. A phi also needs
those that decide where control comes from. Every slice has the loop's exit tests, so that it runs
for as many iterations. Memory is not followed: a slice has a load, but not the store that feeds it.
This is adce's idea of liveness, within one iteration. See Weiser, "Program Slicing" (1981).
"""

from collections.abc import Iterable, Mapping
from typing import Any

from looppm.analyses import Loop, PostDominatorTree
from looppm.ir import Block, Instruction, Poison, edges


class _IterationHost:
    """The CFG of one iteration, in which every path ends at the latch."""

    def entry(self, loop: Loop) -> Block:
        header: Block = loop.header
        return header

    def successors(self, loop: Loop, block: Block) -> list[Block]:
        inside = (each for each in block.successors if each in loop.blocks)
        return [each for each in inside if each is not loop.header]


class Slicer:
    """Finds the slices of a simplified loop, and cuts it down to one."""

    def __init__(self, loop: Loop) -> None:
        self._postdomtree = PostDominatorTree(_IterationHost(), loop)
        self._deciders: dict[Block, list[Instruction]] = {block: [] for block in loop.blocks}
        for block in self._deciders:
            for controlled in self._postdomtree.controlled_by(block):
                self._deciders[controlled].append(block.terminator)
        self._exit_tests = [block.terminator for block in (*loop.exiting_blocks, loop.latch)]

    def slice_of(self, instructions: Iterable[Instruction]) -> set[Instruction]:
        """`instructions`, and all that they need in the loop."""
        found: set[Instruction] = set()
        pending, deciders = [*instructions, *self._exit_tests], dict(self._deciders)
        while pending:
            each = pending.pop()
            if each not in found and each.block in self._deciders:
                found.add(each)
                pending += [value for value in each.operands if isinstance(value, Instruction)]
                for block in (each.block, *(each.blocks if each.is_phi else ())):
                    pending += deciders.pop(block, ())
        return found

    def cut(self, kept: set[Instruction], copies: Mapping[Any, Any]) -> list[Block]:
        """Erase all but a slice from a copy of the loop, or from the loop if `copies` is empty.

        This changes edges, and returns the blocks whose branches it removed.
        """
        edited = []
        for block in self._deciders:
            *body, branch = block
            for dead in (copies.get(each, each) for each in body if each not in kept):
                dead.replace_with(Poison(dead.type))
            if branch.operands and branch not in kept:
                # Nothing of the slice lies between the branch and the block where its paths meet.
                join = self._postdomtree.immediate_post_dominator(block)
                edited.append(copies.get(block, block))
                edges.end_with_jump(edited[-1], copies.get(join, join))
        return edited
