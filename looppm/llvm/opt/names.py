"""What LLVM 22 calls its passes and analyses, in pipelines and in traces.

The table is a file, so that a name can be recognized where LLVM is not installed.
scripts/make_llvm_names.py writes it.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Name(NamedTuple):
    """One pass or analysis."""

    kind: str
    level: str
    name: str
    class_name: str = ""


@cache
def known_names() -> list[Name]:
    """Every one, those of outer levels first."""
    table = files(__package__).joinpath("names.txt").read_text("utf-8")
    return [Name(*row.split(" ", 3)) for row in table.splitlines()]


def level_in_llvm(name: str, kind: str = "pass") -> str | None:
    """The outermost level at which LLVM has a pass, or an analysis, called `name`."""
    rows = (row for row in known_names() if (row.kind, row.name) == (kind, name))
    return next((row.level for row in rows), None)
