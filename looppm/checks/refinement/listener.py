"""`-verify-refinement`: find the pass that made a function wrong, and the input that shows it.

Each function is translated again after a pass has changed it, and that translation is the snapshot.
A pass of the user's is judged at once. A series of built-in passes on one function is judged as a
whole, and pass by pass only if that fails, since that costs many times less.
"""

import sys
from dataclasses import replace
from typing import Any, NamedTuple

from looppm import ir
from looppm.analyses import verify_function
from looppm.checks.refinement.inputs import Input, Versions
from looppm.checks.refinement.modules import judge_function, judge_programs
from looppm.checks.refinement.search import judgment_of
from looppm.checks.refinement.trials import try_input
from looppm.checks.refinement.verdicts import Judgment, RefinementError, RefinementReport, Verdict
from looppm.core import events
from looppm.core.errors import InputError, VerificationError
from looppm.core.level import Level
from looppm.interpreter.program import Program


class _Step(NamedTuple):
    before: Program
    after: Program
    function: str
    moment: str


class VerifyRefinement:
    """Raise `RefinementError` once a pass makes a function that does not refine its input.

    Unless it is `quiet`, it ends with a summary of what was checked and what was not.
    """

    needs_live_run = True

    def __init__(self, *, seed: int = 0, effort: float = 1.0, quiet: bool = False) -> None:
        self._seed, self._effort, self._is_quiet = seed, effort, quiet
        self._judgments: list[Judgment] = []

    @property
    def report(self) -> RefinementReport:
        """A `RefinementReport` on the changes of the last run."""
        return RefinementReport(tuple(self._judgments))

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._begin(event.unit)
            case events.PassStarted():
                self._places.append(event.where)  # A loop may have no name once the pass is over.
            case events.PassReturned():
                self._follow(event, f"after pass {event.pass_} on {self._places.pop()}")
            case events.RunFinished():
                self._judge_series()
                if not self._is_quiet and sys.stderr is not None:
                    print(f"looppm: {self.report.summary()}", file=sys.stderr)

    def _begin(self, module: Any) -> None:
        if not isinstance(module, ir.Module):
            raise InputError(
                "refinement cannot be checked, since this IR has no instructions that looppm can "
                "run; use LLVM IR or Bril, or give a bridge as the host"
            )
        self._module, self._program = module, Program(module)
        self._places: list[str] = []
        self._series: list[_Step] = []
        self._judgments = []

    def _follow(self, event: events.PassReturned, moment: str) -> None:
        function, before = event.function, self._program
        is_local = isinstance(function, ir.Function)
        candidates = [function] if is_local else self._module.functions.values()
        changed = [each for each in candidates if not before.is_current(each)]
        has_same_names = self._has_same_names()
        may_edit_variables = event.level is Level.MODULE and not event.pass_.is_container
        if not changed and (is_local or (has_same_names and not may_edit_variables)):
            return
        is_built_in = _is_built_in(event.pass_)
        goes_on = is_local and all(step.function == function.name for step in self._series[:1])
        if not (is_built_in and goes_on):
            self._judge_series()
        for each in () if is_built_in else changed:
            _verify(each, moment)
        if has_same_names and not may_edit_variables:
            self._program = before.with_functions(changed)
        else:
            self._program = Program(self._module, before)
        if not is_local:
            self._judge_module(before, self._program, moment)
            return
        self._series.append(_Step(before, self._program, function.name, moment))
        if not is_built_in:
            self._judge_series()

    def _has_same_names(self) -> bool:
        """Whether no function or variable seems to have been added or removed."""
        module, program = self._module, self._program
        counts = (len(module.functions), len(module.globals))
        return counts == (len(program.routines), len(program.variables))

    def _judge_module(self, before: Program, after: Program, moment: str) -> None:
        has_same_variables = before.variables == after.variables
        names = [
            name
            for name, routine in before.routines.items()
            if routine.blocks and not (has_same_variables and routine is after.routines.get(name))
        ]
        for judgment in judge_programs(before, after, names, self._seed, self._effort):
            self._record(judgment, moment)

    def _judge_series(self) -> None:
        series, self._series = self._series, []
        if not series:
            return
        moment = series[0].moment if len(series) == 1 else f"after {len(series)} passes"
        whole = self._judge(series[0]._replace(after=series[-1].after))
        if whole.counterexample and len(series) > 1:
            for step in series:
                versions = Versions(step.before, step.after, step.function)
                input = Input.from_json(whole.counterexample.input.to_json())
                if (trial := try_input(versions, input)).counterexample:
                    self._record(judgment_of(step.function, trial), step.moment)
            for step in series:
                if (judgment := self._judge(step)).counterexample:
                    self._record(judgment, step.moment)
        self._record(whole, moment)

    def _judge(self, step: _Step) -> Judgment:
        return judge_function(step.before, step.after, step.function, self._seed, self._effort)

    def _record(self, judgment: Judgment, moment: str) -> None:
        if judgment.verdict is not Verdict.UNCHANGED:
            self._judgments.append(replace(judgment, moment=moment))
        if judgment.counterexample:
            raise RefinementError(self._judgments[-1])


def _is_built_in(pass_: Any) -> bool:
    home = str(getattr(getattr(pass_, "definition", pass_), "__module__", ""))
    return home.startswith("looppm.") and not home.startswith("looppm.bridges.own_passes")


def _verify(function: ir.Function, moment: str) -> None:
    try:
        verify_function(function)
    except VerificationError as error:
        raise VerificationError(f"the IR is broken {moment}: {error}") from error
