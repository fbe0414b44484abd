"""What the listeners that write have in common: a stream, and LLVM's names for things."""

import re
import sys
from typing import Any, TextIO

from looppm.analyses import Loop
from looppm.core.analysis import AnalysisLike
from looppm.core.events import Event
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.ir import Function

RULE = f"==={'-' * 73}==="
"""The line above and below the title of one of LLVM's reports."""
_NUMBERED_BLOCK = re.compile(r"%(\d+|<unnamed>)")
_NUMBERED_MEMBER = re.compile(r"(?<=[( ])@\d+(?=[,)])")


class Reporter:
    """A listener that writes to `stream`, or else to what `sys.stderr` is at that moment."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream

    def _say(self, text: str) -> None:
        """Write one or more whole lines."""
        stream = sys.stderr if self._stream is None else self._stream
        if stream is not None:  # A program may be started without standard error.
            stream.write(text if text.endswith("\n") else text + "\n")


def class_name(subject: Pass | AnalysisLike[Any]) -> str:
    """The C++ class of a pass or analysis that LLVM has too, and otherwise its name."""
    return subject.class_name or subject.name


def loop_name(loop: Loop) -> str:
    """The name of the header. LLVM numbers blocks only to print them, so a number is no name."""
    return "<unnamed loop>" if _NUMBERED_BLOCK.fullmatch(loop.name) else loop.name


def unit_name(event: Event) -> str:
    """`event.where`, exactly as LLVM has it."""
    if event.level is Level.FUNCTION:
        return _function_name(event)
    if event.level is Level.LOOP:
        name = loop_name(event.unit).removeprefix("%")
        name = event.analyses.context.spelled(f"%{name}")
        return f"loop {name} in function {_function_name(event)}"
    if event.level is Level.CGSCC:
        return _NUMBERED_MEMBER.sub("", event.where)
    return event.where


def _function_name(event: Event) -> str:
    """A numbered function, such as `@0`, has no name either."""
    name = event.analyses.context.function_name(event.function)
    return "" if isinstance(event.function, Function) and re.fullmatch(r"@\d+", name) else name
