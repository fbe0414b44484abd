"""From a file to a bare CFG."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from looppm.files import decode, read_file
from looppm.formats.cfg import dot, edge_list

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph


def read(path: str | os.PathLike[str]) -> Graph:
    """Read a CFG from DOT or from an edge list, ready for `looppm.run`."""
    path = Path(path)
    text = decode(read_file(path))
    if path.suffix.lower() in dot.SUFFIXES or dot.recognizes(text):
        return dot.parse(text, str(path))
    return edge_list.parse(text, str(path))
