"""`devirt<N>(...)`: running call-graph passes again when an indirect call has become direct.

Such a call could not be inlined when the inliner saw it, but now it can. A pass may have replaced
the call rather than edited it, so this also repeats when a function has fewer indirect calls and
more direct ones than before.
"""

from typing import Any, NamedTuple

from looppm.cgscc.manager import run_on_current
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.level import Level
from looppm.core.pass_manager import Container
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses


class _Calls(NamedTuple):
    """The calls of one function, by identity."""

    direct: dict[int, Any]
    indirect: dict[int, Any]

    def has_devirtualized(self, before: "_Calls") -> bool:
        has_shifted = len(self.indirect) < len(before.indirect) and len(self.direct) > len(
            before.direct
        )
        return has_shifted or not self.direct.keys().isdisjoint(before.indirect)


class DevirtRepeatedPass(Container):
    """Runs a manager, and again at most `repeats` times while calls become direct."""

    name = "DevirtSCCRepeatedPass"
    level = Level.CGSCC

    def __init__(self, repeats: int, manager: Pass) -> None:
        self.repeats = repeats
        self.passes = [manager]
        self.spelling = f"devirt<{repeats}>"

    def run(self, component: Any, analyses: AnalysisManager, *others: Any) -> PreservedAnalyses:
        graph, updater = others
        total, before = PreservedAnalyses.all(), _calls(analyses.host, component)
        for _ in range(self.repeats + 1):
            preserved = run_on_current(self.passes[0], analyses, graph, updater)
            total.intersect(preserved)
            # A component that has changed is on the worklist, and starts afresh.
            if preserved.are_all_preserved or updater.current is not component:
                break
            after = _calls(analyses.host, component)
            if not any(after[key].has_devirtualized(before[key]) for key in after.keys() & before):
                break
            before = after
        return total


def _calls(host: Any, component: Any) -> dict[int, _Calls]:
    calls = {id(function): _Calls({}, {}) for function in component}
    for function in component if hasattr(host, "call_sites") else ():
        for site, is_direct in host.call_sites(function):
            known = calls[id(function)]
            (known.direct if is_direct else known.indirect)[id(site)] = site
    return calls
