"""Which changed code no run reached. Equal behavior says nothing about that code.

Two versions of a function are compared block by block, as text, so they may be copies. A *region*
is a loop without its inner loops, or what a function has outside its loops. A region is unreached
if none of its changed blocks ran, in either version. So is a loop that never got to its latch and
left changed blocks out, since the test of a `for` runs even if its body does not.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from looppm import ir
from looppm.analyses import DominatorTree, LoopForest, reverse_postorder
from looppm.hosts import SsaHost

# Metadata and attribute groups are numbered across the module, so other edits renumber them.
_ANNOTATION = re.compile(r", !dbg !\d+|(?<=[!#])\d+")
_NUMBERED_VALUE = re.compile(r"%\d+")


class CoveredBlock(NamedTuple):
    """A block that can be reached in its function, and whether a run did reach it."""

    name: str
    text: str
    has_run: bool
    loop: str | None
    """The header of the innermost loop around it."""
    is_in_idle_loop: bool
    """That loop never completed an iteration."""


Coverage = dict[str, list[CoveredBlock]]
"""The blocks of each function, the entry first."""


def coverage_of(module: ir.Module, counts: Mapping[ir.Block, int]) -> Coverage:
    """`counts` has a positive number for each block that ran."""
    return {
        name: list(_covered_blocks(function, counts))
        for name, function in module.functions.items()
        if function.entry is not None
    }


def _covered_blocks(
    function: ir.Function, counts: Mapping[ir.Block, int]
) -> Iterator[CoveredBlock]:
    host, dialect = SsaHost(), function.dialect
    forest, names = LoopForest(DominatorTree(host, function)), dialect.local_names(function)
    for block in reverse_postorder(host, function):
        text = "\n".join(dialect.instruction_text(each, names) for each in block)
        loop = forest.loop_of(block)
        yield CoveredBlock(
            names[block],
            _ANNOTATION.sub("", text),
            has_run=counts[block] > 0,
            loop=None if loop is None else names[loop.header],
            is_in_idle_loop=loop is not None and not any(counts[each] for each in loop.latches),
        )


class Place(NamedTuple):
    """A function, or a loop or block of it."""

    function: str
    part: str | None = None

    def is_in(self, coverage: Coverage) -> bool:
        """Whether that version of the program has it."""
        return any(
            self.part in (None, f"loop {block.loop}", f"block {block.name}")
            for block in coverage.get(self.function, [])
        )

    def __str__(self) -> str:
        whole = f"function {self.function}"
        return whole if self.part is None else f"{self.part} in {whole}"


def unreached_changes(before: Coverage, after: Coverage) -> Iterator[Place]:
    """Name the functions, loops and other code that differ and never ran."""
    for function, new in after.items():
        old = before.get(function, [])
        removed, added = _changed_blocks(old, new)
        if not removed and not added:
            continue
        if any(block.has_run for block in (*old, *new)):
            yield from (Place(function, each) for each in _unreached(removed, added))
        else:
            yield Place(function)


def _changed_blocks(
    old: list[CoveredBlock], new: list[CoveredBlock]
) -> tuple[list[CoveredBlock], list[CoveredBlock]]:
    """An edit renumbers all later values, so their numbers count only if nothing else differs."""
    for pattern in (_NUMBERED_VALUE, None):
        old_texts, new_texts = (
            [pattern.sub("%", each.text) if pattern else each.text for each in blocks]
            for blocks in (old, new)
        )
        removed = [old[position] for position in _positions_only_in(old_texts, new_texts)]
        added = [new[position] for position in _positions_only_in(new_texts, old_texts)]
        if removed or added:
            break
    return removed, added


def _positions_only_in(texts: list[str], others: list[str]) -> list[int]:
    """A text that has only moved is in both. Equal texts are told apart by their neighbors."""
    surplus = Counter(texts) - Counter(others)
    if not surplus:
        return []
    runs = SequenceMatcher(None, texts, others).get_matching_blocks()
    matched = {run.a + offset for run in runs for offset in range(run.size)}
    return [at for at, text in enumerate(texts) if text in surplus and at not in matched]


def _unreached(removed: list[CoveredBlock], added: list[CoveredBlock]) -> list[str]:
    """A pass may give a loop another header, so the old names serve only if no new one does."""
    ran = {block.loop for block in (*removed, *added) if block.has_run}
    for blocks in (added, removed):
        missed = [
            block
            for block in blocks
            if not block.has_run and (block.is_in_idle_loop or block.loop not in ran)
        ]
        places: dict[str, str] = {}
        for block in missed:
            if block.loop:
                places.setdefault(block.loop, _what_never_ran(block))
        if places:
            return list(places.values())
    return [] if ran else [f"block {(added or removed)[0].name}"]


def _what_never_ran(block: CoveredBlock) -> str:
    return f"loop {block.loop}" if block.is_in_idle_loop else f"block {block.name}"
