"""Running one pass on one unit: the step that every manager and adaptor repeats.

1. Unless the pass is required, optnone or a listener may veto it.
2. The pass runs, and claims what it preserved.
3. The unit's cached results are invalidated under that claim.

At the loop level, a pass that deleted the loop or put it back on the worklist skips step 3.
If a pass raises, its unit loses every result, as does each enclosing unit that the error leaves.
"""

from typing import Any, Protocol

from looppm.core import events
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import ContractError
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses


class Interruptible(Protocol):
    """The loop updater, as far as this module cares."""

    skip_current_loop: bool


def run_pass(
    pass_: Pass,
    unit: Any,
    analyses: AnalysisManager,
    arguments: tuple[Any, ...],
    updater: Interruptible | None = None,
    applied: PreservedAnalyses | None = None,
) -> PreservedAnalyses:
    """Call `pass_.run(*arguments)` on behalf of `unit`, and return its claim.

    A skipped pass preserves everything. `applied` replaces the claim in step 3 only.
    """
    context = analyses.context
    if (context.listeners or context._is_optnone) and not _start(pass_, unit, analyses):
        return PreservedAnalyses.all()
    enclosing, context.running = context.running, (pass_, unit, analyses)
    try:
        preserved = pass_.run(*arguments)
    except BaseException as error:
        _forget(unit, analyses)
        if not pass_.is_container:
            _name_the_culprit(error, pass_, analyses.describe(unit))
        raise
    finally:
        context.running = enclosing
    if not isinstance(preserved, PreservedAnalyses):
        _forget(unit, analyses)
        raise ContractError(_no_claim_message(pass_, unit, analyses, preserved))
    if preserved.are_all_preserved and applied is None and not context.listeners:
        return preserved  # Most passes change nothing, so this case is worth a shortcut.
    if not pass_.is_container:
        _leave_claim_with_adaptors(pass_, unit, analyses, preserved)
    is_cut_short = updater is not None and updater.skip_current_loop
    if context.listeners:
        context.emit(events.PassReturned(analyses, unit, pass_, preserved, is_cut_short))
    if not is_cut_short:
        analyses.invalidate(unit, applied or preserved)
    if context.listeners:
        context.emit(events.PassFinished(analyses, unit, pass_, preserved, is_cut_short))
    return preserved


def _start(pass_: Pass, unit: Any, analyses: AnalysisManager) -> bool:
    """Announce the pass, and say whether it may run."""
    context = analyses.context
    # LLVM reports clearing any unit that a pass has visited, even one with no results.
    analyses._cache_for(unit)
    if not pass_.is_required:
        is_kept_off = context._is_optnone and analyses.level.is_within(Level.FUNCTION)
        vetoes = ["optnone"] if is_kept_off else []
        context.emit(events.PassProposed(analyses, unit, pass_, vetoes))
        if vetoes:
            context.emit(events.PassSkipped(analyses, unit, pass_, vetoes))
            return False
    context.emit(events.PassStarted(analyses, unit, pass_))
    return True


def _leave_claim_with_adaptors(
    pass_: Pass, unit: Any, analyses: AnalysisManager, preserved: PreservedAnalyses
) -> None:
    kind = preserved._kept, preserved._abandoned
    for walk in analyses.context._walks:
        if kind not in walk.claims:
            walk.claims[kind] = f"{pass_.name} on {analyses.describe(unit)}", preserved.copy()


def _forget(unit: Any, analyses: AnalysisManager) -> None:
    """A pass that made no claim may have changed anything. Listeners hear only of the error."""
    with analyses.context._aside():
        analyses.clear(unit)


def _name_the_culprit(error: BaseException, pass_: Pass, where: str) -> None:
    if isinstance(error, SystemExit):
        raise ContractError(
            f"{pass_.name} called sys.exit({error.code!r}) on {where}, which would end the run "
            "halfway with nothing written. Return a preserved set, or raise an exception."
        ) from error
    if isinstance(error, Exception):
        error.add_note(f"in pass {pass_} on {where}")


def _no_claim_message(pass_: Pass, unit: Any, analyses: AnalysisManager, returned: Any) -> str:
    if_changed = "loop_standard()" if analyses.level is Level.LOOP else "none()"
    return (
        f"{pass_.name} returned {returned!r} on {analyses.describe(unit)}, "
        "but a pass must say which analyses it preserved. Return PreservedAnalyses.all() if it "
        f"changed nothing, or PreservedAnalyses.{if_changed} if it did."
    )
