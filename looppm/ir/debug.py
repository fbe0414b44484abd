"""Debug records: notes that tell a debugger which value holds a source variable.

A record is not an instruction. It hangs on the instruction that follows it, so a pass that walks a
block never meets one, and compiling with debug information cannot change what passes decide.

Invariant: a record follows its operands when they are replaced, but does not keep them alive. An
operand that is erased becomes poison, which a debugger shows as "optimized out".
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from looppm.ir.values import LocalValue, Value


class DebugRecord:
    """One note. `details` belongs to the dialect.

    A record of kind "declare" says that a variable lives at the address in its operand, and one of
    kind "value" that the variable equals its operand from here on. Other kinds are the dialect's.
    """

    __slots__ = ("details", "kind", "operands")

    def __init__(self, kind: str, operands: Iterable[Value], details: Any = None) -> None:
        self.kind = kind
        """"declare", "value", or a word of the dialect."""
        self.details = details
        """What only the dialect understands about it. A pass may copy or compare this."""
        self.operands: tuple[Value, ...] = ()
        """The values that it refers to."""
        self.set_operands(operands)

    def set_operands(self, operands: Iterable[Value]) -> None:
        """Refer to `operands` instead."""
        operands = tuple(operands)
        for old in self.operands:
            if isinstance(old, LocalValue) and old._mentions:
                old._mentions.pop(self, None)
        self.operands = operands
        for new in operands:
            if isinstance(new, LocalValue):
                if new._mentions is None:
                    new._mentions = {}
                new._mentions[self] = None

    def replace_operand(self, old: Value, new: Value) -> None:
        """Refer to `new` wherever this record refers to `old`."""
        self.set_operands(new if operand is old else operand for operand in self.operands)

    def copy(self) -> DebugRecord:
        """An equal record that hangs on no instruction yet."""
        return DebugRecord(self.kind, self.operands, self.details)
