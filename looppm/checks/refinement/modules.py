"""Judging each function of a module against its namesake in another.

A call of a function that has a body runs that body, so inlining needs no special case. A function
that only its own module can call may have been fitted to its callers; where that is possible, it
counts as wrong only if one of those goes wrong too.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from looppm import ir
from looppm.bridges import Bridge, BrilBridge, lift
from looppm.checks.refinement.inputs import Input, Versions
from looppm.checks.refinement.search import Search, code_of, judgment_of
from looppm.checks.refinement.trials import try_input
from looppm.checks.refinement.verdicts import Judgment, RefinementReport, Verdict
from looppm.core.errors import InputError, did_you_mean, require_extra
from looppm.interpreter.code import Routine
from looppm.interpreter.program import Program

_FITTED = "it is internal and differs, but not on what its callers were seen to give it"
_DISCARDED = "it was removed, as it may be once nothing calls it"
_RESHAPED = "its signature changed, so only its callers can be judged"


def check_refinement(
    before: Any,
    after: Any,
    *,
    host: Bridge | None = None,
    functions: Iterable[str] | None = None,
    seed: int = 0,
    effort: float = 1.0,
    prove: bool = False,
) -> RefinementReport:
    """Look for inputs on which a function of `after` does not refine its namesake in `before`.

    They are modules of LLVM IR, Bril programs, or your own with a bridge as the `host`.
    `functions` names those to judge, by default all. `effort` scales how many inputs are tried.
    With `prove`, a solver goes on where those show no difference; it needs the extra `prove`.
    """
    if prove:
        require_extra("prove", "bitwuzla", "the solver")
    before, after = _lifted(before, host), _lifted(after, host)
    old, new = _programs(before, after, host)
    names = [name for name, routine in old.routines.items() if routine.blocks]
    if functions is not None:
        names = [_defined(old, name) for name in functions]
    judgments = judge_programs(old, new, names, seed, effort)
    if prove:
        from looppm.checks.refinement.solver.proving import improved

        for index, each in enumerate(judgments):
            if (name := each.function) in after.functions:
                pair = before.functions[name], after.functions[name]
                judgments[index] = improved(each, *pair, Versions(old, new, name), effort)
    return RefinementReport(judgments, has_used_solver=prove)


def replay(
    before: Any, after: Any, judgment: Judgment | Mapping[str, Any], *, host: Bridge | None = None
) -> Judgment:
    """Run both versions on the counterexample of a `Judgment`, or of what its `to_json` gave."""
    data = judgment.to_json() if isinstance(judgment, Judgment) else judgment
    if not isinstance(data, Mapping) or not {"function", "input"} <= data.keys():
        raise InputError("there is no counterexample to replay; it needs `function` and `input`")
    old, new = _programs(before, after, host)
    input = Input.from_json(data["input"])
    name = _defined(old, str(data["function"]))
    if verdict := _without_running(old, new, name, is_forced=True):
        return verdict
    if len(input.arguments) != len(old.routines[name].signature.parameters):
        raise InputError(f"the counterexample is for another function than this @{name}")
    try:
        return judgment_of(name, try_input(Versions(old, new, name), input))
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        # Only a run tells which type each part of the input must have.
        raise InputError(f"the counterexample does not fit @{name}: {error}") from error


def _programs(before: Any, after: Any, host: Bridge | None) -> tuple[Program, Program]:
    old, new = _lifted(before, host), _lifted(after, host)
    if type(old.dialect) is not type(new.dialect):
        raise InputError("the two modules are in different IRs, so they cannot be compared")
    return Program(old), Program(new)


def _lifted(module: Any, host: Any) -> ir.Module:
    if isinstance(module, ir.Module):
        return module
    if host is None and isinstance(module, Mapping) and "functions" in module:
        host = BrilBridge()
    if not isinstance(host, Bridge):
        raise InputError(
            f"refinement cannot be checked on a {type(module).__name__}; read LLVM IR with "
            "looppm.llvm.read or looppm.llvm.parse, or give a bridge for your IR as host="
        )
    return lift(module, host)


def _defined(program: Program, name: str) -> str:
    defined = [each for each, routine in program.routines.items() if routine.blocks]
    if name not in defined:
        raise InputError(f"the input defines no function @{name}{did_you_mean(name, defined)}")
    return name


def judge_function(
    before: Program, after: Program, name: str, seed: int, effort: float, *, is_forced: bool = False
) -> Judgment:
    """The verdict on one function, on any arguments. If forced, it runs even if it is unchanged."""
    verdict = _without_running(before, after, name, is_forced=is_forced)
    return verdict or Search(Versions(before, after, name), seed, effort).judgment()


def judge_programs(
    before: Program, after: Program, names: Iterable[str], seed: int, effort: float
) -> list[Judgment]:
    """The verdicts on the functions `names`, after a change that may have crossed calls."""
    judgments = {name: judge_function(before, after, name, seed, effort) for name in names}
    through_callers: dict[str, Judgment] = {}
    for name, judgment in list(judgments.items()):
        is_suspect = judgment.counterexample is not None or judgment.reason == _RESHAPED
        if not is_suspect or not before.routines[name].linkage.is_local:
            continue
        callers = _outermost_callers(before, name)
        for each in (each for each in callers if each not in through_callers):
            through_callers[each] = judge_function(
                before, after, each, seed, effort, is_forced=True
            )
        is_confirmed = any(through_callers[each].counterexample for each in callers)
        if callers and judgment.counterexample and not is_confirmed:
            judgments[name] = replace(
                judgment, verdict=Verdict.NOT_CHECKED, reason=_FITTED, counterexample=None
            )
    return list((judgments | through_callers).values())


def _outermost_callers(program: Program, name: str) -> list[str]:
    """The functions that other modules can call, and that lead to `name` through internal ones."""
    found = [name]
    for callee in found:
        if program.routines[callee].linkage.is_local:
            callers = (e for e, routine in program.routines.items() if callee in routine.references)
            found += [each for each in callers if each not in found]
    return [each for each in found if not program.routines[each].linkage.is_local]


def _without_running(
    before: Program, after: Program, name: str, *, is_forced: bool
) -> Judgment | None:
    old, new = before.routines[name], after.routines.get(name)
    if new is None or not new.blocks:
        reason = _DISCARDED if old.linkage.is_discardable else "the output does not define it"
        return Judgment(name, Verdict.NOT_CHECKED, reason)
    if old.signature != new.signature and str(old.signature) != str(new.signature):
        return Judgment(name, Verdict.NOT_CHECKED, _RESHAPED)
    is_same = old is new or _essence(old) == _essence(new)
    if is_same and not is_forced and _constants(before, old) == _constants(after, new):
        return Judgment(name, Verdict.UNCHANGED)
    return None


def _essence(routine: Routine) -> object:
    promises = repr((routine.heading, routine.annotations))
    return promises, routine.parameter_names, code_of(routine)


def _constants(program: Program, routine: Routine) -> list[str]:
    variables = (program.variables.get(name) for name in routine.references)
    return [repr(each.initializer) for each in variables if each and each.is_constant]
