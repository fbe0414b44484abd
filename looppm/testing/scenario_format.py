"""Reading a scenario, and refusing whatever can be seen to be wrong before it runs.

docs/testing.md describes the format.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from looppm.analyses import DominatorTree, LoopForest
from looppm.core.errors import did_you_mean
from looppm.core.level import Level
from looppm.core.preserved import AnalysisSet, StandardKey
from looppm.core.proxies import FunctionProxy
from looppm.hosts import GraphHost
from looppm.testing.fields import Field, read_loop_trees
from looppm.testing.graphs import graph_of

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph

Occasion = tuple[str, str, int]
"""A pass or analysis, a unit, and which of their meetings is meant, counted from 1."""

# Fetching a chain of dependencies recurses, so its length must have a bound.
MOST_ANALYSES = 50

BUILT_IN_ANALYSES: Mapping[str, Any] = {
    **{key.value: key for key in StandardKey},
    FunctionProxy.name: FunctionProxy,
}

_FIELDS = ("functions", "analyses", "passes", "pipeline", "script", "answers")
_FIRST_WORDS = ("all", "loop-standard")
_LEVELS = {level.name: level for level in Level.LOOP.ancestors()[::-1]}
_QUERIES = ("get", "cached")
_VERBS = {
    "module": _QUERIES,
    "function": _QUERIES,
    "loop": (*_QUERIES, "revisit", "add_children", "add_siblings", "delete"),
    "loop-nest": (*_QUERIES, "revisit", "add_siblings", "delete"),
}
_OCCASION = re.compile(r"(\S+) (\S+) ([1-9][0-9]{0,8})")


@dataclass
class Action:
    """One thing that a pass does. `source` is where to point if it turns out to be impossible."""

    verb: str
    source: Field
    analysis: str = ""
    unit: str | None = None
    new_loops: Mapping[str, str | None] = field(default_factory=dict)


@dataclass
class Step:
    """What a pass does on one visit, and the words of the set it returns."""

    is_skipped: bool
    actions: list[Action]
    preserved: list[str]


@dataclass
class PassDescription:
    """`kind` is a level or "loop-nest"."""

    kind: str
    is_required: bool
    default: Step


@dataclass
class AnalysisDescription:
    """What an analysis fetches, and what it survives."""

    level: Level
    dependencies: list[str]
    outer_dependencies: list[str]
    depends_only_on_cfg: bool
    is_stateless: bool


def level_of(kind: str) -> Level:
    """The level at which a pass of that kind runs."""
    return _LEVELS[kind.removesuffix("-nest")]


class Scenario:
    """A scenario that has been read. Running it edits `functions` and adds to `units`."""

    def __init__(self, data: Any) -> None:
        root = Field(data)
        _refuse_misspellings(root)
        self.units = {"module"}
        self.functions: dict[str, Graph] = {}
        self.analyses: dict[str, AnalysisDescription] = {}
        self.passes: dict[str, PassDescription] = {}
        self.script: dict[Occasion, Step] = {}
        self.answers: dict[Occasion, str] = {}
        for each in root["functions"].items():
            self._read_function(each)
        for each in root.get("analyses", []).items():
            self._read_analysis(each)
        for each in root.get("passes", []).items():
            self._read_pass(each)
        self.pipeline = root["pipeline"].text()
        for key, step in root.get("script", {}).entries():
            visit = _read_occasion(key, self.passes, "pass")
            self.script[visit] = self._read_step(step, self.passes[visit[0]].kind)
        for key, answer in root.get("answers", {}).entries():
            question = _read_occasion(key, self.analyses, "analysis")
            self.answers[question] = answer.choice(("keep", "drop"), "an answer")

    def claim_unit_name(self, name: str, source: Field) -> None:
        """Note a new unit. Scripts and traces know units by name alone, so no two may share one."""
        if name in self.units:
            raise source.error(f"two units are called {name}; rename one")
        self.units.add(name)

    def _read_function(self, function: Field) -> None:
        function.allow_only("name", "blocks", "optnone")
        name, blocks = function["name"].name(), function["blocks"]
        self.claim_unit_name(name, function["name"])
        graph = self.functions[name] = graph_of(_read_blocks(blocks), name)
        graph.graph["optnone"] = function.get("optnone", False).flag()
        for loop in LoopForest(DominatorTree(GraphHost(), graph)):
            self.claim_unit_name(loop.name, blocks)
            if not loop.is_simplified:
                raise blocks.error(
                    f"loop {loop.name} is not in canonical form; give it a preheader, "
                    "a single latch, and exits that no block outside it branches to"
                )

    def _read_analysis(self, analysis: Field) -> None:
        analysis.allow_only("name", "level", "deps", "outer", "cfg", "stateless")
        if len(self.analyses) == MOST_ANALYSES:
            raise analysis.error(f"a scenario has at most {MOST_ANALYSES} analyses; remove some")
        name = analysis["name"].name()
        if name in self._preservable() or name in _FIRST_WORDS or name.startswith("-"):
            raise analysis["name"].error(f"{name} has a meaning already; pick another name")
        level = _LEVELS[analysis["level"].choice(list(_LEVELS), "a level")]
        self.analyses[name] = AnalysisDescription(
            level,
            self._read_dependencies(analysis.get("deps", []), level),
            self._read_dependencies(analysis.get("outer", []), level.parent),
            analysis.get("cfg", False).flag(),
            analysis.get("stateless", False).flag(),
        )

    def _read_dependencies(self, names: Field, level: Level | None) -> list[str]:
        # Allowing only those listed so far rules out cycles.
        what = f"a {level} analysis listed earlier" if level else "an analysis outside the module"
        return [each.choice(self._analyses_at(level), what) for each in names.items()]

    def _read_pass(self, pass_: Field) -> None:
        pass_.allow_only("name", "level", "required", "default")
        name, kind = pass_["name"].name(), pass_["level"].choice(_VERBS, "a level")
        if name in self.passes:
            raise pass_["name"].error(f"two passes are called {name}; rename one")
        default = self._read_step(pass_.get("default", {}), kind)
        self.passes[name] = PassDescription(kind, pass_.get("required", False).flag(), default)

    def _read_step(self, step: Field, kind: str) -> Step:
        step.allow_only("skip", "do", "preserve")
        later = [*self._preservable(), *(f"-{name}" for name in self._abandonable())]
        words = [
            word.choice(later if index else [*_FIRST_WORDS, *later], "a set or an analysis")
            for index, word in enumerate(step.get("preserve", ["all"]).items())
        ]
        actions = [self._read_action(each, kind) for each in step.get("do", []).items()]
        return Step(step.get("skip", False).flag(), actions, words)

    def _read_action(self, source: Field, kind: str) -> Action:
        head, rest = source.head_and_rest()
        verb = head.choice(_VERBS[kind], f"an action of a {kind} pass")
        if verb in _QUERIES:
            return self._read_query(verb, source, rest, level_of(kind))
        if verb in ("add_children", "add_siblings"):
            return Action(verb, source, new_loops=read_loop_trees(rest))
        if len(rest) > (verb == "delete"):
            raise rest[-1].error(f"{verb} does not take this many arguments; remove this one")
        return Action(verb, source, unit=rest[0].name() if rest else None)

    def _read_query(self, verb: str, source: Field, rest: list[Field], level: Level) -> Action:
        may_name_unit = level is not Level.FUNCTION
        if not 1 <= len(rest) <= (2 if may_name_unit else 1):
            longer = f' or ["{verb}", ANALYSIS, UNIT]' if may_name_unit else ""
            raise source.error(f'in a {level} pass, write ["{verb}", ANALYSIS]{longer}')
        unit = None
        if len(rest) == 2 and level is Level.MODULE:
            unit, level = rest[1].choice(self.functions, "a function"), Level.FUNCTION
        elif len(rest) == 2:
            unit = rest[1].name()
        levels = [level, level.parent] if verb == "cached" and level.parent else [level]
        analysis = rest[0].choice(self._analyses_at(*levels), f"a {' or '.join(levels)} analysis")
        return Action(verb, source, analysis, unit)

    def _analyses_at(self, *levels: Level | None) -> list[str]:
        return [name for name, analysis in self.analyses.items() if analysis.level in levels]

    def _abandonable(self) -> list[str]:
        return [*self.analyses, *BUILT_IN_ANALYSES]

    def _preservable(self) -> list[str]:
        return [*AnalysisSet, *self._abandonable()]


def _refuse_misspellings(root: Field) -> None:
    """Other fields, such as `name`, are the author's own unless they look like slips."""
    for key, _ in root.entries():
        if key.text() not in _FIELDS and (hint := did_you_mean(key.value, _FIELDS, cutoff=0.8)):
            raise Field(key.value).expected("a field name", hint)


def _read_blocks(blocks: Field) -> dict[str, dict[str, None]]:
    listed: dict[str, list[Field]] = {}
    for head, targets in map(Field.head_and_rest, blocks.items()):
        if head.name() in listed:
            raise head.error(f"two blocks are called {head.name()}; rename one")
        listed[head.name()] = targets
    successors: dict[str, dict[str, None]] = {block: {} for block in listed}
    for block, targets in listed.items():
        for target in targets:
            name = target.choice(listed, "a block of this function")
            if name in successors[block]:
                raise target.error(f"{name} is a successor of {block} twice; list it once")
            if name == next(iter(listed)):
                raise target.error(f"nothing may branch to the entry; put a block before {name}")
            successors[block][name] = None
    return successors


def _read_occasion(key: Field, known: Collection[str], what: str) -> Occasion:
    match = _OCCASION.fullmatch(key.text())
    if match is None:
        raise key.expected(f'a key of the form "{what.upper()} UNIT N", with N counted from 1')
    return Field(match[1], key.path).choice(known, f"a listed {what}"), match[2], int(match[3])
