"""Attributes: what a function, a parameter, a result or a call promises or asks for.

The names and meanings are those of LLVM's Language Reference. All values here are immutable, so an
edit is an assignment: `function.attributes = function.attributes.with_("nounwind")`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Flag

from looppm.ir.types import Type


class ModRef(Flag):
    """Whether some memory may be read, and whether it may be written."""

    NONE = 0
    READ = 1
    WRITE = 2
    READ_WRITE = READ | WRITE


@dataclass(frozen=True, slots=True)
class MemoryEffects:
    """The value of `memory`: a `ModRef` for each kind of memory that a call may reach.

    The kinds are what its `arguments` point to, what is `inaccessible` to the module, and all
    `other` memory. C's `errno` is a part of the last that may be allowed more than the rest.
    `a | b` allows what either allows, and `a & b` what both do.
    """

    arguments: ModRef = ModRef.NONE
    inaccessible: ModRef = ModRef.NONE
    other: ModRef = ModRef.NONE
    errno: ModRef = ModRef.NONE

    def __post_init__(self) -> None:
        object.__setattr__(self, "errno", self.errno | self.other)

    @classmethod
    def everywhere(cls, access: ModRef) -> MemoryEffects:
        """The same `access` to all memory."""
        return cls(access, access, access)

    @property
    def overall(self) -> ModRef:
        """What may be done to any memory at all."""
        return self.arguments | self.inaccessible | self.errno

    def __or__(self, second: MemoryEffects) -> MemoryEffects:
        return MemoryEffects(
            self.arguments | second.arguments,
            self.inaccessible | second.inaccessible,
            self.other | second.other,
            self.errno | second.errno,
        )

    def __and__(self, second: MemoryEffects) -> MemoryEffects:
        return MemoryEffects(
            self.arguments & second.arguments,
            self.inaccessible & second.inaccessible,
            self.other & second.other,
            self.errno & second.errno,
        )


@dataclass(frozen=True, slots=True)
class Captures:
    """The value of `captures`: what a callee may keep of a pointer, and what it may return of it.

    Both are sets of "address", "address_is_null", "provenance" and "read_provenance".
    """

    kept: frozenset[str] = frozenset()
    returned: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Verbatim:
    """Part of an attribute or of metadata that looppm does not interpret, as its `text`."""

    text: str


AttributeValue = bool | int | str | Type | MemoryEffects | Captures | Verbatim


class Attributes(Mapping[str, AttributeValue]):
    """An immutable mapping from the name of each attribute to its value.

    That is True for `nounwind`, a number for `align`, a `Type` for `byval`, `MemoryEffects`,
    `Captures`, or else `Verbatim`. A string attribute keeps the quotes in its name, as in
    `'"target-cpu"'`, and its value is a string.
    """

    __slots__ = ("_values",)

    def __init__(
        self, values: Mapping[str, AttributeValue] | None = None, /, **more: AttributeValue
    ) -> None:
        given = {**(values or {}), **more}
        self._values = {name: value for name, value in given.items() if value is not False}

    def with_(self, name: str, value: AttributeValue = True) -> Attributes:
        """These attributes and one more, which replaces any of that name."""
        return Attributes({**self._values, name: value})

    def without(self, *names: str) -> Attributes:
        """These attributes, less those that have one of the `names`."""
        return Attributes({name: value for name, value in self.items() if name not in names})

    @property
    def memory(self) -> MemoryEffects:
        """The value of `memory`. Without that attribute, anything may be read and written."""
        stated = self.get("memory")
        return stated if isinstance(stated, MemoryEffects) else ANY_MEMORY

    @property
    def alignment(self) -> int:
        """The value of `align`. Without that attribute, 1."""
        stated = self.get("align")
        return stated if isinstance(stated, int) else 1

    def __getitem__(self, name: str) -> AttributeValue:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return f"Attributes({self._values})"


ANY_MEMORY = MemoryEffects.everywhere(ModRef.READ_WRITE)
NO_ATTRIBUTES = Attributes()
