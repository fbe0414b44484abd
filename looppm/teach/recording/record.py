"""The record of a run: plain data, from which every narration and page is made.

A record is a list of steps. It refers to no IR, so it can be saved as JSON and opened anywhere.
Things that many steps share are kept in tables and named by their position there.

Users keep these files, so a later release must open every earlier version. A new field needs a
default; any other change needs a new `VERSION` and a migration in `Record.from_json`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import msgspec

from looppm.core.errors import InputError
from looppm.teach.recording.symbols import demangled

FORMAT = "looppm-run"
VERSION = 1

NoteKind = Literal[
    "computed", "hit", "miss", "dropped", "cleared",
    "scheduled", "visited", "deleted", "calls", "attributes",
    "applied", "declined", "quirk",
]  # fmt: skip


class _Data(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Node(_Data, frozen=True):
    """One place in the pipeline. Node 0 is the whole; managers have no nodes of their own."""

    name: str
    text: str
    """The name with its options."""
    level: str
    parent: int | None = None
    is_container: bool = False
    is_implicit: bool = False
    """The pipeline does not name it, as with the passes that each loop adaptor starts with."""
    is_relayed: bool = False
    """Real LLVM ran it, which tells neither what a pass preserved nor what it found in a cache."""


class Unit(_Data, frozen=True):
    """A unit of any level. A loop stays one unit whatever becomes of its header."""

    level: str
    name: str
    """The first name it was seen with."""
    function: int | None = None
    """The unit of the function that it is, or is in."""
    line: int | None = None
    members: tuple[int, ...] = ()
    """The units of its functions, if it is a component of the call graph."""

    @property
    def is_part(self) -> bool:
        """Whether it gets a heading below that of its function or module, as a loop does."""
        return self.level not in ("module", "function")

    @property
    def label(self) -> str:
        """What it is called throughout."""
        name = self.name if self.level == "loop" else demangled(self.name)
        return name if self.line is None else f"{name} (line {self.line})"


class BlockState(_Data, frozen=True):
    """A block at one moment."""

    name: str
    code: tuple[str, ...] = ()
    successors: tuple[str, ...] = ()
    loop: int | None = None
    """The unit of its innermost loop."""
    source_lines: tuple[int, ...] = ()
    """For each line of `code`, its line in `Record.source` or 0; or empty if none has one."""


class LoopState(_Data, frozen=True):
    """A loop at one moment."""

    unit: int
    header: str
    parent: int | None = None
    name: str = ""
    """What traces call it now, if that is not `header`: blocks keep their first names here."""


class Snapshot(_Data, frozen=True):
    """A function at one moment. Values keep their names from one snapshot to the next."""

    function: int
    blocks: tuple[int, ...] = ()
    """Positions in `Record.blocks`, the entry first."""
    loops: tuple[LoopState, ...] = ()
    """Each before those inside it."""
    text: tuple[str, ...] = ()
    """The host's own printout, if it has one apart from the blocks."""


class Change(_Data, frozen=True):
    """A function's snapshots before and after a step. None if it did not exist."""

    function: int
    before: int | None = None
    after: int | None = None


class Note(_Data, frozen=True):
    """Something that happened to `unit` during a step.

    kind                 subject            text
    -------------------  -----------------  -----------------------------
    computed, hit, miss  the analysis
    dropped, cleared     the analysis       (`causes` says why)
    scheduled                               why it is on the worklist
    visited, deleted
    calls                                   how the call graph changed
    attributes           whose they are     which were added or removed
    applied, declined    what it is about   what was done, or why not
    quirk                a short name       how LLVM's rules bite here
    """

    kind: NoteKind
    unit: int
    subject: str = ""
    text: str = ""
    causes: tuple[str, ...] = ()
    """A chain of clauses, each of which explains the one before."""
    source_line: int | None = None
    """The line in `Record.source` that a remark is about."""


class Step(_Data, frozen=True):
    """One pass on one unit or, if `node` is a container, what that did between two passes."""

    node: int
    unit: int
    notes: tuple[Note, ...] = ()
    changes: tuple[Change, ...] = ()
    claim: str = ""
    """What it preserved."""
    vetoes: tuple[str, ...] = ()
    """Why it was skipped, if it was."""
    is_cut_short: bool = False
    """The loop's pipeline stopped here, because the loop was deleted or put back."""

    @property
    def edits_attributes(self) -> bool:
        """Whether it changed the attributes of a function, which no snapshot shows."""
        return any(note.kind == "attributes" for note in self.notes)


class SourceText(_Data, frozen=True):
    """The file that the input was compiled from."""

    name: str
    lines: tuple[str, ...]


class _Heading(_Data, frozen=True):
    format: str
    version: int


