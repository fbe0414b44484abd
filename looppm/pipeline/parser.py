"""Building pass managers from `-passes=` text, with LLVM's implicit nesting.

The first name fixes the level of the whole text, which is then wrapped once: `licm,licm` is one
loop pipeline. A later pass of an inner level gets an adaptor of its own: `dce,licm,licm` is
`function(dce,loop(licm),loop(licm))`, which walks the loops twice. After an `llvm(...)`, the text
starts afresh.
"""

import copy
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby, takewhile
from typing import TYPE_CHECKING, Any

from looppm.cgscc.devirt import DevirtRepeatedPass
from looppm.cgscc.manager import CGSCCToFunctionPassAdaptor
from looppm.core.adaptors import ModuleToFunctionPassAdaptor
from looppm.core.analysis import AnalysisLike
from looppm.core.analysis_passes import (
    InvalidateAllAnalysesPass,
    InvalidateAnalysisPass,
    PrintAnalysisPass,
    RequireAnalysisPass,
)
from looppm.core.errors import PipelineError, did_you_mean
from looppm.core.level import Level, can_nest
from looppm.core.options import parse_options
from looppm.core.pass_manager import Container, ModulePassManager, PassManager
from looppm.core.passes import DefinedPass, Pass, as_pass
from looppm.core.repetition import RepeatedPass
from looppm.levels import adaptor_for, manager_for, nest_into
from looppm.pipeline.default import DEFAULT
from looppm.pipeline.fixpoint import DEFAULT_ROUNDS, FixpointPass
from looppm.pipeline.llvm_options import PLACEHOLDERS, warn_if_missed, without_missing_options
from looppm.pipeline.net_change import NetChangeManager
from looppm.pipeline.optimization_levels import LEVELS, stages_at
from looppm.pipeline.registry import Registry
from looppm.pipeline.stages import Stage, items_of
from looppm.pipeline.syntax import Item, parse_items
from looppm.pipeline.verification import VerifyAnalysisPass

# The test kit imports this module in every run of pytest, so `looppm.llvm` is loaded on demand.
if TYPE_CHECKING:
    from looppm.llvm import LLVMPass

MOST_REPEATS = 100_000

_REPETITIONS: dict[str, Callable[[int, Pass], Pass]] = {
    "repeat": RepeatedPass,
    "fixpoint": FixpointPass,
    "devirt": DevirtRepeatedPass,
}
_ANALYSIS_PASSES = {"require": RequireAnalysisPass, "invalidate": InvalidateAnalysisPass}
_FUNCTION_OPTIONS = {Level.MODULE: ["eager-inv"], Level.CGSCC: ["eager-inv", "no-rerun"]}
_WANT_MEMORY_SSA = ("licm", "lnicm")


def parse_pipeline(
    text: str, *, passes: Iterable[Any] = (), analyses: Iterable[AnalysisLike[Any]] = ()
) -> ModulePassManager:
    """Build the pipeline that `text` describes. `passes` and `analyses` lend it their names."""
    parser = _Parser(Registry(passes, analyses))
    stretches = groupby(parse_items(text), key=_is_for_llvm)
    first, *rest = (parser.pipeline(list(items)) for _, items in stretches)
    return ModulePassManager(first, *rest) if rest else first


def _is_for_llvm(item: Item) -> bool:
    is_repetition = item.name in ("repeat", "fixpoint")
    return item.name == "llvm" or (is_repetition and item.inside.startswith("llvm("))


def outermost_level(item: Item, registry: Registry) -> Level:
    """The level that `item` would give to a pipeline by standing first in it."""
    return _Parser(registry).outermost_level(item)


