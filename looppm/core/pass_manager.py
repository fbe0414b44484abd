"""Pass managers, which run passes in sequence, and the adaptor from a module to its functions.

Each is itself a pass, so pipelines nest. A manager invalidates its unit after every pass, so by
the time it returns, whatever is still cached at its level is valid, and it says so. What its
passes claimed about *outer* levels is intersected and handed up, to take effect there.

Pipelines hold no results. One can be run many times, on many modules, in many threads.
"""

from __future__ import annotations

from typing import Any, Self

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import PipelineError
from looppm.core.execution import run_pass
from looppm.core.level import Level
from looppm.core.passes import Pass, as_pass
from looppm.core.preserved import ALL_AT_LEVEL, AnalysisSet, PreservedAnalyses
from looppm.core.proxies import FunctionProxy


class Container(Pass):
    """A pass that only runs others. They are skipped one by one, so it is never skipped."""

    is_required = True
    is_container = True

    @property
    def brackets(self) -> tuple[str, str]:
        """Internal: what `-passes=` text has before and after the passes inside."""
        return "", ""

    def __str__(self) -> str:
        # Nested calls of `str` would overflow Python's stack well before running does.
        pieces: list[str] = []
        pending: list[Pass | str] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, Container):
                opening, closing = item.brackets
                inside: list[Pass | str] = [part for inner in item.passes for part in (",", inner)]
                pending += [closing, *reversed(inside[1:]), opening]
            else:
                pieces.append(str(item))
        return "".join(pieces)

    def _adopt(self, source: Any, level: Level) -> Pass:
        """`source` as a pass, which must be of `level`."""
        inner = as_pass(source, level)
        if inner.level is not level:
            adaptor = "FunctionToLoop" if inner.level is Level.LOOP else "ModuleToFunction"
            is_inner = inner.level.depth > level.depth
            remedy = f"wrap it in a {adaptor}PassAdaptor" if is_inner else "add it further out"
            raise PipelineError(
                f"{inner.name} is a {inner.level} pass, but {type(self).__name__} takes "
                f"{level} passes; {remedy}"
            )
        return inner


class PassManager(Container):
    """A sequence of passes of one level."""

    passes: list[Pass]

    def __init__(self, *passes: Any) -> None:
        self.passes = []
        for pass_ in passes:
            self.add_pass(pass_)

    def add_pass(self, pass_: Any) -> Self:
        """Append a pass. A manager of the same level has its passes spliced in."""
        inner = self._adopt(pass_, self.level)
        self.passes += inner.passes if type(inner) is type(self) else [inner]
        return self

    def _run_each(self, unit: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        preserved = PreservedAnalyses.all()
        for pass_ in self.passes:
            preserved.intersect(run_pass(pass_, unit, analyses, (unit, analyses)))
        return preserved.preserve_set(ALL_AT_LEVEL[self.level])


class ModulePassManager(PassManager):
    """Runs module passes in order."""

    name = class_name = "PassManager<Module>"
    level = Level.MODULE

    def run(self, module: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        analyses.context.module = module
        return self._run_each(module, analyses)


class FunctionPassManager(PassManager):
    """Runs function passes in order."""

    name = class_name = "PassManager<Function>"
    level = Level.FUNCTION

    def run(self, function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        analyses.context.enter_function(function)
        return self._run_each(function, analyses)


class ModuleToFunctionPassAdaptor(Container):
    """A module pass that runs a function pass on each function with a body, in module order.

    With `eagerly_invalidate`, a function's results are dropped as soon as it is done, which saves
    memory when no later pass wants them.
    """

    name = class_name = "ModuleToFunctionPassAdaptor"
    level = Level.MODULE

    def __init__(self, function_pass: Any, *, eagerly_invalidate: bool = False) -> None:
        self.passes = [self._adopt(function_pass, Level.FUNCTION)]
        self.eagerly_invalidate = eagerly_invalidate

    def run(self, module: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        context = analyses.context
        context.module = module
        inner = analyses.inner(module)
        preserved = PreservedAnalyses.all()
        for function in context.functions(module):
            if context.host.entry(function) is not None:
                preserved.intersect(self._run_on(function, inner))
        # A function pass touches only its own function, and that one has been invalidated.
        return preserved.preserve_set(AnalysisSet.ALL_FUNCTION).preserve(FunctionProxy)

    def _run_on(self, function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        analyses.context.enter_function(function)
        applied = PreservedAnalyses.none() if self.eagerly_invalidate else None
        return run_pass(self.passes[0], function, analyses, (function, analyses), applied=applied)

    @property
    def brackets(self) -> tuple[str, str]:
        return f"function{'<eager-inv>' * self.eagerly_invalidate}(", ")"


class RepeatedPass(Container):
    """Runs a manager `count` times, as if its passes had been written out that often."""

    name = class_name = "RepeatedPass"

    def __init__(self, count: int, manager: Pass) -> None:
        self.count = count
        self.level = manager.level
        self.passes = [manager]

    def run(self, *arguments: Any) -> PreservedAnalyses:
        preserved = PreservedAnalyses.all()
        for _ in range(self.count):
            preserved.intersect(self.passes[0].run(*arguments))
            if self.level is Level.LOOP and arguments[-1].skip_current_loop:
                break
        return preserved

    @property
    def brackets(self) -> tuple[str, str]:
        return f"repeat<{self.count}>(", ")"
