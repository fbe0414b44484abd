"""Small simplifications that many passes finish with. None of them consults an analysis.

After `jump_instead`, which changes edges, a loop pass reports the block to `updater.sync`.
"""

from collections.abc import Container, Iterable

from looppm.ir import edges
from looppm.ir.block import Block
from looppm.ir.constants import IntegerConstant, Poison
from looppm.ir.instruction import Instruction
from looppm.ir.types import BOOLEAN
from looppm.ir.values import Value

__all__ = ["erase_dead", "fold_trivial_phis", "is_removable", "jump_instead", "known_successor"]


def is_removable(instruction: Instruction) -> bool:
    """Whether `instruction` may go if nothing uses it. It may read memory, or trap."""
    dialect, opcode = instruction.block.function.dialect, instruction.opcode
    if opcode in dialect.terminators or (opcode in dialect.leaders and opcode != "phi"):
        return False
    if opcode == "assume":
        return instruction.operands[0] == IntegerConstant(BOOLEAN, True)
    return not dialect.effects(instruction).is_observable


def erase_dead(candidates: Iterable[Value], within: Container[Block] | None = None) -> int:
    """Erase the unused ones among `candidates`, and what only they used. Return how many went.

    An operand may be anywhere, so a loop pass gives the blocks that it may edit as `within`.
    """
    pending, count = list(candidates), 0
    while pending:
        value = pending.pop()
        if not isinstance(value, Instruction) or value.parent is None or value.users:
            continue
        if is_removable(value) and (within is None or value.block in within):
            pending += value.operands
            value.erase()
            count += 1
    return count


def fold_trivial_phis(block: Block) -> bool:
    """Replace each phi of `block` that can yield only one value. Not for a loop's exit blocks."""
    is_changed = False
    for phi in block.phis:
        values = [value for value in phi.operands if value is not phi] or [Poison(phi.type)]
        first = values[0]
        # Only in unreachable code can that value come from the phi's own block.
        is_own = isinstance(first, Instruction) and first.parent is block
        if not is_own and all(value == first for value in values):
            phi.replace_with(first)
            is_changed = True
    return is_changed


def known_successor(terminator: Instruction, selector: Value | None = None) -> Block | None:
    """Where a branch or switch must go, if that is certain. `selector` stands in for its own."""
    if terminator.opcode not in ("br", "switch"):
        return None
    targets = terminator.blocks
    if targets.count(targets[0]) == len(targets):
        return targets[0]
    selector = terminator.operands[0] if selector is None else selector
    if not isinstance(selector, IntegerConstant):
        return None
    if terminator.opcode == "br":
        return targets[0] if selector.value else targets[1]
    cases = terminator.operands[1:]
    return targets[cases.index(selector) + 1] if selector in cases else targets[0]


def jump_instead(block: Block, target: Block, *, erases_anywhere: bool = False) -> None:
    """End `block` in a jump to `target`, one of its successors. This changes edges.

    What only the old test used goes too, but by default only from `block`, as a loop pass needs.
    """
    operands = block.terminator.operands
    edges.end_with_jump(block, target)
    erase_dead(operands, None if erases_anywhere else (block,))
