"""The text that a program was compiled from, and the line of it that each instruction has.

The text is only ever that of a file which the user named. Debug information may name any file on
the disk, and records and pages are passed around, so it never decides what is read. It only tells
which instructions come from the text, and which from a header.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PureWindowsPath

from looppm import ir
from looppm.analyses import Loop, loop_facts
from looppm.files import with_line_feeds
from looppm.llvm.opt.host import place_of
from looppm.llvm.opt.listing import Place
from looppm.teach.recording.record import SourceText
from looppm.teach.recording.units import printable


def source_text(path: str, text: str) -> SourceText:
    """The file `path` for a record, which does not tell the folder."""
    lines = with_line_feeds(printable(text)).removesuffix("\n").split("\n")
    return SourceText(printable(_base_name(path)), tuple(lines))


def without_locations(code: str) -> str:
    """`code` without its references to source locations, which tell a reader nothing."""
    return re.sub(r", !dbg !\d+", "", code)


def line_of(subject: object, source: SourceText) -> int | None:
    """The line of `source` that an instruction or a loop is on, or the first one of a block."""
    if isinstance(subject, ir.Instruction):
        return _first_line([subject], source)
    if isinstance(subject, ir.Block):
        return _first_line(subject, source)
    if isinstance(subject, Place):
        return subject.line if _is_in(source, subject.file, subject.line) else None
    if isinstance(subject, Loop) and not subject.is_deleted:
        if place := place_of(subject):
            return line_of(place, source)
        is_in_source = any(line_of(block, source) for block in (*subject.latches, subject.header))
        return loop_facts.source_line(subject) if is_in_source else None
    return None


def lines_of_code(
    block: ir.Block, code: Sequence[str], names: Mapping[ir.LocalValue, str], source: SourceText
) -> tuple[int, ...]:
    """For each line of `code`, which is the text of `block`, its line in `source`, or 0."""
    lines = [line_of(instruction, source) or 0 for instruction in block]
    if not any(lines):
        return ()
    if len(lines) == len(code):
        return tuple(lines)
    # Some text is no instruction, or one takes several lines, so each is found by its text.
    dialect = block.function.dialect
    lines_by_text: dict[str, list[int]] = {}
    for instruction, line in reversed(list(zip(block, lines, strict=True))):
        text = without_locations(printable(dialect.instruction_text(instruction, names))).strip()
        lines_by_text.setdefault(text, []).append(line)
    found = tuple((lines_by_text.get(text) or [0]).pop() for text in code)
    return found if any(found) else ()


def _first_line(instructions: Iterable[ir.Instruction], source: SourceText) -> int | None:
    for instruction in instructions:
        if instruction.parent is None:
            continue
        dialect = instruction.parent.function.dialect
        line = dialect.source_line(instruction)
        if line and _is_in(source, dialect.source_file(instruction) or "", line):
            return line
    return None


def _is_in(source: SourceText, path: str, line: int) -> bool:
    is_same_file = printable(_base_name(path)).casefold() == source.name.casefold()
    return is_same_file and line <= len(source.lines)


def _base_name(path: str) -> str:
    return PureWindowsPath(path).name  # It knows both separators, and IR may come from anywhere.
