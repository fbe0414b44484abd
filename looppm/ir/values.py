"""Values, and the use lists that lead from a definition to the instructions that read it.

Invariant: a local value's `users` are exactly the instructions that have it among their operands.
Only `Instruction` edits use lists, and it does so whenever its operands change. A use list is a
dictionary from user to number of uses, so edits take constant time and its order is reproducible.

Constants and globals keep no use list. They are shared between functions, and a function pass
must not learn anything about, or change anything in, another function.
"""

from __future__ import annotations

from collections.abc import KeysView
from typing import TYPE_CHECKING, Any

from looppm.ir.types import Type

if TYPE_CHECKING:
    from looppm.ir.attributes import Attributes
    from looppm.ir.debug import DebugRecord
    from looppm.ir.function import Function
    from looppm.ir.instruction import Instruction


class Value:
    """Anything that can be an operand."""

    __slots__ = ()
    type: Type
    """Its `Type`."""


def checked_value(operand: object) -> Value:
    """`operand`, which a user gave and so might be a bare Python number."""
    if not isinstance(operand, Value):
        raise TypeError(
            f"{operand!r} is not a value of the IR; a constant is written "
            "IntegerConstant(IntegerType(32), 7)"
        )
    return operand


class LocalValue(Value):
    """A value that belongs to one function: an argument, an instruction or a block."""

    __slots__ = ("_mentions", "_users", "name", "number", "type")

    def __init__(self, type: Type, name: str = "") -> None:
        self.type = type
        self.name = name
        """A hint, which a writer makes unique; empty for an unnamed value."""
        self.number: int | None = None
        """What the input called an unnamed value. It stays when a writer renumbers its output."""
        self._users: dict[Instruction, int] = {}
        self._mentions: dict[DebugRecord, None] | None = None

    @property
    def users(self) -> KeysView[Instruction]:
        """The instructions that read this value, each once. Copy it before editing them."""
        return self._users.keys()

    @property
    def has_one_use(self) -> bool:
        """Whether exactly one operand of one instruction reads this value."""
        return len(self._users) == 1 and 1 in self._users.values()

    @property
    def mentions(self) -> tuple[DebugRecord, ...]:
        """The debug records that refer to this value. They do not keep it alive."""
        return tuple(self._mentions or ())

    def replace_all_uses_with(self, replacement: Value) -> None:
        """Make every user and debug record refer to `replacement` instead."""
        checked_value(replacement)
        for user in list(self._users):
            user.replace_operand(self, replacement)
        for record in self.mentions:
            record.replace_operand(self, replacement)

    def __repr__(self) -> str:
        return f"%{self.name or ('<unnamed>' if self.number is None else self.number)}"


class Argument(LocalValue):
    """A function's parameter. `details` belongs to the dialect."""

    __slots__ = ("details", "function")

    def __init__(self, function: Function, type: Type, name: str = "") -> None:
        super().__init__(type, name)
        self.function = function
        """The function it belongs to."""
        self.details: Any = None
        """What only the dialect understands about it. A pass may copy or compare this."""

    @property
    def attributes(self) -> Attributes:
        """Its `Attributes`, such as `noalias`. They can be assigned."""
        return self.function.dialect.annotations.attributes(self)

    @attributes.setter
    def attributes(self, attributes: Attributes) -> None:
        self.function.dialect.annotations.set_attributes(self, attributes)
        self.function.version += 1