class Record(_Heading, frozen=True):
    """A whole run."""

    pipeline: str
    nodes: tuple[Node, ...]
    units: tuple[Unit, ...]
    blocks: tuple[BlockState, ...]
    snapshots: tuple[Snapshot, ...]
    initial: tuple[int, ...]
    """The snapshot of each function with a body, before the first step."""
    steps: tuple[Step, ...]
    title: str = ""
    error: str = ""
    """What ended the run early, if anything did."""
    source: SourceText | None = None

    def to_json(self) -> bytes:
        """The record as a file."""
        return msgspec.json.encode(self)

    @staticmethod
    def is_meant_by(text: str) -> bool:
        """Whether `text` says that it is a record, be it whole or not."""
        return re.search(rf'"format"\s*:\s*"{FORMAT}"', text) is not None

    @staticmethod
    def from_json(text: str, filename: str = "<record>") -> "Record":
        """Open a saved record."""
        advice = "make a record with `looppm explain FILE -o run.json`"
        try:
            heading = msgspec.json.decode(text, type=_Heading)
            if heading.format == FORMAT and heading.version > VERSION:
                raise InputError(
                    f"{filename}: this record has version {heading.version}, and this looppm reads "
                    f"up to version {VERSION}; upgrade looppm"
                )
            record = msgspec.json.decode(text, type=Record)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise InputError(f"{filename}: not a whole record: {error}; {advice}") from None
        for problem in _problems(record):
            raise InputError(f"{filename}: the record is damaged: {problem}; {advice}")
        return record

    def lines(self, snapshot: int | None) -> list[str]:
        """The text of a snapshot."""
        if snapshot is None:
            return []
        state = self.snapshots[snapshot]
        blocks = [self.blocks[index] for index in state.blocks]
        return list(state.text) or [line for block in blocks for line in _block_lines(block)]

    def states(self) -> Iterator[dict[int | None, Snapshot]]:
        """For each step, the snapshot of every function that has a body after it.

        The same dictionary is yielded every time, so copy what you keep.
        """
        first = (self.snapshots[index] for index in self.initial)
        state: dict[int | None, Snapshot] = {snapshot.function: snapshot for snapshot in first}
        for step in self.steps:
            for change in step.changes:
                if change.after is None:
                    state.pop(change.function, None)
                else:
                    state[change.function] = self.snapshots[change.after]
            yield state

    def worklists(self) -> Iterator[dict[int, str]]:
        """For each step, the loops that wait after it, with the reasons; the next one is last.

        The same dictionary is yielded every time, so copy what you keep.
        """
        waiting: dict[int, str] = {}
        for step in self.steps:
            for note in step.notes:
                if note.kind in ("scheduled", "visited", "deleted"):
                    waiting.pop(note.unit, None)
                if note.kind == "scheduled":
                    waiting[note.unit] = note.text
            yield waiting


def _block_lines(block: BlockState) -> list[str]:
    code = block.code or ([f"-> {', '.join(block.successors)}"] if block.successors else [])
    return [f"{block.name}:", *(f"  {line}" for line in code)]


def _problems(record: Record) -> Iterator[str]:
    """Positions that lead nowhere, or in a circle."""
    if (record.format, record.version) != (FORMAT, VERSION) or not record.nodes:
        yield f"its format is not {FORMAT} {VERSION}"
    units, snapshots = record.units, record.snapshots
    for index, node in enumerate(record.nodes):
        yield from _outside(f"nodes[{index}].parent", [node.parent], range(index))
    yield from _outside("a function in units", (unit.function for unit in units), units)
    yield from _outside("a member in units", (each for u in units for each in u.members), units)
    yield from _outside("a loop in blocks", (block.loop for block in record.blocks), units)
    yield from _outside("initial", record.initial, snapshots)
    for index, snapshot in enumerate(snapshots):
        place = f"snapshots[{index}]"
        yield from _outside(f"{place}.blocks", snapshot.blocks, record.blocks)
        yield from _outside(place, [snapshot.function, *(e.unit for e in snapshot.loops)], units)
        seen: set[int | None] = {None}
        for loop in snapshot.loops:
            if loop.parent not in seen or loop.unit in seen:
                yield f"{place}.loops is not a forest"
            seen.add(loop.unit)
    for index, step in enumerate(record.steps):
        place, changes = f"steps[{index}]", step.changes
        yield from _outside(f"{place}.node", [step.node], record.nodes)
        yield from _outside(place, [step.unit, *(note.unit for note in step.notes)], units)
        yield from _outside(f"{place}.changes", (change.function for change in changes), units)
        ends = (end for change in changes for end in (change.before, change.after))
        yield from _outside(f"{place}.changes", ends, snapshots)


def _outside(place: str, positions: Iterable[int | None], table: Sequence[object]) -> Iterator[str]:
    for position in positions:
        if position is not None and not 0 <= position < len(table):
            yield f"{place} refers to entry {position} of a table that has {len(table)}"
