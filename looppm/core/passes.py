"""Passes: what a manager runs, and how a user's function or class becomes one.

A module or function pass takes `(unit, analyses)`. A loop or loop-nest pass takes
`(unit, analyses, standard, updater)`. Each returns the analyses it preserved.
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

from looppm.core.errors import PipelineError, did_you_mean
from looppm.core.level import Level
from looppm.core.options import REQUIRED, Option, options_of, spell_options
from looppm.core.pickling import picklable, stand_in_for, unpickled
from looppm.core.preserved import PreservedAnalyses

PassClass = TypeVar("PassClass", bound=type)


class Pass:
    """Anything that a pass manager can hold. `str` gives it as `-passes=` text."""

    name: str
    """What pipelines call it."""
    level: Level
    """The kind of unit that it runs on."""
    run: Callable[..., PreservedAnalyses]
    """Does the work on one unit, and returns what it preserved."""
    class_name: str = ""
    """What `-debug-pass-manager` calls it, if not `name`."""
    is_required: bool = False
    """A required pass runs even where optnone or a listener would skip it."""
    is_container: bool = False
    """A manager or adaptor does no work of its own, so most reports leave it out."""
    takes_nest: bool = False
    """A loop-nest pass runs on top-level loops only, and receives a `LoopNest`."""
    needs: tuple[type, ...] = ()
    """The host protocols that it uses."""
    is_dispensable: bool = False
    """On a host that lacks them, it is left out with a remark instead of refused."""
    passes: Sequence[Pass] = ()
    """The passes directly inside a container."""

    def walk(self) -> Iterator[Pass]:
        """This pass and all those inside it, in pipeline order."""
        yield self
        for inner in self.passes:
            yield from inner.walk()

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<{self.level} pass {self}>"


@dataclasses.dataclass(eq=False, repr=False)
class DefinedPass(Pass):
    """What the decorators make of a function, a class with `run`, or an instance of one."""

    name: str
    level: Level
    definition: Any
    class_name: str = ""
    is_required: bool = False
    takes_nest: bool = False
    needs: tuple[type, ...] = ()
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    is_instance: bool = False

    def __post_init__(self) -> None:
        self.__doc__ = self.definition.__doc__

    @functools.cached_property
    def options(self) -> list[Option]:
        """The settings that it accepts, each with a `name` and a `default`."""
        return options_of(type(self.definition) if self.is_instance else self.definition)

    @functools.cached_property
    def run(self) -> Callable[..., PreservedAnalyses]:  # type: ignore[override]
        """The work itself, with the options filled in."""
        run: Callable[..., PreservedAnalyses] = self.definition
        if self.is_instance:
            run = self.definition.run
        elif isinstance(self.definition, type):
            run = self.definition(**self.settings).run
        elif self.settings:
            run = functools.partial(run, **self.settings)
        return run

    def __call__(self, *arguments: Any, **settings: Any) -> PreservedAnalyses:
        """Call the decorated function, as if it were not decorated."""
        return self.run(*arguments, **settings)

    def with_options(self, **settings: Any) -> DefinedPass:
        """A copy of this pass with some options set."""
        known = [option.identifier for option in self.options]
        for option in self.options:
            option.check(settings.get(option.identifier))
        for name in settings:
            if name not in known:
                hint = did_you_mean(name, known)
                raise PipelineError(f"{self.name} has no option '{name}'{hint}")
        if self.is_instance:
            instance = self.definition
            if settings:
                instance = dataclasses.replace(instance, **settings)
            return dataclasses.replace(self, definition=instance)
        configured = dataclasses.replace(self, settings={**self.settings, **settings})
        for option in self.options:
            if option.default is REQUIRED and option.identifier not in configured.settings:
                raise PipelineError(f"a value is needed, as in {self.name}<{option.name}=VALUE>")
        return configured

    @functools.cached_property
    def _stand_in(self) -> Callable[..., PreservedAnalyses]:
        return stand_in_for(self.definition)

    def __getstate__(self) -> dict[str, Any]:
        derived = ("run", "options", "_stand_in")
        state = {name: value for name, value in vars(self).items() if name not in derived}
        return state | {"definition": picklable(self.definition)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, definition=unpickled(state["definition"]))

    def __copy__(self) -> DefinedPass:
        # A copy shares the instance of a class, and needs no stand-in.
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __str__(self) -> str:
        values = self.settings
        if self.is_instance:
            values = {o.identifier: getattr(self.definition, o.identifier) for o in self.options}
        return self.name + spell_options(values, self.options)


class _Definer:
    """The decorator that `@loop_pass("name")` and its kin return."""

    def __init__(self, define: Callable[[Any], DefinedPass]) -> None:
        self._define = define

    @overload
    def __call__(self, definition: PassClass) -> PassClass: ...
    @overload
    def __call__(self, definition: Callable[..., PreservedAnalyses]) -> DefinedPass: ...
    def __call__(self, definition: Any) -> Any:
        if not isinstance(definition, type):
            return self._define(definition)
        # A class stays a class, so that it can be instantiated and subclassed as usual.
        setattr(definition, _DEFINITION, self._define(definition))
        return definition


class PassDecorator:
    """Makes the passes of one level: `loop_pass` is `PassDecorator(Level.LOOP)`.

    `required`, `needs` and `class_name` set `is_required`, `needs` and `class_name` of the `Pass`.
    """

    def __init__(self, level: Level, *, takes_nest: bool = False) -> None:
        self._level = level
        self._takes_nest = takes_nest

    def __call__(
        self, name: str, *, required: bool = False, needs: Sequence[type] = (), class_name: str = ""
    ) -> _Definer:
        if not isinstance(name, str):
            kind = "loop_nest" if self._takes_nest else self._level
            raise TypeError(f'a pass needs a name: write @{kind}_pass("name")')
        return _Definer(
            lambda definition: DefinedPass(
                name,
                self._level,
                definition,
                class_name,
                required,
                self._takes_nest,
                tuple(needs),
                is_instance=not callable(definition),
            )
        )


module_pass = PassDecorator(Level.MODULE)
"""Turn `run(module, analyses)`, or a class with such a method, into a pass."""

cgscc_pass = PassDecorator(Level.CGSCC)
"""Turn `run(component, analyses, graph, updater)`, or a class with such a method, into a pass."""

function_pass = PassDecorator(Level.FUNCTION)
"""Turn `run(function, analyses)`, or a class with such a method, into a pass."""

loop_pass = PassDecorator(Level.LOOP)
"""Turn `run(loop, analyses, standard, updater)`, or a class with such a method, into a pass."""

loop_nest_pass = PassDecorator(Level.LOOP, takes_nest=True)
"""Turn `run(nest, analyses, standard, updater)`, or a class with such a method, into a pass."""

_DEFINITION = "__looppm_pass__"


def is_declared_pass(candidate: Any) -> bool:
    """Whether `candidate` is a decorated function or class, or another pass with a name."""
    if isinstance(candidate, type):
        return _DEFINITION in vars(candidate)
    return isinstance(candidate, Pass) and not candidate.is_container


def as_pass(source: Any, level: Level | None = None) -> Pass:
    """`source` as a `Pass`. An undecorated one takes `level`, or the level its signature shows."""
    if isinstance(source, Pass):
        return source
    if isinstance(source, list | tuple):
        raise PipelineError("a list is not a pass; unpack it, as in LoopPassManager(*passes)")
    owner = source if isinstance(source, type) else type(source)
    is_instance = owner is not source and hasattr(owner, "run")
    defined: DefinedPass | None = getattr(owner, _DEFINITION, None)
    if defined is not None:
        return dataclasses.replace(defined, definition=source, is_instance=is_instance)
    run = source.run if hasattr(owner, "run") else source
    if not callable(run) or (run is source and owner is source):
        raise PipelineError(
            f"{source!r} is not a pass; give a decorated function or an object with a run method"
        )
    name = getattr(source, "name", None)
    if not isinstance(name, str):
        name = getattr(source, "__name__", owner.__name__)
    return DefinedPass(name, level or _level_shown_by(run), source, is_instance=is_instance)


def _level_shown_by(run: Callable[..., Any]) -> Level:
    parameters = inspect.signature(run).parameters.values()
    names = [p.name for p in parameters if p.kind is not p.KEYWORD_ONLY and p.name != "self"]
    if len(names) == 4:
        return Level.CGSCC if names[0] == "component" else Level.LOOP
    for level in (Level.MODULE, Level.FUNCTION):
        if names[:1] == [level.name]:
            return level
    raise PipelineError(
        f"cannot tell what {run!r} runs on; "
        "decorate it with module_pass, function_pass or loop_pass"
    )
