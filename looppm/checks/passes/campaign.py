"""`check_pipeline`: try a pipeline on module after module, and reduce the first that it fails on.

Findings are read in order, so the report is the same with any executor or none.
"""

import math
import os
import re
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import resources
from typing import Any, NamedTuple

from looppm import ir, llvm
from looppm.analyses.verifier import verify_function
from looppm.checks.behavior.runner import checked_time_limit
from looppm.checks.passes.loops.generator import generate
from looppm.checks.passes.reduction import definitions, reduce
from looppm.checks.passes.report import PassActivity, PassFailure, PassReport
from looppm.checks.passes.trial import PREPARING, Fault, Finding, Trial
from looppm.checks.progress import Progress, require_executor, results_of, showing
from looppm.core.analysis import AnalysisLike
from looppm.core.errors import InputError, VerificationError
from looppm.core.passes import DefinedPass
from looppm.pipeline import builtin

MOST_LOOPS = 2500
ENOUGH_CHECKED = 600
"""A loop that is left alone costs little, so a pass that seldom fires is given more of them."""
TIME_LIMIT = 5.0
_BATCH = 20
_REDUCTION_SECONDS = 25.0
_IMPATIENT_SECONDS = 0.25
_LIGHT_EFFORT = 0.25
"""Where there are many functions to try, more of them find more than more inputs for each."""

Path = str | os.PathLike[str]


class _Case(NamedTuple):
    origin: str
    make: Callable[[], str]
    """Gives a module as text."""
    effort: float = 1.0

    def attempt(self, trial: Trial) -> Finding:
        trial, text = replace(trial, effort=self.effort), self.make()
        finding = trial.attempt(text)
        # The time may have gone on a first import, or to other programs.
        return trial.attempt(text) if finding.fault and finding.fault.kind == "hang" else finding


def check_pipeline(
    pipeline: Any,
    inputs: Iterable[Path | ir.Module] = (),
    *,
    passes: Iterable[Any] = (),
    analyses: Iterable[AnalysisLike[Any]] = (),
    plugins: Iterable[Path] = (),
    count: int | None = None,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
    executor: Executor | None = None,
    progress: Progress | bool = True,
) -> PassReport:
    """Test `pipeline` with the verifier, the checker and the refinement check.

    `inputs` are files or modules of LLVM IR. Without any, it takes looppm's collection of loops and
    `count` that are generated from `seed`: by default 2,500, or until 600 were changed and checked.
    `plugins` are Python files with more passes. A pass may take `time_limit` seconds a function.
    """
    require_executor(executor)
    if count is not None and (not isinstance(count, int) or count < 0):
        raise ValueError(f"count= is the number of loops to generate, 0 or more, not {count!r}")
    if not isinstance(seed, int):
        raise TypeError(f"seed= takes an integer, not {seed!r}")
    trial = Trial(
        pipeline,
        _listed("passes", passes),
        _listed("analyses", analyses),
        [os.path.abspath(each) for each in _listed("plugins", plugins)],
        seed,
        checked_time_limit(time_limit),
    )
    loaded = trial.with_plugins_loaded()
    built = loaded.built()
    title = pipeline if isinstance(pipeline, str) else str(built)
    defined = [each for each in built.walk() if isinstance(each, DefinedPass)]
    own = _own_passes(defined)
    # The test is about the user's own passes or, if there are none, those that the text names.
    subjects = own or set(re.findall(r"[^\s,()<>]+", title)).difference(PREPARING)
    report = PassReport(title, seed, {e.name: PassActivity(e.name in subjects) for e in defined})
    helpers = _helpers(set(report.passes), own)
    trial = replace(trial if executor else loaded, has_own_passes=bool(own), helpers=helpers)
    cases = [_given(each) for each in _listed("inputs", inputs)]
    promotes = not report.passes.keys().isdisjoint(("mem2reg", "sroa"))
    enough = ENOUGH_CHECKED if count is None and not cases else math.inf
    cases = cases or _own_cases(seed, MOST_LOOPS if count is None else count, promotes=promotes)
    _fill_in(report, trial, cases, enough, executor, progress)
    return report


def _listed(keyword: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"{keyword}= takes a list; write {keyword}=[...]")
    return list(given)


def _own_passes(passes: Iterable[DefinedPass]) -> set[str]:
    """The names of those that are not built in. A user's pass may have a built-in one's name."""
    built_in = [each.definition for each in builtin.PASSES if isinstance(each, DefinedPass)]
    return {each.name for each in passes if each.definition not in built_in}


