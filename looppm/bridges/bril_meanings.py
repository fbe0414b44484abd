"""Bril's opaque operations: their effects for the passes, their meanings for the interpreter."""

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from looppm.bridges.code import Effect
from looppm.interpreter import Ending, Machine, Pointer, Stop

EFFECTS = {"print": Effect.OUTPUT, "alloc": Effect.ALLOCATES, "int2char": Effect.TRAPS}
EFFECTS |= dict.fromkeys(("ceq", "clt", "cle", "cgt", "cge", "char2int"), Effect.PURE)
EFFECTS |= dict.fromkeys(("float2bits", "bits2float"), Effect.PURE)

_SURROGATES = range(0xD800, 0xE000)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, float):
        return "pointer" if isinstance(value, Pointer) else str(value)
    if not math.isfinite(value):
        return {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}[str(value)]
    if value and abs(math.log10(abs(value))) >= 10:
        return f"{value:.17e}"
    return f"{value:.17f}"


def _print(machine: Machine, *values: Any) -> None:
    machine.print(" ".join(map(_text, values)) + "\n")


def _allocate(machine: Machine, count: int) -> Pointer:
    if count <= 0:
        raise Stop(Ending.TRAPPED, f"an allocation of {count} elements")
    return machine.allocate(count)


def _free(machine: Machine, pointer: Pointer) -> None:
    machine.free(pointer)


def _character(machine: Machine, code: int) -> str:
    if not 0 <= code <= 0x10FFFF or code in _SURROGATES:
        raise Stop(Ending.TRAPPED, f"{code} is no character")
    return chr(code)


def _pure(compute: Callable[..., Any]) -> Callable[..., Any]:
    return lambda machine, *operands: compute(*operands)


MEANINGS: dict[str, Callable[..., Any]] = {
    "print": _print,
    "alloc": _allocate,
    "free": _free,
    "int2char": _character,
    "char2int": _pure(ord),
    "float2bits": _pure(lambda number: int.from_bytes(struct.pack(">d", number))),
    "bits2float": _pure(lambda bits: struct.unpack(">d", bits.to_bytes(8, signed=True))[0]),
    **{f"c{order}": _pure(getattr(operator, order)) for order in ("eq", "lt", "le", "gt", "ge")},
}
