"""From a file to bare CFGs."""

import os
from typing import Any

from looppm.formats.table import read_graphs


def read(path: str | os.PathLike[str]) -> Any:
    """Read DOT or an edge list for `looppm.run`: a `DiGraph`, or a dict of several by name."""
    return read_graphs(path)
