"""Building pass managers from `-passes=` text, with LLVM's implicit nesting.

The first name fixes the level of the whole text, which is then wrapped once: `licm,licm` is one
loop pipeline. A later pass of an inner level gets an adaptor of its own: `dce,licm,licm` is
`function(dce,loop(licm),loop(licm))`, which walks the loops twice.
"""

import copy
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from looppm.core.analysis import AnalysisLike
from looppm.core.analysis_passes import (
    InvalidateAllAnalysesPass,
    InvalidateAnalysisPass,
    PrintAnalysisPass,
    RequireAnalysisPass,
)
from looppm.core.errors import PipelineError, did_you_mean
from looppm.core.level import Level
from looppm.core.options import parse_options
from looppm.core.pass_manager import (
    FunctionPassManager,
    ModulePassManager,
    ModuleToFunctionPassAdaptor,
    PassManager,
    RepeatedPass,
)
from looppm.core.passes import DefinedPass, Pass
from looppm.loops.manager import FunctionToLoopPassAdaptor, LoopPassManager
from looppm.pipeline.default import default_text
from looppm.pipeline.net_change import NetChangeManager
from looppm.pipeline.registry import GROUPS, Registry
from looppm.pipeline.syntax import Item, parse_items

MOST_REPEATS = 100_000

_MANAGERS: dict[Level, type[PassManager]] = {
    Level.MODULE: ModulePassManager,
    Level.FUNCTION: FunctionPassManager,
    Level.LOOP: LoopPassManager,
}
_GROUP_LEVELS = {
    "module": [Level.MODULE],
    "function": [Level.MODULE, Level.FUNCTION],
    "loop": [Level.FUNCTION, Level.LOOP],
    "loop-mssa": [Level.FUNCTION],
}
_ANALYSIS_PASSES = {"require": RequireAnalysisPass, "invalidate": InvalidateAnalysisPass}
_WANT_MEMORY_SSA = ("licm", "lnicm")


def parse_pipeline(
    text: str, *, passes: Iterable[Any] = (), analyses: Iterable[AnalysisLike[Any]] = ()
) -> ModulePassManager:
    """Build the pipeline that `text` describes. `passes` and `analyses` lend it their names."""
    return _Parser(Registry(passes, analyses)).pipeline(parse_items(text))


def outermost_level(item: Item, registry: Registry) -> Level:
    """The level that `item` would give to a pipeline by standing first in it."""
    return _Parser(registry).outermost_level(item)


def nest_into(pass_: Pass, level: Level) -> Pass:
    """`pass_`, inside the adaptors that make it a pass of `level`."""
    if pass_.level is Level.LOOP and level is not Level.LOOP:
        pass_ = FunctionToLoopPassAdaptor(pass_)
    if pass_.level is Level.FUNCTION and level is Level.MODULE:
        pass_ = ModuleToFunctionPassAdaptor(pass_)
    return pass_


