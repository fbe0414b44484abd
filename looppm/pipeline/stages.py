"""A ready-made pipeline as data: passes, groups and extension points, each with its reason.

The same data gives the items that the parser builds, and the text of `looppm passes NAME`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from looppm.core.errors import PipelineError
from looppm.core.level import Level, can_nest
from looppm.core.passes import DefinedPass, Pass
from looppm.pipeline.extensions import POINTS
from looppm.pipeline.syntax import Item, parse_items

if TYPE_CHECKING:
    from looppm.pipeline.registry import Registry


class Step(NamedTuple):
    """A pass, as `-passes=` text, and why it stands where it does."""

    text: str
    reason: str


class Point(NamedTuple):
    """A place for the user's passes. `extensions.POINTS` says what the IR is like there."""

    name: str


class Group(NamedTuple):
    """Stages inside one pair of parentheses, such as one walk over the loops, and why they are."""

    text: str
    reason: str
    stages: Sequence[Stage]


Stage = Step | Point | Group


def items_of(stages: Sequence[Stage], level: Level, registry: Registry) -> list[Item]:
    """What to parse, fitted to the user's extensions and to passes that hide built-in ones."""
    return [item for stage in stages for item in _items(stage, level, registry)]


def _items(stage: Stage, level: Level, registry: Registry) -> list[Item]:
    if isinstance(stage, Step):
        return [_fitted(stage, level, registry)]
    if isinstance(stage, Point):
        extensions = [each for each in registry.extensions if each.point == stage.name]
        return [Item(stage.name, stage.name, 0, extension=each.pipeline) for each in extensions]
    if stage.text != "loop":
        inner = items_of(stage.stages, registry.levels.get(stage.text, level), registry)
        return [Item(stage.text, stage.text, 0, inner)]
    # A function pass that hides a loop pass cuts the walk in two.
    items: list[Item] = []
    inner = items_of(stage.stages, level, registry)
    for is_in_walk, neighbors in groupby(inner, lambda item: _fits_in_walk(item, registry)):
        passes = list(neighbors)
        items += [Item("loop", "loop", 0, passes)] if is_in_walk else passes
    return items


def _fitted(step: Step, level: Level, registry: Registry) -> Item:
    """`step`, with only those options that are open on the pass that now has its name."""
    (item,) = parse_items(step.text)
    candidates = registry.passes[item.name]
    pass_ = next((each for each in candidates.values() if can_nest(each.level, level)), None)
    if pass_ is None:
        raise PipelineError(
            f"default runs {item.name} on each {level}, but your pass of that name is a "
            f"{next(iter(candidates))} pass; rename it"
        )
    kept = [each for each in (item.options or "").split(";") if _is_open(each, pass_)]
    spelling = f"{item.name}<{';'.join(kept)}>" if kept else item.name
    return Item(spelling, spelling, 0)


def _is_open(setting: str, pass_: Pass) -> bool:
    """Whether `pass_` has the option that `setting` spells, and the user has not set it."""
    if not isinstance(pass_, DefinedPass):
        return False
    name = setting.removeprefix("no-").partition("=")[0]
    is_known = any(option.name == name for option in pass_.options)
    return is_known and name.replace("-", "_") not in pass_.settings


def _fits_in_walk(item: Item, registry: Registry) -> bool:
    return item.extension is not None or Level.FUNCTION not in registry.passes[item.name]


def describe(stages: Sequence[Stage], indent: str = "") -> Iterator[str]:
    """One line for each stage, with its reason."""
    for stage in stages:
        if isinstance(stage, Step):
            yield f"{indent}{stage.text}: {stage.reason}"
        elif isinstance(stage, Point):
            yield f"{indent}[{stage.name}]: {POINTS[stage.name].description}"
        else:
            yield f"{indent}{stage.text}(...): {stage.reason}"
            yield from describe(stage.stages, indent + "    ")
