"""`Mocks`: the maker of a test's handles, and the keeper of its expectations."""

from typing import Any

from looppm.core.analysis import AnalysisLike
from looppm.core.level import Level
from looppm.core.preserved import PreservedAnalyses
from looppm.levels import AnalysisManagers
from looppm.pipeline.running import run
from looppm.testing.expectations import Behavior, Expectation, Journal
from looppm.testing.handles import AnalysisHandle, PassHandle


class Mocks:
    """What the `mocks` fixture gives. Outside pytest, make one and end with `verify`.

    A handle's `default` takes the arguments of `run`, and is what it does when nothing else is set.
    """

    def __init__(self) -> None:
        self._journal = Journal()
        self._passes: list[PassHandle] = []
        self._analyses: list[AnalysisHandle] = []
        self._stubs: dict[AnalysisLike[Any], AnalysisHandle] = {}

    # Passes

    def module_pass(
        self, name: str, *, default: Behavior | None = None, required: bool = False
    ) -> PassHandle:
        """A mock of `run(module, analyses)`."""
        return self._add_pass(name, Level.MODULE, default, required)

    def cgscc_pass(
        self, name: str, *, default: Behavior | None = None, required: bool = False
    ) -> PassHandle:
        """A mock of `run(component, analyses, graph, updater)`."""
        return self._add_pass(name, Level.CGSCC, default, required)

    def function_pass(
        self, name: str, *, default: Behavior | None = None, required: bool = False
    ) -> PassHandle:
        """A mock of `run(function, analyses)`."""
        return self._add_pass(name, Level.FUNCTION, default, required)

    def loop_pass(
        self, name: str, *, default: Behavior | None = None, required: bool = False
    ) -> PassHandle:
        """A mock of `run(loop, analyses, standard, updater)`."""
        return self._add_pass(name, Level.LOOP, default, required)

    def loop_nest_pass(
        self, name: str, *, default: Behavior | None = None, required: bool = False
    ) -> PassHandle:
        """A mock of `run(nest, analyses, standard, updater)`."""
        return self._add_pass(name, Level.LOOP, default, required, takes_nest=True)

    def pass_at(
        self, level: Level, name: str, *, default: Behavior | None = None, required: bool = False
    ) -> PassHandle:
        """A mock of a pass of any level, such as one of your own."""
        return self._add_pass(name, level, default, required)

    # Analyses

    def module_analysis(self, name: str, *, default: Behavior | None = None) -> AnalysisHandle:
        """A mock of `run(module, analyses)` and `invalidate`."""
        return self.analysis_at(Level.MODULE, name, default=default)

    def cgscc_analysis(self, name: str, *, default: Behavior | None = None) -> AnalysisHandle:
        """A mock of `run(component, analyses, graph)` and `invalidate`."""
        return self.analysis_at(Level.CGSCC, name, default=default)

    def function_analysis(self, name: str, *, default: Behavior | None = None) -> AnalysisHandle:
        """A mock of `run(function, analyses)` and `invalidate`."""
        return self.analysis_at(Level.FUNCTION, name, default=default)

    def loop_analysis(self, name: str, *, default: Behavior | None = None) -> AnalysisHandle:
        """A mock of `run(loop, analyses, standard)` and `invalidate`."""
        return self.analysis_at(Level.LOOP, name, default=default)

    def analysis_at(
        self, level: Level, name: str, *, default: Behavior | None = None
    ) -> AnalysisHandle:
        """A mock of an analysis of any level."""
        self._analyses.append(AnalysisHandle(self._journal, name, level, default))
        return self._analyses[-1]

    def stub(
        self, analysis: AnalysisLike[Any], *, default: Behavior | None = None
    ) -> AnalysisHandle:
        """A mock whose `run` computes `analysis`, a built-in one too, in the runs of `run`.

        Unless told otherwise it calls the real one. The real one says when the result is dropped.
        """
        real = analysis() if isinstance(analysis, type) else analysis
        handle = AnalysisHandle(self._journal, analysis.name, analysis.level, default or real.run)
        self._stubs[analysis] = handle
        return handle

    # Running and checking

    def expect_in_order(self, *expectations: Expectation) -> None:
        """Expect these calls, after any expected already, and no others to the methods named."""
        for expectation in expectations:
            if not isinstance(expectation, Expectation):
                raise TypeError(
                    f"{expectation!r} is not an expectation; "
                    'write handle.runs("name") or analysis.is_asked("name")'
                )
        self._journal.expect(expectations)

    def run(self, pipeline: Any, module: Any, **options: Any) -> PreservedAnalyses:
        """`looppm.run`, with every handle's name lent to the pipeline."""
        options["passes"] = [*self._passes, *options.get("passes", ())]
        options["analyses"] = [*self._analyses, *options.get("analyses", ())]
        managers = options["managers"] = options.get("managers") or AnalysisManagers()
        for analysis, handle in self._stubs.items():
            managers.substitute(analysis, handle.run)
        return run(pipeline, module, **options)

    def verify(self) -> None:
        """Raise AssertionError unless the calls were as expected. Either way, forget them."""
        __tracebackhide__ = True  # pytest then points at the test, not at this line.
        if (difference := self._journal.settle()) is not None:
            raise AssertionError(difference)

    def _add_pass(
        self,
        name: str,
        level: Level,
        default: Behavior | None,
        is_required: bool,
        takes_nest: bool = False,
    ) -> PassHandle:
        self._passes.append(
            PassHandle(self._journal, name, level, default, is_required, takes_nest)
        )
        return self._passes[-1]
