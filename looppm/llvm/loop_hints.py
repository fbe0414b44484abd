"""`!llvm.loop`: the requests and promises that hang on the branch of a loop's latch.

    br label %header, !llvm.loop !6
    !6 = distinct !{!6, !7, !8, !9}
    !7 = !DILocation(line: 3, scope: !4)
    !8 = !{!"llvm.loop.unroll.count", i32 4}
    !9 = !{!"llvm.loop.unroll.followup_all", !{!"llvm.licm.disable"}}

`!6` is the loop's *identifier*. It holds where the loop is written, and its hints. A *follow-up*
holds the hints for a loop that a transformation has yet to make.

A copied branch refers to the same node as its original, so a node is never edited: a loop that is
new, or whose hints change, gets a new one.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from looppm.ir import Instruction, Module
from looppm.llvm.metadata import MetadataTable, attached, with_attachment

_HINT = re.compile(r'!\{\s*!"([^"]*)"\s*(?:,\s*i\d+\s+(-?\d{1,20}|true|false))?')
_WITHOUT_A_NUMBER = ("disable", "disable_nonforced", "full", "mustprogress", "unroll.enable")


def read_hints(branch: Instruction, table: MetadataTable) -> dict[str, int]:
    """Each hint by its name without `llvm.loop.`. One that has no number counts as 1."""
    hints: dict[str, int] = {}
    for member in _members(branch, table):
        if hint := _parse(member, table):
            hints.setdefault(*hint)  # As in LLVM, the first of two with one name counts.
    return hints


def edit_hints(
    branches: Sequence[Instruction],
    changes: Mapping[str, int | None],
    followups: Sequence[str],
    table: MetadataTable,
) -> None:
    """Give the `branches` of one loop a new identifier. See `Dialect.edit_loop_hints`."""
    old = [member for branch in branches for member in _members(branch, table)]
    names = {member: hint[0] for member in old if (hint := _parse(member, table))}
    members = [member for member in old if names.get(member) not in changes]
    for followup in followups:
        if holder := next((member for member in names if names[member] == followup), None):
            members += table.operands(holder)[1:]
    members += [table.add(_spell(name, n)) for name, n in changes.items() if n is not None]
    node = add_properties(list(dict.fromkeys(members)), table) if members else None
    for branch in branches:
        branch.metadata = with_attachment(branch.metadata, "!llvm.loop", node)


def first_location(branch: Instruction, table: MetadataTable) -> str | None:
    """Where the loop starts. A second location would be where it ends."""
    members = _members(branch, table)
    return next((each for each in members if "!DILocation(" in table.text(each)), None)


def add_properties(members: list[str], table: MetadataTable) -> str:
    """Define the identifier of a new loop."""
    node = table.add_distinct(members)
    table.loop_identifiers.add(node)
    return node


def unused_identifiers(module: Module, table: MetadataTable) -> set[str]:
    """The identifiers that passes made, and that no branch has any more."""
    if not table.loop_identifiers:
        return set()
    instructions = (each for owner in module.functions.values() for each in owner.instructions())
    used = {attached(each.metadata, "!llvm.loop") for each in instructions if each.metadata}
    return {node for node in table.loop_identifiers if node not in used}


def relocated(node: str, table: MetadataTable, move: Callable[[str], str | None]) -> str:
    """A copy of a loop's identifier, with what `move` makes of where the loop starts and ends."""
    members = (
        move(each) if "!DILocation(" in table.text(each) else each
        for each in members_of(node, table)
    )
    return add_properties([*filter(None, members)], table)


def members_of(node: str, table: MetadataTable) -> list[str]:
    """What the identifier of a loop holds besides itself."""
    return [member for member in table.operands(node) if member != node]


def _members(branch: Instruction, table: MetadataTable) -> list[str]:
    node = attached(branch.metadata, "!llvm.loop")
    return [] if node is None else members_of(node, table)


def _parse(member: str, table: MetadataTable) -> tuple[str, int] | None:
    """The name and number of a hint, or None for a location or another compiler's property."""
    match = _HINT.match(table.text(member).removeprefix("distinct").lstrip())
    if match is None:
        return None
    name = match[1].removeprefix("llvm.").removeprefix("loop.")
    words = {None: 1, "true": 1, "false": 0}
    number = words[match[2]] if match[2] in words else int(match[2])
    return (name, number) if _full_name(name) == match[1] else None


def _full_name(name: str) -> str:
    if name == "licm.disable":
        return "llvm.licm.disable"
    return name if name.startswith("looppm.") else f"llvm.loop.{name}"


def _spell(name: str, number: int) -> str:
    if number == 1 and name.endswith(_WITHOUT_A_NUMBER):
        operand = ""
    elif name.endswith(".enable"):
        operand = ", i1 true" if number else ", i1 false"
    else:
        operand = f", i32 {number}"
    return f'!{{!"{_full_name(name)}"{operand}}}'
