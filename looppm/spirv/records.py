"""Records: SPIR-V instructions as the file has them, with ids for operands.

Everything outside function bodies stays in this form. The bodies pass through it on their way to
and from the SSA core.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from looppm.core.errors import InputError
from looppm.spirv.grammar import DEBUG_SETS


class Operand(NamedTuple):
    """One operand. Those that an enumerant brings along come after it, as operands of their own.

    kind                                    value
    --------------------------------------  ---------------------------------------------
    "Id"                                    the id
    "String"                                the text
    "Integer", "Float", "Extended"          the word
    "Number", "Case"                        the `size` words of a constant or switch case
    "Opcode"                                the name, as in `OpSpecConstantOp`
    a mask, such as "LoopControl"           the word
    another enumeration, or "GLSL.std.450"  the name of the enumerant
    """

    kind: str
    value: int | str
    size: int = 1


@dataclass(eq=False, slots=True)
class Record:
    """One instruction. `type_id` and `id` are 0 if it has none. It is equal only to itself."""

    opcode: str
    type_id: int = 0
    id: int = 0
    operands: tuple[Operand, ...] = ()
    offset: int = 0
    """The word at which it started in the input."""

    @property
    def values(self) -> tuple[int | str, ...]:
        """The value of each operand."""
        return tuple(operand.value for operand in self.operands)

    @property
    def ids(self) -> tuple[int, ...]:
        """The operands that are ids."""
        return tuple(int(operand.value) for operand in self.operands if operand.kind == "Id")

    @property
    def debug_name(self) -> str:
        """Its name in a set of debug information, such as "DebugScope"; otherwise ""."""
        is_debug = self.opcode.startswith("OpExtInst") and len(self.operands) > 1
        if is_debug and self.operands[1].kind in DEBUG_SETS:
            return str(self.operands[1].value)
        return ""

    def number(self, index: int) -> int:
        """The value of an operand that is an id or a number."""
        return int(self.operands[index].value)


class Header(NamedTuple):
    """The words between the magic number and the first instruction."""

    version: tuple[int, int]
    generator: int
    bound: int


class MalformedError(InputError):
    """A binary cannot be read. `offset` counts words from 0."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(offset, cause)
        self.offset, self.cause = offset, cause

    def __str__(self) -> str:
        return f"word {self.offset}: {self.cause}"


def id_operands(ids: Iterable[int]) -> tuple[Operand, ...]:
    """An operand for each of `ids`."""
    return tuple(Operand("Id", id) for id in ids)
