"""Taking snapshots of functions, whenever their fingerprints show that they changed.

Blocks are stored once and shared between snapshots, and only edited blocks are printed again. That
works because values keep the names they had first, where a writer would renumber them every time.
"""

from typing import Any

from looppm import ir
from looppm.analyses import DominatorTree, LoopAnalysis, LoopForest
from looppm.core.host import InstructionAccess, block_name, missing_methods
from looppm.core.proxies import shared_manager
from looppm.core.store import ResultStore
from looppm.pipeline.fingerprint import Fingerprint, Step
from looppm.teach.recording.record import BlockState, Change, LoopState, Snapshot, SourceText
from looppm.teach.recording.sources import lines_of_code, without_locations
from looppm.teach.recording.units import Units, printable


class _AnnotatedFingerprint(Fingerprint):
    """Also tells when an instruction has other attributes or metadata."""

    def __init__(self, host: Any, function: Any) -> None:
        super().__init__(host, function)
        for block, steps in self.code.items() if isinstance(function, ir.Function) else ():
            steps.append(Step([(each.details, each.metadata) for each in block]))


class _Listing:
    """What is remembered about one function between snapshots."""

    def __init__(self) -> None:
        self.fingerprint: Fingerprint | None = None
        self.snapshot: int | None = None
        self.code: dict[Any, tuple[str, ...]] = {}
        self.source_lines: dict[Any, tuple[int, ...]] = {}
        self.names: dict[Any, str] = {}
        self.spellings: set[str] = set()

    def name(self, value: Any, wanted: str) -> None:
        """Give a new value the spelling it wants or, if that was ever used, a variation."""
        spelling, count = wanted, 1
        while spelling in self.spellings:
            count += 1
            spelling = f"{wanted}'{count}"
        self.names[value] = spelling
        self.spellings.add(spelling)

    def name_if_new(self, value: ir.LocalValue, wanted: str) -> None:
        """Name a value that a pass made. A number would clash with those of the input."""
        if value not in self.names:
            sigil = "%" if wanted.startswith("%") else ""
            self.name(value, printable(wanted) if value.name else f"{sigil}t{len(self.names)}")


class Snapshotter:
    """The tables of blocks and snapshots of one record."""

    def __init__(
        self, modules: ResultStore, units: Units, source: SourceText | None = None
    ) -> None:
        self.blocks: dict[BlockState, int] = {}
        self.snapshots: list[Snapshot] = []
        self._context = modules.context
        self._functions = shared_manager(modules)
        self._units = units
        self._source = source
        self._listings: dict[int, _Listing] = {}

    def start_over(self) -> None:
        """Take the module as it is now, without calling that a change."""
        self._listings.clear()
        self.look_at_module()

    def look_at_module(self) -> list[Change]:
        """Take snapshots of whatever changed in any function, or came or went."""
        functions = self._context.functions(self._context.module)
        present = set(map(self._units.of_function, functions))
        gone = {
            unit: self._listings.pop(unit) for unit in list(self._listings) if unit not in present
        }
        changes = [change for function in functions for change in self.look_at(function)]
        return changes + [Change(unit, listing.snapshot) for unit, listing in gone.items()]

    def look_at(self, function: Any) -> list[Change]:
        """Take a snapshot of `function` if it has a body, and is not as it was."""
        unit = self._units.of_function(function)
        if unit not in self._listings and self._context.host.entry(function) is None:
            return []
        listing = self._listings.setdefault(unit, _Listing())
        present = _AnnotatedFingerprint.of(self._context.host, function, listing.fingerprint)
        if present is listing.fingerprint:
            return []
        change = Change(unit, listing.snapshot, len(self.snapshots))
        self.snapshots.append(self._snapshot(unit, listing, present))
        listing.fingerprint, listing.snapshot = present, change.after
        return [change]

    def describe(self, value: ir.LocalValue, function: Any) -> str | None:
        """`value` as the snapshots of `function` spell it, even if none has it yet."""
        listing = self._listings.get(self._units.of_function(function))
        if listing is None or not listing.names:
            return None
        if not isinstance(value, ir.Instruction) or value.parent is None:
            return listing.names.get(value)
        for each in (value, *value.operands, *value.blocks):
            if isinstance(each, ir.LocalValue) and each.type != ir.VOID:
                listing.name_if_new(each, self._context.spelled(repr(each)))
        return without_locations(function.dialect.instruction_text(value, listing.names).strip())

    def _snapshot(self, unit: int, listing: _Listing, present: Fingerprint) -> Snapshot:
        blocks = sorted(present.code, key=lambda block: block != present.entry)
        if not hasattr(self._context.host, "blocks"):
            blocks[1:] = reversed(blocks[1:])  # The fingerprint has them in postorder.
        self._print(listing, present)
        forest = self._forest(present.function)
        loops, names = self._units.follow(forest), listing.names

        def label(block: Any) -> str:
            return names[block].removeprefix("%")

        def later_name(header: Any) -> str:
            name = printable(header.name or "") if isinstance(header, ir.Block) else ""
            return "" if name == label(header) else name

        states = (
            BlockState(
                label(block),
                listing.code[block],
                tuple(
                    label(successor)
                    for successor in present.successors[block]
                    if successor in names
                ),
                loops.get(forest.loop_of(block)),  # type: ignore[arg-type]
                listing.source_lines.get(block, ()),
            )
            for block in blocks
        )
        return Snapshot(
            unit,
            tuple(self.blocks.setdefault(state, len(self.blocks)) for state in states),
            tuple(
                LoopState(
                    loops[e],
                    label(e.header),
                    loops[e.parent] if e.parent else None,
                    later_name(e.header),
                )
                for e in loops
            ),
            tuple(printable(present.text or "").splitlines()),
        )

    def _forest(self, function: Any) -> LoopForest:
        """The cached forest if it is right, since its loops are those that events will name."""
        fresh = LoopForest(DominatorTree(self._context.host, function))
        cached = self._functions.cached_results(function).get(LoopAnalysis)
        return cached if isinstance(cached, LoopForest) and cached == fresh else fresh

    def _print(self, listing: _Listing, present: Fingerprint) -> None:
        host, function, previous = self._context.host, present.function, listing.fingerprint
        changed = present.code if previous is None else previous.changed_blocks(present)
        edited = [block for block in changed if block in present.code]
        if isinstance(function, ir.Function):
            self._print_ssa(listing, function, edited)
            return
        describes = not missing_methods(host, InstructionAccess)
        for block in edited:
            if block not in listing.names:
                listing.name(block, printable(block_name(host, function, block)))
            code = host.instructions(function, block) if describes else ()
            plain = () if describes else (step.kind for step in present.code[block])
            listing.code[block] = tuple(printable(each) for each in (*code, *plain) if each != "{}")

    def _print_ssa(self, listing: _Listing, function: ir.Function, edited: list[ir.Block]) -> None:
        is_first = not listing.names
        for value, spelling in function.dialect.local_names(function).items():
            if is_first:
                listing.name(value, printable(spelling))
            else:
                listing.name_if_new(value, spelling)
        paragraphs = function.dialect.blocks_text(function, edited, listing.names).split("\n\n")
        for block, paragraph in zip(edited, paragraphs, strict=False):
            lines = without_locations(printable(paragraph)).splitlines()
            listing.code[block] = tuple(line.strip() for line in lines if line.startswith(" "))
            if self._source is not None:
                code = listing.code[block]
                listing.source_lines[block] = lines_of_code(
                    block, code, listing.names, self._source
                )
