"""Showing how far an exploration has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Progress: TypeAlias = Callable[[int, int], object]
"""Called with the number of runs that are done, and the number of all."""


@contextmanager
def showing(progress: Progress | bool) -> Iterator[Progress]:
    """The caller's own function or, for True, a bar in a terminal or notebook."""
    if callable(progress):
        yield progress
        return
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    # With no thread and no redirection, it disturbs neither a pool that forks nor a pass's output.
    with bars.Progress(
        *bars.Progress.get_default_columns(),
        bars.MofNCompleteColumn(),
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not progress or not (console.is_terminal or console.is_jupyter),
    ) as bar:
        task = bar.add_task("Trying orders", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
