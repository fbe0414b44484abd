"""What goes into a page, and what a large run has to leave out.

Every step is kept. Drawings take time and code takes space, so each has a budget, which is spent on
the smallest first. Budgets count blocks and characters, not seconds, so that a record gives the
same page on every machine.
"""

from collections import Counter

import msgspec
from msgspec.structs import replace

from looppm.teach.explaining.turns import Turn, turns
from looppm.teach.page.drawings import Drawing, Drawings
from looppm.teach.page.folding import LARGEST_DRAWING
from looppm.teach.page.layout import Layout
from looppm.teach.recording.record import Record
from looppm.teach.recording.symbols import SYMBOL, brief, demangled

LAYOUT_BUDGET = 150_000
"""Boxes and edges, over all distinct layouts that are tried."""
CODE_BUDGET = 50_000_000
"""Characters, before compression."""


class Contents(msgspec.Struct):
    """All that the scripts are given."""

    record: Record
    layouts: list[Layout]
    drawings: dict[str, Drawing]
    turns: dict[int, dict[int, Turn]]
    symbols: list[tuple[str, str, str]]
    """Each mangled name, with a brief spelling and the full one."""
    without_code: list[int]
    """The functions whose code was left out."""
    omissions: list[str]


def contents(record: Record) -> Contents:
    """Draw what the budget allows of `record`, and say what it did not."""
    drawings = Drawings(record, LAYOUT_BUDGET)
    without_code = _unaffordable_functions(record)
    omissions = []
    if drawings.too_large:
        omissions.append(
            f"A graph with over {LARGEST_DRAWING} blocks, or very many edges, cannot be unfolded. "
            f"That affects {_names(record, [*drawings.too_large])}."
        )
    if drawings.missing:
        total = len(record.snapshots)
        omissions.append(f"The largest {drawings.missing} of {total} graphs are left out.")
    if without_code:
        omissions.append(f"The code of {_names(record, without_code)} is left out.")
    record = _strip_code(record, without_code)
    return Contents(
        record,
        drawings.layouts,
        drawings.by_key,
        turns(record),
        _symbols(record),
        without_code,
        omissions,
    )


def _symbols(record: Record) -> list[tuple[str, str, str]]:
    texts = {line for block in record.blocks for line in block.code}
    texts.update(unit.name for unit in record.units)
    for step in record.steps:
        texts.update(text for n in step.notes for text in (n.subject, n.text, *n.causes))
    names = {name for text in texts for name in SYMBOL.findall(text)}
    names.update(unit.name for unit in record.units if unit.level == "function")
    return [
        (name, brief(name), full) for name in sorted(names) if (full := demangled(name)) != name
    ]


def _unaffordable_functions(record: Record) -> list[int]:
    sizes: Counter[int] = Counter()
    for snapshot in record.snapshots:
        sizes[snapshot.function] += sum(map(len, snapshot.text))
    for block, function in _owners(record).items():
        sizes[function] += sum(map(len, record.blocks[block].code))
    excess, largest = sizes.total() - CODE_BUDGET, []
    for function, size in sizes.most_common():
        if excess > 0:
            largest.append(function)
            excess -= size
    return largest


def _owners(record: Record) -> dict[int, int]:
    """For each block, a function that has it."""
    return {block: each.function for each in record.snapshots for block in each.blocks}


def _strip_code(record: Record, functions: list[int]) -> Record:
    stripped = set(functions)
    needed = {b for each in record.snapshots if each.function not in stripped for b in each.blocks}
    blocks = (
        b if index in needed else replace(b, code=(), source_lines=())
        for index, b in enumerate(record.blocks)
    )
    snapshots = (replace(s, text=()) if s.function in stripped else s for s in record.snapshots)
    return replace(record, blocks=tuple(blocks), snapshots=tuple(snapshots))


def _names(record: Record, functions: list[int]) -> str:
    return ", ".join(record.units[function].label for function in functions)
