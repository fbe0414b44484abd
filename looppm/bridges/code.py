"""The plain records in which a bridge and looppm exchange code, in both directions.

Opcodes and types are always the bridge's own. A variable or label is any hashable object on the
way in, and a string on the way back.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any


class Effect(Enum):
    """What an operation may do, if it has no neutral meaning.

    - `PURE`: only compute its results, on any operands.
    - `TRAPS`: the same, or trap.
    - `READS`: read memory, or trap.
    - `OUTPUT`: be observed, as printing is, or end the program; but touch no memory.
    - `ALLOCATES`: yield a pointer to new memory, or trap.
    - `ANY`: anything at all.
    - `UNIQUE`: anything, and it must not be copied.
    """

    PURE = auto()
    TRAPS = auto()
    READS = auto()
    OUTPUT = auto()
    ALLOCATES = auto()
    ANY = auto()
    UNIQUE = auto()


@dataclass(frozen=True)
class Constant:
    """An operand that is no variable: a number, or anything else that never changes.

    A `value` that is not a number of its `type`, such as a global's address, comes back as it is.
    """

    value: Any
    type: Any


@dataclass
class Operation:
    """One instruction.

    `operands` are variables and `Constant`s, and `results` gives the type of each variable that it
    assigns. `targets` are labels: those it may go to or, for a phi, those its operands come from.
    `arguments` has the operands for the parameters of each target. `callee` names what a call
    calls. `payload` is whatever else you need to make the instruction again; it is None on one that
    a pass made. With an `effect`, the operation is opaque whatever its opcode.
    """

    opcode: Hashable
    operands: Sequence[Any] = ()
    results: Mapping[Any, Any] = field(default_factory=dict)
    targets: Sequence[Any] = ()
    arguments: Sequence[Sequence[Any]] = ()
    callee: str = ""
    payload: Any = None
    effect: Effect | None = None


@dataclass
class Block:
    """Straight-line code: your instructions on the way in, and `Operation`s on the way back.

    `parameters` gives the type of each variable that the branches to it assign.
    """

    label: Any
    instructions: Iterable[Any]
    parameters: Mapping[Any, Any] = field(default_factory=dict)


@dataclass
class Body:
    """A function: the type of each parameter, that of its result or None, and its blocks.

    Control starts at the first block. A function that is only declared has none.
    """

    parameters: Mapping[Any, Any]
    result: Any
    blocks: Sequence[Block]
