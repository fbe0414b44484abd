"""Debug records for a variable that is being split, which say where each of its parts lives.

A part is a *fragment*, a range of bits that the record's expression names. LLVM's verifier demands
that a fragment lie within its variable, and be less than all of it.
"""

import re

from looppm.ir import DebugRecord, Instruction
from looppm.llvm.details import RecordDetails
from looppm.llvm.metadata import MetadataTable

_PLAIN_EXPRESSION = re.compile(
    r"!DIExpression\((?:DW_OP_LLVM_fragment,(?P<start>\d{1,20}),(?P<size>\d{1,20}))?\)"
)
_MOST_ALIASES = 64


def describe_part(
    declaration: DebugRecord, slot: Instruction, start: int, size: int, table: MetadataTable
) -> DebugRecord | None:
    """See `Dialect.describe_part`, but `start` and `size` are in bits."""
    details: RecordDetails = declaration.details
    match details.fields:
        case (None, str(variable), str(expression)) if declaration.kind == "declare":
            plain = _PLAIN_EXPRESSION.fullmatch(table.text(expression).replace(" ", ""))
        case _:
            return None
    whole = _size_of(variable, table)
    if plain is None or whole is None or start + size > int(plain["size"] or whole):
        return None
    if size < whole:
        start += int(plain["start"] or 0)
        expression = f"!DIExpression(DW_OP_LLVM_fragment, {start}, {size})"
    return DebugRecord("declare", (slot,), details._replace(fields=(None, variable, expression)))


def _size_of(variable: str, table: MetadataTable) -> int | None:
    """The bits in `variable`. A `typedef` or a `const` has those of the type that it stands for."""
    type = table.field(variable, "type")
    for _ in range(_MOST_ALIASES):
        if type is None:
            break
        if size := table.field(type, "size"):
            return int(size) if size.isdigit() else None
        type = table.field(type, "baseType")
    return None
