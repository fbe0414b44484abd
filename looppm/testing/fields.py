"""Reading JSON-like data that a person wrote, so that every complaint can say where it applies."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from looppm.core.errors import InputError, did_you_mean

_LONGEST_QUOTATION = 60


@dataclass(frozen=True)
class Field:
    """A value, and the path that leads to it, such as `passes[0].level`."""

    value: Any
    path: str = ""

    def error(self, message: str) -> InputError:
        """An error about this field."""
        return InputError(f"{self.path or 'scenario'}: {message}")

    def expected(self, wanted: str, hint: str = "") -> InputError:
        """An error that sets what is here against what should be."""
        return self.error(f"expected {wanted}, found {_describe(self.value)}{hint}")

    # Single values

    def flag(self) -> bool:
        """This field as a truth value."""
        if not isinstance(self.value, bool):
            raise self.expected("true or false")
        return self.value

    def text(self) -> str:
        """This field as a string."""
        if not isinstance(self.value, str):
            raise self.expected("a string")
        return self.value

    def name(self) -> str:
        """This field as one word."""
        value = self.value
        if not isinstance(value, str) or not value or " " in value or not value.isprintable():
            raise self.expected("a name without spaces")
        return value

    def choice(self, known: Collection[str], what: str) -> str:
        """This field as one of the `known` words, each of which is `what`."""
        word = self.text()
        if word not in known:
            listing = f"; write one of {', '.join(known)}" if known else "; there is none"
            raise self.expected(what, did_you_mean(word, known) or listing)
        return word

    # Lists

    def items(self) -> list[Field]:
        """This field as a list."""
        if not isinstance(self.value, list | tuple):
            raise self.expected("a list")
        return [Field(item, f"{self.path}[{index}]") for index, item in enumerate(self.value)]

    def head_and_rest(self) -> tuple[Field, list[Field]]:
        """This field as `[name, item...]`. With no items, the name may stand alone."""
        if isinstance(self.value, str):
            return self, []
        if not isinstance(self.value, list | tuple) or not self.value:
            raise self.expected("a name, or a list that starts with one")
        head, *rest = self.items()
        return head, rest

    # Objects

    def entries(self) -> list[tuple[Field, Field]]:
        """This field as pairs of a key and a value."""
        pairs = []
        for key, value in self._mapping().items():
            path = f"{self.path}[{_describe(key)}]"
            pairs.append((Field(key, path), Field(value, path)))
        return pairs

    def allow_only(self, *keys: str) -> None:
        """Refuse any other key, which would otherwise be ignored in silence."""
        for key in self._mapping():
            Field(key, self.path).choice(keys, "a field name")

    def get(self, key: str, default: Any) -> Field:
        """An optional member of this object."""
        return Field(self._mapping().get(key, default), f"{self.path}.{key}".removeprefix("."))

    def __getitem__(self, key: str) -> Field:
        if key not in self._mapping():
            raise self.error(f'the field "{key}" is missing; add it')
        return self.get(key, None)

    def _mapping(self) -> Mapping[Any, Any]:
        if not isinstance(self.value, Mapping):
            raise self.expected("an object")
        return self.value


def read_loop_trees(trees: list[Field]) -> dict[str, str | None]:
    """Each loop's parent, in preorder. A tree is `name` or `[name, tree...]`."""
    parents: dict[str, str | None] = {}
    stack: list[tuple[Field, str | None]] = [(tree, None) for tree in reversed(trees)]
    while stack:
        tree, parent = stack.pop()
        head, children = tree.head_and_rest()
        name = head.name()
        if name in parents:
            raise head.error(f"two loops are called {name}; rename one")
        parents[name] = parent
        stack += [(child, name) for child in reversed(children)]
    return parents


def _describe(value: Any) -> str:
    if isinstance(value, str):
        is_long = len(value) > _LONGEST_QUOTATION
        return json.dumps(value[:_LONGEST_QUOTATION] + "..." if is_long else value)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, int | float):
        return "a number"
    if isinstance(value, list | tuple):
        return "a list" if value else "an empty list"
    return "an object" if isinstance(value, Mapping) else f"a {type(value).__name__}"
