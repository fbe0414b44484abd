"""A function as the machine runs it.

A *frame* is a list with a slot for each value; the first two hold the machine and the result. A
*step* is a closure that does one instruction to a frame. A *segment* is a run of steps up to a call
or a terminator, and its last step returns what comes next.

Invariant: nothing here refers to an instruction, so it stays as it is while passes edit the IR.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from looppm import ir
from looppm.interpreter.encoding import Codec
from looppm.interpreter.promises import NO_PROMISE, AliasClaim, Promise, promised_by
from looppm.ir.attributes import NO_ATTRIBUTES
from looppm.ir.library import LibraryFunction

Frame = list[Any]
Step = Callable[[Frame], Any]
MACHINE, RESULT = 0, 1


class Site(NamedTuple):
    """The instruction that a step came from."""

    text: str
    name: str
    type: ir.Type
    slot: int


class Access(NamedTuple):
    """What is fixed about one load or store."""

    codec: Codec
    alignment: int = 1
    place: str = ""
    is_volatile: bool = False
    is_invariant: bool = False
    promise: Promise = NO_PROMISE
    claim: AliasClaim | None = None


class Call(NamedTuple):
    """What is fixed about one call, or about an operation that is treated as one."""

    place: str
    type: ir.Type
    argument_types: Sequence[ir.Type]
    attributes: ir.Attributes
    argument_attributes: Sequence[ir.Attributes]
    result_attributes: ir.Attributes = NO_ATTRIBUTES
    promise: Promise = NO_PROMISE
    claim: AliasClaim | None = None
    has_handler: bool = False


@dataclass(eq=False, slots=True)
class Segment:
    """Steps that run one after another."""

    steps: list[Step] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    cost: int = 0
    resume: Any = None
    """If it ends in a call: the function of the frame and the result that gives what follows."""
    handler: Step | None = None
    """Where to go instead if that call unwinds."""


class BlockCode(NamedTuple):
    """One block: its name, its instructions as text, and where it starts."""

    name: str
    lines: tuple[str, ...]
    start: Segment


@dataclass(eq=False)
class Routine:
    """A translated function. One that is only declared has no blocks."""

    name: str
    signature: ir.FunctionType
    attributes: ir.Attributes = NO_ATTRIBUTES
    result_attributes: ir.Attributes = NO_ATTRIBUTES
    parameter_attributes: Sequence[ir.Attributes] = ()
    parameter_names: Sequence[str] = ()
    is_interposable: bool = False
    linkage: ir.Linkage = ir.Linkage.EXTERNAL
    library: LibraryFunction | None = None
    """What the C library has under this name and type."""
    must_progress: bool = False
    """Whether it has promised of any loop that this ends, or has effects."""
    blocks: list[BlockCode] = field(default_factory=list)
    frame: Frame = field(default_factory=list)
    """A new frame, with the numbers in place. The arguments follow the result."""
    linked: dict[int, ir.Constant] = field(default_factory=dict)
    """The slots of the other constants, which each machine evaluates for itself."""
    numbers: dict[ir.Constant, None] = field(default_factory=dict)
    """The integers and floats that it mentions."""
    thresholds: dict[int, None] = field(default_factory=dict)
    """Those integers with which it compares something, as signed numbers."""
    references: dict[str, None] = field(default_factory=dict)
    """The names of the globals that it mentions."""
    annotations: list[Hashable] = field(default_factory=list)
    """The promises of its instructions, which their text shows only by number."""

    def __post_init__(self) -> None:
        self.promises = [promised_by(each) for each in self.parameter_attributes]
        self.result_promise = promised_by(self.result_attributes)

    @property
    def heading(self) -> tuple[object, ...]:
        """All its attributes."""
        return self.attributes, self.result_attributes, self.parameter_attributes

    @property
    def size(self) -> int:
        """How many instructions it has."""
        return sum(len(block.lines) for block in self.blocks)


class Invocation(NamedTuple):
    """What a step returns to have a function with a body called."""

    routine: Routine
    arguments: list[Any]
