"""Giving back the reads and writes of the variables that lifting kept out of SSA form.

A `get` or a `set` is a copy from or to such a variable. Most need no instruction, because the
operation next to them can name the variable itself, as it did before it was lifted.
"""

from collections.abc import Container

from looppm.bridges.dialect import Opaque
from looppm.bridges.lowering.maker import LegalFunction
from looppm.ir import VOID, Instruction, Value


def direct_accesses(legal: LegalFunction, coalesced: Container[Value]) -> dict[Value, Opaque]:
    """The values that can live in such a variable, each with that."""
    instructions = list(legal.function.instructions())
    assigned = {each.details for each in instructions if each.opcode == "set"}
    direct: dict[Value, Opaque] = {}
    for access in instructions:
        if access.opcode == "get" and access.details not in assigned:
            direct[access] = access.details
            access.block.insert(_declaration(access), access.next)
        elif access.opcode == "get" and _is_read_at_once(access):
            direct[access] = access.details
        elif access.opcode == "set" and (value := access.previous) and value in access.operands:
            is_plain = value.opcode not in ("phi", "get", "result")
            if is_plain and value.has_one_use and value not in coalesced:
                direct[value] = access.details
    return direct


def _is_read_at_once(get: Instruction) -> bool:
    """Whether its only user comes next, so that a trap on the read happens at the same point."""
    following = get.next
    while following is not None and following.opcode in ("get", "const"):
        following = following.next
    return following is not None and list(get.users) == [following]


def _declaration(get: Instruction) -> Instruction:
    """`x = x`, for a variable whose every assignment was dead. It traps, and gives `x` its type."""
    return Instruction("set", VOID, [get], details=get.details)
