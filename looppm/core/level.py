"""The three sizes of IR unit that passes and analyses run on."""

from enum import StrEnum


class Level(StrEnum):
    """A module holds functions, and a function holds loops."""

    MODULE = "module"
    FUNCTION = "function"
    LOOP = "loop"

    @property
    def depth(self) -> int:
        """Internal: how many levels enclose this one."""
        return list(Level).index(self)
