"""Reading what `opt -debug-pass-manager=verbose -print-changed` writes, as a tree of executions.

The first flag gives a line when a pass starts, and the second one when it ends, followed by the IR
if that changed. Managers and adaptors have both lines too, so the lines nest like parentheses.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from looppm.core.level import Level
from looppm.llvm.opt.listing import Place

COMPUTED, DROPPED, CLEARED = "Running analysis: ", "Invalidating analysis: ", "Clearing all "
_STARTED, _SKIPPED, _REMARK, _ENDED = "Running pass: ", "Skipping pass: ", "remark: ", "*** IR "

_LINE = re.compile(
    r"\n(Running (?:pass|analysis): |Invalidating analysis: |Clearing all |Skipping pass: "
    r"|remark: |\*\*\* IR )(.*)"
)
_START = re.compile(r"(.*?) on (.*?)(?: \((\d+) (?:instruction|node)s?\))?")
_LOOP = re.compile(r"loop %(.*) in function (.*)")
_PLACED_MESSAGE = re.compile(r"(.*?):(\d+):(\d+): (.*)")
_WITHOUT_DUMP = (" omitted because no change ***", " filtered out ***")
_CONTAINER = re.compile(r"\w*(PassManager|PassAdaptor|RepeatedPass|InlinerWrapperPass)(<|$)")


class UnclearLogError(Exception):
    """The log is not as expected. The message completes "cannot follow the run, because"."""


class UnitName(NamedTuple):
    """A module, component, function or loop, as a trace calls it."""

    level: Level
    name: str
    function: str = ""
    """The function that holds a loop."""

    @staticmethod
    def read(text: str) -> "UnitName":
        """The unit that is called `text`."""
        if loop := _LOOP.fullmatch(text):
            return UnitName(Level.LOOP, loop[1], loop[2])
        if text.startswith("(") and text.endswith(")"):
            return UnitName(Level.CGSCC, text)
        return UnitName(Level.MODULE if text == "[module]" else Level.FUNCTION, text)


class CacheLine(NamedTuple):
    """A result was `COMPUTED` or `DROPPED`, or those of a unit were `CLEARED`."""

    kind: str
    analysis: str
    unit: str


class Message(NamedTuple):
    """One of LLVM's remarks."""

    place: Place | None
    text: str


@dataclass(eq=False)
class Execution:
    """One pass, manager or adaptor on one unit."""

    class_name: str
    unit: UnitName
    size: int = 0
    """How many functions its component has, or how many instructions its function."""
    contents: list["Execution | CacheLine"] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    missed: list[Message] = field(default_factory=list)
    is_skipped: bool = False
    is_cut_short: bool = False
    """Its unit is gone or was put back on the worklist, so `-print-changed` says no more."""
    before: str | None = None
    """The IR that it was given, where that is needed."""
    after: str | None = None
    """The IR that it left, if it may have changed any."""
    headers: tuple[str, str] | None = None
    """If it put an unnamed loop back on the worklist, its header's number before and after."""

    @property
    def children(self) -> list["Execution"]:
        """The executions directly inside it."""
        return [each for each in self.contents if isinstance(each, Execution)]

    @property
    def cleared(self) -> list[str]:
        """The names of the units whose results it cleared, as it does before deleting one."""
        return [e.unit for e in self.contents if isinstance(e, CacheLine) and e.kind == CLEARED]

    @property
    def is_deleting(self) -> bool:
        """Whether it deletes its own unit."""
        return self.is_cut_short and self.unit.name in self.cleared

    @property
    def is_container(self) -> bool:
        """Whether it runs other passes."""
        return bool(self.children or _CONTAINER.match(self.class_name))

    @property
    def may_edit(self) -> bool:
        """Whether it can do work of its own, as CoroCleanupPass does besides running others."""
        return not _CONTAINER.match(self.class_name)

    def walk(self) -> Iterator["Execution"]:
        """The executions inside it, in the order in which they start."""
        for child in self.children:
            yield child
            yield from child.walk()


def read_log(log: str) -> Execution:
    """The whole run. Its `before` is the module at the start."""
    root = Execution("PassManager<Module>", UnitName(Level.MODULE, "[module]"))
    running = [root]
    for kind, text, following in _lines(log):
        current = running[-1]
        if kind in (_STARTED, _SKIPPED):
            execution = _start(text, is_skipped=kind == _SKIPPED)
            current.contents.append(execution)
            running += [] if execution.is_skipped else [execution]
        elif kind == _REMARK:
            current.messages += _message(text)
        elif kind != _ENDED:
            line = _cache_line(kind, text)
            _owner(line, current).contents.append(line)
        elif text == "Dump At Start ***":
            root.before = following
        else:
            _end(running.pop(), text, following)
    if running != [root]:
        raise UnclearLogError("its log does not say where each pass ends")
    return root


def _lines(log: str) -> Iterator[tuple[str, str, str]]:
    """Each line that tells of the run, in two parts, with the text up to the next one."""
    pieces = _LINE.split("\n" + log.replace("\r\n", "\n"))
    return zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)


def _start(text: str, is_skipped: bool) -> Execution:
    if not (match := _START.fullmatch(text)):
        raise UnclearLogError(f"its log names no unit in '{text}'")
    return Execution(match[1], UnitName.read(match[2]), int(match[3] or 0), is_skipped=is_skipped)


def _end(execution: Execution, text: str, following: str) -> None:
    if not text.startswith(
        (f"Pass {execution.class_name} ", f"Dump After {execution.class_name} ")
    ):
        raise UnclearLogError(f"its log has '{_ENDED}{text}' while {execution.class_name} runs")
    execution.is_cut_short = text == f"Pass {execution.class_name} invalidated ***"
    if text.startswith("Dump After ") and not text.endswith(_WITHOUT_DUMP):
        execution.after = following


def _cache_line(kind: str, text: str) -> CacheLine:
    if kind == CLEARED:
        return CacheLine(kind, "", text.partition(": ")[2])
    analysis, _, unit = text.partition(" on ")
    return CacheLine(kind, analysis, unit)


def _owner(line: CacheLine, running: Execution) -> Execution:
    """Only a loop's results are dropped after the line that ends the pass that is to blame."""
    last = running.contents[-1] if running.contents else None
    is_late = line.kind == DROPPED and UnitName.read(line.unit).level is Level.LOOP
    if is_late and isinstance(last, Execution) and last.unit.level is Level.LOOP:
        return last
    return running


def _message(text: str) -> list[Message]:
    if not (match := _PLACED_MESSAGE.fullmatch(text)):
        return []  # It is a block that is called `remark`.
    place = Place(match[1], int(match[2]), int(match[3]))
    return [Message(place if place.line else None, match[4].strip())]
