"""Pass options: keyword-only arguments or dataclass fields, written `name<k=v;flag;no-flag>`.

The type `Annotated[int, range(1, 65)]` limits an integer.
"""

from __future__ import annotations

import dataclasses
import inspect
import sys
import types
import typing
from collections.abc import Mapping
from typing import Any

from looppm.core.errors import PipelineError, did_you_mean

REQUIRED = inspect.Parameter.empty


@dataclasses.dataclass(frozen=True)
class Option:
    """One setting of a pass."""

    identifier: str
    type: Any
    default: Any
    allowed: range | None = None

    @property
    def name(self) -> str:
        """How a pipeline spells it."""
        return self.identifier.replace("_", "-")

    @property
    def usage(self) -> str:
        """How to write it, and its default."""
        if self.type is bool:
            form = f"[no-]{self.name}"
        else:
            placeholder = getattr(self.type, "__name__", "value").upper()
            form = f"{self.name}={'|'.join(self._choices() or [placeholder])}"
        if self.default is REQUIRED:
            return f"{form}, required"
        return form if self.default is None else f"{form}, by default {self.spell(self.default)}"

    def parse(self, text: str) -> Any:
        """The value that `text` stands for."""
        choices = self._choices()
        if choices is not None:
            if text not in choices:
                raise PipelineError(f"'{self.name}' is one of {', '.join(choices)}, not '{text}'")
            return choices[text]
        if self.type not in (int, float, str):
            raise PipelineError(f"'{self.name}' cannot be written as text; set it from Python")
        try:
            return self.type(text)
        except ValueError:
            wanted = "an integer" if self.type is int else "a number"
            raise PipelineError(f"'{self.name}' takes {wanted}, not '{text}'") from None

    def check(self, value: Any) -> None:
        """Refuse a number that is out of range."""
        if self.allowed is not None and value is not None and not _is_in(value, self.allowed):
            least, most = self.allowed[0], self.allowed[-1]
            raise PipelineError(
                f"'{self.name}' is an integer from {least} to {most}, not {value!r}"
            )

    def spell(self, value: Any) -> str:
        """The text that sets this option to `value`."""
        if isinstance(value, bool):
            return self.name if value else f"no-{self.name}"
        spellings = {choice: text for text, choice in (self._choices() or {}).items()}
        return f"{self.name}={spellings[value] if spellings else value}"

    def _choices(self) -> dict[str, Any] | None:
        if self.type is bool:
            return {"true": True, "false": False}
        if typing.get_origin(self.type) is typing.Literal:
            return {str(choice): choice for choice in typing.get_args(self.type)}
        members = getattr(self.type, "__members__", None)
        return members and {name.lower().replace("_", "-"): members[name] for name in members}


def options_of(definition: Any) -> list[Option]:
    """The options of a pass function, or of a pass class if it is a dataclass."""
    is_class = isinstance(definition, type)
    if is_class and not dataclasses.is_dataclass(definition):
        return []
    return [
        _option(parameter, definition)
        for parameter in inspect.signature(definition).parameters.values()
        if is_class or parameter.kind is parameter.KEYWORD_ONLY
    ]


def parse_options(text: str, options: list[Option]) -> dict[str, Any]:
    """Read the text between a pass's angle brackets into keyword arguments."""
    by_name = {option.name: option for option in options}
    values = {}
    for setting in filter(None, map(str.strip, text.split(";"))):
        name, equals, value = map(str.strip, setting.partition("="))
        name = name.replace("_", "-")
        is_negated = name not in by_name and name.startswith("no-") and not equals
        option = by_name.get(name.removeprefix("no-") if is_negated else name)
        if option is None:
            hint = did_you_mean(name, by_name) or f"; it has {', '.join(by_name) or 'none'}"
            raise PipelineError(f"there is no option '{name}'{hint}")
        if not equals and option.type is not bool:
            raise PipelineError(f"'{option.name}' needs a value, as in {option.name}=VALUE")
        values[option.identifier] = option.parse(value) if equals else not is_negated
        option.check(values[option.identifier])
    return values


def spell_options(values: Mapping[str, Any], options: list[Option]) -> str:
    """`<...>` with every option that text can set, defaults included, or nothing."""
    settings = [
        option.spell(value)
        for option in options
        if (value := values.get(option.identifier, option.default)) is not None
        and value is not REQUIRED
        and (option.type in (int, float, str) or option._choices())
    ]
    return f"<{';'.join(settings)}>" if settings else ""


def _is_in(value: Any, allowed: range) -> bool:
    # A range would compare anything but an integer with each of its members in turn.
    return hasattr(value, "__index__") and value.__index__() in allowed


def _option(parameter: inspect.Parameter, definition: Any) -> Option:
    type, allowed = _type_of(parameter, definition), None
    if typing.get_origin(type) is typing.Annotated:
        type, *notes = typing.get_args(type)
        allowed = next((note for note in notes if isinstance(note, range)), None)
    if typing.get_origin(type) in (typing.Union, types.UnionType):
        type = next(member for member in typing.get_args(type) if member is not types.NoneType)
    return Option(parameter.name, type, _default_of(parameter, definition), allowed)


def _default_of(parameter: inspect.Parameter, definition: Any) -> Any:
    for field in dataclasses.fields(definition) if isinstance(definition, type) else ():
        if field.name == parameter.name and callable(field.default_factory):
            return field.default_factory()
    return parameter.default


def _type_of(parameter: inspect.Parameter, definition: Any) -> Any:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        return str if parameter.default in (REQUIRED, None) else type(parameter.default)
    # Resolve this annotation alone: the others may name types imported only for checking.
    holder = types.SimpleNamespace(__annotations__={"option": annotation})
    module = sys.modules.get(definition.__module__)
    names = getattr(definition, "__globals__", vars(module) if module else {})
    return typing.get_type_hints(holder, names, include_extras=True)["option"]
