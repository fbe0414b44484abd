"""A user's passes on their own IR, among built-in passes on the core.

If the bridge has a `host`, a pass that is not looppm's and does not need `SsaCore` is the user's
*own*. Each stretch of own passes becomes one pass on the core, which lowers its function or module,
runs them on that, and lifts the result. Listeners therefore see one IR throughout.

A function can be lowered only as a whole. So a walk over its loops, or any other parts, that mixes
both kinds of pass is split into one walk for each stretch.
"""

import copy
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from looppm.bridges.crossing import Crossing
from looppm.core import events
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import require_methods
from looppm.core.level import Level
from looppm.core.pass_manager import PassManager
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir.dialect import SsaCore
from looppm.levels import AnalysisManagers, manager_for


def is_own(pass_: Pass) -> bool:
    """Whether `pass_`, with all that is inside it, is for the user's IR."""
    if pass_.is_container:
        return bool(pass_.passes) and all(map(is_own, pass_.passes))
    source = getattr(pass_, "analysis", None) or getattr(pass_, "definition", pass_)
    source = getattr(source, "run", source) if hasattr(source, "invalidate") else source
    home = getattr(source, "__module__", "")
    is_built_in = home.startswith("looppm.") and not home.startswith("looppm.testing.")
    return not is_built_in and SsaCore not in pass_.needs


def with_own_passes(container: Pass, crossing: Crossing) -> Pass:
    """A copy of a module or function `container` that can run on the lifted module."""
    parts = [part for each in container.passes for part in parts_of(each)]
    passes: list[Pass] = []
    for are_own, stretch in groupby(parts, key=is_own):
        if not are_own:
            passes += [
                with_own_passes(each, crossing) if _is_outer(each) else each for each in stretch
            ]
        else:
            passes += _stand_ins(list(stretch), crossing)
    return with_passes(container, passes)


def _stand_ins(stretch: list[Pass], crossing: Crossing) -> list[Pass]:
    parts = (each for pass_ in stretch for each in pass_.walk())
    is_on_whole_module = any(each.level is Level.MODULE and not each.is_container for each in parts)
    if stretch[0].level is Level.FUNCTION or is_on_whole_module or not all(map(_is_outer, stretch)):
        return [_OwnPasses(stretch, crossing)]
    # One function at a time is less to lower, and tells listeners more.
    return [with_own_passes(each, crossing) for each in stretch]


def _is_outer(pass_: Pass) -> bool:
    """Whether the own passes that it holds can be replaced where they stand."""
    levels = {each.level for each in pass_.passes}
    if not pass_.is_container or levels <= {Level.MODULE, Level.FUNCTION}:
        return pass_.is_container
    # A walk over something else, such as the call graph, may only lead on to functions.
    own = (each for each in pass_.walk() if not each.is_container and is_own(each))
    is_inside_function = any(level.is_within(Level.FUNCTION) for level in levels)
    return not is_inside_function and all(each.level.is_within(Level.FUNCTION) for each in own)


def parts_of(pass_: Pass) -> list[Pass]:
    """`pass_` as a sequence in which no walk inside a function has both kinds."""
    if not pass_.is_container or _is_outer(pass_):
        return [pass_]
    inner = [part for each in pass_.passes for part in parts_of(each)]
    stretches = [list(stretch) for _, stretch in groupby(inner, key=is_own)]
    return [with_passes(pass_, stretch) for stretch in stretches] if len(stretches) > 1 else [pass_]


def with_passes(container: Pass, passes: Sequence[Pass]) -> Pass:
    """A copy of a manager or adaptor, which runs `passes` instead of its own."""
    changed = copy.copy(container)
    if len(passes) > 1 and not isinstance(container, PassManager):
        manager = manager_for(passes[0].level)
        manager.passes = list(passes)
        passes = [manager]
    changed.passes = list(passes)
    return changed


class _OwnPasses(Pass):
    """Runs some own passes, as one pass on the lifted module or on one of its functions."""

    def __init__(self, passes: list[Pass], crossing: Crossing) -> None:
        self.level = passes[0].level
        self._manager = manager_for(self.level)
        self._manager.passes = passes
        self._crossing = crossing
        self.name = str(self._manager)
        self.is_required = any(e.is_required and not e.is_container for e in self._manager.walk())
        for each in self._manager.walk():
            require_methods(crossing.bridge.host, each.name, *each.needs)

    def run(self, unit: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        crossing, managers = self._crossing, self._managers(unit, analyses)
        if self.level is Level.MODULE:
            crossing.write_back(unit.functions.values())
            preserved = self._manager.run(crossing.module, managers.module)
        else:
            (function,) = crossing.write_back([unit])
            preserved = self._manager.run(function, managers.function)
        if preserved.are_all_preserved:
            return preserved
        if self.level is Level.MODULE:
            crossing.lift_all_again()
        else:
            crossing.lift_again(unit)
        return PreservedAnalyses.none()

    def _managers(self, unit: Any, analyses: AnalysisManager) -> AnalysisManagers:
        """Empty caches for the user's IR, from which remarks and statistics reach the listeners."""
        outer = analyses.context
        checkers = [e.for_own_passes() for e in outer.listeners if hasattr(e, "for_own_passes")]
        listeners = [relay_to(analyses, unit), *checkers] if outer.listeners else []
        managers = AnalysisManagers(self._crossing.bridge.host, listeners=listeners)
        inner = managers.module.context
        inner.module, inner.budget = self._crossing.module, outer.budget
        inner.substitutes, inner.has_sigils = outer.substitutes, False
        return managers


def relay_to(analyses: AnalysisManager, unit: Any) -> events.Listener:
    """A listener that passes on remarks and statistics from the other side of the bridge."""

    def relay(event: events.Event) -> None:
        if isinstance(event, events.Remark):
            # In words, since listeners would take the object for one of their own IR.
            subject = event.where if event.subject is event.unit else str(event.subject)
            analyses.context.emit(replace(event, analyses=analyses, unit=unit, subject=subject))
        elif isinstance(event, events.Counted):
            analyses.context.emit(replace(event, analyses=analyses, unit=unit))

    return relay
