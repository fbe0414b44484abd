"""`explain` and `load`: a recorded run, to be read in a terminal, a browser or a notebook."""

import html
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from looppm.bridges.bridge import Bridge
from looppm.core.analysis import AnalysisLike
from looppm.core.context import checked_listeners
from looppm.core.errors import InputError, LooppmError, plural
from looppm.core.events import Listener
from looppm.core.host import Host
from looppm.files import decode, read_file, write_file
from looppm.hosts.copying import copy_module
from looppm.pipeline.running import host_of, run
from looppm.teach.explaining.narration import narrate
from looppm.teach.explaining.selection import Selection
from looppm.teach.recording.record import Record
from looppm.teach.recording.recorder import Recorder
from looppm.teach.recording.sources import source_text


class Explanation:
    """What happened in one run, and why. `explain` and `load` make these."""

    def __init__(self, record: Record, module: Any = None, error: Exception | None = None) -> None:
        self._record = record
        self.module = module
        """The copy that the passes edited. A saved record has none."""
        self.error = error
        """The exception that ended the run early, if one did. A saved record has only its text."""

    def narrate(
        self,
        *,
        function: str | None = None,
        loop: str | None = None,
        pass_: str | None = None,
        verbose: bool = False,
    ) -> str:
        """The run in words, or its steps on one function, on one loop or of one pass.

        `verbose` folds no step and shortens no list of remarks, and adds each change to the code.
        """
        selection = Selection(self._record, function, loop, pass_)
        return "\n".join(narrate(self._record, selection, verbose))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a record that `load` opens (`.json`), or a page for a browser (`.html`)."""
        write_file(path, file_writer(str(path))(self._record))

    def __str__(self) -> str:
        return self.narrate()

    def __repr__(self) -> str:
        ending = ", ended by an error" if self._record.error else ""
        steps = plural(len(self._record.steps), "step")
        return f"<Explanation of {self._record.pipeline}: {steps}{ending}>"

    def _repr_html_(self) -> str:
        try:
            from looppm.teach.page import render_inline
        except LooppmError as lack:
            return f"<pre>{html.escape(str(self))}</pre><p>{html.escape(str(lack))}</p>"
        return render_inline(self._record, str(self))


def explain(
    pipeline: Any,
    module: Any,
    *,
    host: Host | Bridge | None = None,
    passes: Iterable[Any] = (),
    analyses: Iterable[AnalysisLike[Any]] = (),
    listeners: Iterable[Listener] = (),
    source: str | PathLike[str] | None = None,
) -> Explanation:
    """Run `pipeline` on a copy of `module`, and record it. The arguments are those of `run`.

    `source` is the file that the module was compiled from, with line tables, for the page to show.
    An exception from a pass or a listener is not raised: the explanation ends there, with `error`.
    """
    host = host_of(module, host)
    copy, recorder = copy_module(module, host), Recorder()
    if source is not None:
        recorder.source = source_text(str(source), decode(read_file(source)))
    listeners = [recorder, *checked_listeners(listeners)]
    with recorder:
        run(pipeline, copy, host=host, passes=passes, analyses=analyses, listeners=listeners)
    record = recorder.record(pipeline=pipeline if isinstance(pipeline, str) else None)
    return Explanation(record, copy, recorder.error)


def load(path: str | PathLike[str]) -> Explanation:
    """Open a record that this or any earlier release saved."""
    text = decode(read_file(path, of_any_size=True))
    return Explanation(Record.from_json(text, str(path)))


def file_writer(path: str) -> Callable[[Record], str]:
    """What makes the text of the file `path`, going by its suffix."""
    match Path(path).suffix.lower():
        case ".json":
            return lambda record: record.to_json().decode("utf-8")
        case ".html" | ".htm":
            from looppm.teach.page import render

            return render
    raise InputError(f"{path}: end the name in .json for a record, or in .html for a page")
