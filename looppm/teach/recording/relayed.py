"""Recording the part of a run that real LLVM made, whose functions are listings of text."""

from looppm.core import events
from looppm.llvm.opt.host import ListedFunction, ListedModule, Version
from looppm.llvm.opt.listing import Line, Place
from looppm.teach.recording.causes import Loss
from looppm.teach.recording.record import (
    BlockState,
    Change,
    LoopState,
    Node,
    Note,
    Snapshot,
    SourceText,
)
from looppm.teach.recording.snapshots import Snapshotter
from looppm.teach.recording.sources import line_of
from looppm.teach.recording.units import Units, printable

UNSEEN_CHANGE = "changed only what is not shown here, such as globals, declarations or metadata"


class RelaySnapshotter:
    """Adds the snapshots of one relayed run to the tables of a `Snapshotter`."""

    def __init__(
        self, module: ListedModule, tables: Snapshotter, units: Units, source: SourceText | None
    ) -> None:
        self._module = module
        self._tables = tables
        self._units = units
        self._source = source
        self._latest: dict[int, int | None] = {}
        self._edits_seen = 0
        self._source_lines: dict[Place | None, int] = {}
        self.look()

    def tells_of(self, event: events.Event) -> bool:
        """Whether `event` is one of the relayed run."""
        return event.analyses.context.module is self._module

    def look(self) -> list[Change]:
        """Take a snapshot of each function that was edited since the last look."""
        if self._edits_seen == len(self._module.edited):
            return []
        edited = dict.fromkeys(self._module.edited[self._edits_seen :])
        self._edits_seen = len(self._module.edited)
        changes = map(self._change, edited)
        return [change for change in changes if change.before != change.after]

    def unseen_change(self, event: events.Event) -> Change:
        """What stands for a change to the unit of `event` that no snapshot shows."""
        unit = 0 if event.function is None else self._units.of_function(event.function)
        return Change(unit, self._latest.get(unit), self._latest.get(unit))

    def losses(self, loss: Loss, node: Node, culprit: str) -> list[Note]:
        """The notes for the results that went while `culprit` ran, at `node`."""
        causes = (printable(_cause(loss, node, culprit)),)
        if isinstance(loss, events.AnalysisInvalidated):
            return [Note("dropped", self._units.of(loss), loss.analysis.name, "", causes)]
        return [Note("cleared", self._units.of(loss), e.name, "", causes) for e in loss.cleared]

    def _change(self, function: ListedFunction) -> Change:
        unit, after = self._units.of_function(function), None
        if function.version is not None:
            after = len(self._tables.snapshots)
            self._tables.snapshots.append(self._snapshot(unit, function.version))
        before, self._latest[unit] = self._latest.get(unit), after
        return Change(unit, before, after)

    def _snapshot(self, unit: int, version: Version) -> Snapshot:
        loops, blocks = self._units.follow(version.forest), self._tables.blocks
        # Much of what LLVM's passes do is to attributes, so those stand above the first block.
        above = [Line(f"; {line.removeprefix('; ')}") for line in version.listing.heading]
        positions = []
        for label, code in version.listing.blocks.items():
            lines, above = [*above, *code], []
            source_lines = tuple(self._source_line(line.place) for line in lines)
            state = BlockState(
                printable(label),
                tuple(printable(line.code) for line in lines),
                tuple(map(printable, version.successors[label])),
                loops.get(version.forest.loop_of(label)),  # type: ignore[arg-type]
                source_lines if any(source_lines) else (),
            )
            positions.append(blocks.setdefault(state, len(blocks)))
        states = (
            LoopState(unit, printable(loop.header), loops[loop.parent] if loop.parent else None)
            for loop, unit in loops.items()
        )
        return Snapshot(unit, tuple(positions), tuple(states))

    def _source_line(self, place: Place | None) -> int:
        if place not in self._source_lines:
            self._source_lines[place] = (self._source and line_of(place, self._source)) or 0
        return self._source_lines[place]


def _cause(loss: Loss, node: Node, culprit: str) -> str:
    """Why results went while `node` ran. LLVM does not say which dependency took one along."""
    if isinstance(loss, events.ResultsCleared):
        if loss.reason is events.ClearReason.WHOLE_LEVEL:
            return f"after {culprit}, the module lost its {loss.level}-proxy, and all below it"
        is_requested = loss.reason is events.ClearReason.REQUESTED
        return f"{culprit} asked for that" if is_requested else loss.reason.value
    if "eager-inv" in node.text and node.is_container:
        return "the adaptor invalidates eagerly"
    if node.is_container:
        return f"a pass inside {node.name}(...) did not preserve that, or what that depends on"
    return f"{culprit} did not preserve that, or what that depends on"
