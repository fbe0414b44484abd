"""Pass managers, which run passes of one level in sequence.

Each is itself a pass, so pipelines nest. A manager invalidates its unit after every pass, so by
the time it returns, whatever is still cached at its level is valid, and it says so. What its
passes claimed about *outer* levels is intersected and handed up, to take effect there.

Pipelines hold no results. One can be run many times, on many modules, in many threads.
"""

from typing import Any, Self

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import PipelineError
from looppm.core.execution import run_pass
from looppm.core.level import Level
from looppm.core.passes import Pass, as_pass
from looppm.core.preserved import PreservedAnalyses


class Container(Pass):
    """A pass that only runs others. They are skipped one by one, so it is never skipped."""

    is_required = True
    is_container = True
    spelling = ""
    """What `-passes=` text has before the parentheses around its passes; "" if there are none."""

    def __str__(self) -> str:
        # Nested calls of `str` would overflow Python's stack well before running does.
        pieces: list[str] = []
        pending: list[Pass | str] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, Container):
                opening, closing = (f"{item.spelling}(", ")") if item.spelling else ("", "")
                inside: list[Pass | str] = [part for inner in item.passes for part in (",", inner)]
                pending += [closing, *reversed(inside[1:]), opening]
            else:
                pieces.append(str(item))
        return "".join(pieces)


def adopted(container: Container, source: Any, level: Level) -> Pass:
    """`source` as a pass for `container`, which takes those of `level`."""
    inner = as_pass(source, level)
    if inner.level == level:
        return inner
    remedy = "add it further out"
    if inner.level.is_within(level):
        known = {Level.LOOP: "FunctionToLoop", Level.FUNCTION: "ModuleToFunction"}
        remedy = f"wrap it in a {known.get(inner.level, '')}PassAdaptor"
    raise PipelineError(
        f"{inner.name} is a {inner.level} pass, but {type(container).__name__} takes "
        f"{level} passes; {remedy}"
    )


class PassManager(Container):
    """Runs passes of `level` in order. Modules, functions and loops have their own subclasses."""

    passes: list[Pass]

    def __init__(self, level: Level, *passes: Any) -> None:
        self.level = level
        self.name = f"PassManager<{level.title_case}>"
        self.passes = []
        for pass_ in passes:
            self.add_pass(pass_)

    def add_pass(self, pass_: Any) -> Self:
        """Append a pass. A manager of the same level has its passes spliced in."""
        inner = adopted(self, pass_, self.level)
        self.passes += inner.passes if type(inner) is type(self) else [inner]
        return self

    def run(self, unit: Any, analyses: AnalysisManager, *others: Any) -> PreservedAnalyses:
        preserved = PreservedAnalyses.all()
        arguments = (unit, analyses, *others)
        for pass_ in self.passes:
            preserved.intersect(run_pass(pass_, unit, analyses, arguments))
        return preserved.preserve_set(self.level.all_analyses)


class ModulePassManager(PassManager):
    """Runs module passes in order."""

    def __init__(self, *passes: Any) -> None:
        super().__init__(Level.MODULE, *passes)

    def run(self, module: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        analyses.context.module = module
        return super().run(module, analyses)


class FunctionPassManager(PassManager):
    """Runs function passes in order."""

    def __init__(self, *passes: Any) -> None:
        super().__init__(Level.FUNCTION, *passes)

    def run(self, function: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        analyses.context.enter_function(function)
        return super().run(function, analyses)
