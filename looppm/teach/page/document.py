"""Putting the template, the styles, the scripts and the data into one document."""

import base64
import gzip
import html
from importlib.resources import files
from string import Template

import msgspec

from looppm.core.errors import plural
from looppm.teach.page.contents import contents
from looppm.teach.recording.record import Record

_STYLES = ("page", "controls", "panes", "story", "graph", "diff", "source", "timeline")
# They become one module, in which each uses only those before it.
_SCRIPTS = (
    *("dom", "run", "story", "notes", "pipeline", "graph", "source", "diff", "timeline"),
    *("player", "search", "main"),
)
_MOST_NARRATED_LINES = 200


def render(record: Record) -> str:
    """The page of `record`. The same record always gives the same text."""
    packed = gzip.compress(msgspec.json.encode(contents(record)), compresslevel=6, mtime=0)
    return Template(_read("page.html")).substitute(
        styles="\n".join(_read(f"{name}.css") for name in _STYLES),
        scripts="\n".join(_read(f"{name}.js") for name in _SCRIPTS),
        data=base64.b64encode(packed).decode("ascii"),
    )


def render_inline(record: Record, narration: str) -> str:
    """The page in a frame, which keeps its keys and styles apart from those of a notebook.

    A notebook that is not trusted removes frames and styles. That uncovers `narration`.
    """
    lines = narration.split("\n")
    if (excess := len(lines) - _MOST_NARRATED_LINES) > 0:
        lines[_MOST_NARRATED_LINES:] = [f"and {plural(excess, 'more line')}"]
    return Template(_read("frame.html")).substitute(
        page=html.escape(render(record)), narration=html.escape("\n".join(lines))
    )


def _read(name: str) -> str:
    return (files("looppm.teach.page") / name).read_text(encoding="utf-8")
