"""LLVM's rules for calls, and for the pads at which their exceptions arrive."""

from looppm.ir import Block, Function, FunctionType, Instruction, LocalValue, PointerType
from looppm.llvm import syntax
from looppm.llvm.details import PLAIN_CALL, CallDetails, heading_of


def check_call(call: Instruction) -> str | None:
    """Say what is wrong with a `call`, `invoke` or `callbr`, if anything."""
    callee, signature = call.operands[0], call.element_type
    details: CallDetails = call.details or PLAIN_CALL
    if not isinstance(signature, FunctionType):
        return "a call needs its signature as its element type"
    if not isinstance(callee.type, PointerType) or callee.type.pointee not in (None, signature):
        return f"a value of type {callee.type} cannot be called as {signature}"
    if call.type is not signature.result and call.type != signature.result:
        return f"the result must have type {signature.result}, not {call.type}"
    if call.opcode == "invoke" and pad_of(call.blocks[1]) is None:
        return f"it unwinds to {call.blocks[1]!r}, which does not start with an exception pad"
    if details.tail == "musttail" and (not call.next or call.next.opcode not in ("ret", "bitcast")):
        return "a musttail call must be followed by a return"
    return _check_arguments(call, signature, details)


def _check_arguments(
    call: Instruction, signature: FunctionType, details: CallDetails
) -> str | None:
    callee, *arguments = call.operands[: max(1, len(call.operands) - details.bundled_count)]
    count = len(signature.parameters)
    if len(arguments) < count or (len(arguments) > count and not signature.is_variadic):
        return f"it passes {len(arguments)} arguments to a function that takes {count}"
    for number, (argument, type) in enumerate(
        zip(arguments, signature.parameters, strict=False), 1
    ):
        if argument.type is not type and argument.type != type and number not in details.wrapped:
            return f"argument {number} must have type {type}, not {argument.type}"
    parameters = callee.arguments if isinstance(callee, Function) else ()
    for number, (argument, parameter) in enumerate(zip(arguments, parameters, strict=False), 1):
        if isinstance(argument, LocalValue) and "immarg" in (parameter.details or ()):
            return f"argument {number} of {callee!r} must be a constant"
    return None


def check_pad(pad: Instruction) -> str | None:
    """Say what is wrong with the place of an exception pad, if anything."""
    block = pad.block
    if pad.previous is not None and not pad.previous.is_phi:
        return f"only phis may precede a {pad.opcode} in its block"
    if "personality" not in heading_of(block.function).constants:
        return f"a function with a {pad.opcode} needs a personality"
    for predecessor in block.predecessors:
        if not _only_unwinds_to(predecessor.terminator, pad):
            return f"only unwinding may lead to a {pad.opcode}, but {predecessor!r} branches here"
    return None


def _only_unwinds_to(terminator: Instruction, pad: Instruction) -> bool:
    if terminator.opcode == "invoke":
        return terminator.blocks[0] is not pad.block and pad.opcode != "catchpad"
    return terminator.opcode in ("catchswitch", "cleanupret") and pad.opcode != "landingpad"


def pad_of(block: Block) -> Instruction | None:
    """The pad that `block` starts with, if it is where an exception arrives."""
    first = block.first
    while first is not None and first.opcode == "phi":
        first = first.next
    return first if first is not None and first.opcode in syntax.PADS else None
