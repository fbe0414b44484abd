"""Giving each unit of a run one identity and one label.

A loop object lives only as long as its forest, and a loop's header changes when it is rotated or
merged. So a loop that is new to us is matched with the last snapshot of its function: first by its
header, then by any block that was its own.

A loop is labeled with the line on which it is written, and a copy with the line of its original.
Where the IR does not record that line, the original is the loop with the same lines at both ends.
"""

import re
from typing import Any

from looppm.analyses import Loop, LoopForest, loop_facts
from looppm.core.context import Context
from looppm.core.events import Event
from looppm.core.level import Level
from looppm.ir import Block
from looppm.llvm.opt.host import place_of
from looppm.teach.recording.record import Unit

_Ends = tuple[int | None, ...]

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """`text` without the bytes that are no Unicode, which JSON and pages cannot hold."""
    return str(text).encode("utf-8", "backslashreplace").decode("utf-8")


def harmless(line: str) -> str:
    """`line`, in which no name from the input can move the cursor or start a line of its own."""
    return _CONTROL_CHARACTER.sub(lambda found: repr(found[0])[1:-1], line)


class Units:
    """The table of units of one record."""

    def __init__(self, context: Context) -> None:
        self.table = [Unit(Level.MODULE.name, "module")]
        self._context = context
        self._functions: dict[int, tuple[Any, int]] = {}
        self._loops: dict[Loop, int] = {}
        self._others: dict[Unit, int] = {}
        self._headers: dict[int, dict[Any, int]] = {}
        self._owners: dict[int, dict[Any, int]] = {}
        self._inherited: dict[str, int] = {}
        self._layouts: dict[int, list[Any]] = {}
        self._lines: dict[tuple[int, _Ends], int | None] = {}

    def of(self, event: Event) -> int:
        """The position of the unit of `event`, which is added if it is new."""
        if event.level is Level.MODULE:
            return 0
        if event.level is Level.FUNCTION:
            return self.of_function(event.unit)
        if event.level is Level.LOOP:
            return self.of_loop(event.unit)
        # Objects of other levels may be made anew for each adaptor, so they go by their names.
        function = None if event.function is None else self.of_function(event.function)
        name = printable(event.analyses.name_of(event.unit))
        members = tuple(map(self.of_function, event.unit)) if event.level is Level.CGSCC else ()
        unit = Unit(event.level.name, name, function, members=members)
        if unit not in self._others:
            self._others[unit] = len(self.table)
            self.table.append(unit)
        return self._others[unit]

    def of_function(self, function: Any) -> int:
        """The position of `function`."""
        if id(function) not in self._functions:
            position, name = len(self.table), printable(self._context.function_name(function))
            if name in self._inherited:
                position = self._inherited.pop(name)
            else:
                self.table.append(Unit(Level.FUNCTION.name, name, position))
            self._functions[id(function)] = (function, position)
        return self._functions[id(function)][1]

    def hand_over(self, context: Context) -> None:
        """The same code goes on as the module of `context`, which has other objects for it."""
        self._context = context
        self._inherited = {self.table[unit].name: unit for _, unit in self._functions.values()}
        for function in context.functions(context.module):
            if blocks := context.host.blocks(function):
                unit = self.of_function(function)
                heirs = dict(zip(self._layouts.get(unit, ()), blocks, strict=False))
                for table in (self._headers, self._owners):
                    table[unit] = {heirs.get(b): loop for b, loop in table.get(unit, {}).items()}

    def of_loop(self, loop: Loop) -> int:
        """The position of `loop`."""
        if loop not in self._loops:
            function = self.of_function(loop.function)
            known = None if loop.is_deleted else self._headers.get(function, {}).get(loop.header)
            self._loops[loop] = self._add_loop(loop, function) if known is None else known
        return self._loops[loop]

    def follow(self, forest: LoopForest[Any, Any]) -> dict[Loop[Any, Any], int]:
        """Identify the loops of a function that has just changed, and remember their blocks."""
        function, loops = self.of_function(forest.function), list(forest)
        headers, owners = self._headers.get(function, {}), self._owners.get(function, {})
        found = {loop: self._loops[loop] for loop in loops if loop in self._loops}
        taken = set(found.values())
        for is_by_header in (True, False):
            for loop in (loop for loop in loops if loop not in found):
                clues = (
                    [headers.get(loop.header)] if is_by_header else map(owners.get, loop.own_blocks)
                )
                if (unit := next((u for u in clues if u and u not in taken), None)) is not None:
                    found[loop] = unit
                    taken.add(unit)
        if len(found) < len(loops):  # A pass may have edited a loop and then copied it.
            self._remember_lines(found, function)
        found = {loop: found.get(loop) or self._add_loop(loop, function) for loop in loops}
        self._loops |= found
        if hasattr(forest.host, "blocks"):
            self._layouts[function] = forest.host.blocks(forest.function)
        self._headers[function] = {loop.header: unit for loop, unit in found.items()}
        self._owners[function] = {b: unit for loop, unit in found.items() for b in loop.own_blocks}
        self._remember_lines(found, function)
        return found

    def _remember_lines(self, units: dict[Loop, int], function: int) -> None:
        for loop, unit in units.items():
            line = self.table[unit].line
            if line or self._lines:  # IR without any lines is spared the search for them.
                self._lines[function, _ends(loop)] = line

    def _add_loop(self, loop: Loop, function: int) -> int:
        line = None
        if not loop.is_deleted:
            line = self._lines.get((function, _ends(loop))) or source_line(loop)
        self.table.append(Unit(Level.LOOP.name, printable(loop.name), function, line))
        return len(self.table) - 1


def source_line(loop: Loop[Any, Any]) -> int | None:
    """The line on which `loop` is written, be it one of looppm's or of LLVM's."""
    place = place_of(loop)
    return loop_facts.source_line(loop) if place is None else place.line


def _ends(loop: Loop) -> _Ends:
    """The line where `loop` seems to start, which rotation may change, and those of its latches."""
    if not isinstance(loop.header, Block):
        return (source_line(loop),)
    branches = [latch.terminator for latch in loop.latches]
    return loop_facts.source_line(loop), *map(loop.function.dialect.source_line, branches)
