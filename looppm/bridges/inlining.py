"""Inlining in a bridged IR, where any opaque operation might depend on the function it is in."""

from collections.abc import Sequence

from looppm.bridges.bridge import Bridge
from looppm.bridges.code import Effect
from looppm.bridges.dialect import NO_RESULT, Opaque
from looppm.ir import Function, Inlining, Instruction


class BridgeInlining(Inlining):
    """Such an IR is mostly interpreted, so a call is dear and the size of code matters little."""

    threshold_factor = 4
    unrolls_recursion = True

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge

    def obstacle(
        self, call: Instruction, callee: Function, code: Sequence[Instruction]
    ) -> str | None:
        for instruction in code:
            if instruction.opcode in ("get", "set"):
                return f"the callee's {instruction.details} must be unassigned at each call"
            if instruction.opcode == "opaque" and (reason := self._objection(instruction.details)):
                return reason
        return None

    def _objection(self, operation: Opaque) -> str | None:
        if operation is NO_RESULT:
            return "the callee may fall off its end without a result"
        if operation.is_terminator:
            return f"the callee ends a block with `{operation}`, which may be a kind of return"
        may_use_frame = operation.effect in (Effect.ALLOCATES, Effect.ANY) and not operation.callee
        if may_use_frame and not self._bridge.frames_are_invisible:
            return f"the callee's `{operation}` may use its frame, as a stack allocation does"
        return None
