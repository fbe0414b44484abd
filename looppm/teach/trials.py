"""Trying pipelines on copies of one module, and summing up each result as plain data."""

import hashlib
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple

from looppm import ir
from looppm.analyses import reverse_postorder
from looppm.bridges.bridge import Bridge
from looppm.bridges.lifting import lift
from looppm.bridges.view import BridgeView
from looppm.checks import Runner
from looppm.checks.behavior.coverage import unreached_changes
from looppm.checks.behavior.observation import Observation, observe, require_exit, variation
from looppm.checks.behavior.runner import require_runnable, seconds_of, with_time_limit
from looppm.core import events
from looppm.core.errors import InputError
from looppm.core.events import Listener
from looppm.core.host import block_name
from looppm.hosts.copying import copy_module
from looppm.pipeline.fingerprint import Fingerprint
from looppm.pipeline.running import require_host, run
from looppm.teach import costs
from looppm.teach.explaining.wording import is_proxy
from looppm.teach.recording.units import printable

_TIMED_RUNS = 5
# A comment, whose order tells only which edge was made first.
_PREDECESSORS = re.compile(r"(?<=\d:) +; preds = [%\d, ]*$", re.MULTILINE)
# Which line an instruction is put down to changes nothing that it does.
_LOCATION = re.compile(r", !dbg !\d+")


@dataclass(frozen=True)
class Outcome:
    """What came of one pipeline."""

    pipeline: str
    cost: float
    """The cost that was asked for."""
    costs: Mapping[str, float]
    """That one first, then the `spread` of a time, and then the static ones, by name."""
    changes_behavior: bool
    """Whether `main` was run, and did something else than in the input."""
    digest: str = field(repr=False)
    """A text that is equal for equal results, whatever their SSA names and source lines."""
    unchecked: tuple[str, ...] = ()
    """If `main` was run, why that does not check all of the result: each is a sentence."""


class _Verdict(NamedTuple):
    """What running a result showed."""

    executed: float = 0
    changes_behavior: bool = False
    unchecked: tuple[str, ...] = ()


