"""Testing a pipeline on one module.

The pipeline runs twice. The first run is under the time limit and has no checks, so that their cost
is never taken for a hang. If a pass under test changed anything, the second is under the checker,
which includes the verifier. Then the result must refine the input.
"""

import re
import traceback
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from looppm import ir, llvm
from looppm.checks.claims.listener import Checker
from looppm.checks.passes.deadline import Deadline, TimeIsUp
from looppm.checks.passes.reduction import definitions, is_well_formed
from looppm.checks.passes.tally import Tally
from looppm.checks.refinement.listener import VerifyRefinement
from looppm.checks.refinement.modules import check_refinement
from looppm.checks.refinement.verdicts import RefinementError, Verdict
from looppm.checks.tracebacks import users_traceback
from looppm.core import events
from looppm.core.errors import LooppmError, VerificationError
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.pipeline.plugins import load_plugins
from looppm.pipeline.running import as_pipeline, run

PREPARING = ("mem2reg", "sroa", "loop-simplify", "lcssa", "verify")
"""The passes that a pipeline may have only for the sake of others."""
_SLOWDOWN = 100
"""How many times longer a run may take under a check."""


class Fault(NamedTuple):
    """What went wrong. The fields are those of a `PassFailure`."""

    kind: str
    pass_name: str
    message: str
    output: str = ""
    exception: str = ""
    """The name of its class, if there was one."""

    def is_like(self, other: "Fault | None") -> bool:
        """Whether `other` may be the same fault, seen on another input."""
        if other is None:
            return False
        return (self.kind, self.pass_name, self.exception) == (
            other.kind,
            other.pass_name,
            other.exception,
        )


@dataclass
class Finding:
    """What came of one module, as plain data."""

    functions: int
    changed: Mapping[str, set[str]]
    """For each pass, the functions that it changed."""
    declined: Mapping[str, Counter[str]]
    fault: Fault | None = None
    checked: set[str] = field(default_factory=set)
    not_checked: list[str] = field(default_factory=list)
    """The reason for each changed function that was not checked."""
    unreached: int = 0


@dataclass(frozen=True)
class Trial:
    """A pipeline, and how to test it. This is all that a worker needs."""

    pipeline: Any
    passes: Sequence[Any]
    analyses: Sequence[Any]
    plugins: Sequence[str]
    seed: int
    time_limit: float
    has_own_passes: bool = False
    """Whether the pipeline has passes that are not built in."""
    helpers: frozenset[str] = frozenset()
    """The passes that are not under test. What only they change is not worth checking."""
    effort: float = 1.0
    """Scales how many inputs each function is run on."""

    def with_plugins_loaded(self) -> "Trial":
        """What a plugin defines cannot be pickled, so each worker loads it for itself."""
        plugin = load_plugins(self.plugins)
        passes, analyses = (*self.passes, *plugin.passes), (*self.analyses, *plugin.analyses)
        return replace(self, passes=passes, analyses=analyses, plugins=())

    def built(self) -> Pass:
        """The pipeline. If it was given as text, its passes are new instances."""
        return as_pipeline(self.pipeline, self.passes, self.analyses)

    def attempt(self, text: str) -> Finding:
        """Test the pipeline on the module that `text` holds."""
        module, tally = llvm.parse(text), Tally()
        finding = Finding(len(definitions(module)), tally.changed, tally.declined)
        finding.fault = self._run(module, tally, self.time_limit)
        if finding.fault is None and self.helpers.issuperset(tally.changed):
            return finding
        if finding.fault is None or finding.fault.kind != "hang":
            # An exception may be only the result of a slip that the checker sees earlier.
            finding.fault = self._rerun(text, Checker(quiet=True)) or finding.fault
        if finding.fault is None:
            self._compare(text, module, finding)
        return finding

    def _rerun(self, text: str, check: events.Listener) -> Fault | None:
        return self._run(llvm.parse(text), Tally(), _SLOWDOWN * self.time_limit, check)

    def _run(
        self, module: ir.Module, tally: Tally, seconds: float, *checks: events.Listener
    ) -> Fault | None:
        deadline, pipeline = Deadline(seconds), self.built()

        def restart(event: events.Event) -> None:
            # The loops of a function share one limit, since a pass may add loops without end.
            if isinstance(event, events.PassStarted) and event.level is not Level.LOOP:
                deadline.restart()

        restart.needs_live_run = True  # type: ignore[attr-defined]
        try:
            deadline.run(partial(run, pipeline, module, listeners=[*checks, tally, restart]))
        except TimeIsUp as error:
            message = f"{tally.latest} on {tally.place} was stopped after {seconds:g} s."
            return Fault("hang", tally.latest, f"{message}\n{_stack_of(error)}")
        except Exception as error:
            return _fault_for(error, tally.latest, module)
        return None

    def _compare(self, text: str, output: ir.Module, finding: Finding) -> None:
        report = check_refinement(llvm.parse(text), output, seed=self.seed, effort=self.effort)
        for each in report.judgments:
            if each.verdict is Verdict.NOT_CHECKED:
                finding.not_checked.append(each.reason)
            else:
                # One that is unchanged in the end was changed back, or not changed at all.
                if any(each.function in names for names in finding.changed.values()):
                    finding.checked.add(each.function)
                finding.unreached += 1 if each.unreached else 0
        fired = [name for name in finding.changed if name not in PREPARING]
        if report.failures or (self.has_own_passes and len(fired) > 1):
            # Going pass by pass names the culprit, even if a later pass hides what it did.
            listener = VerifyRefinement(seed=self.seed, effort=self.effort, quiet=True)
            finding.fault = self._rerun(text, listener)
        if report.failures and finding.fault is None:
            judgment, culprit = report.failures[0], fired[0] if len(fired) == 1 else ""
            finding.fault = Fault(judgment.verdict.value, culprit, str(judgment), str(output))


def _fault_for(error: Exception, pass_name: str, module: ir.Module) -> Fault:
    if isinstance(error, RefinementError):
        judgment = error.judgment
        named = re.match(r"after pass ([^\s<]+)", judgment.moment)
        return Fault(judgment.verdict.value, named[1] if named else "", str(judgment), str(module))
    text = users_traceback(error)
    if text is None and isinstance(error, VerificationError):
        return Fault(
            "false-claim" if is_well_formed(module) else "invalid-ir", pass_name, str(error)
        )
    if text is None:
        is_ours = isinstance(error, LooppmError)
        text = str(error) if is_ours else "".join(traceback.format_exception(error))
    return Fault("exception", pass_name, text, exception=type(error).__name__)


def _stack_of(error: TimeIsUp) -> str:
    """Where the user's code was, without the frames that stopped it."""
    text = users_traceback(error) or ""
    return text.partition(f'  File "{Deadline.run.__code__.co_filename}"')[0]
