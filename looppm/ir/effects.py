"""What an instruction may do besides computing its result.

Passes decide from these answers, never from how an instruction is spelled. Every field is a
"may": true is always a safe answer, and `UNKNOWN` is right for anything a dialect does not know.
"""

from typing import NamedTuple


class Effects(NamedTuple):
    """The ways in which an instruction may depend on, or affect, more than its operands."""

    reads: bool = False
    writes: bool = False
    reaches_any_memory: bool = False
    """It may access the program's memory other than through its own pointer operands."""
    is_ordered: bool = False
    """It is volatile or atomic, so another thread or a device may notice it or answer it."""
    may_throw: bool = False
    may_not_return: bool = False
    may_trap: bool = False
    """Running it where the program did not may be undefined behavior."""
    is_pinned: bool = False
    """Its place is part of its meaning, as for a phi, a terminator or a stack allocation."""
    is_convergent: bool = False
    """It cooperates with other threads, so the conditions under which it runs must not change."""

    @property
    def touches_memory(self) -> bool:
        """Whether it may read or write."""
        return self.reads or self.writes

    @property
    def may_stop(self) -> bool:
        """Whether control may fail to reach the next instruction."""
        return self.may_throw or self.may_not_return

    @property
    def is_observable(self) -> bool:
        """Whether it must run even if nothing uses its result."""
        return self.writes or self.is_ordered or self.may_throw or self.may_not_return


PURE = Effects()
"""The effects of an instruction that only computes its result, and can do so anywhere."""
PINNED = Effects(is_pinned=True)
UNKNOWN = Effects(
    reads=True,
    writes=True,
    reaches_any_memory=True,
    is_ordered=True,
    may_throw=True,
    may_not_return=True,
    may_trap=True,
    is_pinned=True,
    is_convergent=True,
)