class _Parser:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._repeats = 1

    def pipeline(self, items: list[Item]) -> ModulePassManager:
        first = items[0]
        level = self.outermost_level(first)
        if level is not Level.LOOP:
            return ModulePassManager(nest_into(self._manager(items, level), Level.MODULE))
        leading = list(takewhile(lambda item: Level.LOOP in self._levels_of(item), items))
        spelling = "loop-mssa" if first.name in _WANT_MEMORY_SSA else "loop"
        functions = self._manager(items[len(leading) :], Level.FUNCTION)
        functions.passes.insert(0, self._loop_adaptor(leading, spelling))
        return ModulePassManager(ModuleToFunctionPassAdaptor(functions))

    def outermost_level(self, item: Item) -> Level:
        if levels := self._levels_of(item):
            return levels[0]
        kind = "pass" if item.group is None else "pipeline"
        raise item.error(f"unknown {kind} name '{item.spelling}'{self._suggestion(item)}")

    def _levels_of(self, item: Item) -> list[Level]:
        """The levels at which `item` can stand without an implicit adaptor, outermost first."""
        while item.name == "repeat" and item.group:
            item = item.group[0]
        if item.group is not None:
            return _GROUP_LEVELS.get(item.name, [])
        return [level for level in Level if level in self._candidates(item)]

    def _candidates(self, item: Item) -> dict[Level, Pass]:
        """The passes that a name without a group may mean."""
        if not self._known_candidates(item):
            self._registry.add_installed()
        return self._known_candidates(item)

    def _known_candidates(self, item: Item) -> dict[Level, Pass]:
        passes, analyses = self._registry.passes, self._registry.analyses
        if (item.name, item.options) == ("invalidate", "all"):
            return {level: InvalidateAllAnalysesPass(level) for level in Level}
        if item.name == "default" and item.name not in passes:
            return {Level.FUNCTION: _default_pipeline(item)}
        if item.name in _ANALYSIS_PASSES and item.options in analyses:
            pass_ = _ANALYSIS_PASSES[item.name](analyses[item.options])
            return {pass_.level: pass_}
        if item.name == "print" and item.spelling not in passes and item.options in analyses:
            printer = PrintAnalysisPass(analyses[item.options])
            return {printer.level: printer}
        return passes.get(item.spelling) or passes.get(item.name, {})

    def _manager(self, items: list[Item], level: Level) -> PassManager:
        manager = _MANAGERS[level]()
        for item in items:
            is_group = item.group is not None
            manager.add_pass(self._group(item, level) if is_group else self._pass(item, level))
        return manager

    # Groups

    def _group(self, item: Item, level: Level) -> Pass:
        assert item.group is not None
        if item.name == "repeat":
            return self._repeat(item, item.group, level)
        if level not in _GROUP_LEVELS.get(item.name, []):
            message = f"invalid use of '{item.spelling}' pass as {level} pipeline"
            raise item.error(message + self._group_advice(item, level))
        is_function_adaptor = (item.name, level) == ("function", Level.MODULE)
        if item.options and not (is_function_adaptor and item.options == "eager-inv"):
            raise item.error(f"'{item.name}' has no option '{item.options}' here")
        if is_function_adaptor:
            functions = self._manager(item.group, Level.FUNCTION)
            return ModuleToFunctionPassAdaptor(functions, eagerly_invalidate=bool(item.options))
        if item.name == level:
            return self._manager(item.group, level)
        return self._loop_adaptor(item.group, item.name)

    def _loop_adaptor(self, items: list[Item], spelling: str) -> Pass:
        adaptor = FunctionToLoopPassAdaptor(self._manager(items, Level.LOOP))
        adaptor.spelling = spelling
        return adaptor

    def _repeat(self, item: Item, group: list[Item], level: Level) -> Pass:
        digits = item.options or ""
        if not digits.isascii() or not digits.isdigit() or not digits.strip("0"):
            raise item.error("repeat needs a positive count, as in repeat<2>(...)")
        enclosing = self._repeats
        if len(digits) > len(str(MOST_REPEATS)) or enclosing * int(digits) > MOST_REPEATS:
            raise item.error(f"a pass may be repeated at most {MOST_REPEATS} times in all")
        self._repeats *= int(digits)
        manager = self._manager(group, level)
        self._repeats = enclosing
        return RepeatedPass(int(digits), manager)

    # Single passes

    def _pass(self, item: Item, level: Level) -> Pass:
        candidates = self._candidates(item)
        allowed = [level] if item.name in _ANALYSIS_PASSES else _inward_from(level)
        pass_ = next((candidates[each] for each in allowed if each in candidates), None)
        if pass_ is None:
            advice = _level_advice(item, next(iter(candidates), None), level)
            advice = advice or self._suggestion(item)
            raise item.error(f"unknown {level} pass '{item.spelling}'{advice}")
        return nest_into(self._configure(pass_, item), level)

    def _configure(self, pass_: Pass, item: Item) -> Pass:
        text = "" if item.name != pass_.name else item.options or ""
        if not isinstance(pass_, DefinedPass):
            if text:
                raise item.error(f"{pass_.name} has no options")
            return pass_
        try:
            configured = pass_.with_options(**parse_options(text, pass_.options))
        except PipelineError as error:
            raise item.error(f"{pass_.name}: {error}") from None
        # Each mention of a class gets an instance of its own. Otherwise users see their own object.
        return configured if text or isinstance(pass_.definition, type) else pass_

    # Advice

    def _suggestion(self, item: Item) -> str:
        if not item.spelling:
            return "; a name is missing here"
        if item.spelling.count("<") != item.spelling.count(">"):
            return "; options are separated by semicolons, as in name<a=1;b=2>"
        if item.name in self._registry.analyses:
            return f"; it is an analysis, so write require<{item.name}> or print<{item.name}>"
        if item.name in GROUPS and item.group is None:
            return f"; it needs passes inside, as in {item.spelling}(...)"
        if item.name in _ANALYSIS_PASSES:
            known = [f"{item.name}<{name}>" for name in self._registry.analyses]
            return did_you_mean(item.spelling, known, cutoff=0.8) or "; give it under analyses="
        if item.group is not None:
            return did_you_mean(item.name, GROUPS) or f"; a group is one of {', '.join(GROUPS)}"
        name = item.spelling if item.name == "print" else item.name
        fallback = "; `looppm passes` lists them, and passes= or -load-pass-plugin adds yours"
        return did_you_mean(name, [*self._registry.passes, "default"]) or fallback

    def _group_advice(self, item: Item, level: Level) -> str:
        if item.name not in _GROUP_LEVELS:
            return self._suggestion(item)
        if level is Level.MODULE:
            return f"; write function({item.name}(...))"
        return f"; close the enclosing {level} pipeline first"


def _default_pipeline(item: Item) -> Pass:
    if item.options:
        raise item.error("there is only one default pipeline; write default")
    # It means the built-in passes, even if a caller's own have the same names.
    manager = _Parser(Registry())._manager(parse_items(default_text()), Level.FUNCTION)
    for pass_ in manager.walk():
        pass_.is_dispensable = True
        pass_.passes = [copy.copy(inner) for inner in pass_.passes]
    return NetChangeManager(*manager.passes)


def _inward_from(level: Level) -> list[Level]:
    return list(Level)[level.depth :]


def _level_advice(item: Item, own: Level | None, level: Level) -> str:
    if own is None:
        return ""
    if own in _inward_from(level):
        return f"; it is a {own} pass, so put it inside {own}(...)"
    return f"; it is a {own} pass, so put it outside the {level} pipeline"
