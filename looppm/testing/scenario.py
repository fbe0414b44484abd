"""Scenarios: scripted passes and analyses, replayed to give a trace that LLVM can give too.

Nothing here models the managers. The scripted passes go through `looppm.run` like any others, and
a listener writes the trace, so a trace that agrees with LLVM's says something about looppm itself.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from looppm.core import events
from looppm.core.analysis import Analysis, Invalidator
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import ContractError, HostError, InputError, PipelineError
from looppm.core.events import Listener
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.core.store import ResultStore
from looppm.levels import AnalysisManagers
from looppm.pipeline.running import run
from looppm.testing.scenario_edits import LoopVisit
from looppm.testing.scenario_format import BUILT_IN_ANALYSES, Action, Scenario, Step, level_of
from looppm.testing.scenario_host import ScalarEvolutionStandIn, ScenarioHost


def run_scenario(scenario: Mapping[str, Any]) -> list[str]:
    """Replay `scenario` and return its trace. A malformed one raises `InputError`."""
    return _normalized(_Replay(Scenario(scenario)).run())


def watch_scenario(scenario: Mapping[str, Any], listener: Listener) -> None:
    """Replay `scenario` for a listener of one's own."""
    _Replay(Scenario(scenario)).run(listener)


def _normalized(trace: list[str]) -> list[str]:
    """Sort each run of `clear` events, whose order in LLVM depends on addresses."""
    runs = groupby(trace, key=lambda event: event.startswith("clear "))
    return [event for is_clear, run in runs for event in (sorted(run) if is_clear else run)]


class _Replay:
    """One run of a scenario."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.analyses = {name: _ScriptedAnalysis(name, self) for name in scenario.analyses}
        self._trace: list[str] = []

    def run(self, *listeners: Listener) -> list[str]:
        managers = AnalysisManagers(ScenarioHost(), listeners=[self._hear])
        try:
            run(
                self.scenario.pipeline,
                self.scenario.functions,
                passes=[_ScriptedPass(name, self) for name in self.scenario.passes],
                analyses=[ScalarEvolutionStandIn, *self.analyses.values()],
                listeners=listeners,
                managers=managers,
            )
        except (PipelineError, HostError, ContractError) as error:
            raise InputError(f"pipeline: {error}") from error
        self._trace.append("end")
        managers.module.clear_all()
        return self._trace

    def write(self, kind: str, who: Any, analyses: ResultStore, unit: Any) -> None:
        """Add an event to the trace, if `who` is one of the scenario's own."""
        if isinstance(who, _ScriptedPass | _ScriptedAnalysis):
            self._trace.append(f"{kind} {who.name} {analyses.name_of(unit)}")

    def _hear(self, event: events.Event) -> None:
        where = (event.analyses, event.unit)
        match event:
            case events.PassProposed(pass_=_ScriptedPass() as pass_):
                if pass_.next_step(*where).is_skipped:
                    event.veto("the script says so")
            case events.PassSkipped(pass_=_ScriptedPass() as pass_):
                pass_.take_step(*where)
                self.write("skip", pass_, *where)
            case events.PassStarted():
                self.write("run", event.pass_, *where)
            case events.AnalysisStarted():
                self.write("compute", event.analysis, *where)
            case events.AnalysisInvalidated():
                self.write("invalidate", event.analysis, *where)
            case events.ResultsCleared():
                for analysis in event.cleared:
                    self.write("clear", analysis, *where)