def _helpers(names: set[str], own: set[str]) -> frozenset[str]:
    """Those of the passes `names`, and of the ones that adaptors add, which serve the others."""
    if own:
        return frozenset(names.union(PREPARING) - own)
    return frozenset(PREPARING if names.difference(PREPARING) else ())


# The modules


def _given(input: Path | ir.Module) -> _Case:
    is_module = isinstance(input, ir.Module)
    module = input if isinstance(input, ir.Module) else llvm.read(input)
    origin = "the given module" if is_module else str(input)
    try:
        for function in definitions(module):
            verify_function(function)
    except VerificationError as error:
        raise InputError(f"{origin}: the input is malformed: {error}") from error
    return _Case(origin, partial(str, str(module)))


def _own_cases(seed: int, count: int, *, promotes: bool) -> list[_Case]:
    """If the pipeline `promotes` variables, some functions leave that to it."""
    collection = (resources.files(__package__) / "loops" / "collection.ll").read_text("utf-8")
    _, declarations, *functions = collection.split("\n\n")
    modules = (f"{declarations}\n{function}" for function in functions)
    cases = [_Case("looppm's collection", partial(str, each)) for each in modules]
    for number in range(count):
        is_promoted = not promotes or number % 5 != 4
        make = partial(generate, seed, number, is_promoted=is_promoted)
        cases.append(_Case(f"generated loop {number}", make, _LIGHT_EFFORT))
    return cases


# Running


def _fill_in(
    report: PassReport,
    trial: Trial,
    cases: Sequence[_Case],
    enough: float,
    executor: Executor | None,
    progress: Progress | bool,
) -> None:
    findings = _findings(trial, cases, executor)
    with showing(progress, "Checking") as show, closing(findings):
        show(0, len(cases))
        for done, (case, finding) in enumerate(zip(cases, findings, strict=True), 1):
            _add(report, finding)
            share = min(report.checked / enough, 1)
            show(max(done, int(share * len(cases))), len(cases))
            if finding.fault:
                findings.close()
                task = partial(_reduced, trial, case, finding.fault)
                report.failure = executor.submit(task).result() if executor else task()
            if finding.fault or report.checked >= enough:
                break


def _findings(
    trial: Trial, cases: Sequence[_Case], executor: Executor | None
) -> Generator[Finding, None, None]:
    if executor is None:
        return (case.attempt(trial) for case in cases)
    batches = (cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH))
    return results_of((partial(_attempt_all, trial, each) for each in batches), executor)


def _attempt_all(trial: Trial, cases: Sequence[_Case]) -> list[Finding]:
    """Nobody reads the findings after a fault, so those cases are left out."""
    trial, findings = trial.with_plugins_loaded(), []
    for case in cases:
        findings.append(case.attempt(trial))
        if findings[-1].fault:
            break
    return findings


def _add(report: PassReport, finding: Finding) -> None:
    report.functions += finding.functions
    report.checked += len(finding.checked)
    report.not_checked.update(finding.not_checked)
    report.unreached += finding.unreached
    for name, activity in report.passes.items():
        changed = finding.changed.get(name, set())
        activity.fired += len(changed)
        activity.checked += len(changed & finding.checked)
        activity.declined.update(finding.declined.get(name, ()))


def _reduced(trial: Trial, case: _Case, fault: Fault) -> PassFailure:
    trial, text = trial.with_plugins_loaded(), case.make()
    light = replace(trial, effort=_LIGHT_EFFORT)
    if fault.kind == "hang" or fault.is_like(light.attempt(text).fault):
        trial = light
    # Each step toward a smaller hang costs the whole limit, so the search has a short one.
    limit = min(trial.time_limit, _IMPATIENT_SECONDS) if fault.kind == "hang" else trial.time_limit
    quick = replace(trial, time_limit=limit)
    small = reduce(text, lambda each: fault.is_like(quick.attempt(each).fault), _REDUCTION_SECONDS)
    # A pass that is only slow, or that keeps state between runs, may not fail on it again.
    if (again := trial.attempt(small).fault) and fault.is_like(again):
        text, fault = small, again
    size = sum(1 for each in definitions(llvm.parse(text)) for _ in each.instructions())
    return PassFailure(
        fault.kind, fault.pass_name, fault.message, case.origin, text, fault.output, size
    )
