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
from looppm.interpreter.encoding import rounding, width_of
from looppm.interpreter.values import (
    NULL,
    Ending,
    Pointer,
    Stop,
    Unknown,
    known,
    undefined,
    unsupported,
)

if TYPE_CHECKING:
    from looppm.interpreter.machine import Machine

_CONVERSION = re.compile(r"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t|)(.?)", re.DOTALL)
_WIDTHS = {"hh": 8, "h": 16, "": 32}
_BYTES_AS_TEXT = "latin-1"
_KINDS = {ir.IntegerType: "i", ir.FloatType: "f", ir.PointerType: "p", type(ir.VOID): "v"}
_OF_TWO_FLOATS = ("pow", "atan2", "fmin", "fmax", "fmod", "copysign")
COMPARISONS = ("strcmp", "strncmp", "memcmp", "bcmp")


def is_modeled(name: str, call: Call) -> bool:
    """Whether the library has a function `name` that takes and gives what `call` does."""
    if name not in _FUNCTIONS and not _mathematical(name):
        return False
    result, *arguments = (_KINDS.get(type(e), "?") for e in (call.type, *call.argument_types))
    shape = f"{result}:{''.join(arguments)}"
    if _mathematical(name):
        return shape == ("f:ff" if name.removesuffix("f") in _OF_TWO_FLOATS else "f:f")
    return re.fullmatch(_FUNCTIONS[name][0], shape) is not None


def call_library(machine: Machine, name: str, call: Call, arguments: list[Any]) -> Any:
    """Do what the C function `name` does."""
    if not is_modeled(name, call):
        raise unsupported(f"{name}, which has no body")
    if compute := _mathematical(name):
        if unknown := next((each for each in arguments if isinstance(each, Unknown)), None):
            return unknown
        result = rounding(call.type)(compute(*arguments))
        return machine.approximate(result, call.place) if math.isnan(result) else result
    arguments = [known(each, f"a call of {name} with") for each in arguments]
    if name.endswith("abs"):
        arguments = [signed(arguments[0], width_of(call.argument_types[0], machine.layout))]
    result = _FUNCTIONS[name][1](machine, *arguments)
    return result % (1 << call.type.width) if isinstance(call.type, ir.IntegerType) else result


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


def _mathematical(name: str) -> Callable[..., float] | None:
    if name.startswith(("minimum", "maximum", "minnum", "maxnum")):  # Only LLVM has these.
        return None
    return MATHEMATICS.get(name) or MATHEMATICS.get(name.removesuffix("f"))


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


def _compare_strings(machine: Machine, a: Pointer, b: Pointer, limit: int = 1 << 64) -> int:
    triples = zip(range(limit), _bytes_from(machine, a), _bytes_from(machine, b), strict=False)
    return next((x - y for _, x, y in triples if x != y or not x), 0)


def _find_character(machine: Machine, text: Pointer, character: int) -> Pointer:
    data, wanted = enumerate(_bytes_from(machine, text), text.offset), character & 0xFF
    offset, byte = next((offset, byte) for offset, byte in data if byte in (wanted, 0))
    return Pointer(text.target, offset) if byte == wanted else NULL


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
        if letter == "a" and digits is None:
            return (shape + "s") % re.sub(r"\.?0*p", "p", take(float).hex()).replace("0xp", "0x0p")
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


_FUNCTIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    "printf": ("[iv]:p.*", lambda machine, *values: _print(machine, _format(machine, *values))),
    "puts": ("[iv]:p", lambda machine, text: _print(machine, _string(machine, text) + "\n")),
    "putchar": ("[iv]:i", _put_character),
    **dict.fromkeys(("abs", "labs", "llabs"), ("i:i", lambda machine, number: abs(number))),
    "malloc": ("p:i", lambda machine, size: machine.allocate(size)),
    "calloc": ("p:ii", _allocate_zeros),
    "realloc": ("p:pi", _reallocate),
    "free": ("v:p", lambda machine, pointer: None if pointer == NULL else machine.free(pointer)),
    **dict.fromkeys(("memcpy", "memmove"), ("[pv]:ppi", _copy)),
    "memset": ("[pv]:pii", _set),
    **dict.fromkeys(("memcmp", "bcmp"), ("i:ppi", _compare_bytes)),
    "strlen": ("i:p", lambda machine, text: len(_string(machine, text))),
    "strcmp": ("i:pp", _compare_strings),
    "strncmp": ("i:ppi", _compare_strings),
    "strchr": ("p:pi", _find_character),
    "strcpy": ("[pv]:pp", lambda m, to, text: _copy(m, to, text, len(_string(m, text)) + 1)),
    "exit": (".:i", _exit),
    "abort": (".:", _abort),
}
"""Each function, after a pattern for the `_KINDS` of its result and its arguments."""
