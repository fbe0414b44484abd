"""Coalescing: letting a phi and its operands share one variable, so that no copy is needed.

Two values can share a variable unless they *interfere*: one is assigned while the other is still
to be read.

Algorithm: find the live range of each phi and each operand of one, as an interval in each block.
Go through the phis' edges from the most frequent to the least, and unite the groups at both ends if
no intervals of theirs overlap. The smaller group is always the one that is searched and moved.
See Boissinot and others, "Revisiting Out-of-SSA Translation" (2009).
"""

import math
from dataclasses import dataclass

from looppm.bridges.lowering.maker import LegalFunction
from looppm.ir import Block, Instruction, LocalValue

_ENTRY, _EXIT = 0, math.inf
_Interval = tuple[float, float]


@dataclass(eq=False)
class _Group:
    """Values that share a variable, and where any of them is live."""

    members: list[LocalValue]
    intervals: dict[Block, list[_Interval]]

    def interferes_with(self, larger: "_Group") -> bool:
        return any(
            start < other_end and other_start < end
            for block, intervals in self.intervals.items()
            for start, end in intervals
            for other_start, other_end in larger.intervals.get(block, ())
        )


def coalesce(legal: LegalFunction) -> dict[LocalValue, LocalValue]:
    """For each value that shares a variable, the one that the variable is named after."""
    edges = [
        (legal.frequencies[source], phi, value)
        for block in legal.function.blocks
        for phi in block.phis
        for value, source in phi.incoming
        if isinstance(value, LocalValue)
    ]
    ranges = LiveRanges(legal)
    ends = dict.fromkeys(each for _, phi, value in edges for each in (phi, value))
    groups = {each: _Group([each], ranges.of(each)) for each in ends}
    for _, phi, value in sorted(edges, key=lambda edge: -edge[0]):
        smaller, larger = sorted((groups[phi], groups[value]), key=lambda g: len(g.intervals))
        if smaller is larger or smaller.interferes_with(larger):
            continue
        for block, intervals in smaller.intervals.items():
            larger.intervals.setdefault(block, []).extend(intervals)
        larger.members += smaller.members
        groups |= dict.fromkeys(smaller.members, larger)
    namesakes = {group: min(group.members, key=_seniority) for group in set(groups.values())}
    return {value: namesakes[group] for value, group in groups.items()}


def _seniority(value: LocalValue) -> tuple[bool, bool, int]:
    """A parameter keeps its name. Otherwise the shortest is likely to be the user's own."""
    return isinstance(value, Instruction), not value.name, len(value.name)


class LiveRanges:
    """Where each value of a function is still to be read."""

    def __init__(self, legal: LegalFunction) -> None:
        self._entry = legal.function.entry
        self._positions: dict[Instruction, int] = {}
        self._edge_uses: dict[object, list[Block]] = {}
        for position, instruction in enumerate(legal.function.instructions(), 1):
            if instruction.is_phi:
                position = _ENTRY
                for value, source in instruction.incoming:
                    self._edge_uses.setdefault(value, []).append(source)
            elif instruction.opcode == "result" and isinstance(
                instruction.operands[0], Instruction
            ):
                position = self._positions[instruction.operands[0]]
            self._positions[instruction] = position

    def of(self, value: LocalValue) -> dict[Block, list[_Interval]]:
        """From its assignment to its last use. A phi's operand is read at the end of its edge."""
        home, start = self._entry, _ENTRY
        if isinstance(value, Instruction):
            home, start = value.block, self._positions[value]
        assert home is not None
        # Even a value that is never read is written.
        ends: dict[Block, float] = {home: start + 0.5}
        uses = [(block, _EXIT) for block in self._edge_uses.get(value, ())]
        uses += [(user.block, self._positions[user]) for user in value.users if not user.is_phi]
        while uses:
            block, position = uses.pop()
            if block not in ends:
                uses += [(predecessor, _EXIT) for predecessor in block.predecessors]
            ends[block] = max(ends.get(block, position), position)
        return {block: [(start if block is home else _ENTRY, end)] for block, end in ends.items()}
