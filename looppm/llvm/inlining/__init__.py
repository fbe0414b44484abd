"""Inlining in LLVM IR: what a callee's code needs in order to mean the same in its caller.

    compatibility   what rules it out, and which attributes the caller must take over or give up
    exceptions      an exception that left the callee now goes to the caller's landing pad
    metadata        locations say where they were inlined, and identities are made anew

This file has the stack frame. The attributes of parameters and of the result are promises, and are
dropped. The exception is `byval`, which asks for a copy.
"""

from collections.abc import Sequence

from looppm.ir import (
    VOID,
    Builder,
    Function,
    FunctionType,
    InlinedBody,
    Inlining,
    Instruction,
    IntegerType,
    Type,
    Value,
    opcodes,
)
from looppm.ir.attributes import Attributes
from looppm.llvm.details import CallDetails
from looppm.llvm.inlining import compatibility, exceptions
from looppm.llvm.inlining.metadata import move_metadata


class LLVMInlining(Inlining):
    """The answers for one module."""

    def obstacle(
        self, call: Instruction, callee: Function, code: Sequence[Instruction]
    ) -> str | None:
        return compatibility.obstacle(call, callee, code) or exceptions.obstacle(call, callee, code)

    def pass_arguments(self, call: Instruction, callee: Function) -> Sequence[Value]:
        arguments = list(super().pass_arguments(call, callee))
        for index, parameter in enumerate(callee.arguments):
            if "byval" in parameter.attributes:
                arguments[index] = _copy_of(arguments[index], parameter.attributes, call)
        return arguments

    def adapt(self, body: InlinedBody) -> None:
        compatibility.merge_attributes(body)
        _drop_tail_markers(body)
        _mark_lifetimes(body)
        _free_dynamic_slots(body)
        move_metadata(body)
        exceptions.redirect(body)


def _copy_of(address: Value, attributes: Attributes, call: Instruction) -> Value:
    """A stack slot of the caller with what `address` points to, which the callee may write."""
    type, alignment = attributes["byval"], attributes.get("align")
    assert isinstance(type, Type)
    layout, builder = call.block.function.dialect.layout, Builder(call)
    slot = builder.stack_slot(type, "byval")
    if isinstance(alignment, int):
        slot.alignment = max(alignment, layout.alignment(type) or 1)
    builder.transfer("memcpy", slot, address, layout.allocated_size(type) or 0)
    return slot


def _drop_tail_markers(body: InlinedBody) -> None:
    """`tail` promises that a call touches no slot of its caller, which is now another function."""
    is_tail = body.call.details is not None and body.call.details.tail in ("tail", "musttail")
    if is_tail and not any("byval" in each.attributes for each in body.callee.arguments):
        return
    for instruction in body.instructions():
        if isinstance(site := instruction.details, CallDetails) and site.tail == "tail":
            instruction.details = site._replace(tail="")


def _mark_lifetimes(body: InlinedBody) -> None:
    """The slots outlive the call now, but their contents do not, and later passes should know."""
    start = body.blocks[0].first
    for slot in body.slots:
        if start and not any(user.opcode in opcodes.LIFETIME_MARKERS for user in slot.users):
            Builder(start).insert(Instruction("lifetime.start", VOID, [slot]))
            for ret in body.returns:
                Builder(ret).insert(Instruction("lifetime.end", VOID, [slot]))


def _free_dynamic_slots(body: InlinedBody) -> None:
    """The return freed them. Without it, a call in a loop would overflow the stack."""
    fixed = set(body.slots)
    slots = (each for each in body.instructions() if each.opcode == "alloca" and each not in fixed)
    if (slot := next(slots, None)) is None:
        return
    module = body.callee.module
    is_old = module.details.has_typed_pointers
    pointer = module.dialect.pointer_to(IntegerType(8)) if is_old else slot.type
    overloaded = [] if is_old else [pointer]
    save = module.declare_intrinsic("stacksave", FunctionType(pointer, ()), overloaded)
    restore = module.declare_intrinsic("stackrestore", FunctionType(VOID, (pointer,)), overloaded)
    saved = Builder(body.blocks[0].first or slot).call(save, [], "savedstack")
    for ret in body.returns:
        Builder(ret).call(restore, [saved])
