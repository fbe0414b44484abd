"""Khronos's grammar: the number and the operands of every instruction and enumerant.

The facts are in `grammar.json`, which `scripts/make_spirv_grammar.py` makes. An *enumeration* is a
kind of operand whose numbers have names, such as `Decoration`. An enumerant may bring operands of
its own, so a set of extended instructions is an enumeration too.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    """An instruction or an enumerant."""

    name: str
    number: int
    operands: tuple[str, ...]
    """The kinds that follow. `?` marks an optional one, `*` a repeated one and `+` a pair."""
    category: str = ""
    """The chapter of the specification that an instruction is in, such as "Arithmetic"."""
    has_type: bool = False
    has_result: bool = False


class Enumeration:
    """Some entries, by name and by number."""

    def __init__(self, rows: Mapping[str, tuple[int, str] | tuple[int, str, str]]) -> None:
        self.by_name: dict[str, Entry] = {}
        for name, (number, text, *category) in rows.items():
            kinds = text.split()
            operands = tuple(kind for kind in kinds if kind not in ("Type", "Result"))
            self.by_name[name] = Entry(
                name, number, operands, "".join(category), "Type" in kinds, "Result" in kinds
            )
        self.by_number = {entry.number: entry for entry in reversed(self.by_name.values())}


_TABLE = json.loads(Path(__file__).with_name("grammar.json").read_bytes())

INSTRUCTIONS = Enumeration(_TABLE["instructions"])
ENUMERATIONS = {kind: Enumeration(rows) for kind, rows in _TABLE["enumerations"].items()}
MASKS = frozenset(_TABLE["masks"])
"""The enumerations whose enumerants are bits, to be combined."""
EXTENDED_SETS = frozenset(_TABLE["sets"])
IMPLIED_CAPABILITIES: Mapping[str, list[str]] = _TABLE["implied"]
"""What each capability implies directly."""

GLSL = "GLSL.std.450"
SHADER_DEBUG_INFO = "NonSemantic.Shader.DebugInfo.100"
DEBUG_SETS = frozenset({SHADER_DEBUG_INFO, "OpenCL.DebugInfo.100"})


def number_of(kind: str, name: str) -> int:
    """The number of an enumerant, as in `number_of("StorageClass", "Function")`."""
    return ENUMERATIONS[kind].by_name[name].number


def with_implied(capabilities: Iterable[str]) -> set[str]:
    """`capabilities`, and all that they imply directly or not."""
    found: set[str] = set()
    pending = list(capabilities)
    while pending:
        if (capability := pending.pop()) not in found:
            found.add(capability)
            pending += IMPLIED_CAPABILITIES.get(capability, ())
    return found


def category_of(opcode: str) -> str:
    """The category of an instruction, or "" if there is no such instruction."""
    entry = INSTRUCTIONS.by_name.get(opcode)
    return entry.category if entry else ""


def bits_of(mask: int) -> list[int]:
    """The bits that are set in `mask`, lowest first, which is the order of their operands."""
    return [1 << position for position in range(mask.bit_length()) if mask >> position & 1]
