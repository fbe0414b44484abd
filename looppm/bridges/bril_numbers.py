"""Bril's numbers that JSON cannot carry.

JSON has no infinity and no NaN. And `brili` reads every number as a double, so it rounds most
integers beyond 2^53, which other interpreters take exactly. If folding yields such a number, it is
computed from two that all read alike. An integer that the program itself has is left as it is.
"""

import math
from dataclasses import dataclass
from typing import Any

from looppm.bridges.text import Names

Json = dict[str, Any]


@dataclass(frozen=True)
class _Disputed:
    """An integer on whose value interpreters differ. To the passes it is no number."""

    literal: int

    def __repr__(self) -> str:
        return str(self.literal)


def read_literal(constant: Json) -> Any:
    """The value of a `const` instruction."""
    value = constant["value"]
    if constant["type"] != "int":
        return value
    integer = math.floor(value)  # It may be written 12.0, or 1e3.
    return integer if _is_exact(integer) else _Disputed(integer)


def with_exact_literals(function: Json) -> Json:
    """`function`, with only constants that come through JSON unchanged."""
    names = Names(".")
    for each in (*function["args"], *function["instrs"]):
        for name in (each.get("name", ""), each.get("dest", ""), *each.get("args", ())):
            names.fresh(name)
    code = [part for each in function["instrs"] for part in _exactly(each, names)]
    return {**function, "instrs": code}


def _is_exact(integer: int) -> bool:
    return -(2**63) <= integer < 2**63 and float(integer) == integer


def _exactly(instruction: Json, names: Names) -> list[Json]:
    value = instruction["value"] if instruction.get("op") == "const" else None
    if isinstance(value, _Disputed):
        return [{**instruction, "value": value.literal}]
    if isinstance(value, float) and not math.isfinite(value):
        opcode, first, second = "fdiv", 0.0 if math.isnan(value) else math.copysign(1, value), 0.0
    elif isinstance(value, int) and instruction["type"] == "int" and not _is_exact(value):
        opcode, first, second = "add", value - value % 2**32, value % 2**32
    else:
        return [instruction]
    whole, part = instruction["dest"], names.fresh("part")
    return [
        {**instruction, "value": first},
        {**instruction, "dest": part, "value": second},
        {"op": opcode, "dest": whole, "type": instruction["type"], "args": [whole, part]},
    ]
