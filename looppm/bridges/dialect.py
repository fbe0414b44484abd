"""The dialect of a lifted module, which answers the passes' questions from the bridge's tables.

A trap is a way of leaving the function that the user can see, like an exception. So a division or
an access that may trap is said to throw, and so is output; passes keep all of those in order.

Besides the neutral opcodes, a lifted module has these:

    opaque      an operation of the bridge's; its `details` say which
    result      one of the results of an opaque operation that has several
    check       a trap unless its operand holds, which says that a variable has been assigned
    get, set    a read or a write of a variable that is kept out of SSA form
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from looppm import ir
from looppm.bridges import running, text
from looppm.bridges.code import Effect
from looppm.bridges.expansion import Plans
from looppm.bridges.memory import BridgeLayout, BridgePointers
from looppm.bridges.vocabulary import Vocabulary
from looppm.ir import Dialect, Effects, Function, Instruction, Type, Value, opcodes

_TRAP = Effects(may_throw=True, may_trap=True)
_OUTPUT = _TRAP._replace(may_not_return=True)
_ANY = _OUTPUT._replace(reads=True, writes=True, reaches_any_memory=True)
_EFFECTS = {
    Effect.PURE: Effects(),
    Effect.TRAPS: Effects(may_trap=True),
    Effect.READS: Effects(reads=True, reaches_any_memory=True, may_trap=True),
    Effect.OUTPUT: _OUTPUT._replace(is_pinned=True),
    Effect.ALLOCATES: _TRAP._replace(is_pinned=True),
    Effect.ANY: _ANY,
    Effect.UNIQUE: _ANY._replace(is_pinned=True),
}
_OWN_EFFECTS = {
    "result": Effects(is_pinned=True),
    "get": _TRAP._replace(is_pinned=True),
    "set": _TRAP._replace(is_pinned=True),
}


@dataclass(frozen=True)
class Opaque:
    """What is kept of an operation or a variable that passes know nothing about."""

    name: Hashable
    payload: Any = field(default=None, hash=False)
    effect: Effect = Effect.PURE
    callee: str = ""
    is_terminator: bool = False
    """The bridge ended a block with it, so an `unreachable` follows that is not the bridge's."""

    def __str__(self) -> str:
        return f"{self.name} @{self.callee}" if self.callee else str(self.name)


@dataclass(frozen=True)
class OpaqueValue:
    """What is kept of a constant that is no number."""

    value: Any = field(hash=False)
    is_assigned: bool
    """It came from a `const` operation, and so must be given one again."""

    def __str__(self) -> str:
        return str(getattr(self.value, "name", None) or repr(self.value))


class _LoopHints(frozenset[tuple[str, int]]):
    """What passes have noted about a loop, kept as the `metadata` of its latches' branches."""


NO_RESULT = Opaque("<end>", effect=Effect.ANY, is_terminator=True)
"""Falling off the end of a function that should return a value."""


