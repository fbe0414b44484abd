"""`-pass-remarks` and `-pass-remarks-missed`: what passes did, and why they declined.

Each remark is one line, with the pass, the place, the subject and the message:

    remark: licm in function f, line 4: %square = mul i32 %n, %n: hoisted out of the loop
    remark: licm in function f: loop %retry: declined because it has no preheader to hoist into
"""

import re
from typing import Any, TextIO

from looppm.analyses import Loop, LoopNest, loop_facts
from looppm.core import events
from looppm.core.level import Level
from looppm.ir import Block, Dialect, Instruction, Value
from looppm.llvm.opt.host import ListingHost, place_of
from looppm.observe.reporter import Reporter
from looppm.observe.text import dialect_of

Filter = bool | str | re.Pattern[str]
"""True for every pass, False for none, or a regular expression to search their names for."""


class PassRemarks(Reporter):
    """Print what passes `applied` and what they `missed`; each filters the passes by name."""

    def __init__(
        self, *, applied: Filter = True, missed: Filter = True, stream: TextIO | None = None
    ) -> None:
        super().__init__(stream)
        self._applied = pattern_of(applied)
        self._missed = pattern_of(missed)

    def __call__(self, event: events.Event) -> None:
        if not isinstance(event, events.Remark):
            return
        pattern = self._missed if event.is_declined else self._applied
        if pattern is not None and pattern.search(event.pass_.name):
            self._say(re.sub(r"\s*\n\s*", " ", _line(event)))


def pattern_of(filter: Filter) -> re.Pattern[str] | None:
    """What to search the names of passes for; None if no pass is wanted."""
    if isinstance(filter, bool):
        return re.compile("") if filter else None
    return re.compile(filter)


def _line(remark: events.Remark) -> str:
    dialect = dialect_of(remark)
    subject = remark.subject.outermost if isinstance(remark.subject, LoopNest) else remark.subject
    place = f"component {remark.where}" if remark.level is Level.CGSCC else "the module"
    if remark.function is not None or isinstance(subject, Loop):
        function = subject.function if isinstance(subject, Loop) else remark.function
        place = f"function {remark.analyses.context.function_name(function)}"
    if line := _source_line(subject, dialect):
        place += f", line {line}"
    parts = f"{remark.pass_.name} in {place}", subject_text(remark), message_text(remark)
    return f"remark: {': '.join(parts)}"


def message_text(remark: events.Remark) -> str:
    """What a remark says. looppm's passes decline with a reason, and LLVM's with a whole clause."""
    if not remark.is_declined:
        return remark.message
    is_llvms = isinstance(remark.analyses.host, ListingHost)
    return f"missed: {remark.message}" if is_llvms else f"declined because {remark.message}"


def subject_text(remark: events.Remark) -> str:
    """What a remark is about, in a line."""
    subject, dialect = remark.subject, dialect_of(remark)
    spelled = remark.analyses.context.spelled
    if isinstance(subject, Loop | LoopNest):
        return spelled(f"loop %{subject.name.removeprefix('%')}")
    # The text of a whole function or module would not fit on a line.
    if subject is remark.unit:
        return remark.where
    if dialect and isinstance(subject, Instruction) and subject.parent is not None:
        return dialect.instruction_text(subject).strip()
    return spelled(repr(subject)) if dialect and isinstance(subject, Value) else str(subject)


def _source_line(subject: Any, dialect: Dialect | None) -> int | None:
    """The line of an instruction or a loop, or the first one known in a block."""
    if isinstance(subject, Loop) and not subject.is_deleted:
        place = place_of(subject)
        return loop_facts.source_line(subject) if place is None else place.line
    if dialect is None:
        return None
    if isinstance(subject, Block):
        return next(filter(None, map(dialect.source_line, subject)), None)
    return dialect.source_line(subject) if isinstance(subject, Instruction) else None
