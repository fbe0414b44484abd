"""Both versions of a function on one input, and making sure of an alarm.

A difference is reported only if it is there again on the completed input, does not depend on where
the function's own objects lie, and remains whatever the first version makes of its free choices.
"""

from collections import Counter
from copy import deepcopy
from functools import partial
from random import Random
from typing import Any, NamedTuple

from looppm.checks.refinement.endless import lost_endless_loop
from looppm.checks.refinement.folding import folded_call
from looppm.checks.refinement.inputs import Input, Version, Versions
from looppm.checks.refinement.noalias import run_of
from looppm.checks.refinement.oracle import STOPS, Run
from looppm.checks.refinement.outcomes import Difference, Outcome, comparable, difference, refines
from looppm.checks.refinement.sampling import Sampler
from looppm.checks.refinement.verdicts import Counterexample
from looppm.interpreter import Ending, Unknown
from looppm.interpreter.code import Site

_MOST_PATHS = 32
_EVENTS_BEFORE_A_STOP = 12
_PATIENCE = 200_000
"""How many instructions, beyond 20 times those of the first version, count as no end."""
_UNSHRINKABLE = ("byval", "sret", "inalloca", "preallocated", "byref")


class Trial(NamedTuple):
    """What came of one input. With an `obstacle`, the versions were not compared."""

    input: Input
    steps: int
    obstacle: str = ""
    runs: tuple[Run, ...] = ()
    counterexample: Counterexample | None = None


def try_input(
    versions: Versions, input: Input, sampler: Sampler | None = None, *, may_be_endless: bool = True
) -> Trial:
    """Run both versions. What `input` lacks is drawn by `sampler`, or else as a small number.

    If the first version does not end, `may_be_endless` has it looked into whether it ever would.
    """
    sampler = sampler or Sampler(versions, input, Random(0))
    first = Run(versions, versions.before, sampler, input.step_limit)
    before = first.outcome()
    steps = before.steps
    if not before.is_conclusive and _stop_earlier(input, before):
        first = Run(versions, versions.before, sampler, input.step_limit)
        before = first.outcome()
        steps += before.steps
    is_silent = before.ending is Ending.OUT_OF_STEPS and not before.events
    if is_silent and may_be_endless and (lost := lost_endless_loop(versions, sampler)):
        run, found = lost
        return Trial(input, steps, counterexample=_described(run, found))
    if not before.is_conclusive:
        return Trial(input, steps, _obstacle(before))
    second = run_of(versions, versions.after, sampler, 3 * before.steps + 1000)
    after = second.outcome()
    steps += after.steps
    if after.ending is Ending.UNSUPPORTED:
        return Trial(input, steps, after.reason)
    if difference(before, after) is None:
        return Trial(input, steps, runs=(first, second))
    trial = _Inquiry(versions, sampler, before.steps).conclude()
    return trial._replace(steps=steps + trial.steps)


def _stop_earlier(input: Input, before: Outcome) -> bool:
    """Have a call not return. What came before it then counts, whatever would have followed."""
    events = list(enumerate(before.events, 1))
    if before.ending is Ending.OUT_OF_STEPS:
        fates = [e.fate or f"call {n} ({e.name}) ends" for n, e in events[:_EVENTS_BEFORE_A_STOP]]
    else:
        fates = [each.fate for _, each in events if each.fate]
    if fates:
        input.answers[fates[-1]] = STOPS
    return bool(fates)


NEVER_ENDS = "it did not end on any input that was tried"
ALWAYS_UNDEFINED = "it had undefined behavior on every input on which it ended"


def _obstacle(outcome: Outcome) -> str:
    reasons = {Ending.OUT_OF_STEPS: NEVER_ENDS, Ending.UNDEFINED: ALWAYS_UNDEFINED}
    return reasons.get(outcome.ending, outcome.reason)


def shrunken(versions: Versions, trial: Trial) -> Input | None:
    """The input again, with no more memory than the first version needs, and no more writable."""
    first = trial.runs[0]
    input, is_smaller = deepcopy(trial.input), False
    has_calls = bool(first.events or first.input.answers)
    for name, target in first.objects.items():
        attributes = versions.parameters.get(name, ())
        if any(word in attributes for word in _UNSHRINKABLE):
            continue
        if target.storage == "outside":
            input.bounds[name], is_smaller = [target.lowest, target.highest], True
        is_needed = target.was_written or "writable" in attributes or has_calls
        if not is_needed and (target in first.shared or "noalias" in attributes):
            input.read_only.append(name)
            is_smaller = True
    return input if is_smaller else None


