"""The names that pipeline text may use: installed plugins, the built-in ones, and a caller's own.

Where names clash, the later in that list wins, so installing a package changes no pipeline.
"""

from collections.abc import Iterable
from typing import Any

from looppm.core.analysis import AnalysisLike, is_analysis
from looppm.core.errors import PipelineError
from looppm.core.level import Level
from looppm.core.passes import Pass, as_pass
from looppm.levels import BUILT_IN_LEVELS
from looppm.pipeline.extensions import Extension

_RESERVED = ("module", "function", "loop", "loop-mssa", "repeat", "require", "invalidate")


class Registry:
    """Passes by name and level, analyses by name, and what extends the default pipelines."""

    def __init__(
        self, passes: Iterable[Any] = (), analyses: Iterable[AnalysisLike[Any]] = ()
    ) -> None:
        # The built-in passes are most of the package, so `import looppm` leaves them for later.
        from looppm.pipeline import builtin

        for keyword, given in (("passes", passes), ("analyses", analyses)):
            if not isinstance(given, Iterable):
                raise TypeError(f"{keyword}= takes a list; write {keyword}=[...]")
        passes = list(passes)
        self.extensions = [each for each in passes if isinstance(each, Extension)]
        self.passes = _index_passes(builtin.PASSES) | _index_passes(passes)
        self.analyses = _index_analyses(builtin.ANALYSES) | _index_analyses(analyses)
        self._has_installed = False

    @property
    def levels(self) -> dict[str, Level]:
        """The built-in levels and those of the passes and analyses, by name, outer ones first."""
        used = [level for by_level in self.passes.values() for level in by_level]
        used += [analysis.level for analysis in self.analyses.values()]
        levels = dict.fromkeys(BUILT_IN_LEVELS)
        for level in dict.fromkeys(used):
            levels |= dict.fromkeys(level.ancestors())
        return {level.name: level for level in sorted(levels, key=lambda level: level.depth)}

    @property
    def groups(self) -> list[str]:
        """The names that take passes in parentheses."""
        return [*self.levels, "loop-mssa", "repeat", "fixpoint", "devirt", "llvm"]

    def add_installed(self) -> None:
        """Add the plugins of installed packages. Finding them is slow, so do it only on a miss."""
        from looppm.pipeline.plugins import installed_plugins

        if self._has_installed:
            return
        for plugin in installed_plugins():
            self.passes = _index_passes(plugin.passes) | self.passes
            self.analyses = _index_analyses(plugin.analyses) | self.analyses
        self._has_installed = True


def _index_passes(sources: Iterable[Any]) -> dict[str, dict[Level, Pass]]:
    index: dict[str, dict[Level, Pass]] = {}
    for source in {id(source): source for source in sources}.values():
        if isinstance(source, Extension):
            continue
        pass_ = as_pass(source)
        if pass_.name in _RESERVED or not _can_be_written(pass_.name):
            raise PipelineError(
                f"a pass called '{pass_.name}' cannot be written in a pipeline; pick a name "
                f"without spaces, commas or parentheses that is not one of {', '.join(_RESERVED)}"
            )
        if index.setdefault(pass_.name, {}).setdefault(pass_.level, pass_) is not pass_:
            raise PipelineError(f"two {pass_.level} passes are called '{pass_.name}'; rename one")
    return index


def _index_analyses(analyses: Iterable[AnalysisLike[Any]]) -> dict[str, AnalysisLike[Any]]:
    index: dict[str, AnalysisLike[Any]] = {}
    for analysis in analyses:
        if not is_analysis(analysis):
            raise PipelineError(
                f"{analysis!r} is not an analysis; decorate it with module_analysis, "
                "function_analysis or loop_analysis"
            )
        if index.setdefault(analysis.name, analysis) is not analysis:
            raise PipelineError(f"two analyses are called '{analysis.name}'; rename one")
    return index


def _can_be_written(name: str) -> bool:
    # `print<loops>` shows that angle brackets may be part of a name.
    return bool(name) and not any(character in ",();" or character.isspace() for character in name)
