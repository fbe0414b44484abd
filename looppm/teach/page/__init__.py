"""A run as one web page, which needs no network.

Python lays out the graphs and packs them with the record; the scripts do the rest, one step at a
time. Nothing from the input is ever parsed as markup: it travels as compressed JSON in base64, and
the scripts put it into text nodes.
"""

from looppm.core.errors import require_extra

require_extra("report", "pygraphviz", "a page")

from looppm.teach.page.document import render, render_inline  # noqa: E402

__all__ = ["render", "render_inline"]