class _Inquiry:
    """Finds out whether an alarm is true, and who is to blame."""

    def __init__(self, versions: Versions, sampler: Sampler, steps: int) -> None:
        self._versions, self._sampler, self._input = versions, sampler, sampler.input
        self._limits = {
            versions.before: self._input.step_limit,
            versions.after: 20 * steps + _PATIENCE,
        }
        self._steps = 0

    def conclude(self) -> Trial:
        first, second = self._run(self._versions.before), self._run(self._versions.after)
        first.claims = {}
        # The second version goes first, since what it reads may complete the input.
        after, before = self._outcome(second), self._outcome(first)
        if not before.is_conclusive or after.ending is Ending.UNSUPPORTED:
            return Trial(
                self._input, self._steps, _obstacle(after if before.is_conclusive else before)
            )
        if difference(before, after) is None:
            return Trial(self._input, self._steps, runs=(first, second))
        doubt = first.doubt or folded_call(first, second) or self._address_dependence(before)
        found = None if doubt else self._lasting_difference(after)
        if found is None:
            doubt = doubt or "undef, freeze or fast-math flags"
            return Trial(
                self._input, self._steps, f"the versions differ, but that may be due to {doubt}"
            )
        parting = None if isinstance(found.culprit, Unknown) else self._parting()
        return Trial(self._input, self._steps, counterexample=_described(first, found, parting))

    def _run(self, version: Version) -> Run:
        return run_of(self._versions, version, self._sampler, self._limits[version])

    def _outcome(self, run: Run) -> Outcome:
        outcome = run.outcome()
        self._steps += outcome.steps
        return outcome

    def _address_dependence(self, before: Outcome) -> str:
        shifted = self._run(self._versions.before)
        shifted.is_shifted = True
        return "the address of a local" if difference(before, self._outcome(shifted)) else ""

    def _lasting_difference(self, after: Outcome) -> Difference | None:
        """A difference, if there is one on each path that the first version may take."""
        decisions: list[int] = []
        for _ in range(_MOST_PATHS):
            run = self._run(self._versions.before)
            run.is_abstract, run.decisions = True, decisions
            before = self._outcome(run)
            found = difference(before, after) if before.is_conclusive and not run.doubt else None
            while decisions and decisions[-1] + 1 >= run.ways[len(decisions) - 1]:
                decisions.pop()
            if found is None or not decisions:
                return found
            decisions[-1] += 1
        return None

    def _parting(self) -> str | None:
        """The first instruction whose result is not what its namesake's was, that time around."""
        old: dict[tuple[str, int], Any] = {}
        partings: list[str] = []
        times: Counter[tuple[Version, str]] = Counter()

        def watch(version: Version, site: Site, result: Any) -> None:
            if partings or result is None or site.name[1:].isdecimal() or not site.name:
                return
            if site.text.partition("= ")[2].startswith(("call", "invoke")):
                return  # Its result comes later.
            times[version, site.name] += 1
            key, value = (site.name, times[version, site.name]), comparable(result, site.type)
            if version is self._versions.before:
                old[key] = value
            elif not refines(old.get(key, value), value):
                partings.append(f"{site.text}  ; time {key[1]}: {value!r}, was {old[key]!r}")

        for version in (self._versions.before, self._versions.after):
            run = self._run(version)
            run.watcher = partial(watch, version)
            self._outcome(run)
        return next(iter(partings), None)


def _described(first: Run, found: Difference, parting: str | None = None) -> Counterexample:
    routine, input = first.version.routine, first.input
    types = routine.signature.parameters
    values = map(comparable, map(first.from_plain, input.arguments, types), types)
    arguments = ", ".join(map("{} = {!r}".format, routine.parameter_names, values))
    places = [("at", found.place)] if found.place else []
    if isinstance(found.culprit, Unknown):
        places.append((f"{found.culprit.kind} from", found.culprit.origin))
    if parting:
        places.append(("parts at", parting))
    given = [*input.notes, *(_extent(name, *bounds) for name, bounds in input.bounds.items())]
    # That an object without bytes cannot be written goes without saying.
    written = (name for name in input.read_only if input.bounds.get(name) != [0, 0])
    given += [f"{name} is read-only" for name in written]
    texts = (found.before, found.after, places, found.may_not_end)
    return Counterexample(input, arguments, given, *texts)


def _extent(name: str, low: int, high: int) -> str:
    return f"{name} has only bytes {low} to {high - 1}" if low < high else f"{name} has no bytes"