class _ScriptedAnalysis(Analysis[str]):
    """Manages its dependencies by hand, as LLVM's analyses do. Its result is its unit's name."""

    def __init__(self, name: str, replay: _Replay) -> None:
        self._replay = replay
        self._description = replay.scenario.analyses[name]
        self._questions: Counter[str] = Counter()
        self.name = name
        self.level = self._description.level
        self.depends_only_on_cfg = self._description.depends_only_on_cfg

    def run(self, unit: Any, analyses: AnalysisManager, *_: Any) -> str:
        for name in self._description.dependencies:
            analyses.get_result(self._replay.analyses[name], unit)
        for name in self._description.outer_dependencies:
            outer = self._replay.analyses[name]
            if analyses.outer.get_cached_result(outer) is not None:
                analyses.outer.register_invalidation(outer, self, unit)
        return analyses.name_of(unit)

    def invalidate(
        self, result: str, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        self._questions[result] += 1
        answer = self._replay.scenario.answers.get((self.name, result, self._questions[result]))
        if answer == "drop":
            return True
        if answer == "keep" or self._description.is_stateless:
            is_invalid = preserved.is_abandoned(self)
        else:
            is_invalid = super().invalidate(result, unit, preserved, invalidator)
        dependencies = [self._replay.analyses[name] for name in self._description.dependencies]
        return is_invalid or any(map(invalidator.invalidate, dependencies))


class _ScriptedPass(Pass):
    """Does what the script says for this visit to this unit, or else its default step."""

    def __init__(self, name: str, replay: _Replay) -> None:
        self._replay = replay
        self._description = replay.scenario.passes[name]
        self._visits: Counter[str] = Counter()
        self.name = name
        self.level = level_of(self._description.kind)
        self.takes_nest = self._description.kind == "loop-nest"
        self.is_required = self._description.is_required

    def next_step(self, analyses: ResultStore, unit: Any) -> Step:
        """The step for the coming visit to `unit`."""
        name = analyses.name_of(unit)
        visit = (self.name, name, self._visits[name] + 1)
        return self._replay.scenario.script.get(visit, self._description.default)

    def take_step(self, analyses: ResultStore, unit: Any) -> Step:
        """The same, counting the visit as made."""
        step = self.next_step(analyses, unit)
        self._visits[analyses.name_of(unit)] += 1
        return step

    def run(self, unit: Any, analyses: AnalysisManager, *for_loops: Any) -> PreservedAnalyses:
        step = self.take_step(analyses, unit)
        if self.level is Level.LOOP:
            loop = unit.outermost if self.takes_nest else unit
            self._act_on_loop(step, LoopVisit(self._replay.scenario, loop, *for_loops), analyses)
        else:
            self._act(step, unit, analyses)
        return self._claim(step.preserved)

    def _act(self, step: Step, unit: Any, analyses: AnalysisManager) -> None:
        for action in step.actions:
            if action.unit is None:
                self._query(action, unit, analyses)
            else:
                self._query(action, unit[action.unit], analyses.inner(unit))

    def _act_on_loop(self, step: Step, visit: LoopVisit, analyses: AnalysisManager) -> None:
        for action in step.actions:
            if action.analysis:
                self._query(action, visit.target_of(action), analyses)
            else:
                visit.update(action)

    def _query(self, action: Action, unit: Any, analyses: AnalysisManager) -> None:
        analysis = self._replay.analyses[action.analysis]
        if action.verb == "get":
            analyses.get_result(analysis, unit)
            return
        if analysis.level is analyses.level:
            result = analyses.get_cached_result(analysis, unit)
        else:
            result = analyses.outer.get_cached_result(analysis)
            analyses, unit = analyses.enclosing(unit)[0]
        self._replay.write("miss" if result is None else "hit", analysis, analyses, unit)

    def _claim(self, words: list[str]) -> PreservedAnalyses:
        analyses = {**BUILT_IN_ANALYSES, **self._replay.analyses}
        preserved = PreservedAnalyses.none()
        for word in words:
            if word == "all":
                preserved = PreservedAnalyses.all()
            elif word == "loop-standard":
                preserved = PreservedAnalyses.loop_standard()
            elif word in analyses:
                preserved.preserve(analyses[word])
            elif word.startswith("-"):
                preserved.abandon(analyses[word[1:]])
            else:
                preserved.preserve_set(AnalysisSet(word))
        return preserved
