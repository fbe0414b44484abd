"""Building, dropping and checking the context's analyses.

Invariant: the analysis managers are the only cache. An analysis is valid if they have its result
for the module, or for every function that has a body.
"""

from typing import TYPE_CHECKING, Any

from looppm import ir
from looppm.analyses import AliasAnalysis
from looppm.analyses.comparison import first_difference
from looppm.core.analysis import AnalysisLike, Result
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.level import Level
from looppm.core.preserved import AnalysisSet, PreservedAnalyses, StandardKey, key_of
from looppm.spirv.context.flags import (
    ANALYSES,
    WITHOUT_BODIES,
    Analyses,
    analyses_of,
    with_dependencies,
    with_dependents,
)

if TYPE_CHECKING:
    from looppm.levels import AnalysisManagers

_Slot = tuple[AnalysisManager, AnalysisLike[Any], Any]
"""The place of one result: a manager, an analysis and a unit."""

_FLAGS = {analysis: flag for flag, analysis in ANALYSES.items()}
_CONTROL_FLOW = with_dependents(Analyses.CFG)


class Validity:
    """Speaks to the managers of one module in terms of `Analyses`."""

    def __init__(self, module: ir.Module, managers: "AnalysisManagers") -> None:
        self._module = module
        self._managers = managers
        self._context = managers.module.context
        self._context.module = module

    def build(self, flags: Analyses) -> None:
        """Compute what is missing of `flags`, and of what they depend on."""
        for manager, analysis, unit in self._slots(with_dependencies(_checked(flags))):
            if manager.level is Level.FUNCTION:
                self._connect()
            manager.get_result(analysis, unit)

    def is_valid(self, flags: Analyses) -> bool:
        """Whether nothing of `flags` is missing."""
        return all(map(_is_cached, self._slots(_checked(flags))))

    def of_module(self, analysis: AnalysisLike[Result]) -> Result:
        """The result of one of the context's module analyses."""
        self.build(_FLAGS[analysis])
        return self._managers.module.get_result(analysis, self._module)

    def of_function(self, analysis: AnalysisLike[Result], function: ir.Function) -> Result:
        """The result of one of its function analyses, which thereby becomes valid."""
        # A pass must not pay for other functions, which it may be about to change anyway.
        is_missing = not _is_cached((self._managers.function, analysis, function))
        if is_missing and self._context.running is None:
            self.build(_FLAGS[analysis])
        return self._connect().get_result(analysis, function)

    def invalidate(self, flags: Analyses) -> None:
        """Drop `flags` and their dependents."""
        lost = analyses_of(with_dependents(_checked(flags)))
        self._apply(PreservedAnalyses.all().abandon(*lost))

    def invalidate_except(self, flags: Analyses) -> None:
        """Drop every result but those of `flags`."""
        self._apply(_checked(flags).preserved())

    def _apply(self, claim: PreservedAnalyses) -> None:
        self._connect()
        self._managers.module.invalidate(self._module, claim)

    def _connect(self) -> AnalysisManager:
        """The manager for functions, which hears of the module's invalidations from now on."""
        return self._managers.module.inner(self._module)

    def _slots(self, flags: Analyses) -> list[_Slot]:
        slots: list[_Slot] = []
        for flag in flags:
            functions = self._module.functions.values() if flag in WITHOUT_BODIES else ()
            if bodies := [function for function in functions if function.entry]:
                slots += ((self._managers.function, ANALYSES[flag], each) for each in bodies)
            else:
                of_module = WITHOUT_BODIES.get(flag, ANALYSES[flag])
                slots.append((self._managers.module, of_module, self._module))
        return slots

    # Following the context's own edits

    def note_edit(self) -> None:
        """Drop other people's results that depend on more than the CFG.

        Within a pass that is left to its claim.
        """
        if self._context.running is None:
            claim = Analyses.ALL.preserved().preserve(AliasAnalysis, StandardKey.LOOP_PROXY)
            self._apply(claim.preserve_set(AnalysisSet.CFG))

    def note_control_flow_edit(self, function: ir.Function) -> None:
        """Compute again those of the context's results for `function` that were valid."""
        manager, running = self._managers.function, self._context.running
        if running and running[0].level is Level.LOOP:
            return  # The walk over the loops holds the forest, which the updater must mend.
        valid = [ANALYSES[f] for f in _CONTROL_FLOW if _is_cached((manager, ANALYSES[f], function))]
        manager.invalidate(function, (~_CONTROL_FLOW).preserved())
        for analysis in valid:
            manager.get_result(analysis, function)

    # Checking

    def inconsistency(self) -> str | None:
        """Say how some cached result differs from a fresh one, or return None if none does."""
        for manager in (self._managers.function, self._managers.loop, self._managers.module):
            for unit in manager.units():
                # Others are computed from the dominator tree, so it must be known to be right.
                entries = manager.entries(unit)
                entries.sort(key=lambda entry: entry.analysis.key is not StandardKey.DOMTREE)
                for entry in filter(lambda entry: entry.instance.is_checked, entries):
                    with manager.recomputed(entry) as fresh:
                        difference = first_difference(entry.result, fresh)
                        if difference and not entry.instance.is_weaker(entry.result, fresh):
                            place = manager.describe(unit)
                            return f"{entry.analysis.name} of {place} is stale: {difference}"
        return None


def _is_cached(slot: _Slot) -> bool:
    manager, analysis, unit = slot
    return any(key_of(entry.analysis) == key_of(analysis) for entry in manager.entries(unit))


def _checked(flags: object) -> Analyses:
    if not isinstance(flags, Analyses):
        raise TypeError(
            f"{flags!r} is not a set of analyses; write one as Analyses.CFG | Analyses.DEF_USE"
        )
    return flags
