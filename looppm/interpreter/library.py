"""A small C library, enough for programs that compute and print."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

from looppm import ir
from looppm.fold import floats
from looppm.fold.integers import signed
from looppm.interpreter.code import Call
from looppm.interpreter.encoding import rounding
from looppm.interpreter.values import NULL, Ending, Pointer, Stop, known, undefined, unsupported

if TYPE_CHECKING:
    from looppm.interpreter.machine import Machine

_CONVERSION = re.compile(r"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t|)(.?)", re.DOTALL)
_WIDTHS = {"hh": 8, "h": 16, "": 32}
_BYTES_AS_TEXT = "latin-1"


def call_library(machine: Machine, name: str, call: Call, arguments: list[Any]) -> Any:
    """Do what the C function `name` does."""
    arguments = [known(each, f"a call of {name} with") for each in arguments]
    stem = name if name in MATHEMATICS else name.removesuffix("f")
    if stem in MATHEMATICS and isinstance(call.type, ir.FloatType):
        return rounding(call.type)(MATHEMATICS[stem](*arguments))
    if name in ("abs", "labs", "llabs") and isinstance(call.type, ir.IntegerType):
        return abs(signed(arguments[0], call.type.width))
    if name not in _FUNCTIONS:
        raise unsupported(f"{name}, which has no body")
    arity, function = _FUNCTIONS[name]
    if len(arguments) < arity:
        raise undefined(f"a call of {name} with too few arguments")
    result = function(machine, *(arguments if "printf" in name else arguments[:arity]))
    return (
        (result or 0) % (1 << call.type.width) if isinstance(call.type, ir.IntegerType) else result
    )


# Mathematics


def _total(name: str) -> Callable[..., float]:
    """A function of the folder's, with the answers of IEEE 754 where that gives none."""

    def compute(*numbers: float) -> float:
        if (result := floats.FUNCTIONS[name](*numbers)) is not None:
            return result
        first, last = numbers[0], numbers[-1]
        if name == "pow" and (first >= 0 or last.is_integer()):
            return math.copysign(math.inf, first) if last % 2 == 1 else math.inf
        if name.startswith("log") and first == 0:
            return -math.inf
        return math.inf if name.startswith("exp") else math.nan

    return compute


def _round(number: float) -> float:
    fraction, whole = math.modf(number)
    return whole + math.copysign(1, number) if abs(fraction) >= 0.5 else whole


MATHEMATICS: dict[str, Callable[..., float]] = {
    **{name: _total(name) for name in floats.FUNCTIONS},
    **dict.fromkeys(("rint", "nearbyint"), _total("roundeven")),
    "fmin": _total("minimumnum"),
    "fmax": _total("maximumnum"),
    "fmod": floats.OPERATIONS["frem"],
    "copysign": math.copysign,
    "round": _round,
}
"""The functions on floats, by their names for `double`."""


# Memory and strings


def _bytes_from(machine: Machine, pointer: Pointer) -> Iterator[int]:
    for offset in count(pointer.offset):
        machine.spend(1)
        (cell,) = machine.read_cells(Pointer(pointer.target, offset), 1)
        yield cell if isinstance(known(cell, "a string with"), int) else cell.bits


def _string(machine: Machine, pointer: Pointer, limit: int | None = None) -> str:
    data, text = _bytes_from(machine, pointer), ""
    while len(text) != limit and (byte := next(data)):
        text += chr(byte)
    return text


def _compare_strings(machine: Machine, a: Pointer, b: Pointer) -> int:
    pairs = zip(_bytes_from(machine, a), _bytes_from(machine, b), strict=True)
    return next(x - y for x, y in pairs if x != y or not x)


def _compare_bytes(machine: Machine, a: Pointer, b: Pointer, length: int) -> int:
    triples = zip(range(length), _bytes_from(machine, a), _bytes_from(machine, b), strict=False)
    return next((x - y for _, x, y in triples if x != y), 0)


def _copy(machine: Machine, destination: Pointer, source: Pointer, length: int) -> Pointer:
    machine.spend(length // 8)
    machine.write_cells(destination, machine.read_cells(source, length))
    return destination


def _set(machine: Machine, destination: Pointer, byte: int, length: int) -> Pointer:
    machine.spend(length // 8)
    machine.write_cells(destination, [byte & 0xFF] * length)
    return destination


def _allocate_zeros(machine: Machine, count: int, size: int) -> Pointer:
    pointer = machine.allocate(count * size)
    pointer.target.blank = 0
    return pointer


def _reallocate(machine: Machine, old: Pointer, size: int) -> Pointer:
    new = machine.allocate(size)
    if old != NULL:
        _copy(machine, new, old, min(size, old.target.high))
        machine.free(old)
    return new


# Output


def _print(machine: Machine, text: str) -> int:
    machine.print(text.encode(_BYTES_AS_TEXT))
    return len(text)


def _put_character(machine: Machine, character: int) -> int:
    _print(machine, chr(character & 0xFF))
    return character & 0xFF


def _format(machine: Machine, template: Pointer, *values: Any) -> str:
    remaining = list(reversed(values))

    def take(kind: type) -> Any:
        if not remaining or not isinstance(remaining[-1], kind):
            raise undefined("the arguments of printf do not suit its format")
        return remaining.pop()

    def convert(match: re.Match[str]) -> str:
        flags, width, precision, size, letter = match.groups()
        width = str(signed(take(int), 32)) if width == "*" else width
        precision = str(signed(take(int), 32)) if precision == "*" else precision
        digits = None if precision is None or precision[:1] == "-" else int(precision or 0)
        machine.spend((abs(int(width or 0)) + (digits or 0)) // 8)
        shape = f"%{flags}{width}" + ("" if digits is None else f".{digits}")
        if letter and letter in "diuxXo":
            bits = _WIDTHS.get(size, 64)
            number = take(int) % (1 << bits)
            return (shape + letter) % (signed(number, bits) if letter in "di" else number)
        if letter and letter in "eEfFgG":
            return str((shape + letter) % take(float))
        if letter == "s":
            return (shape + "s") % _string(machine, take(Pointer), digits)
        if letter not in ("c", "%"):
            raise unsupported(f"printf's {match[0]}")
        return "%" if letter == "%" else (shape + "s") % chr(take(int) & 0xFF)

    return _CONVERSION.sub(convert, _string(machine, template))


def _exit(machine: Machine, status: int) -> None:
    raise Stop(Ending.EXITED, "a call of exit", signed(status, 32))


def _abort(machine: Machine) -> None:
    raise Stop(Ending.TRAPPED, "a call of abort")


_FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "printf": (1, lambda machine, *values: _print(machine, _format(machine, *values))),
    "puts": (1, lambda machine, text: _print(machine, _string(machine, text) + "\n")),
    "putchar": (1, _put_character),
    "malloc": (1, lambda machine, size: machine.allocate(size)),
    "calloc": (2, _allocate_zeros),
    "realloc": (2, _reallocate),
    "free": (1, lambda machine, pointer: None if pointer == NULL else machine.free(pointer)),
    **dict.fromkeys(("memcpy", "memmove"), (3, _copy)),
    "memset": (3, _set),
    **dict.fromkeys(("memcmp", "bcmp"), (3, _compare_bytes)),
    "strlen": (1, lambda machine, text: len(_string(machine, text))),
    "strcmp": (2, _compare_strings),
    "strcpy": (2, lambda m, to, text: _copy(m, to, text, len(_string(m, text)) + 1)),
    "exit": (1, _exit),
    "abort": (0, _abort),
}
"""Each function with the number of its parameters."""
