"""A run as one web page, which needs no network.

Python lays out the graphs and packs them with the record; the scripts do the rest, one step at a
time. Nothing from the input is ever parsed as markup: it travels as compressed JSON in base64, and
the scripts put it into text nodes.
"""

from importlib.util import find_spec

from looppm.core.errors import LooppmError

if find_spec("pygraphviz") is None:
    raise LooppmError("a page needs pygraphviz; install it with: pip install 'looppm[report]'")

from looppm.teach.page.document import render, render_inline

__all__ = ["render", "render_inline"]
