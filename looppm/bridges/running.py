"""What the operations that only a lifted module has do, for the interpreter.

An opaque operation does what the bridge's `meanings` say. Without one, or on a value of which
nothing is known, it is a call of an unknown function that may do what its `Effect` allows.
"""

from collections.abc import Callable
from typing import Any

from looppm import ir
from looppm.bridges.bridge import Bridge
from looppm.bridges.code import Effect
from looppm.interpreter import Ending, Machine, Stop, Unknown, steps
from looppm.interpreter.code import Call, Routine
from looppm.interpreter.running import from_python
from looppm.interpreter.values import Meaning, Token, known, to_python, unsupported

_NO_MEMORY = ir.MemoryEffects()
_HIDDEN = ir.MemoryEffects(inaccessible=ir.ModRef.READ_WRITE)
_MEMORY = {
    **dict.fromkeys((Effect.PURE, Effect.TRAPS), _NO_MEMORY),
    **dict.fromkeys((Effect.OUTPUT, Effect.ALLOCATES), _HIDDEN),
    Effect.READS: ir.MemoryEffects.everywhere(ir.ModRef.READ),
}


def meaning(instruction: ir.Instruction, place: str, bridge: Bridge) -> Meaning | None:
    """What `instruction` does, unless it is neutral."""
    details = instruction.details

    def check(machine: Machine, is_assigned: Any) -> None:
        if not known(is_assigned, "a check of"):
            raise Stop(Ending.TRAPPED, f"{details} is read before it is assigned")

    def get(machine: Machine) -> Any:
        check(machine, details.payload in machine.variables)
        return machine.variables[details.payload]

    def set(machine: Machine, value: Any) -> None:
        machine.variables[details.payload] = value

    if instruction.opcode == "opaque":
        return _opaque(instruction, place, bridge)
    if instruction.opcode == "result":
        return lambda machine, results: results[details]
    meanings: dict[str, Meaning] = {"check": check, "get": get, "set": set}
    return meanings.get(instruction.opcode)


def constant_meaning(value: Any, type: ir.Type) -> Any:
    """The value of a constant that is no number, such as a character or a global's address."""
    if not isinstance(type, ir.OpaqueType):
        raise unsupported(f"the constant {value!r} of type {type}")
    return value


def _opaque(instruction: ir.Instruction, place: str, bridge: Bridge) -> Meaning:
    details, types = instruction.details, [each.type for each in instruction.operands]
    type = instruction.element_type or instruction.type
    own: Callable[..., Any] | None = bridge.meanings.get(details.name)
    attributes = _attributes(details.effect, bridge)
    fresh = ir.Attributes(noalias=details.effect is Effect.ALLOCATES)
    call = Call(place, type, types, attributes, [ir.Attributes()] * len(types), fresh)
    name = f"{details} {details.payload!r}" if details.payload else str(details)
    stand_in = Routine(f"`{name}`", ir.FunctionType(type, ()))

    def meaning(machine: Machine, *values: Any) -> Any:
        if own is None or any(isinstance(each, Token | Unknown) for each in values):
            result = machine.call_outside(call, stand_in, list(values))
        else:
            result = from_python(own(machine, *map(to_python, values, types)), type)
        if details.is_terminator:
            raise Stop(Ending.EXITED, f"{details} ends the function")
        return result

    return meaning if bridge.traps_are_undefined else steps.trapping(meaning)


def _attributes(effect: Effect, bridge: Bridge) -> ir.Attributes:
    """To trap is not to return."""
    may_only_trap = effect in (Effect.TRAPS, Effect.READS)
    attributes = ir.Attributes(
        nounwind=True,
        speculatable=effect is Effect.PURE,
        willreturn=may_only_trap and bridge.traps_are_undefined,
    )
    return attributes.with_("memory", _MEMORY[effect]) if effect in _MEMORY else attributes
