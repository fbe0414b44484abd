"""Checking that some JSON has the shape of a Bril program. Unknown fields and opcodes may be there.

Labels and variables that do not exist are found later, by lifting.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import UNSET, Struct, UnsetType

from looppm.bridges import BrilBridge
from looppm.core.errors import InputError, did_you_mean, plural

_Type = str | dict[str, Any]
_S = TypeVar("_S")


class _Item(Struct):
    """An instruction or a label."""

    label: str | UnsetType = UNSET
    op: str | UnsetType = UNSET
    dest: str | UnsetType = UNSET
    type: _Type | UnsetType = UNSET
    args: list[str] = []
    funcs: list[str] = []
    labels: list[str] = []
    value: Any = None


class _Parameter(Struct):
    name: str
    type: _Type


class _Function(Struct):
    name: str
    instrs: list[Any]
    args: list[_Parameter] = []
    type: _Type | None = None


class _Program(Struct):
    functions: list[_Function]
    imports: list[Any] = []


class _Shape(NamedTuple):
    """How many of each an operation takes."""

    args: int
    labels: int = 0
    has_result: bool = True


_SHAPES = {
    **{op: _Shape(2) for type in ("int", "bool", "float") for op in BrilBridge.operations[type]},
    **dict.fromkeys(("ceq", "clt", "cle", "cgt", "cge", "ptradd"), _Shape(2)),
    **dict.fromkeys(("id", "not", "load", "alloc", "char2int", "int2char"), _Shape(1)),
    "const": _Shape(0),
    "jmp": _Shape(0, labels=1, has_result=False),
    "br": _Shape(1, labels=2, has_result=False),
    "store": _Shape(2, has_result=False),
    "free": _Shape(1, has_result=False),
}
_LITERALS = {"int": (int, float), "float": (int, float), "bool": (bool,), "char": (str,)}


def check_program(given: Any) -> None:
    """Raise an `InputError` that names the first place where `given` is no Bril program."""
    program = _converted(given, _Program, "this is no Bril program")
    _require_distinct([each.name for each in program.functions], "functions")
    names = {each.name for each in program.functions}
    for function in program.functions:
        _require_distinct([each.name for each in function.args], f"parameters of {function.name}")
        for index, fields in enumerate(function.instrs):
            place = f"function {function.name}, instrs[{index}]"
            item = _converted(fields, _Item, place)
            if fault := _fault(item) or (not program.imports and _unknown_callee(item, names)):
                raise InputError(f"{place}: {fault}: {json.dumps(fields):.200}")


def _converted(given: Any, shape: type[_S], place: str) -> _S:
    try:
        return msgspec.convert(given, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{place}: {error}") from None


def _require_distinct(names: list[str], kind: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {kind} are called {name}; rename all but one")


def _fault(item: _Item) -> str | None:
    if (item.op is UNSET) == (item.label is UNSET):
        return 'it needs either an "op" or a "label"'
    if item.label == "":
        return "the label is empty"
    if item.dest is not UNSET and item.type is UNSET:
        return 'it has a "dest" and no "type"'
    if isinstance(item.type, str) and item.type not in _LITERALS:
        meant = re.sub(r"\W", "", unicodedata.normalize("NFKD", item.type)).lower()
        if meant in _LITERALS:
            return f"the type is written {meant}"
    if item.op == "call" and len(item.funcs) != 1:
        return 'a call takes one name in "funcs"'
    return None if item.op is UNSET else _fault_in_shape(item, _SHAPES.get(item.op))


def _fault_in_shape(item: _Item, shape: _Shape | None) -> str | None:
    if shape is None:
        return None
    if (len(item.args), len(item.labels), item.dest is not UNSET) != shape:
        counts = f"{plural(shape.args, 'argument')}, {plural(shape.labels, 'label')}"
        return f'{item.op} takes {counts} and {"a" if shape.has_result else "no"} "dest"'
    if item.op == "const":
        fitting = _LITERALS.get(str(item.type), (int, float, bool, str))
        is_fraction = isinstance(item.value, float) and not item.value.is_integer()
        if type(item.value) not in fitting or (item.type == "int" and is_fraction):
            return f'it needs a "value" of type {item.type}'
    return None


def _unknown_callee(item: _Item, names: Collection[str]) -> str | None:
    if item.op != "call" or item.funcs[0] in names:
        return None
    return f"there is no function {item.funcs[0]}{did_you_mean(item.funcs[0], names)}"
