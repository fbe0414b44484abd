"""Trying pipelines on copies of one module, and summing up each result as plain data."""

import hashlib
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from looppm import ir
from looppm.analyses import reverse_postorder
from looppm.core import events
from looppm.core.context import Listener
from looppm.core.errors import InputError
from looppm.core.host import block_name
from looppm.pipeline.fingerprint import Fingerprint
from looppm.pipeline.running import require_host, run
from looppm.teach import costs, runner
from looppm.teach.copying import copy_module
from looppm.teach.units import printable
from looppm.teach.wording import PROXIES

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
    """That one first, and then the static ones, by name."""
    changes_behavior: bool
    """Whether `main` was run to measure the cost, and did something else than in the input."""
    digest: str = field(repr=False)
    """Internal: equal for equal results, whatever their SSA names and source lines."""


class Bench:
    """A copy of a module, with its host and the cost that results are judged by."""

    def __init__(
        self, module: Any, host: Any, cost: costs.Cost, time_limit: float | None, before: Any = None
    ) -> None:
        self.cost_name = costs.name_of(cost)
        self._cost, self._time_limit = cost, runner.checked_time_limit(time_limit)
        self.host = host
        require_host(self.host, module)
        if cost == "executed":
            runner.require_runnable(module, "give cost= a function that measures it")
        self._module = copy_module(module, self.host)
        if before is not None:
            run(before, self._module, host=self.host)
        self._expected: runner.Behavior | None = None
        self._measured: dict[str, tuple[float, bool]] = {}
        self.start = self._judge(self._module, "", 0)
        """The outcome of running no pass."""

    @property
    def is_blind(self) -> bool:
        """Whether the host shows only edges, so that results with other code look the same."""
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
                computed += event.analysis.name not in PROXIES

        module = self.run(pipeline, [count, listener])
        try:
            return self._judge(module, title, computed), module
        except Exception as error:
            error.add_note(f"while finding the cost after pipeline {title}")
            raise

    def _judge(self, module: Any, title: str, analyses: int) -> Outcome:
        name, changes_behavior = self.cost_name, False
        digest = hashlib.sha256(printable(_nameless_text(module, self.host)).encode()).hexdigest()
        static = (*costs.weighted_and_size(module, self.host), analyses)
        figures: dict[str, float] = {name: 0} | dict(zip(costs.STATIC, static, strict=True))
        if callable(self._cost):
            # A cost function may go on compiling, and so edit what it is given.
            figures[name] = costs.checked(self._cost(copy_module(module, self.host)), name)
        elif name == "executed":
            if digest not in self._measured:
                self._measured[digest] = self._measure(module)
            figures[name], changes_behavior = self._measured[digest]
        return Outcome(title, figures[name], figures, changes_behavior, digest)

    def _measure(self, module: Any) -> tuple[float, bool]:
        """The instructions executed, and whether the behavior is new. The input comes first."""
        behavior, count = runner.run_program(runner.with_counter(module), self._time_limit)
        if self._expected is None:
            if not behavior.has_exited:
                raise InputError(f"executed instructions cannot be counted: main {behavior.ending}")
            self._expected = behavior
        return count if behavior.has_exited else math.inf, behavior != self._expected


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
