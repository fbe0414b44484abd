"""Inlining an `invoke`: exceptions that would leave the callee must reach its landing pad.

    in the callee       becomes
    ------------------  ------------------------------------------------------------------------
    call                an invoke that unwinds to the caller's pad, if it may throw
    landingpad          one with the caller's clauses after its own, since the unwinder stops at
                        only one pad in each frame
    resume              a jump to the code after the caller's pad

Windows has *funclets* instead of landing pads. Code with those is not inlined.
"""

from collections.abc import Sequence

from looppm.ir import (
    Block,
    Builder,
    Function,
    InlinedBody,
    Instruction,
    OpaqueConstant,
    Value,
    edges,
)
from looppm.llvm import intrinsics, syntax
from looppm.llvm.details import NEW_CALL, heading_of
from looppm.llvm.metadata import with_attachment
from looppm.llvm.rules_for_calls import pad_of

_FUNCLETS = syntax.PADS - {"landingpad"}


def obstacle(call: Instruction, callee: Function, code: Sequence[Instruction]) -> str | None:
    """Say why the exceptions of `code` cannot be handled in the place of `call`."""
    caller = call.block.function
    outer = [pad for block in call.blocks[1:] if (pad := pad_of(block))]
    if any(each.opcode in _FUNCLETS for each in (*code, *outer)):
        return "exceptions are handled by funclets"
    ours, theirs = (heading_of(each).constants.get("personality") for each in (caller, callee))
    if ours is not None and theirs not in (None, ours):
        return "caller and callee have different personalities"
    types = {each.type for each in code if each.opcode == "landingpad"}
    types |= {each.operands[0].type for each in code if each.opcode == "resume"}
    if types and ours is not None:
        pad = next(iter(outer), None) or next(filter(None, map(pad_of, caller.blocks)), None)
        if pad is not None and types != {pad.type}:
            return "the landing pads of caller and callee have different types"
    return None


def redirect(body: InlinedBody) -> None:
    """Send the exceptions that leave the copied code where those of the call went."""
    call, code = body.call, body.instructions()
    if any(each.opcode in ("landingpad", "resume") for each in code):
        caller = call.block.function
        caller.details = heading_of(caller)
        caller.details.constants["personality"] = heading_of(body.callee).constants["personality"]
    if call.opcode != "invoke" or (outer := pad_of(call.blocks[1])) is None:
        return
    for instruction in reversed(code):
        if instruction.opcode == "landingpad":
            instruction.set_operands(dict.fromkeys(instruction.operands + outer.operands))
            instruction.flags |= outer.flags
        elif instruction.opcode == "call" and _may_unwind(instruction):
            _make_invoke(instruction, call)
    if resumes := [each for each in code if each.opcode == "resume"]:
        _forward(resumes, call, outer)
    _list_new_blocks(body)


def _may_unwind(call: Instruction) -> bool:
    target = call.operands[0]
    if isinstance(target, OpaqueConstant) and "asm" in (words := str(target.details).split('"')[0]):
        return "unwind" in words
    return intrinsics.base_name(target) is None and call.effects.may_throw


def _make_invoke(call: Instruction, model: Instruction) -> None:
    """Replace `call` by an invoke that unwinds as `model` does."""
    block, unwind = call.block, model.blocks[1]
    assert call.next is not None
    rest = edges.split_block(call.next, f"{call.name or 'call'}.noexc")
    block.terminator.erase()
    invoke = Instruction(
        "invoke",
        call.type,
        call.operands,
        (rest, unwind),
        name=call.name,
        element_type=call.element_type,
        details=(call.details or NEW_CALL)._replace(tail=""),
        metadata=with_attachment(call.metadata, "!prof", None),
    )
    call.replace_with(block.insert(invoke))
    for phi in unwind.phis:
        phi.set_value_from(block, phi.value_from(model.block))


def _forward(resumes: list[Instruction], invoke: Instruction, pad: Instruction) -> None:
    """Only an invoke may go to a pad, so the `resumes` join its code just after it."""
    block = pad.block
    joint = _joint_after(pad) or _add_joint_after(pad)
    for resume in resumes:
        arriving: dict[Value, Value] = {phi: phi.value_from(invoke.block) for phi in block.phis}
        arriving[pad] = resume.operands[0]
        for phi in joint.phis:
            value = phi.value_from(block)
            phi.set_value_from(resume.block, arriving.get(value, value))
        edges.end_with_jump(resume.block, joint)


def _joint_after(pad: Instruction) -> Block | None:
    """The block that `pad` does nothing but hand its values to. All invokes of a pad share it."""
    block = pad.block
    if pad.next is not block.terminator or len(block.successors) != 1:
        return None
    (joint,) = block.successors
    handed = {phi.value_from(block) for phi in joint.phis}
    used = (each for each in (*block.phis, pad) if each.users)
    return joint if all(each.has_one_use and each in handed for each in used) else None


def _add_joint_after(pad: Instruction) -> Block:
    assert pad.next is not None
    block = pad.block
    joint = edges.split_block(pad.next, f"{block.name or 'lpad'}.body")
    for outer in (*block.phis, pad):
        inner = Builder(joint).phi(outer.type, name=outer.name and f"{outer.name}.body")
        outer.replace_all_uses_with(inner)
        inner.set_incoming([(outer, block)])
    return joint


def _list_new_blocks(body: InlinedBody) -> None:
    """Each new invoke has split a block, and the rest of that is laid out next."""
    known, blocks = set(body.blocks), []
    for block in body.blocks:
        blocks.append(block)
        while (last := blocks[-1].terminator).opcode == "invoke" and last.blocks[0] not in known:
            blocks.append(last.blocks[0])
    body.blocks = blocks
