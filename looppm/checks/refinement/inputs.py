"""One input of a function, as plain data that both of its versions read.

It starts with the arguments alone. Memory and the answers of calls are drawn when a run first needs
them, and then stay, so the other version and any replay see the same.

A *plain value* is the bits of a scalar as a number, the word "poison", or a list of members. A
pointer is its address: the object at index `i` of `objects` lies in the middle of span `i + 1`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from looppm import ir
from looppm.core.errors import InputError
from looppm.interpreter.code import Routine
from looppm.interpreter.encoding import width_of
from looppm.interpreter.program import Program
from looppm.interpreter.values import unsupported

PLAIN_POISON = "poison"
_EXCLUSIVE = ("noalias", "byval", "inalloca", "preallocated", "sret")


@dataclass
class Input:
    """All that one call of a function can depend on."""

    arguments: list[Any] = field(default_factory=list)
    """A plain value for each parameter."""
    objects: list[str] = field(default_factory=list)
    """The names of the objects that exist outside the function."""
    memory: dict[str, dict[int, Any]] = field(default_factory=dict)
    """The bytes of each by offset, at first or after a call that may have written it."""
    answers: dict[str, Any] = field(default_factory=dict)
    """What each call of a function without a body returns, and whether it does."""
    bounds: dict[str, list[int]] = field(default_factory=dict)
    """The first valid offset and the end, of the objects that are not as large as can be."""
    read_only: list[str] = field(default_factory=list)
    """The objects that nothing may write."""
    aliased: list[str] = field(default_factory=list)
    """The objects that more than their own argument leads to."""
    choice: int = 0
    """The bits that `undef` and `freeze` yield at first."""
    choice_step: int = 0
    """What is added to those each time."""
    step_limit: int = 100_000
    """How many instructions the first version may execute."""
    notes: list[str] = field(default_factory=list)
    """The memory and the answers in words."""

    def to_json(self) -> dict[str, Any]:
        """A copy that `json.dumps` takes."""
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Input:
        """The input that `to_json` gave."""
        try:
            input = cls(**asdict(cls(**data)))
            for name, cells in input.memory.items():
                input.memory[name] = {int(offset): cell for offset, cell in cells.items()}
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(f"this is not the input of a counterexample: {error}") from None
        return input


class Version(NamedTuple):
    """A function, with the module around it."""

    program: Program
    routine: Routine


class Versions:
    """A function before and after a transformation."""

    def __init__(self, before: Program, after: Program, name: str) -> None:
        self.before = Version(before, before.routines[name])
        self.after = Version(after, after.routines[name])
        self.layout = before.dialect.layout
        width = max(width_of(ir.PointerType(), self.layout), 32)
        self.span = 1 << (width * 11 // 16)
        """How far apart the objects of an input are."""
        self.callees: dict[object, Any] = {}
        """Room for `callee_of`."""
        self._most_objects = (1 << (width - 2)) // self.span - 1

    def base_of(self, name: str, input: Input) -> int:
        """The address of the object `name`, which is added to `input` if it is new."""
        if name not in input.objects:
            if len(input.objects) >= self._most_objects:
                raise unsupported("so many objects")
            input.objects.append(name)
        return (input.objects.index(name) + 1) * self.span + self.span // 2

    @cached_property
    def parameters(self) -> dict[str, ir.Attributes]:
        """The attributes of each parameter before, by the name of the object that it owns."""
        return {f"arg{n}": each for n, each in enumerate(self.before.routine.parameter_attributes)}

    def is_exclusive(self, name: str) -> bool:
        """Whether only its own parameter may lead to the object `name`."""
        return any(word in self.parameters.get(name, ()) for word in _EXCLUSIVE)

    @cached_property
    def variables(self) -> list[str]:
        """The globals that the function names, and that a pointer from outside may lead to."""
        known = (self.before.program.variables, self.after.program.variables)
        return [
            f"@{name}"
            for name in self.before.routine.references
            if all(name in each and not each[name].is_alias for each in known)
            and not (known[0][name].is_local or known[0][name].is_constant)
        ]