class BridgeDialect(Dialect):
    """The dialect of one module that was lifted by one bridge."""

    can_load_uninitialized = False

    def __init__(self, vocabulary: Vocabulary, serialize: Callable[[ir.Module], Any]) -> None:
        self.vocabulary = vocabulary
        self.counts_elements = vocabulary.has_typed_pointers
        """Whether offsets count elements, and not bytes."""
        self.layout = BridgeLayout(vocabulary, self.counts_elements)
        self.has_poison = vocabulary.bridge.signed_overflow_is_undefined
        self.memory = ir.GlobalValue(ir.PointerType(), "memory")
        """Address 0, if addresses are integers. Each access is at an offset from it."""
        self._bridge = vocabulary.bridge
        self._serialize = serialize

    @cached_property
    def pointers(self) -> BridgePointers:
        return BridgePointers(self)

    @cached_property
    def inlining(self) -> ir.Inlining:
        from looppm.bridges.inlining import BridgeInlining  # It needs this module's records.

        return BridgeInlining(self._bridge)

    @cached_property
    def plans(self) -> Plans:
        """How each operation is made from those that the bridge has."""
        return Plans(self.vocabulary)

    def effects(self, instruction: Instruction) -> Effects:
        if instruction.opcode == "call":
            return self.call_effects.get(instruction.operands[0], _ANY)
        if instruction.opcode in _OWN_EFFECTS:
            return _OWN_EFFECTS[instruction.opcode]
        if instruction.opcode == "check":
            return Effects() if instruction.operands[0] == ir.TRUE else _OWN_EFFECTS["get"]
        if instruction.opcode == "opaque":
            effects = _EFFECTS[instruction.details.effect]
        else:
            effects = super().effects(instruction)
        if effects.may_trap and not self._bridge.traps_are_undefined:
            return effects._replace(may_throw=True)
        return effects

    def is_checked(self, instruction: Instruction) -> bool:
        if instruction.opcode == "call":
            effects = self.effects(instruction)
            return not (effects.writes or effects.is_pinned)
        if instruction.opcode == "opaque":
            return instruction.details.effect in (Effect.TRAPS, Effect.READS)
        return instruction.opcode == "load" or instruction.opcode in opcodes.DIVISIONS

    def cost(self, opcode: str, type: Type) -> int | None:
        return self.plans.cost(opcode, type, usual=super().cost(opcode, type) or 0)

    def must_progress(self, function: Function) -> bool:
        return self._bridge.loops_must_progress

    def keeps_subnormals(self, function: Function) -> bool:
        return True

    def meaning(self, instruction: Instruction, place: str) -> Callable[..., Any] | None:
        return running.meaning(instruction, place, self._bridge)

    def constant_meaning(self, constant: ir.OpaqueConstant) -> Any:
        assert isinstance(constant.details, OpaqueValue)
        return running.constant_meaning(constant.details.value, constant.type)

    def allows_fold(self, instruction: Instruction, value: Value) -> bool:
        # The rules take it that `x / x` is 1, since `x` cannot be zero; here it can.
        return instruction.opcode not in opcodes.DIVISIONS or not instruction.effects.may_throw

    def can_duplicate(self, instruction: Instruction) -> bool:
        return instruction.opcode != "opaque" or instruction.details.effect is not Effect.UNIQUE

    def loop_hints(self, latch: ir.Block) -> Mapping[str, int]:
        return dict(sorted(self.loop_properties(latch.terminator) or ()))

    def loop_properties(self, branch: Instruction) -> Any:
        return branch.metadata if isinstance(branch.metadata, _LoopHints) else None

    def set_loop_properties(self, branch: Instruction, properties: Any) -> None:
        branch.metadata = properties

    def edit_loop_hints(
        self,
        latches: Sequence[ir.Block],
        changes: Mapping[str, int | None],
        followups: Sequence[str],
    ) -> None:
        for latch in latches:
            hints = {**self.loop_hints(latch), **changes}
            kept = _LoopHints((name, n) for name, n in hints.items() if n is not None)
            self.set_loop_properties(latch.terminator, kept or None)

    def note_hoisted(self, instruction: Instruction, *, is_speculated: bool) -> None:
        if is_speculated and not self.has_poison:
            instruction.flags -= opcodes.POISON_FLAGS

    def local_names(self, function: Function) -> Mapping[ir.LocalValue, str]:
        return text.local_names(function)

    def opcode_text(self, instruction: Instruction) -> str:
        return text.Printer(self.vocabulary, {}).opcode(instruction)

    def instruction_text(
        self, instruction: Instruction, names: Mapping[ir.LocalValue, str] | None = None
    ) -> str:
        return text.Printer(self.vocabulary, names or {}).instruction(instruction)

    def blocks_text(
        self,
        function: Function,
        blocks: list[ir.Block],
        names: Mapping[ir.LocalValue, str] | None = None,
    ) -> str:
        return text.Printer(self.vocabulary, names or text.local_names(function)).blocks(blocks)

    def function_text(self, function: Function) -> str:
        return text.Printer(self.vocabulary, text.local_names(function)).function(function)

    def module_text(self, module: ir.Module) -> str:
        return "\n".join(map(self.function_text, module.functions.values()))

    def serialize(self, module: ir.Module) -> tuple[Callable[..., ir.Module], tuple[Any, ...]]:
        reduced: tuple[Callable[..., ir.Module], tuple[Any, ...]] = self._serialize(module)
        return reduced
