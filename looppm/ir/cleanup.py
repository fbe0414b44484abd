"""Small simplifications that many passes finish with. None of them consults an analysis.

Those that change edges say so; the caller then reports the edited blocks to `updater.sync`.
"""

from collections.abc import Container, Iterable

from looppm.ir import edges
from looppm.ir.block import Block
from looppm.ir.constants import IntegerConstant, Poison
from looppm.ir.instruction import Instruction
from looppm.ir.types import BOOLEAN, VOID
from looppm.ir.values import Value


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


def erase_dead_phis(block: Block, within: Container[Block] | None = None) -> int:
    """Erase the phis of `block` that only ever feed themselves, as an unused counter does."""
    count = 0
    for phi in block.phis:
        web = [] if phi.parent is None else _useless_web(phi, within)
        operands = [operand for member in web for operand in member.operands]
        for member in web:
            member.replace_with(Poison(member.type))
        count += len(web) + erase_dead(operands, within)
    return count


def _useless_web(
    start: Instruction, within: Container[Block] | None, largest: int = 32
) -> list[Instruction]:
    """`start` and everything computed from it, if none of that has an effect; otherwise nothing."""
    web = {start: None}
    pending = [start]
    while pending:
        for user in pending.pop().users:
            if user not in web:
                is_unread_phi = user.is_phi and not user.users  # As one that closes a loop may be.
                may_go = within is None or user.block in within or is_unread_phi
                if len(web) == largest or not may_go or not is_removable(user):
                    return []
                web[user] = None
                pending.append(user)
    return list(web)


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
    if all(target is targets[0] for target in targets):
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
    edges.replace_terminator(block, Instruction("br", VOID, blocks=[target]))
    erase_dead(operands, None if erases_anywhere else (block,))


def foldable_successor(block: Block) -> Block | None:
    """Where the branch or switch that ends `block` always goes, if it may become a jump there."""
    terminator = block.terminator
    target = known_successor(terminator) if terminator.operands else None
    structure = block.function.dialect.structure
    return target if target is not None and structure.can_jump_instead(block, target) else None


def fold_terminator(block: Block) -> bool:
    """Turn a branch or switch whose outcome is certain into a jump. This changes edges."""
    if (target := foldable_successor(block)) is not None:
        jump_instead(block, target)
    return target is not None


def sole_predecessor(block: Block) -> Block | None:
    """The block that `block` can be appended to: its only predecessor, if that just jumps here."""
    if len(block.predecessors) != 1 or block.is_address_taken:
        return None
    (predecessor,) = block.predecessors
    is_jump = predecessor.terminator.opcode == "br" and len(predecessor.successors) == 1
    if not is_jump or predecessor is block:
        return None
    return predecessor if block.function.dialect.structure.can_append(block, predecessor) else None


def merge_into_predecessor(block: Block) -> Block | None:
    """Append `block` to its `sole_predecessor` and return that, or None. This changes edges."""
    return next(iter(merge_into_predecessors([block])), None)


def merge_into_predecessors(blocks: Iterable[Block]) -> list[Block]:
    """Merge each block that has a `sole_predecessor`, and return the blocks that grew.

    List each line from its top, or its instructions move several times. This changes edges.
    """
    # The phis that follow are renamed once at the end, since many lines may lead to the same one.
    tails: dict[Block, Block] = {}
    for block in blocks:
        if (predecessor := sole_predecessor(block)) is None:
            continue
        for phi in block.phis:
            phi.replace_with(Poison(phi.type) if phi.operands[0] is phi else phi.operands[0])
        block.function.dialect.structure.note_appending(block, predecessor)
        predecessor.terminator.erase()
        assert block.first is not None
        predecessor.take_instructions_from(block.first)
        block.function.erase_blocks([block])
        tails[predecessor] = tails.pop(block, block)
    heads = {tail: head for head, tail in tails.items()}
    for successor in dict.fromkeys(each for head in tails for each in head.successors):
        for phi in successor.phis:
            phi.set_blocks(heads.get(source, source) for source in phi.blocks)
    return list(tails)
