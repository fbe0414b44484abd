"""`compare`: two pipelines on one module, side by side."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from typing import Any

from looppm.bridges.bridge import Bridge
from looppm.checks import Runner
from looppm.core.analysis import AnalysisLike
from looppm.core.errors import InputError, did_you_mean, plural
from looppm.core.host import Host
from looppm.llvm.opt.listing import without_unsteady_numbers
from looppm.pipeline.running import as_pipeline, host_of
from looppm.teach import layout
from looppm.teach.comparing.decisions import (
    Decision,
    Parting,
    decisions_of,
    divergences,
    head_start,
    telling_remarks,
)
from looppm.teach.costs import Cost
from looppm.teach.explaining.explanation import Explanation
from looppm.teach.recording.record import Record
from looppm.teach.recording.recorder import Recorder
from looppm.teach.recording.relayed import UNSEEN_CHANGE
from looppm.teach.recording.symbols import demangled, spellings
from looppm.teach.trials import Bench, Outcome, kept

_SIDES = "AB"
_MOST_REMARKS = 3
_CONTEXT = 3


def compare(
    first: Any,
    second: Any,
    module: Any,
    *,
    host: Host | Bridge | None = None,
    passes: Iterable[Any] = (),
    analyses: Iterable[AnalysisLike[Any]] = (),
    cost: Cost = "weighted",
    runner: Runner | None = None,
    time_limit: float | None = None,
) -> "Comparison":
    """Run two pipelines, each on a copy of `module`. The arguments are those of `run`.

    `cost` is "weighted", "size", "analyses", "executed", "time", or a function of the module.
    With a `runner`, or a cost that runs `main`, each result must behave as the input does.
    """
    host, passes, analyses = host_of(module, host), kept(passes), kept(analyses)
    pipelines = [as_pipeline(each, passes, analyses) for each in (first, second)]
    bench = Bench(module, host, cost, runner, time_limit)
    runs = []
    for given, pipeline in zip((first, second), pipelines, strict=True):
        title, recorder = given if isinstance(given, str) else str(pipeline), Recorder()
        outcome, result = bench.attempt(pipeline, title, recorder)
        runs.append((outcome, recorder.record(pipeline=title), result))
    return Comparison(bench, runs)


class Comparison:
    """Two runs on the same input. `compare` makes these."""

    def __init__(self, bench: Bench, runs: Sequence[tuple[Outcome, Record, Any]]) -> None:
        self.start = bench.start
        """The costs of the input."""
        self.outcomes = tuple(outcome for outcome, _, _ in runs)
        """The costs after each pipeline."""
        self.modules = tuple(module for _, _, module in runs)
        """The copies that the passes edited."""
        self.explanations = tuple(Explanation(record, module) for _, record, module in runs)
        """Each run in full."""
        ours, theirs = (decisions_of(record) for _, record, _ in runs)
        self._decisions = ours, theirs
        self._code = [_final_code(record) for _, record, _ in runs]
        if any(each.is_relayed for each in (*ours, *theirs)):
            self._code = [{name: _plain(code[name]) for name in code} for code in self._code]
        self._is_blind = bench.is_blind

    @property
    def parting(self) -> Parting | None:
        """The first point where the decisions part, if they do."""
        return next(iter(divergences(*self._decisions)), None)

    @property
    def is_same_result(self) -> bool:
        """Whether the final code is the same, apart from the names of SSA values."""
        return self.outcomes[0].digest == self.outcomes[1].digest

    def report(
        self,
        *,
        function: str | None = None,
        pass_: str | None = None,
        verbose: bool = False,
        width: int = layout.WIDTH,
    ) -> str:
        """The comparison as text, with the steps and the code of all functions or of one.

        With `pass_`, it tells where the decisions of that pass part, whatever parted earlier.
        `verbose` adds the steps that had nothing to say, and the code that came out the same.
        """
        names = list(self._code[0] | self._code[1])
        passes = list(dict.fromkeys(each.pass_ for run in self._decisions for each in run))
        function = function if function is None else _symbol_for(function, names)
        _require_among(passes, pass_, "pass that ran")
        found = divergences(*self._decisions, pass_)
        names = names if function is None else [function]
        parts = (
            (f"{side}: {each.pipeline}" for side, each in zip(_SIDES, self.outcomes, strict=True)),
            self._side_by_side(["", *names], found, verbose, width),
            self._where_they_part(found, function, pass_, verbose),
            self._final_ir(names, verbose or self.is_same_result, function is not None),
            self._costs(),
        )
        return "\n\n".join(filter(None, map(layout.joined, parts)))

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        return f"<Comparison of {' and '.join(each.pipeline for each in self.outcomes)}>"

    def _repr_html_(self) -> str:
        return layout.as_html(str(self))

    def _side_by_side(
        self, names: list[str], found: list[Parting], verbose: bool, width: int
    ) -> list[str]:
        marked = {id(decision) for parting in found for decision in parting}
        columns: dict[str, tuple[list[Decision], ...]] = {name: ([], []) for name in names}
        for side, decisions in enumerate(self._decisions):
            for each in decisions:
                has_news = verbose or each.changed or each.remarks or id(each) in marked
                if has_news and each.function in columns:
                    columns[each.function][side].append(each)

        def cell(each: Decision | None) -> list[str]:
            mark = "*" if id(each) in marked else " "
            text = "" if each is None else f"{mark} {each.step} {_summary(each)}"
            return textwrap.wrap(text, max(width // 2 - 1, 20), subsequent_indent=" " * 6)

        rows: list[list[str]] = []
        for name, (ours, theirs) in columns.items():
            if ours or theirs:
                rows.append([f"function {demangled(name)}" if name else "module"] * 2)
                for a, b in _aligned(ours, theirs):
                    rows += map(list, zip_longest(cell(a), cell(b), fillvalue=""))
        return layout.table(_SIDES, rows, width=width) if rows else []

    def _where_they_part(
        self, found: list[Parting], function: str | None, pass_: str | None, verbose: bool
    ) -> Iterator[str]:
        found = [each for each in found if function in (None, each._either.function)]
        if not found:
            who = pass_ or "each pass"
            yield f"The decisions do not part: {who} did the same to each function and loop."
            return
        yield from self._parting("The decisions (*) first part at", found[0], verbose)
        shared = next(filter(all, found), found[0])
        if shared is not found[0]:
            yield from self._parting("Of what both run, they first part at", shared, verbose)

    def _parting(self, opening: str, parting: Parting, verbose: bool) -> Iterator[str]:
        yield f"{opening} {parting._either.pass_} on {parting._either._place}."
        for side, (own, other) in enumerate((parting, parting[::-1])):
            if own is None:
                yield f"  {_SIDES[side]} has no such step."
                continue
            what = "changed the code" if own.changed else "no change"
            if own.has_unseen_change:
                what = UNSEEN_CHANGE
            yield f"  {_SIDES[side]}, step {own.step}: {what}"
            yield from _listed(list(map(str, telling_remarks(own, other))), "remark", verbose)
            if other is not None:
                ahead = head_start(self._decisions[side], own, self._decisions[1 - side], other)
                yield from _listed(list(map(_earlier, reversed(ahead))), "earlier step", verbose)

    def _final_ir(self, names: list[str], is_whole: bool, is_asked_for: bool) -> Iterator[str]:
        if self._is_blind:
            yield layout.BLIND_WARNING
        if self.is_same_result:
            yield "The final IR is the same:"
        else:
            yield "The final IR, with - for only A and + for only B:"
        for name in names:
            ours, theirs = (code.get(name, []) for code in self._code)
            if ours == theirs and not (is_whole or is_asked_for):
                yield f"  function {demangled(name)} is the same in both"
            else:
                yield f"  function {demangled(name)}"
                lines = list(_difference(ours, ours if self.is_same_result else theirs))
                yield from lines if is_whole or ours == theirs else _near_changes(lines)

    def _costs(self) -> Iterator[str]:
        columns = (self.start, *self.outcomes)
        rows = (
            [name, *(layout.figure(c.costs[name]) for c in columns)] for name in self.start.costs
        )
        yield from layout.table(["", "input", *_SIDES], rows, numbers=(1, 2, 3))
        for side, outcome in zip(_SIDES, self.outcomes, strict=True):
            if outcome.changes_behavior:
                yield f"After {side}, {layout.BEHAVIOR_WARNING}."
            yield from (f"After {side}, {note}." for note in outcome.unchecked)


def _symbol_for(wanted: str, symbols: list[str]) -> str:
    """The function that is called `wanted`, mangled or not."""
    if wanted in symbols:
        return wanted
    found = [symbol for symbol in symbols if wanted in spellings(symbol)]
    if not found:
        _require_among([*map(demangled, symbols)], wanted, "function with a body")
    if len(found) > 1:
        choices = "; ".join(f"{symbol} is {demangled(symbol)}" for symbol in found[:8])
        raise InputError(f"several functions are called '{wanted}', so name one: {choices}")
    return found[0]


def _require_among(names: list[str], wanted: str | None, kind: str) -> None:
    if wanted is not None and wanted not in names:
        hint = did_you_mean(wanted, names) or f"; there are {', '.join(names[:8]) or 'none'}"
        raise InputError(f"no {kind} is called '{wanted}'{hint}")


def _final_code(record: Record) -> dict[str, list[str]]:
    """The lines of each function, in which values keep the names that they had first."""
    latest: dict[int, int | None] = {record.snapshots[at].function: at for at in record.initial}
    latest |= {change.function: change.after for step in record.steps for change in step.changes}
    return {
        record.units[unit].name: record.lines(at) for unit, at in latest.items() if at is not None
    }


def _plain(lines: list[str]) -> list[str]:
    """What looppm's snapshots and LLVM's have in common."""
    return [without_unsteady_numbers(line) for line in lines if not line.startswith("  ;")]


def _summary(decision: Decision) -> str:
    """As in "licm on inner: 2 changes, 1 declined"."""
    done = len(decision.applied)
    declined = len(decision.remarks) - done
    what = plural(done, "change") if done else "changed" if decision.changed else "no change"
    if declined:
        what += f", {declined} declined"
    return f"{_who(decision)}: {what}"


def _who(decision: Decision) -> str:
    return f"{decision.pass_} on {decision.loop}" if decision.loop else decision.pass_


def _earlier(decision: Decision) -> str:
    applied = decision.applied
    what = f"{_who(decision)}: {applied[0]}" if len(applied) == 1 else _summary(decision)
    return f"earlier, in this run only: step {decision.step}, {what}"


def _listed(lines: list[str], noun: str, verbose: bool) -> Iterator[str]:
    shown = lines if verbose else lines[:_MOST_REMARKS]
    yield from (f"      {line}" for line in shown)
    if rest := len(lines) - len(shown):
        yield f"      and {plural(rest, f'more {noun}')}"


def _aligned(
    ours: list[Decision], theirs: list[Decision]
) -> Iterator[tuple[Decision | None, Decision | None]]:
    """Both runs in their own order, with the same pass on the same loop abreast where possible."""
    left, right = ([(each.pass_, each.loop) for each in run] for run in (ours, theirs))
    for _, start, end, other_start, other_end in SequenceMatcher(None, left, right).get_opcodes():
        yield from zip_longest(ours[start:end], theirs[other_start:other_end])


def _near_changes(lines: list[str]) -> Iterator[str]:
    """The lines of a diff, with a count in place of each long stretch that is the same."""
    for is_same, group in groupby(lines, key=lambda line: line.startswith(" ")):
        stretch = list(group)
        if is_same and (hidden := len(stretch) - 2 * _CONTEXT) > _CONTEXT:
            stretch[_CONTEXT:-_CONTEXT] = [f"    ({hidden} lines are the same)"]
        yield from stretch


def _difference(ours: list[str], theirs: list[str]) -> Iterator[str]:
    for kind, start, end, other_start, other_end in SequenceMatcher(
        None, ours, theirs
    ).get_opcodes():
        yield from (f"{' ' if kind == 'equal' else '-'}   {line}" for line in ours[start:end])
        if kind != "equal":
            yield from (f"+   {line}" for line in theirs[other_start:other_end])
