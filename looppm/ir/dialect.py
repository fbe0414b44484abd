"""The questions that passes ask of an IR, and that LLVM IR or any other dialect answers.

The base class answers for the neutral operations and gives the cautious answer for everything
else. A dialect overrides a method to know more. Each module has a dialect object of its own.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

from looppm.ir import opcodes
from looppm.ir.annotations import Annotations
from looppm.ir.block import Block
from looppm.ir.constants import IntegerConstant, OpaqueConstant
from looppm.ir.debug import DebugRecord
from looppm.ir.effects import PINNED, PURE, UNKNOWN, Effects
from looppm.ir.function import Function, Module
from looppm.ir.inlining import Inlining
from looppm.ir.instruction import Instruction
from looppm.ir.layout import DataLayout
from looppm.ir.pointers import PointerFacts
from looppm.ir.structure import Structure
from looppm.ir.symbols import Symbols
from looppm.ir.types import TOKEN, PointerType, Type
from looppm.ir.values import LocalValue, Value

_NEUTRAL_EFFECTS = {
    **dict.fromkeys(opcodes.COMPUTATIONS, PURE),
    **dict.fromkeys(opcodes.TERMINATORS | {"phi", "alloca"}, PINNED),
    **dict.fromkeys(opcodes.LIFETIME_MARKERS, Effects(writes=True, may_trap=True, is_pinned=True)),
    **dict.fromkeys(("store", "memset"), Effects(writes=True, may_trap=True)),
    **dict.fromkeys(("memcpy", "memmove"), Effects(reads=True, writes=True, may_trap=True)),
    "load": Effects(reads=True, may_trap=True),
    # It writes nothing that the program can name; claiming a write keeps it alive.
    "assume": Effects(writes=True, may_trap=True, is_pinned=True),
}
_USUAL_COSTS = {
    **dict.fromkeys(opcodes.LIFETIME_MARKERS | {"phi", "assume", "freeze", "bitcast"}, 0),
    **dict.fromkeys(("mul", "call"), 2),
    **dict.fromkeys(opcodes.DIVISIONS | {"fdiv", "frem"}, 4),
}
_DROPPABLE_FLAGS = opcodes.POISON_FLAGS | opcodes.FAST_MATH_FLAGS
_MAY_TRAP = Effects(may_trap=True)
_ORDERED_ACCESS = UNKNOWN._replace(may_throw=False, is_convergent=False)


class SsaCore(Protocol):
    """What a pass lists under `needs` if it works on the classes of `looppm.ir` directly."""

    def ssa_dialect(self, module: Module) -> Dialect:
        """The dialect of `module`."""


class Dialect(ABC):
    """What is particular to one IR, reached as `function.dialect`.

    The edits of `looppm.ir` call the `note_` methods, so no pass has to.
    """

    terminators: frozenset[str] = opcodes.TERMINATORS
    """The opcodes that end a block."""

    calls: frozenset[str] = frozenset({"call"})
    """The opcodes that call their first operand."""

    leaders: frozenset[str] = frozenset({"phi"})
    """The opcodes that ordinary code may not precede in a block."""

    layout: DataLayout = DataLayout()
    """The module's `DataLayout`."""

    has_poison = True
    """Whether an instruction can yield poison, which only `freeze` makes harmless."""

    can_load_uninitialized = True
    """Whether it is harmless to load memory that is yet to be written, and ignore the value."""

    is_tuned_later = False
    """Whether another optimizer, which knows the machine, takes the IR next, as a driver does."""

    # Meaning

    @cached_property
    def pointers(self) -> PointerFacts:
        """What it knows about pointers and the memory behind them."""
        return PointerFacts(self)

    @cached_property
    def structure(self) -> Structure:
        """What it demands of the shape of the CFG."""
        return Structure(self)

    @cached_property
    def annotations(self) -> Annotations:
        """How it stores attributes and metadata."""
        return Annotations()

    @cached_property
    def symbols(self) -> Symbols:
        """How it stores globals."""
        return Symbols()

    @cached_property
    def inlining(self) -> Inlining:
        """What it takes to replace a call by the code of its callee."""
        return Inlining()

    @cached_property
    def call_effects(self) -> dict[Value, Effects]:
        """By callee, what function-attrs has found, if the IR has no attributes to say that with.

        It is in no file or copy. A pass that makes a function do more must clear it.
        """
        return {}

    def effects(self, instruction: Instruction) -> Effects:
        """What `instruction` may do besides computing its result."""
        if instruction.opcode == "call":
            return self.call_effects.get(instruction.operands[0], UNKNOWN)
        effects = _NEUTRAL_EFFECTS.get(instruction.opcode, UNKNOWN)
        if effects is PURE:
            is_risky = instruction.opcode in opcodes.DIVISIONS and _may_trap(instruction)
            return _MAY_TRAP if is_risky else PURE
        flags = instruction.flags
        return _ORDERED_ACCESS if "volatile" in flags or "atomic" in flags else effects

    def is_checked(self, instruction: Instruction) -> bool:
        """Whether all that it throws is a trap, which it would again on the same inputs."""
        return False

    def cost(self, opcode: str, type: Type) -> int | None:
        """How many simple instructions one such operation executes; None if no pass may make one.

        `type` is that of the result, or of what is compared, cast, stored or switched on. A
        comparison by unsigned order is asked about as "icmp.unsigned", and `eq` or `ne` as
        "icmp.equality". By default a division costs 4, a multiplication or call 2, what leaves no
        code 0, and the rest 1.
        """
        return _USUAL_COSTS.get(opcode, 1)

    def pointer_to(self, pointee: Type) -> PointerType:
        """The type of the address of a new function or stack slot."""
        return PointerType()

    def is_optnone(self, function: Function) -> bool:
        """Whether optional passes must leave `function` alone."""
        return False

    def size_level(self, function: Function) -> int:
        """How much small code matters in `function`: 0 by default, 1 as for -Os, 2 as for -Oz."""
        return 0

    def must_progress(self, function: Function) -> bool:
        """Whether a loop in `function` that never ends and does nothing is undefined behavior."""
        return False

    def never_returns(self, call: Instruction) -> bool:
        """Whether control is certain not to reach the instruction after `call`."""
        return False

    def is_cold(self, call: Instruction) -> bool:
        """Whether the program says that `call` seldom runs."""
        return False

    def branch_weights(self, branch: Instruction) -> Sequence[int] | None:
        """How often the terminator `branch` goes to each of its `blocks`, if the IR says."""
        return None

    def is_well_defined(self, value: Value) -> bool:
        """Whether the IR itself promises that `value` is neither poison nor undef."""
        return not self.has_poison

    def keeps_subnormals(self, function: Function) -> bool:
        """Whether `function` computes with the tiniest floats, rather than take them for zero."""
        return False

    def function_computed_by(self, call: Instruction) -> str:
        """The name that LLVM's intrinsics give to what `call` computes, such as "sqrt"; or ""."""
        return ""

    def simplified(self, instruction: Instruction, operands: Sequence[Value]) -> Value | None:
        """For one of its own opcodes: the constant or existing value it yields on `operands`."""
        return None

    def meaning(self, instruction: Instruction, place: str) -> Callable[..., Any] | None:
        """For the interpreter: what a call or one of its own opcodes does, if the dialect knows.

        That is a function of a `Machine` and the operands. `place` is the instruction's text.
        """
        return None

    def constant_meaning(self, constant: OpaqueConstant) -> Any:
        """For the interpreter: the value of a constant that only the dialect understands."""
        return constant

    def allows_fold(self, instruction: Instruction, value: Value) -> bool:
        """Whether `value`, which the neutral `instruction` equals, may take its place."""
        return True

    def essential_details(self, instruction: Instruction) -> Hashable:
        """Its `details` without the promises that `note_merged` can drop; None if none remain."""
        details: Hashable = instruction.details
        return details

    def is_nontemporal(self, access: Instruction) -> bool:
        """Whether a load or a store asks to bypass the cache."""
        return False

    def has_builtin(self, function: Function, opcode: str) -> bool:
        """Whether a pass may put a new "memset", "memcpy" or "memmove" in `function`."""
        return False

    def loop_hints(self, latch: Block) -> Mapping[str, int]:
        """The hints for the loop of `latch`, under LLVM's names without `llvm.loop.`."""
        return {}

    def can_be_in_phi(self, type: Type) -> bool:
        """Whether a phi may yield a value of `type`."""
        return type != TOKEN

    def can_phi_carry(self, value: Value) -> bool:
        """Whether `value` may be an operand of a phi."""
        return self.can_be_in_phi(value.type)

    def can_redirect_edge(self, source: Block, target: Block) -> bool:
        """Whether the edges from `source` to `target` may go to an ordinary block instead."""
        return source.terminator.opcode in opcodes.TERMINATORS

    def can_duplicate(self, instruction: Instruction) -> bool:
        """Whether the function may hold several copies of `instruction`."""
        return True

    # Keeping what the dialect knows true. The edits of `looppm.ir` call these, so no pass has to.

    def note_hoisted(self, instruction: Instruction, *, is_speculated: bool) -> None:  # noqa: B027
        """`instruction` has moved; if speculated, it may run where it did not."""

    def note_merged(self, kept: Instruction, removed: Instruction) -> None:
        """`kept` is taking over the users of the equal `removed`, so it may promise no more."""
        if lost := kept.flags & _DROPPABLE_FLAGS - removed.flags:
            kept.flags -= lost

    def note_replaced(self, old: Instruction, replacement: Value) -> None:  # noqa: B027
        """`replacement` is taking over the users of `old`, whatever the two compute it from."""

    def note_derived(self, new: Instruction, models: Sequence[Instruction]) -> None:  # noqa: B027
        """`new` does the work of `models`, and may inherit from them. It may be in no block yet."""

    def note_copied(self, copies: Mapping[Any, Any]) -> None:  # noqa: B027
        """Some blocks and instructions have been copied; `copies` maps each to its copy."""

    def note_retargeting(self, branch: Instruction, targets: Sequence[Block]) -> None:  # noqa: B027
        """The terminator `branch` is about to go to `targets` instead."""

    def loop_properties(self, branch: Instruction) -> Any:
        """All that the terminator of a latch says about its loop, as a hashable value; or None."""
        return None

    def set_loop_properties(self, branch: Instruction, properties: Any) -> None:  # noqa: B027
        """Put what `loop_properties` gave on the terminator `branch`, or clear it with None."""

    def edit_loop_hints(  # noqa: B027
        self, latches: Sequence[Block], changes: Mapping[str, int | None], followups: Sequence[str]
    ) -> None:
        """Set hints of one loop, or drop them with None, and add those that `followups` hold.

        Even if nothing changes, the loop no longer shares its identity with a copy.
        """

    def describe_value(self, declaration: DebugRecord, value: Value) -> DebugRecord | None:
        """A record saying that the variable of `declaration` now equals `value`, if one can."""
        return None

    def describe_part(
        self, declaration: DebugRecord, slot: Instruction, start: int, size: int
    ) -> DebugRecord | None:
        """A record saying that `slot` has the variable's `size` bytes at `start`, if one can."""
        return None

    # Checking and printing

    def problems(self, function: Function) -> Iterator[tuple[Instruction, str]]:
        """Each instruction that breaks a rule of this dialect alone, with the rule."""
        return iter(())

    def loop_line(self, latch: Block) -> int | None:
        """The line of source code on which the loop of `latch` starts, if the IR records that."""
        return None

    def source_line(self, instruction: Instruction) -> int | None:
        """The line of source code that `instruction` came from, if known."""
        return None

    def source_file(self, instruction: Instruction) -> str | None:
        """The path of the file that `source_line` counts in, as the compiler was given it."""
        return None

    @abstractmethod
    def local_names(self, function: Function) -> Mapping[LocalValue, str]:
        """How the text of `function` refers to each of its values, such as `%x` or `%7`."""

    def opcode_text(self, instruction: Instruction) -> str:
        """What a message calls the operation of `instruction`."""
        return instruction.opcode

    @abstractmethod
    def instruction_text(
        self, instruction: Instruction, names: Mapping[LocalValue, str] | None = None
    ) -> str:
        """`instruction` as text, for a message. Without `names`, values go by the input's."""

    @abstractmethod
    def blocks_text(
        self, function: Function, blocks: list[Block], names: Mapping[LocalValue, str] | None = None
    ) -> str:
        """Some blocks of `function`, with an empty line between them and their code indented.

        `names` stands in for `local_names`.
        """

    @abstractmethod
    def function_text(self, function: Function) -> str:
        """`function` as text."""

    @abstractmethod
    def module_text(self, module: Module) -> str:
        """`module` as text."""

    @abstractmethod
    def serialize(self, module: Module) -> tuple[Callable[..., Module], tuple[Any, ...]]:
        """A reader, and the flat arguments from which it makes a copy of `module`."""


def _may_trap(division: Instruction) -> bool:
    """Whether the divisor may be zero or, for a signed division, minus one."""
    divisor = division.operands[1]
    if not isinstance(divisor, IntegerConstant):
        return True
    return divisor.value == 0 or (division.opcode in ("sdiv", "srem") and divisor.signed == -1)
