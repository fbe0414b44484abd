"""Why a result was dropped, and where LLVM's rules gave a surprising outcome.

An event names only the nearest cause: a dependency that went, or the claim being applied. Following
those links ends at a claim. If that is an adaptor's, it is the intersection of what its passes
claimed, and the culprit is the first of them that did not preserve the result.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from looppm.core import events
from looppm.core.analysis import AnalysisLike
from looppm.core.level import Level
from looppm.core.preserved import AnalysisSet, PreservedAnalyses, StandardKey, is_standard, key_of
from looppm.core.proxies import InnerProxy
from looppm.loops.standard import LoopProxy

Loss = events.AnalysisInvalidated | events.ResultsCleared

QUIRKS = {
    "revisit": "{culprit} put the loop back on the worklist, so its claim was not applied: "
    "{results} stayed cached",
    "parent": "{culprit} edited a loop, but only that loop was invalidated: {results} stayed "
    "cached for the loop around it",
    "trust": "{culprit} did not claim the dominator tree and the forest, but its adaptor reports "
    "them as preserved all the same",
    "deferred": "{results} was read though {culprit} did not preserve it: an outer level hears of "
    "that only when the adaptor returns",
    "abandon": "{culprit} abandoned {results}, and every enclosing layer applies that again, to "
    "all its units",
    "intersection": "every pass preserved {results}, but once something is abandoned, 'all' is no "
    "wildcard when claims are intersected",
    "whole-level": "clearing one function's results cleared the loop results of every function",
}


class Claim(NamedTuple):
    """What one pass said, and where."""

    culprit: str
    preserved: PreservedAnalyses
    level: Level

    def keeps(self, analysis: AnalysisLike[Any]) -> bool:
        """Whether it would keep a result of `analysis` by the default rule."""
        covering = [analysis.level.all_analyses]
        if analysis.depends_only_on_cfg or analysis.key is StandardKey.LOOPS:
            covering.append(AnalysisSet.CFG)
        is_trusted = self.level is Level.LOOP and is_standard(analysis)
        return is_trusted or self.preserved.is_preserved(analysis, *covering)


class Inquiry:
    """Explains the losses of one round of invalidation.

    `claims` are those of the pass that returned or, for a container, of the passes inside it.
    """

    def __init__(self, losses: list[Loss], claims: list[Claim], is_container: bool) -> None:
        self._claims = claims
        self._is_container = is_container
        self._dropped = {
            (id(loss.unit), key_of(loss.analysis)): loss
            for loss in losses
            if isinstance(loss, events.AnalysisInvalidated)
        }
        self.quirks: dict[str, str] = {}

    def causes(self, loss: Loss) -> Iterator[str]:
        """The chain of clauses that leads from `loss` back to a pass."""
        link: Loss | None = loss
        while link is not None:
            clause, following = self._nearest_cause(link)
            yield clause
            link = None if following is None else self._find(link, following)

    def _nearest_cause(self, loss: Loss) -> tuple[str, AnalysisLike[Any] | None]:
        if isinstance(loss, events.ResultsCleared):
            if loss.reason is events.ClearReason.LOOP_PROXY_LOST:
                return "the function lost its loop-proxy, and with it all loop results", LoopProxy
            if loss.reason is events.ClearReason.WHOLE_LEVEL and (proxy := self._lost_proxy(loss)):
                return f"the {proxy.level} lost its {proxy.name}, and all below it", proxy
            return loss.reason.value, None
        if loss.dependency is None:
            return self._blame(loss.analysis, loss.preserved), None
        how = " (recorded by looppm; LLVM would need code for that)" if loss.was_recorded else ""
        return f"{loss.analysis.name} depends on {loss.dependency.name}{how}", loss.dependency

    def _lost_proxy(self, loss: Loss) -> InnerProxy | None:
        """The outermost of the dropped proxies that stood for the unit of `loss`."""
        proxies = [InnerProxy(level) for level in loss.level.ancestors()[:-1]]
        return next((proxy for proxy in reversed(proxies) if self._find(loss, proxy)), None)

    def _find(self, loss: Loss, analysis: AnalysisLike[Any]) -> Loss | None:
        places = [(loss.analyses, loss.unit), *loss.analyses.enclosing(loss.unit)]
        unit = next((unit for store, unit in places if store.level == analysis.level), None)
        return self._dropped.get((id(unit), key_of(analysis)))

    def _blame(self, analysis: AnalysisLike[Any], applied: PreservedAnalyses) -> str:
        name = analysis.name
        for claim in self._claims:
            if claim.preserved.is_abandoned(analysis):
                if self._is_container and analysis.level.is_within(claim.level):
                    self.quirks["abandon"] = quirk("abandon", claim.culprit, [name])
                return f"{claim.culprit} abandoned {name}"
        for claim in self._claims:
            if not claim.keeps(analysis):
                is_empty = claim.preserved == PreservedAnalyses.none()
                kept = "nothing" if is_empty else f"only {claim.preserved}"
                return f"{claim.culprit} preserved {kept}"
        if Claim("", applied, Level.MODULE).keeps(analysis):
            return f"the invalidate method of {name} said so"
        if not applied.is_preserved(analysis) and applied == PreservedAnalyses.none():
            return "the adaptor invalidates eagerly"
        self.quirks["intersection"] = quirk("intersection", "", [name])
        return f"the intersection of the passes' claims ({applied}) does not have {name}"


def quirk(name: str, culprit: str, results: list[str]) -> str:
    """The sentence for one of the `QUIRKS`."""
    return QUIRKS[name].format(culprit=culprit, results=", ".join(results))
