"""The syntax of `-passes=` text, with no knowledge of what the names mean.

    list = item ("," item)*
    item = name | name "(" list ")"

A name may end in options, as in `licm<no-allowspeculation>`. As in LLVM, commas and parentheses
separate even inside angle brackets. Unlike in LLVM, spaces around names are ignored.
"""

import re
from dataclasses import dataclass
from typing import Any

from looppm.core.errors import PipelineError, point_at

DEEPEST_NESTING = 200

_NAME = re.compile(r"\s*([^,()]*)")


@dataclass
class Item:
    """One name, with its group if it has one."""

    spelling: str
    text: str
    offset: int
    group: list["Item"] | None = None
    extension: Any = None
    """If it stands for an extension point: the user's text or pass for that place."""

    @property
    def name(self) -> str:
        """The part before any options."""
        return self.spelling if self.options is None else self.spelling.partition("<")[0].rstrip()

    @property
    def options(self) -> str | None:
        """The text between the angle brackets, if there are any."""
        _, bracket, rest = self.spelling.partition("<")
        return rest[:-1].strip() if bracket and rest.endswith(">") else None

    @property
    def inside(self) -> str:
        """The text of its group, without the spaces around names."""
        items = self.group or ()
        return ",".join(f"{e.spelling}({e.inside})" if e.group else e.spelling for e in items)

    def error(self, message: str) -> PipelineError:
        """An error with a caret under this item."""
        return _error(message, self.text, self.offset)


def parse_items(text: str) -> list[Item]:
    """The outermost list of `text`."""
    items: list[Item] = []
    open_groups: list[tuple[list[Item], int]] = []
    position = 0
    while match := _NAME.match(text, position):
        item = Item(match[1].rstrip(), text, match.start(1))
        items.append(item)
        position = match.end()
        if text.startswith("(", position):
            if len(open_groups) == DEEPEST_NESTING:
                raise item.error(f"pipelines may be nested at most {DEEPEST_NESTING} deep")
            open_groups.append((items, position))
            items = item.group = []
        else:
            while position < len(text) and text[position] != ",":
                if text[position] == ")" and open_groups:
                    items, _ = open_groups.pop()
                elif not text[position].isspace():
                    cause = "nothing is open here" if text[position] == ")" else "expected a comma"
                    raise _invalid(cause, text, position)
                position += 1
        if position == len(text):
            break
        position += 1
    if open_groups:
        raise _invalid("this parenthesis is never closed", text, open_groups[-1][1])
    return items


def _invalid(cause: str, text: str, offset: int) -> PipelineError:
    quoted = f" '{text}'" if len(text) < 200 else ""
    return _error(f"invalid pipeline{quoted}: {cause}", text, offset)


def _error(message: str, text: str, offset: int) -> PipelineError:
    one_line = re.sub(r"\s", " ", text)
    return PipelineError(f"{message}\n{point_at(one_line, offset)}")
