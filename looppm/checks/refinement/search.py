"""Which inputs to try on one function.

1. Fresh inputs, tame ones first, and then by turns variations of those that reached changed code.
   The first few also run with their objects shrunken, which exposes a speculated access.
2. Each argument as poison, each integer at the edges of its type, each pointer next to each other,
   memory that holds the thresholds that the code compares with, and calls that do not return.
3. Long runs, with trip counts just above those thresholds, and any new constant or width.
4. For a test of equality that never held: the argument that makes it hold, if it is linear.

The budget counts executed instructions and not seconds, so the verdict depends on the seed alone.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, permutations, product
from math import gcd
from random import Random

from looppm import ir
from looppm.checks.refinement.folding import FOLDED_CALL
from looppm.checks.refinement.inputs import PLAIN_POISON, Input, Versions
from looppm.checks.refinement.oracle import STOPS, Run
from looppm.checks.refinement.sampling import Sampler
from looppm.checks.refinement.trials import (
    ALWAYS_UNDEFINED,
    NEVER_ENDS,
    Trial,
    shrunken,
    try_input,
)
from looppm.checks.refinement.verdicts import Judgment, Verdict
from looppm.interpreter import Stop
from looppm.interpreter.code import Routine

_BUDGET = 18_000
_COST_OF_A_TRIAL = 120
_TAME_TRIALS = 6
_SHRUNKEN_TRIALS = 12
_LONGEST_RUN = 400_000
_MOST_TRIPS = 1 << 17
_MANY_TRIPS = 10_000
_USUAL_TRIPS = (67, 259)
_SMALL = 16
_MOST_STOPS = 3
_MOST_ARGUMENTS = _MOST_THRESHOLDS = 6
_NUMBERED_NOTE = re.compile(r" #\d+|, ![\w.]+ !\d+")
_WIDTH = re.compile(r"\bi(\d{1,2})\b")


def code_of(routine: Routine) -> list[tuple[str, ...]]:
    """The text of each block, without the numbers of attributes and metadata."""
    return [
        (block.name, *(_NUMBERED_NOTE.sub("", line) for line in block.lines))
        for block in routine.blocks
    ]


def judgment_of(name: str, trial: Trial) -> Judgment:
    """What one trial says about the function `name`."""
    if example := trial.counterexample:
        verdict = Verdict.MAY_NOT_END if example.may_not_end else Verdict.WRONG
        return Judgment(name, verdict, counterexample=example, runs=1)
    if trial.obstacle:
        return Judgment(name, Verdict.NOT_CHECKED, trial.obstacle)
    return Judgment(name, Verdict.NO_DIFFERENCE_FOUND, runs=1)


class Search:
    """Looks for a counterexample to one function."""

    def __init__(self, versions: Versions, seed: int, effort: float) -> None:
        self._versions, self._effort = versions, effort
        self._before, self._after = versions.before.routine, versions.after.routine
        self._random = Random(seed)
        self._has_poison = versions.before.program.dialect.has_poison
        self._limit = 500 + 4 * self._before.size
        self._steps = self._compared = 0
        self._obstacles: Counter[str] = Counter()
        self._good: list[Trial] = []
        self._cut_short: list[Input] = []
        """Inputs with small arguments that ran out of steps."""
        self._shortest: Trial | None = None
        old = set(code_of(self._before))
        blocks = zip(self._after.blocks, code_of(self._after), strict=True)
        self._changed = {
            block.start: block.name
            for block, code in blocks
            if code not in old and block.lines[-1] != "unreachable"
        }
        self._unreached = dict(self._changed)
        types = enumerate(self._before.signature.parameters)
        self._integers = {
            n: e.width for n, e in types if isinstance(e, ir.IntegerType) and e.width > 1
        }

    def judgment(self) -> Judgment:
        """Search, and say what was found."""
        name = self._before.name
        try:
            for phase in self._phases():
                for trial in phase():
                    if trial.counterexample:
                        return replace(judgment_of(name, trial), runs=self._compared + 1)
        except Stop as refusal:  # Not even the arguments can be drawn.
            return Judgment(name, Verdict.NOT_CHECKED, refusal.reason)
        # Where the runs agreed on a folded call, its result was drawn right by luck.
        if reason := next((each for each in self._obstacles if FOLDED_CALL in each), ""):
            return Judgment(name, Verdict.NOT_CHECKED, reason)
        if not self._compared:
            vague = (ALWAYS_UNDEFINED, NEVER_ENDS)
            reason = min(self._obstacles, key=lambda e: vague.index(e) if e in vague else -1)
            return Judgment(name, Verdict.NOT_CHECKED, reason)
        unreached = tuple(self._unreached.values())
        return Judgment(name, Verdict.NO_DIFFERENCE_FOUND, runs=self._compared, unreached=unreached)

    def _phases(self) -> Iterator[Callable[[], Iterator[Trial]]]:
        yield from (self._samples, self._patient_runs)
        if self._good:
            yield from (self._edge_runs, self._overlapping_runs, self._threshold_runs)
            yield from (self._stopping_runs, self._long_runs, self._steered_runs)

    def _try(self, input: Input, sampler: Sampler | None = None) -> Trial:
        may_be_endless = self._obstacles[NEVER_ENDS] < _TAME_TRIALS
        trial = try_input(self._versions, input, sampler, may_be_endless=may_be_endless)
        self._steps += trial.steps + _COST_OF_A_TRIAL
        if trial.obstacle:
            self._obstacles[trial.obstacle] += 1
        elif trial.runs:
            self._compared += 1
            if not input.bounds and (self._shortest is None or trial.steps < self._shortest.steps):
                self._shortest = trial
            counts = trial.runs[1].counts
            news = [start for start in counts if self._unreached.pop(start, None) is not None]
            if news or max(counts.values()) > 1 or not self._good:
                self._good += [trial] * (3 if news else 1)
        return trial

    def _fresh(self, wildness: float, limit: int) -> Sampler:
        input = Input(choice=self._random.choice((0, 1, 1, -1, 2, 5)), step_limit=limit)
        input.choice_step = int(self._random.random() < 0.25)
        sampler = Sampler(self._versions, input, self._random, wildness)
        input.arguments += map(sampler.argument, range(len(self._before.signature.parameters)))
        return sampler

    def _like(
        self, model: Input, limit: int, wildness: float = 0, trips: int | None = None
    ) -> Sampler:
        """A new input with the arguments of `model`."""
        input = Input(list(model.arguments), list(model.objects), aliased=list(model.aliased))
        input.choice, input.step_limit = model.choice, limit
        return Sampler(self._versions, input, self._random, wildness, trips)

    def _variation(self) -> Sampler:
        random = self._random
        sampler = self._like(
            random.choice(self._good).input, self._limit, random.choice((0, 0, 0.3))
        )
        arguments = sampler.input.arguments
        wild = Sampler(self._versions, sampler.input, random, wildness=1)
        for index in random.sample(
            range(len(arguments)), min(len(arguments), random.choice((1, 1, 2)))
        ):
            arguments[index] = wild.argument(index)
        return sampler

    def _samples(self) -> Iterator[Trial]:
        shrinkings = repeats = 0
        for number in count():
            if self._steps > _BUDGET * self._effort and number >= 2 * _TAME_TRIALS:
                return
            if number >= _TAME_TRIALS and self._good and self._random.random() < 0.6:
                sampler = self._variation()
            else:
                wildness = 0 if number < _TAME_TRIALS else self._random.choice((0, 0.2, 0.5, 0.9))
                sampler = self._fresh(wildness, self._limit)
            yield (trial := self._try(sampler.input, sampler))
            input = trial.input
            if trial.obstacle == NEVER_ENDS and self._is_small(input):
                self._cut_short.append(input)
            is_due = trial.runs and (shrinkings < _SHRUNKEN_TRIALS or _goes_further(*trial.runs))
            if is_due and (smaller := shrunken(self._versions, trial)):
                shrinkings += 1
                yield self._try(smaller)
            repeats += 1
            if input.arguments or input.answers or any(input.memory.values()):
                repeats = 0
            if repeats == 3:  # It reads no input but the free choices.
                return

    def _is_small(self, input: Input) -> bool:
        return all(input.arguments[index] in range(1, 2 * _SMALL) for index in self._integers)

    def _patient_runs(self) -> Iterator[Trial]:
        """A nest, or a fixed trip count, may need more steps than any sample was given."""
        limits = [20 * self._limit] * 2
        if not any(max(each.runs[0].counts.values()) > 1 for each in self._good):
            limits.append(int(_LONGEST_RUN * self._effort))
        for limit in limits:
            if not self._obstacles[NEVER_ENDS] or (self._good and not self._unreached):
                return
            sampler = self._like(self._cut_short.pop(), limit) if self._cut_short else None
            sampler = sampler or self._fresh(0, limit)
            yield self._try(sampler.input, sampler)

    def _edge_runs(self) -> Iterator[Trial]:
        """The shortest run matters too: what was hoisted is wrong where the loop is skipped."""
        models = [each.input for each in (self._shortest, self._busiest()) if each]
        for index, width in list(self._integers.items())[:_MOST_ARGUMENTS]:
            least = 1 << (width - 1)
            for model, value in product(models, (least, least - 1, 2 * least - 1, 0)):
                if self._steps < 2 * _BUDGET * self._effort and model.arguments[index] != value:
                    yield self._with_argument(model, index, value)
        for index, promise in enumerate(self._before.promises[:_MOST_ARGUMENTS]):
            may_be_poison = self._has_poison and not promise.is_noundef
            for model in models if may_be_poison else ():
                if isinstance(model.arguments[index], int):
                    yield self._with_argument(replace(model, choice_step=1), index, PLAIN_POISON)

    def _overlapping_runs(self) -> Iterator[Trial]:
        busiest, names = self._busiest(), list(self._versions.parameters)
        objects = busiest.runs[0].objects
        free = [e for e in names if e in objects and not self._versions.is_exclusive(e)][:3]
        for (name, other), distance in product(permutations(free, 2), (0, 4, 8)):
            if objects[name].was_written and self._steps < 3 * _BUDGET * self._effort:
                for sign in (1, -1) if distance else (1,):
                    sampler = self._like(busiest.input, self._limit)
                    sampler.input.aliased += [name, other]
                    address = self._versions.base_of(name, sampler.input) + sign * distance
                    sampler.input.arguments[names.index(other)] = address
                    sampler.input.arguments[names.index(name)] = address - sign * distance
                    yield self._try(sampler.input, sampler)

    def _threshold_runs(self) -> Iterator[Trial]:
        model = self._busiest().input
        if model.answers or any(model.memory.values()):
            for threshold in self._thresholds()[:_MOST_THRESHOLDS]:
                sampler = self._like(model, self._limit, trips=threshold)
                yield self._try(sampler.input, sampler)

    def _stopping_runs(self) -> Iterator[Trial]:
        """A call that is no event shows where it stands among the events only by not returning."""
        model = self._busiest()
        for fate in list(model.runs[0].silent_fates)[:_MOST_STOPS] if model.runs[0].events else ():
            input = Input.from_json(model.input.to_json())
            input.answers[fate] = STOPS
            input.notes = [e for e in input.notes if not e.startswith(fate.removesuffix("ends"))]
            yield self._try(input)

    def _thresholds(self) -> list[int]:
        """The numbers that are compared with and seldom drawn, those in one version first."""
        old, new = self._before.thresholds, self._after.thresholds
        rare = [each for each in old | new if abs(each) > _SMALL]
        return sorted(rare, key=lambda each: each in old and each in new)

    def _busiest(self) -> Trial:
        """A trial that loops, and if possible has no zero or poison to hide what the loop does."""

        def merit(trial: Trial) -> tuple[int, ...]:
            trips = max(trial.runs[0].counts.values())
            dull = sum(each in (0, PLAIN_POISON) for each in trial.input.arguments)
            return min(trips, 5), -dull, -trial.steps

        return max(self._good, key=merit)

    def _long_runs(self) -> Iterator[Trial]:
        model = self._busiest().input
        choices = [[index] for index in self._integers][:4] or [[]]
        for trips in self._trip_counts():
            for indices in choices:
                limit = min(trips * (40 + 2 * self._before.size), 40 * trips + 4 * self._limit)
                sampler = self._like(model, limit, trips=None if indices else trips)
                for index in indices:
                    sampler.input.arguments[index] = trips % (1 << self._integers[index])
                yield (trial := self._try(sampler.input, sampler))
                if trial.obstacle == NEVER_ENDS:
                    return
                if trial.runs and max(trial.runs[0].counts.values()) >= trips // 2:
                    choices = [indices]
                    break

    def _trip_counts(self) -> list[int]:
        old, new = (routine.numbers.keys() for routine in (self._before, self._after))
        numbers = [each.signed for each in old ^ new if isinstance(each, ir.IntegerConstant)]
        widths = _widths(self._before) ^ _widths(self._after)
        limits = sorted({*map(abs, numbers), *(1 << width for width in widths)})
        news = [each + 3 for each in limits if _SMALL < each <= _MOST_TRIPS]
        known = [each + 3 for each in self._thresholds() if _USUAL_TRIPS[-1] < each <= _MANY_TRIPS]
        return sorted({*_USUAL_TRIPS, *news[:2], *news[-2:], *known[:2]})

    def _steered_runs(self) -> Iterator[Trial]:
        model = self._good[-1]
        gaps = _gaps(model)
        for index, width in (
            list(self._integers.items())[:_MOST_ARGUMENTS] if any(gaps.values()) else ()
        ):
            start, size = model.input.arguments[index], 1 << width
            if not isinstance(start, int):
                continue
            yield (moved := self._with_argument(model.input, index, (start + 1) % size))
            for test, gap in list(_gaps(moved).items())[-8:]:
                slope = (gap - gaps.get(test, gap)) % size
                common = gcd(slope, size)
                if slope and gaps[test] % common == 0:
                    distance = -gaps[test] // common * pow(slope // common, -1, size // common)
                    value = (start + distance % (size // common)) % size
                    yield self._with_argument(model.input, index, value)

    def _with_argument(self, model: Input, index: int, value: int | str) -> Trial:
        input = Input.from_json(model.to_json())
        input.arguments[index], input.step_limit = value, min(model.step_limit, 4 * self._limit)
        return self._try(input)


def _gaps(trial: Trial) -> dict[str, int]:
    return {test: gap for run in trial.runs for test, gap in run.gaps.items()}


def _widths(routine: Routine) -> set[int]:
    text = " ".join(line for block in routine.blocks for line in block.lines)
    return set(map(int, _WIDTH.findall(text)))


def _goes_further(first: Run, second: Run) -> bool:
    """Whether the second version needed memory that the first did not."""
    for name, new in second.objects.items():
        old = first.objects.get(name)
        if old is None or new.lowest < old.lowest or new.highest > old.highest:
            return True
        if new.was_written and not old.was_written:
            return True
    return False