class Bench:
    """A copy of a module, with its host and the cost that results are judged by."""

    def __init__(
        self,
        module: Any,
        host: Any,
        cost: costs.Cost,
        runner: Runner | None,
        time_limit: float | None,
        before: Any = None,
    ) -> None:
        self.cost_name = costs.name_of(cost)
        self._cost, self._runner = cost, with_time_limit(runner, time_limit)
        self._must_verify = runner is not None
        self._is_run = self._must_verify or cost in costs.MEASURED
        self.host = host
        require_host(self.host, module)
        if self._is_run:
            runnable = lift(module, host) if isinstance(host, Bridge) else module
            require_runnable(self._runner, runnable, "give cost= a function that measures it")
        self._module = copy_module(module, self.host)
        self._verdicts: dict[str, _Verdict] = {}
        self._timings: dict[str, dict[str, float]] = {}
        if self._is_run:
            # A pass in `before` may miscompile too, so the behavior to keep is the input's.
            self._input = copy_module(module, self.host)
            self._expected = self._observe(self._input)
            require_exit(self._expected.behavior)
            self._verdicts[self._digest(self._input)] = self._verdict(self._expected)
        if before is not None:
            run(before, self._module, host=self.host)
        self.start = self._judge(self._module, "", 0)
        """The outcome of running no pass."""

    @property
    def is_blind(self) -> bool:
        """Whether the host shows only edges, so that results with other code look the same."""
        if isinstance(self.host, Bridge):
            return False
        functions = _definitions(self._module, self.host).values()
        return any(Fingerprint(self.host, function).is_opaque for function in functions)

    def run(self, pipeline: Any, listeners: Iterable[Listener]) -> Any:
        """Run `pipeline` on a copy, with empty caches, and return the copy."""
        module = copy_module(self._module, self.host)
        run(pipeline, module, host=self.host, listeners=listeners)
        return module

    def attempt(self, pipeline: Any, title: str, listener: Listener) -> tuple[Outcome, Any]:
        """Like `run`, for a pipeline that is called `title`. Return the outcome and the copy."""
        computed = 0

        def count(event: events.Event) -> None:
            nonlocal computed
            if isinstance(event, events.AnalysisFinished):
                computed += 0 if is_proxy(event.analysis.name) else 1

        # Having LLVM tell of its run takes many times as long as the run.
        is_worth_it = self._cost == "analyses" or events.hears_relayed_runs(listener)
        count.needs_live_run = not is_worth_it  # type: ignore[attr-defined]
        module = self.run(pipeline, [count, listener])
        try:
            return self._judge(module, title, computed), module
        except Exception as error:
            error.add_note(f"while finding the cost after pipeline {title}")
            raise

    def _digest(self, module: Any) -> str:
        return hashlib.sha256(printable(_nameless_text(module, self.host)).encode()).hexdigest()

    def _judge(self, module: Any, title: str, analyses: int) -> Outcome:
        name, digest = self.cost_name, self._digest(module)
        if self._is_run and digest not in self._verdicts:
            self._verdicts[digest] = self._verdict(self._observe(module))
        verdict = self._verdicts.get(digest, _Verdict())
        static = (*costs.weighted_and_size(module, self.host), analyses)
        figures: dict[str, float] = {name: 0}
        if self._cost == "time":
            if digest not in self._timings:
                self._timings[digest] = self._timing(module, verdict)
            figures |= self._timings[digest]
        figures |= zip(costs.STATIC, static, strict=True)
        if callable(self._cost):
            # A cost function may go on compiling, and so edit what it is given.
            figures[name] = costs.checked(self._cost(copy_module(module, self.host)), name)
        elif name == "executed":
            figures[name] = verdict.executed
        return Outcome(
            title, figures[name], figures, verdict.changes_behavior, digest, verdict.unchecked
        )

    def _timing(self, module: Any, verdict: _Verdict) -> dict[str, float]:
        if verdict.changes_behavior:  # It may run until it is stopped, and is ranked last anyway.
            return {"time": math.inf, "spread": 0}
        times = [1000 * seconds_of(self._runner, module) for _ in range(_TIMED_RUNS)]
        return {"time": round(median(times), 3), "spread": round(max(times) - min(times), 3)}

    def _observe(self, module: Any) -> Observation:
        return observe(self._runner, module, is_counting=self._cost == "executed")

    def _verdict(self, found: Observation) -> _Verdict:
        executed = math.inf if found.executed is None else found.executed
        if found.behavior == self._expected.behavior:
            places = unreached_changes(self._expected.coverage, found.coverage)
            notes = (f"{each} was changed but never ran, so it was not checked" for each in places)
            return _Verdict(executed, False, tuple(notes))
        if self._variation is None:
            return _Verdict(executed, True)
        if self._must_verify:
            raise InputError(self._variation)
        # The count is still of use. Only a crash is certain to be the pipeline's doing.
        note = "the input's behavior varies between runs, so the output was not checked"
        return _Verdict(executed, not found.behavior.has_exited, (note,))

    @cached_property
    def _variation(self) -> str | None:
        return variation(self._expected.behavior, lambda: self._observe(self._input).behavior)


def kept(given: Iterable[Any]) -> Any:
    """`passes=` or `analyses=`, to be read many times. The registry refuses what is no list."""
    return tuple(given) if isinstance(given, Iterable) else given


def _definitions(module: Any, host: Any) -> dict[str, Any]:
    functions = host.functions(module).items()
    return {name: function for name, function in functions if host.entry(function) is not None}


def _function_text(host: Any, function: Any) -> str:
    """As much of `function` as its host can show."""
    state = Fingerprint(host, function)
    if state.text is not None:
        return str(state.text)
    lines = []
    for block in reverse_postorder(host, function):
        targets = ", ".join(block_name(host, function, each) for each in state.successors[block])
        lines.append(f"{block_name(host, function, block)} -> {targets}".removesuffix(" -> "))
        if hasattr(host, "instructions"):
            lines += [f"  {instruction}" for instruction in host.instructions(function, block)]
        else:
            lines += [f"  {step.kind}" for step in state.code[block]]
    return "\n".join(lines)


def _nameless_text(module: Any, host: Any) -> str:
    """The text, with SSA values numbered. Their names tell only which pass came first."""
    if isinstance(host, Bridge):
        view = BridgeView(host)
        return repr({name: view.nameless_text(f) for name, f in view.functions(module).items()})
    if not isinstance(module, ir.Module):
        functions = _definitions(module, host).items()
        return repr([(name, _function_text(host, function)) for name, function in functions])
    names = {
        value: value.name
        for function in module.functions.values()
        for value in module.dialect.local_names(function)
    }
    try:
        for value in names:
            value.name = ""
        return _LOCATION.sub("", _PREDECESSORS.sub("", str(module)))
    finally:
        for value, name in names.items():
            value.name = name
