"""Erasing phis that are used, but only to compute themselves.

    %i = phi [0, %entry], [%next, %loop]
    %next = add %i, 1

Each has a user, so `cleanup.erase_dead` keeps both. Follow the users from the phi instead: if the
search closes without meeting an effect, nothing that it saw matters.
"""

from collections.abc import Container

from looppm.ir import Block, Instruction, Poison
from looppm.ir.cleanup import erase_dead, is_removable


def erase_dead_phis(block: Block, within: Container[Block] | None = None) -> int:
    """Erase the phis of `block` that only feed themselves, like an unused induction variable."""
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
