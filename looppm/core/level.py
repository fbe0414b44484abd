"""Levels: the sizes of IR unit that passes and analyses run on.

Levels form a tree, with the module at its root. A level is only a description. The managers, the
adaptor, the proxies, the parser and the listeners all work from it, so a new level gets them all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, SupportsIndex

_OTHER_GROUPS = ("loop-mssa", "repeat", "fixpoint", "devirt", "llvm")


def _own_name(unit: Any) -> str:
    return str(getattr(unit, "name", None) or unit)


class Level(str):
    """A kind of unit. It equals its `name`, which is also its group in `-passes=` text.

    `units(owner, analyses)` lists the units in one unit of `parent`, in the order of visits.
    `unit_name(unit)` says what to call one, if not its `name` or `str(unit)`. `adaptor` is a
    subclass of `PassAdaptor` to use instead of that.
    """

    MODULE: ClassVar[Level]
    """The whole program."""
    CGSCC: ClassVar[Level]
    """Each component of the call graph, callees first. Function passes can stand in it too."""
    FUNCTION: ClassVar[Level]
    """Each function with a body, in the order of the module."""
    LOOP: ClassVar[Level]
    """Each natural loop of a function, inner first."""

    def __new__(cls, name: str, **_: Any) -> Self:
        return super().__new__(cls, name)

    def __init__(
        self,
        name: str,
        *,
        parent: Level | None,
        units: Callable[[Any, Any], Iterable[Any]] | None,
        unit_name: Callable[[Any], str] = _own_name,
        adaptor: Callable[[Any], Any] | None = None,
    ) -> None:
        if not (name.isascii() and name.replace("-", "_").isidentifier()):
            raise ValueError(f"a level called '{name}' cannot be written in a pipeline; use a word")
        if name in _OTHER_GROUPS or getattr(Level, name.upper(), None) == name:
            raise ValueError(f"'{name}' is a group of pipelines already; rename the level")
        self.name = name
        """What pipelines and messages call it."""
        self.parent = parent
        """The level whose units hold these; None for the module."""
        self.units = units
        """What lists its units; None if its adaptor keeps a worklist instead."""
        self.unit_name = unit_name
        """What names one unit."""
        self.adaptor = adaptor
        """The adaptor that was given for it, if any."""
        self.depth: int = 0 if parent is None else parent.depth + 1
        """How many levels enclose it."""
        self.all_analyses = f"all-{name}"
        """The set of all its analyses, for `PreservedAnalyses.preserve_set`."""

    def ancestors(self) -> list[Level]:
        """This level and those that enclose it, innermost first."""
        return [self] if self.parent is None else [self, *self.parent.ancestors()]

    def is_within(self, other: Level) -> bool:
        """Whether it is `other`, or lies inside that."""
        return other in self.ancestors()

    @property
    def title_case(self) -> str:
        """Its name as a part of a class's."""
        return self.upper() if self is Level.CGSCC else self.title()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # The built-in levels are compared with `is`, so a copy of one must be itself.
        if getattr(Level, self.upper(), None) is self:
            return getattr, (Level, self.upper())
        return super().__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return f"<level {self.name}>"


def _defined_functions(module: Any, analyses: Any) -> Iterable[Any]:
    functions = analyses.context.functions(module)
    return (function for function in functions if analyses.host.entry(function) is not None)


Level.MODULE = Level("module", parent=None, units=None)
Level.CGSCC = Level("cgscc", parent=Level.MODULE, units=None)
Level.FUNCTION = Level("function", parent=Level.MODULE, units=_defined_functions)
Level.LOOP = Level("loop", parent=Level.FUNCTION, units=None)


def can_nest(inner: Level, outer: Level) -> bool:
    """Whether adaptors can make a pass of `inner` into one of `outer`."""
    return inner.is_within(outer) or (outer is Level.CGSCC and inner.is_within(Level.FUNCTION))