class _Parser:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._repeats = 1
        self._is_extending = False
        self._extensions: list[Pass] = []
        self._unwrapped: list[Item] = []
        """The items that stand in no written group, so that the first name chose their level."""

    def pipeline(self, items: list[Item]) -> ModulePassManager:
        first, level = items[0], self.outermost_level(items[0])
        if first.name == "default" and not all(map(self._is_local, items)):
            level = Level.MODULE
        # Inside a function, the leading passes of a level share one adaptor, and the rest follow.
        done: list[Pass] = []
        while level.parent is not None and level.parent is not Level.MODULE:
            count = len(list(takewhile(partial(self._can_stand_at, level), items)))
            adaptor = adaptor_for(self._manager(items[:count], level, done))
            if level is Level.LOOP and first.name in _WANT_MEMORY_SSA:
                adaptor.spelling = "loop-mssa"
            items, level, done = items[count:], level.parent, [adaptor]
        self._unwrapped = items
        return ModulePassManager(nest_into(self._manager(items, level, done), Level.MODULE))

    def outermost_level(self, item: Item) -> Level:
        if levels := self._levels_of(item):
            return levels[0]
        kind = "pass" if item.group is None else "pipeline"
        raise item.error(f"unknown {kind} name '{item.spelling}'{self._suggestion(item)}")

    def _levels_of(self, item: Item) -> list[Level]:
        """The levels at which `item` can stand without an implicit adaptor, outermost first."""
        while item.name in ("repeat", "fixpoint") and item.group:
            item = item.group[0]
        if item.group is not None:
            return self._levels_of_group(item.name)
        return sorted(self._candidates(item), key=lambda level: level.depth)

    def _levels_of_group(self, name: str) -> list[Level]:
        """A level's group is its adaptor in the parent level, and a nested manager in its own."""
        if name == "loop-mssa":
            return [Level.FUNCTION]
        if name == "devirt":
            return [Level.CGSCC]
        if name == "llvm":
            return [Level.MODULE]
        if name == "function":
            return [Level.MODULE, Level.CGSCC, Level.FUNCTION]
        if name not in self._registry.levels:
            self._registry.add_installed()
        level = self._registry.levels.get(name)
        return [] if level is None else list(reversed(level.ancestors()[:2]))

    def _is_local(self, item: Item) -> bool:
        levels = self._levels_of(item)
        return not levels or any(level.is_within(Level.FUNCTION) for level in levels)

    def _can_stand_at(self, level: Level, item: Item) -> bool:
        return level in self._levels_of(item)

    def _candidates(self, item: Item) -> dict[Level, Pass]:
        """The passes that a name without a group may mean."""
        if not self._known_candidates(item):
            self._registry.add_installed()
        return self._known_candidates(item)

    def _known_candidates(self, item: Item) -> dict[Level, Pass]:
        passes, analyses = self._registry.passes, {**PLACEHOLDERS, **self._registry.analyses}
        if (item.name, item.options) == ("invalidate", "all"):
            levels = self._registry.levels
            return {level: InvalidateAllAnalysesPass(level) for level in levels.values()}
        if item.name == "default" and item.name not in passes:
            default = self._default(item)
            return {default.level: default}
        if item.name == "llvm" and self._llvm_in_registry():
            return {}  # It is nothing without its group.
        if item.name in _ANALYSIS_PASSES and item.options in analyses:
            pass_ = _ANALYSIS_PASSES[item.name](analyses[item.options])
            return {pass_.level: pass_}
        is_printable = item.options in self._registry.analyses and item.spelling not in passes
        if item.name == "print" and is_printable and item.options:
            printer = PrintAnalysisPass(analyses[item.options])
            return {printer.level: printer}
        if item.name == "verify" and item.spelling not in passes and item.options in analyses:
            verifier = VerifyAnalysisPass(analyses[item.options])
            return {verifier.level: verifier}
        return passes.get(item.spelling) or passes.get(item.name, {})

    def _manager(self, items: list[Item], level: Level, first: Iterable[Pass] = ()) -> PassManager:
        manager = manager_for(level)
        manager.passes += first
        for item in items:
            if item.extension is not None:
                manager.passes += self._extension(item, level)
            elif item.group is not None:
                manager.add_pass(self._group(item, level))
            else:
                manager.add_pass(self._pass(item, level))
        return manager

    # The default pipelines

    def _default(self, item: Item) -> Pass:
        if not item.options:
            return NetChangeManager(*self._ready_made(item, DEFAULT, Level.FUNCTION))
        if item.options not in LEVELS:
            known = ", ".join(f"default<{each}>" for each in LEVELS)
            raise item.error(f"there is no {item.spelling}; write default or one of {known}")
        stages = stages_at(LEVELS.index(item.options))
        return ModulePassManager(*self._ready_made(item, stages, Level.MODULE))

    def _ready_made(self, item: Item, stages: Sequence[Stage], level: Level) -> Sequence[Pass]:
        try:
            items = items_of(stages, level, self._registry)
        except PipelineError as error:
            raise item.error(str(error)) from None
        return self._dispensable(self._manager(items, level)).passes

    def _dispensable(self, pass_: Pass) -> Pass:
        """A copy that a host may do without. The same pass may also stand outside `default`."""
        if pass_ in self._extensions:
            return pass_
        marked = copy.copy(pass_)
        marked.is_dispensable = True
        marked.passes = [self._dispensable(inner) for inner in pass_.passes]
        return marked

    def _extension(self, item: Item, level: Level) -> list[Pass]:
        try:
            if self._is_extending:
                raise PipelineError("a default pipeline cannot stand inside itself")
            self._is_extending = True
            if isinstance(item.extension, str):
                passes = self._manager(parse_items(item.extension), level).passes
            else:
                passes = [_nested(as_pass(item.extension), level)]
        except PipelineError as error:
            raise PipelineError(f"at the extension point {item.name}: {error}") from None
        self._is_extending = False
        self._extensions += passes
        return passes

    # Groups

    def _group(self, item: Item, level: Level) -> Pass:
        assert item.group is not None
        if item.name in _REPETITIONS and (item.name != "devirt" or level is Level.CGSCC):
            return self._repetition(item, item.group, level)
        if level not in self._levels_of_group(item.name):
            message = f"invalid use of '{item.spelling}' pass as {level} pipeline"
            raise item.error(message + self._group_advice(item, level))
        if item.spelling == "llvm":
            return self._llvm(item)
        options = set(filter(None, (item.options or "").split(";")))
        allowed = _FUNCTION_OPTIONS.get(level, ()) if item.name == "function" else ()
        if unknown := options.difference(allowed):
            raise item.error(f"'{item.name}' has no option '{min(unknown)}' here")
        inner_level = self._registry.levels.get(item.name, Level.LOOP)
        manager = self._manager(item.group, inner_level)
        if inner_level == level:
            return manager
        if options:
            is_eager, no_rerun = "eager-inv" in options, "no-rerun" in options
            if level is Level.MODULE:
                return ModuleToFunctionPassAdaptor(manager, eagerly_invalidate=is_eager)
            return CGSCCToFunctionPassAdaptor(
                manager, eagerly_invalidate=is_eager, no_rerun=no_rerun
            )
        adaptor = nest_into(manager, level)
        assert isinstance(adaptor, Container)
        adaptor.spelling = item.name  # There is no MemorySSA, but `loop-mssa` prints as written.
        return adaptor

    def _llvm(self, item: Item) -> Pass:
        """The names inside are for LLVM to judge."""
        from looppm.llvm import LLVMPass

        if not item.inside:
            raise item.error("llvm needs LLVM's passes inside, as in llvm(default<O2>)")
        chosen = self._llvm_in_registry()
        return LLVMPass(item.inside, opt=chosen.opt if chosen else None)

    def _llvm_in_registry(self) -> "LLVMPass | None":
        """The pass called `llvm`, unless one of the user's own has taken the name."""
        from looppm.llvm import LLVMPass

        chosen = self._registry.passes["llvm"].get(Level.MODULE)
        return chosen if isinstance(chosen, LLVMPass) else None

    def _repetition(self, item: Item, group: list[Item], level: Level) -> Pass:
        digits = item.options or ""
        if item.name == "fixpoint" and item.options is None:
            digits = str(DEFAULT_ROUNDS)
        is_zero = not digits.strip("0") and item.name != "devirt"
        if not digits.isascii() or not digits.isdigit() or is_zero:
            raise item.error(f"{item.name} needs a positive count, as in {item.name}<2>(...)")
        enclosing = self._repeats
        if len(digits) > len(str(MOST_REPEATS)) or enclosing * int(digits) > MOST_REPEATS:
            raise item.error(f"a pass may be repeated at most {MOST_REPEATS} times in all")
        self._repeats *= max(int(digits), 1)
        manager = self._manager(group, level)
        self._repeats = enclosing
        return _REPETITIONS[item.name](int(digits), manager)

    # Single passes

    def _pass(self, item: Item, level: Level) -> Pass:
        candidates = self._candidates(item)
        allowed = [each for each in candidates if can_nest(each, level)]
        if item.name in _ANALYSIS_PASSES:
            allowed = [each for each in allowed if each == level]
        if not allowed:
            own = next(iter(candidates), None)
            advice = self._suggestion(item) if own is None else self._level_advice(item, own, level)
            raise item.error(f"unknown {level} pass '{item.spelling}'{advice}")
        if item.name == "require" and item.options not in self._registry.analyses:
            warn_if_missed(item.options or "")
        pass_ = candidates[min(allowed, key=lambda each: each.depth)]
        return nest_into(self._configure(pass_, item), level)

    def _configure(self, pass_: Pass, item: Item) -> Pass:
        text = "" if item.name != pass_.name else item.options or ""
        if not isinstance(pass_, DefinedPass):
            if text:
                raise item.error(f"{pass_.name} has no options")
            return pass_
        text = without_missing_options(pass_, text)
        try:
            configured = pass_.with_options(**parse_options(text, pass_.options))
        except PipelineError as error:
            raise item.error(f"{pass_.name}: {error}") from None
        # Each mention of a class gets an instance of its own. Otherwise users see their own object.
        return configured if text or isinstance(pass_.definition, type) else pass_

    # Advice

    def _suggestion(self, item: Item) -> str:
        groups = self._registry.groups
        if not item.spelling:
            return "; a name is missing here"
        if item.spelling.count("<") != item.spelling.count(">"):
            return "; options are separated by semicolons, as in name<a=1;b=2>"
        if item.name in self._registry.analyses:
            return f"; it is an analysis, so write require<{item.name}> or print<{item.name}>"
        if item.name in groups and item.group is None:
            return f"; it needs passes inside, as in {item.spelling}(...)"
        if advice := _llvm_advice(item):
            return advice
        if item.name in _ANALYSIS_PASSES:
            known = [f"{item.name}<{name}>" for name in self._registry.analyses]
            return did_you_mean(item.spelling, known, cutoff=0.8) or "; give it under analyses="
        if item.group is not None:
            return did_you_mean(item.name, groups) or f"; a group is one of {', '.join(groups)}"
        name = item.spelling if item.name == "print" else item.name
        fallback = "; `looppm passes` lists them, and passes= or -load-pass-plugin adds yours"
        return did_you_mean(name, [*self._registry.passes, "default"]) or fallback

    def _group_advice(self, item: Item, level: Level) -> str:
        places = self._levels_of_group(item.name)
        if not places:
            return self._suggestion(item)
        if can_nest(places[0], level):
            return f"; write {places[0]}({item.name}(...))"
        return f"; close the enclosing {level} pipeline first"

    def _level_advice(self, item: Item, own: Level, level: Level) -> str:
        if can_nest(own, level):
            return f"; it is a {own} pass, so put it inside {own}(...)"
        if any(item is each for each in self._unwrapped):
            return (
                f"; it is a {own} pass, but the first name made this a {level} pipeline, so put "
                f"what comes before it inside {level}(...)"
            )
        return f"; it is a {own} pass, so put it outside the {level} pipeline"


def _nested(pass_: Pass, level: Level) -> Pass:
    if not can_nest(pass_.level, level):
        raise PipelineError(f"{level} passes stand here, but {pass_} is a {pass_.level} pass")
    return nest_into(pass_, level)


def _llvm_advice(item: Item) -> str:
    """How to have LLVM run `item`, if it is one of LLVM's."""
    from looppm.llvm.opt.names import level_in_llvm

    kind, level = "pass", level_in_llvm(item.spelling) or level_in_llvm(item.name)
    if item.name in _ANALYSIS_PASSES:
        kind, level = "analysis", level_in_llvm(item.options or "", "analysis")
    elif item.name in ("print", "verify") and item.options:
        level = level_in_llvm(item.spelling)
    if level is None or item.group is not None:
        return ""
    return (
        f"; LLVM has this {level} {kind}, and looppm does not. To have LLVM run it, write "
        f"llvm({item.spelling}) among the module's passes"
    )
