"""`!llvm.loop`: the requests and promises that hang on the branch of a loop's latch.

    br label %header, !llvm.loop !6
    !6 = distinct !{!6, !7}
    !7 = !{!"llvm.loop.unroll.count", i32 4}

Copies of a loop share the node, so it is never edited: a changed loop gets a new one.
"""

import re

from looppm.ir import Instruction
from looppm.llvm.metadata import MetadataTable, attached, with_attachment

_MEMBER = re.compile(r"!\{[^{}]*\}|!DILocation\([^()]*\)|!\d+")
_HINT = re.compile(r'!\{\s*!"llvm\.(?:loop\.)?([^"]*)"\s*(?:,\s*i\d+\s+(-?\d{1,20}|true|false))?')


def read_hints(branch: Instruction, table: MetadataTable) -> dict[str, int]:
    """Each hint by its name without `llvm.loop.`. One that has no number counts as 1."""
    matches = (_HINT.match(table.text(member)) for member in _members(branch, table))
    return {match[1]: _number(match[2]) for match in matches if match}


def replace_hints(branch: Instruction, prefix: str, name: str, table: MetadataTable) -> None:
    """Drop the hints that start with `prefix`, and add the hint `name`."""
    kept = [
        member
        for member in _members(branch, table)
        if not ((match := _HINT.match(table.text(member))) and match[1].startswith(prefix))
    ]
    node = add_properties([*kept, table.add(f'!{{!"llvm.loop.{name}"}}')], table)
    branch.metadata = with_attachment(branch.metadata, "!llvm.loop", node)


def add_properties(members: list[str], table: MetadataTable) -> str:
    """Define the node of a new loop."""
    node = table.add("distinct")
    table.nodes[node] = f"distinct !{{{', '.join([node, *members])}}}"
    return node


def members_of(node: str, table: MetadataTable) -> list[str]:
    """What the node of a loop holds besides itself."""
    inside = table.text(node).partition("{")[2]
    return [member for member in _MEMBER.findall(inside) if member != node]


def _members(branch: Instruction, table: MetadataTable) -> list[str]:
    node = attached(branch.metadata, "!llvm.loop")
    return [] if node is None else members_of(node, table)


def _number(text: str | None) -> int:
    words = {None: 1, "true": 1, "false": 0}
    return words[text] if text in words else int(str(text))
