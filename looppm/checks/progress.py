"""Many runs: spreading them over an executor, and showing how far they have come."""

import html
import importlib
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[int, int], object]
"""Called with the number of runs that are done, and the number of all."""

_Result = TypeVar("_Result")
_LOG_LINES = 4


def require_executor(executor: Executor | None) -> None:
    """Refuse what is neither an executor nor None."""
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"executor= takes a concurrent.futures.Executor, not {executor!r}; "
            "for a Dask client, write client.get_executor()"
        )


def results_of(
    tasks: Iterable[Callable[[], list[_Result]]], executor: Executor
) -> Generator[_Result, None, None]:
    """What the tasks find, in order. Closing this cancels those that have not started."""
    # Dask looks for tasks of its own among a call's arguments, so the call has none.
    futures = [executor.submit(task) for task in tasks]
    try:
        for future in futures:
            yield from future.result()
    finally:
        for future in futures:
            future.cancel()


def log_progress(done: int, total: int) -> None:
    """A log has no room for a bar, so it gets a few lines."""
    if done and done * _LOG_LINES // total > (done - 1) * _LOG_LINES // total:
        print(f"looppm: {done} of {total} runs done", file=sys.stderr, flush=True)


@contextmanager
def showing(progress: Progress | bool, title: str) -> Iterator[Progress]:
    """The caller's own function or, for True, a bar in a terminal or notebook."""
    if callable(progress):
        yield progress
        return
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    if progress and console.is_jupyter:
        with _notebook_bar(title) as update:
            yield update
        return
    # With no thread and no redirection, it disturbs neither a pool that forks nor a pass's output.
    with bars.Progress(
        *bars.Progress.get_default_columns(),
        bars.MofNCompleteColumn(),
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not progress or not console.is_terminal,
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


@contextmanager
def _notebook_bar(title: str) -> Iterator[Progress]:
    """The browser's own bar, since that of rich needs ipywidgets."""
    display = importlib.import_module("IPython.display").display
    handle = display({"text/plain": title}, raw=True, display_id=True)
    shown = None

    def update(done: int, total: int) -> None:
        nonlocal shown
        # A notebook stops listening to a kernel that sends too many messages.
        if (percent := 100 * done // max(total, 1)) != shown:
            shown, count = percent, f"{done}/{total}"
            bar = f'{html.escape(title)} <progress value="{done}" max="{total}"></progress> {count}'
            handle.update({"text/html": bar, "text/plain": f"{title} {count}"}, raw=True)

    try:
        yield update
    finally:
        handle.update({"text/html": "", "text/plain": ""}, raw=True)
