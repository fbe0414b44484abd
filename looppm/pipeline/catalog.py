"""Describing the passes and analyses that a registry knows, from their docstrings and options."""

import inspect
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from looppm.core.errors import PipelineError, did_you_mean
from looppm.core.level import Level
from looppm.core.passes import DefinedPass, Pass
from looppm.levels import manager_for
from looppm.pipeline.default import DEFAULT
from looppm.pipeline.optimization_levels import LEVELS, SUMMARIES, stages_at
from looppm.pipeline.registry import Registry
from looppm.pipeline.stages import Stage, describe


def sections(registry: Registry) -> dict[str, list[Any]]:
    """The passes and analyses under their headings, each in alphabetical order."""
    found: dict[str, list[Any]] = {f"{kind} passes": [] for kind in (*registry.levels, "loop-nest")}
    found |= {f"{level} analyses": [] for level in registry.levels}
    passes = {each.name: {each.level: each} for each in _default_pipelines()} | registry.passes
    for name in sorted(passes):
        for pass_ in passes[name].values():
            found[f"{_kind(pass_)} passes"].append(pass_)
    for name in sorted(registry.analyses):
        found[f"{registry.analyses[name].level} analyses"].append(registry.analyses[name])
    return {heading: subjects for heading, subjects in found.items() if subjects}


def _default_pipelines() -> Iterator[Pass]:
    summary = "Run a good order of the built-in passes, without those that the host cannot run."
    yield _described("default", Level.FUNCTION, summary, DEFAULT)
    for number, name in enumerate(LEVELS):
        yield _described(f"default<{name}>", Level.MODULE, SUMMARIES[number], stages_at(number))


def _described(name: str, level: Level, summary: str, stages: Sequence[Stage]) -> Pass:
    manager = manager_for(level)
    manager.name, manager.__doc__ = name, "\n".join([summary, "", *describe(stages)])
    return manager


def help_of(subject: Any) -> str:
    """The docstring of a pass or analysis."""
    return inspect.cleandoc(subject.__doc__ or "")


def overview(registry: Registry) -> str:
    """Every name, with the first line of its help."""
    lines = []
    for heading, subjects in sections(registry).items():
        lines.append(f"{heading}:")
        for subject in subjects:
            lines.append(f"  {subject.name:<23} {help_of(subject).partition(chr(10))[0]}".rstrip())
            lines += [f"{'':26}{line}" for line in option_lines(subject)]
    return "\n".join(lines) + "\n"


def description(registry: Registry, name: str) -> str:
    """The whole help for whatever is called `name`."""
    parts = [
        f"{name}, among the {heading}\n\n"
        + textwrap.indent("\n".join([help_of(subject), *option_lines(subject)]), "  ")
        for heading, subjects in sections(registry).items()
        for subject in subjects
        if subject.name == name
    ]
    if not parts:
        hint = did_you_mean(name, [*registry.passes, *registry.analyses])
        raise PipelineError(f"no pass or analysis is called '{name}'{hint}")
    return "\n\n".join(parts) + "\n"


def option_lines(subject: Any) -> Iterator[str]:
    """How to write each option, with its default."""
    for option in subject.options if isinstance(subject, DefinedPass) else ():
        yield f"option {option.usage}"


def _kind(pass_: Pass) -> str:
    return "loop-nest" if pass_.takes_nest else pass_.level
