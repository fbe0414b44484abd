"""Keeping the numbers of unnamed values and blocks steady from one dump to the next.

LLVM numbers them anew each time it prints, so erasing `%3` seems to change every later line. Here
the lines of two dumps are aligned with their numbers hidden. A value takes the number of the one
that it is aligned with, and a block that of the block which most of its lines were in.

Invariant: no two things share a number, and a new thing gets one that was never used. So a poor
alignment makes a difference look larger, but never makes the code wrong.
"""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain, count, takewhile
from typing import NamedTuple

from looppm.llvm.opt.listing import Line, Listing

_NUMBER_OR_STRING = re.compile(r'"[^"]*"|%(\d+)\b')
_RESULT = re.compile(r"%(\d+) = (\w+)")


class _Row(NamedTuple):
    """An instruction in its block."""

    block: str
    shape: Line
    """Its line without the numbers."""
    result: str
    opcode: str


class Numbering:
    """Follows one function through its dumps."""

    def __init__(self) -> None:
        self.numbers: dict[str, str] = {}
        """For each number of the latest dump, the steady one."""
        self._rows: list[_Row] = []
        self._arguments: list[str] = []
        self._unused = count()

    def steady(self, listing: Listing, known: Iterable[tuple[str, str]] = ()) -> Listing:
        """The next dump, with the numbers that its values had before.

        `known` pairs numbers in the dump before with those that the same things have in this one.
        """
        rows = [_Row(label, *_parts(e)) for label, lines in listing.blocks.items() for e in lines]
        arguments = [each for each in _NUMBER_OR_STRING.findall(listing.heading[-1]) if each]
        own = [*arguments, *(each for row in rows for each in (row.block, row.result))]
        own = [number for number in dict.fromkeys(own) if number.isdigit()]
        kept: dict[str, str] = {}
        if own and self._rows:
            taken: set[str] = set()
            same_arguments = zip(self._arguments, arguments, strict=False)
            for old, new in chain(known, same_arguments, self._pairs(rows)):
                if old.isdigit() and new.isdigit() and new not in kept and old not in taken:
                    kept[new] = old
                    taken.add(old)
        # In the first dump the numbers come in order, so they stay as they are.
        self.numbers = {
            new: self.numbers[kept[new]] if new in kept else str(next(self._unused)) for new in own
        }
        self._rows, self._arguments = rows, arguments
        return self._renumbered(listing) if own else listing

    def _pairs(self, rows: list[_Row]) -> Iterator[tuple[str, str]]:
        """Names in the dump before and in this one that seem the same, the surest first."""
        aligned = [(self._rows[i], rows[j]) for i, j in _alignment(self._rows, rows)]
        yield self._rows[0].block, rows[0].block
        votes = Counter((old.block, new.block) for old, new in aligned)
        yield from (pair for pair, _ in votes.most_common())
        yield from ((old.result, new.result) for old, new in aligned)
        # What is left has been moved, or has had an operand replaced.
        old_found = {old.result for old, _ in aligned}
        new_found = {new.result for _, new in aligned}
        left: dict[object, list[str]] = defaultdict(list)
        for row in reversed(self._rows):
            if row.result and row.result not in old_found:
                left[row.opcode, row.shape.place].append(row.result)
        for row in rows:
            if row.result not in new_found and (similar := left[row.opcode, row.shape.place]):
                yield similar.pop(), row.result

    def _renumbered(self, listing: Listing) -> Listing:
        def steady(match: re.Match[str]) -> str:
            return f"%{self.numbers[match[1]]}" if match[1] in self.numbers else match[0]

        def line(old: Line) -> Line:
            code = _NUMBER_OR_STRING.sub(steady, old.code)
            return old if code == old.code else Line(code, old.place)

        return Listing(
            tuple(_NUMBER_OR_STRING.sub(steady, each) for each in listing.heading),
            {
                self.numbers.get(label, label): tuple(map(line, lines))
                for label, lines in listing.blocks.items()
            },
        )


@lru_cache(maxsize=1 << 15)
def _parts(line: Line) -> tuple[Line, str, str]:
    code = _NUMBER_OR_STRING.sub(lambda match: "%" if match[1] else match[0], line.code)
    result = _RESULT.match(line.code)
    return Line(code, line.place), result[1] if result else "", result[2] if result else ""


def _alignment(old_rows: list[_Row], new_rows: list[_Row]) -> Iterator[tuple[int, int]]:
    """The positions of equal lines. Most edits are small, so equal ends are set aside first."""
    old, new = ([row.shape for row in rows] for rows in (old_rows, new_rows))
    start = _equal_lines(old, new)
    end = _equal_lines(old[start:][::-1], new[start:][::-1])
    middle = SequenceMatcher(None, old[start : len(old) - end], new[start : len(new) - end])
    runs = [(start + i, start + j, size) for i, j, size in middle.get_matching_blocks()]
    for i, j, size in [(0, 0, start), *runs, (len(old) - end, len(new) - end, end)]:
        yield from zip(range(i, i + size), range(j, j + size), strict=True)


def _equal_lines(old: list[Line], new: list[Line]) -> int:
    """How many lines are equal before the first that differs."""
    return sum(takewhile(bool, map(operator.eq, old, new)))
