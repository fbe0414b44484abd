"""Laying out the reports of `compare` and `explore` as plain text."""

import html
import io
from collections.abc import Collection, Iterable, Sequence

from looppm.teach.recording.units import harmless

WIDTH = 100
BEHAVIOR_WARNING = "main behaves differently than in the input; -verify-behavior names the pass"
BLIND_WARNING = "The host shows only edges. Give it print_function to tell results apart by code."


def table(
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    numbers: Collection[int] = (),
    width: int | None = None,
) -> list[str]:
    """The lines of a table. The columns in `numbers` are flush right.

    With a `width`, the columns share it equally. Without one, no cell is wrapped.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, expand=width is not None)
    for index, heading in enumerate(headings):
        grid.add_column(
            Text(harmless(heading)),
            justify="right" if index in numbers else "left",
            overflow="fold",
            ratio=1,
        )
    for row in rows:
        grid.add_row(*(Text(harmless(cell)) for cell in row))
    file = io.StringIO()
    Console(file=file, width=width or 100_000, color_system=None, force_jupyter=False).print(grid)
    return [line.rstrip() for line in file.getvalue().splitlines()]


def figure(value: float) -> str:
    """A cost, with its thousands set apart."""
    return f"{value:,}" if isinstance(value, int) else f"{float(value):,.10g}"


def joined(lines: Iterable[str]) -> str:
    """`lines` as text in which no name from the input can move the cursor."""
    return "\n".join(map(harmless, lines))


def as_html(text: str) -> str:
    """A report for a notebook."""
    return f"<pre>{html.escape(text)}</pre>"
