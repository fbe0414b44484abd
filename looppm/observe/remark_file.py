"""`-pass-remarks-output`: remarks as LLVM's YAML, for `llvm-remarkutil` and `opt-viewer`.

    --- !Passed
    Pass: licm
    Name: HoistedOutOfTheLoop
    DebugLoc: {File: blur.c, Line: 4, Column: 12}
    Function: blur
    Args:
    - {String: hoisted out of the loop}
    - {String: ': '}
    - {Subject: '%square = mul i32 %n, %n'}
    ...

LLVM's reader is stricter than YAML. It takes each value's text as it stands, less single quotes,
so every value is written on one line, and with no escapes.
"""

import re
import sys
from collections.abc import Iterator
from typing import Any, TextIO

from looppm.analyses import Loop, LoopNest
from looppm.core import events
from looppm.ir import Block, Instruction, MetadataNode
from looppm.llvm.opt.host import place_of
from looppm.llvm.opt.listing import Place
from looppm.observe.remarks import Filter, message_text, pattern_of, subject_text
from looppm.observe.reporter import Reporter


class RemarksAsYaml(Reporter):
    """Write each remark as a YAML document, as LLVM does. `passes` filters them by name."""

    def __init__(self, *, passes: Filter = True, stream: TextIO | None = None) -> None:
        super().__init__(stream)
        self._passes = pattern_of(passes)

    def __call__(self, event: events.Event) -> None:
        if not isinstance(event, events.Remark):
            return
        if self._passes is not None and self._passes.search(event.pass_.name):
            self._say(_document("!Missed" if event.is_declined else "!Passed", _fields(event)))


def _document(tag: str, fields: dict[str, Any]) -> str:
    # Few runs need it, and it is slow to import.
    import yaml  # type: ignore[import-untyped, unused-ignore]

    node = yaml.representer.SafeRepresenter(
        default_flow_style=None, sort_keys=False
    ).represent_data(fields)
    node.tag = tag
    text: str = yaml.serialize(
        node, explicit_start=True, explicit_end=True, width=sys.maxsize, allow_unicode=True
    )
    return text


def _fields(remark: events.Remark) -> dict[str, Any]:
    subject = remark.subject.outermost if isinstance(remark.subject, LoopNest) else remark.subject
    function = subject.function if isinstance(subject, Loop) else remark.function
    fields: dict[str, Any] = {"Pass": remark.pass_.name, "Name": _name(remark)}
    if location := _location(subject):
        fields["DebugLoc"] = location
    name = remark.where if function is None else remark.analyses.context.function_name(function)
    message = message_text(remark)
    arguments = [("String", message), ("String", ": "), ("Subject", subject_text(remark))]
    return fields | {
        "Function": _one_line(name),
        "Args": [{key: _one_line(text)} for key, text in arguments],
    }


def _name(remark: events.Remark) -> str:
    """What tools count the remark as. Reasons to decline have names and numbers in them."""
    words = "declined" if remark.is_declined else remark.kind or remark.message
    return "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", words)) or "Applied"


def _one_line(text: str) -> str:
    unbroken = re.sub(r"\s*\n\s*", " ", text)
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in unbroken)


def _location(subject: Any) -> dict[str, Any] | None:
    """Where `subject` is written. In LLVM's own run, it is a place or a loop of a listing."""
    place = place_of(subject) if isinstance(subject, Loop) and not subject.is_deleted else subject
    if not isinstance(place, Place):
        place = next(filter(None, map(_place, _attached_nodes(subject))), None)
    if place is None:
        return None
    return {"File": _one_line(place.file), "Line": place.line, "Column": place.column}


def _attached_nodes(subject: Any) -> Iterator[object]:
    """The metadata that may tell where `subject` is written, the best first."""
    if isinstance(subject, Loop) and not subject.is_deleted and isinstance(subject.header, Block):
        for latch in subject.latches:
            if identifier := _attachment(latch.terminator, "llvm.loop"):
                yield from identifier.operands
        subject = subject.header
    for instruction in subject if isinstance(subject, Block) else [subject]:
        if isinstance(instruction, Instruction) and instruction.parent is not None:
            yield _attachment(instruction, "dbg")


def _attachment(instruction: Instruction, kind: str) -> MetadataNode | None:
    annotations = instruction.block.function.dialect.annotations
    return dict(annotations.attachments(instruction)).get(kind)


def _place(node: object) -> Place | None:
    if not isinstance(node, MetadataNode) or node.kind != "DILocation":
        return None
    name = _field(_field(_field(node, "scope"), "file"), "filename")
    line, column = _field(node, "line"), _field(node, "column") or 0
    if line and isinstance(name, str) and isinstance(line, int) and isinstance(column, int):
        return Place(name, line, column)
    return None


def _field(node: object, name: str) -> object:
    return node.fields.get(name) if isinstance(node, MetadataNode) else None
