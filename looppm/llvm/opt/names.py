"""What LLVM 22 calls its passes and analyses, in pipelines and in traces.

The table is a file, so that a name can be recognized where LLVM is not installed.
scripts/make_llvm_names.py writes it.
"""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_USE_OF_ANALYSIS = re.compile(r"(Require|Invalidate)AnalysisPass<(?:llvm::)?([\w:]+)")
_PROXY = re.compile(r"(?:\w+Proxy<(?:llvm::)?)?(Module|CGSCC|Function|Loop)AnalysisManager")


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


@cache
def name_of_class(class_name: str, level: str, kind: str = "pass") -> str:
    """What pipelines call the pass or analysis that traces call `class_name`, if that is known."""
    if use := _USE_OF_ANALYSIS.match(class_name):
        return f"{use[1].lower()}<{name_of_class(use[2], level, 'analysis')}>"
    if proxy := _PROXY.match(class_name):
        prefix = "cgscc-" if class_name.endswith("CGSCCProxy") else ""
        return f"{prefix}{proxy[1].lower()}-proxy"
    rows = [row for row in known_names() if (row.kind, row.class_name) == (kind, class_name)]
    rows.sort(key=lambda row: (row.level != level, len(row.name)))
    return rows[0].name if rows else class_name
