"""Functions as opt prints them between passes: lines of text, grouped into blocks.

Such a dump cannot be read as IR, since it refers by number to metadata and attributes that it does
not show. Those numbers change from dump to dump, so they are left out. What remains is enough to
show the code, and to find its edges and loops.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from looppm.llvm.names import global_name, name_of

_NAME = r'(?:"[^"\n]*"|[-\w$.]+)'
_OUTSIDE_STRINGS = r'(?=[^"\n]*(?:"[^"\n]*"[^"\n]*)*$)'

_DEFINITION = re.compile(rf"^(?:; Function Attrs: .*\n)?define [^@\n]*(@{_NAME})\(", re.MULTILINE)
_LABEL = re.compile(rf"^({_NAME}):", re.MULTILINE)
_TARGET = re.compile(rf'"[^"]*"|\blabel %({_NAME})')
_UNNAMED_ARGUMENT = re.compile(r" %\d+[,)]")
_DEBUG_RECORD = re.compile(r"\n +#dbg_.*")
_LINE_BREAK_IN_INSTRUCTION = re.compile(r"\n(?:   +|  (?=\]))")
_UNSTEADY_NUMBER = re.compile(rf"(?:,? !dbg !\d+| [!#]\d+){_OUTSIDE_STRINGS}", re.MULTILINE)
_COMMENT = re.compile(r'((?:[^";]+|"[^"]*")*+); (.*)')
_PLACE = re.compile(r"(.*?):(\d+)(?::(\d+))?(?: @\[.*)?")


class Place(NamedTuple):
    """A position in a source file."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{PureWindowsPath(self.file).name}:{self.line}"  # It knows both separators.


class Line(NamedTuple):
    """One instruction."""

    code: str
    place: Place | None = None


class Listing(NamedTuple):
    """A function at one moment."""

    heading: tuple[str, ...]
    """Its attributes and its signature."""
    blocks: dict[str, tuple[Line, ...]]
    """By label, the entry first."""

    def successors(self, label: str) -> list[str]:
        """The labels that a block may branch to."""
        return [target for target in _TARGET.findall(self.blocks[label][-1].code) if target]


def block_name(label: str) -> str:
    """What looppm calls the block that has `label`."""
    return f"%{label}" if label.isdigit() else name_of(f"%{label}")


def definitions(dump: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each function that `dump` defines."""
    position = 0
    while match := _DEFINITION.search(dump, position):
        position = dump.index("\n}", match.end())
        yield global_name(match[1]), dump[match.start() : position]


def header_in(dump: str) -> str | None:
    """The label of the header, in the dump of a loop."""
    match = _LABEL.search(dump, max(dump.find("\n; Loop:"), 0))
    return match and match[1]


def without_unsteady_numbers(text: str) -> str:
    """`text` without the numbers of metadata nodes and of groups of attributes."""
    return _UNSTEADY_NUMBER.sub("", text)


def read_listing(text: str) -> Listing:
    """The function that has the text of one of the `definitions`."""
    text = _LINE_BREAK_IN_INSTRUCTION.sub(" ", _DEBUG_RECORD.sub("", text))
    heading, _, body = without_unsteady_numbers(text).partition(" {\n")
    if not _LABEL.match(body):
        # An entry block without a name has the first number that no argument has.
        body = f"{len(_UNNAMED_ARGUMENT.findall(heading))}:\n{body}"
    pieces = _LABEL.split(body)
    blocks = {
        label: tuple(_line(line) for line in code.split("\n")[1:] if line.startswith("  "))
        for label, code in zip(pieces[1::2], pieces[2::2], strict=True)
    }
    return Listing(tuple(heading.split("\n")), blocks)


@lru_cache(maxsize=1 << 15)  # Most lines of a dump were in the one before.
def _line(text: str) -> Line:
    if not (commented := _COMMENT.match(text)):
        return Line(text.strip())
    place = _PLACE.fullmatch(commented[2])
    if place is None or place[2] == "0":
        return Line(commented[1].strip())
    return Line(commented[1].strip(), Place(place[1], int(place[2]), int(place[3] or 0)))
