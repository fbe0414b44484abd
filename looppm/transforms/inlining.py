"""Replacing a call by the code of its callee.

    head:                                   head:
      %r = call @abs(%a)                      br (icmp slt %a, 0), %negate, %abs.exit
      use %r                        ->      negate:
                                              %n = sub 0, %a
                                              br %abs.exit
                                            abs.exit:
                                              %r = phi [%a, %head], [%n, %negate]
                                              use %r

1. Copy what the call may run into the caller, with the arguments in the place of the parameters.
2. Let the dialect adapt the copy to its new function: see `Inlining`.
3. Move its stack slots to the caller's entry, so that a call in a loop does not grow the stack.
4. Split the block at the call, jump to the copy, and turn its returns into jumps to the rest.
"""

from typing import Any

from looppm.core.errors import ContractError
from looppm.ir import Block, Builder, Constant, Function, Instruction, Poison, Value, edges
from looppm.ir.calls import direct_callee
from looppm.ir.cleanup import fold_trivial_phis, is_removable
from looppm.ir.cloning import copy_into, drop_stale_entries, place_copy
from looppm.ir.inlining import InlinedBody
from looppm.transforms.control_flow import merge_into_predecessors
from looppm.transforms.specialization import Specialization


def obstacle_to_inlining(call: Instruction) -> str | None:
    """Say why `call` cannot be replaced by its callee's code, or return None.

    It does not ask whether that is wanted, so it ignores `noinline`.
    """
    dialect = call.block.function.dialect
    callee = direct_callee(call) if call.opcode in dialect.calls else None
    if callee is None:
        return "it does not call a known function of its own type"
    if callee.entry is None:
        return "the callee is only declared"
    if callee.is_interposable:
        return "the linker may put another function in the place of the callee"
    code = list(Specialization(call, callee))
    if any(block.is_address_taken for block in callee.blocks):
        return "the callee takes the address of one of its blocks"
    if unique := next((each for each in code if not dialect.can_duplicate(each)), None):
        return f"the callee has a {unique.opcode} that must not be copied"
    needs_phi = bool(call.users) and sum(1 for each in code if each.opcode == "ret") > 1
    if needs_phi and not dialect.can_be_in_phi(call.type):
        return "the callee has several returns, and no phi can merge their results"
    return dialect.inlining.obstacle(call, callee, code)


def inline_call(call: Instruction) -> list[Instruction]:
    """Replace `call` by its callee's code, and return the new instructions. This changes edges.

    Ask `obstacle_to_inlining` first. A block is split at the call, so take its calls last first.
    """
    callee, caller = direct_callee(call), call.block.function
    if callee is None or callee.entry is None:
        raise ContractError(f"cannot inline {call!r}, because {obstacle_to_inlining(call)}")
    body = _copy_body(call, callee)
    caller.dialect.inlining.adapt(body)
    code = body.instructions()
    for slot in reversed(body.slots):
        assert caller.entry is not None
        place_copy(slot, before=caller.entry.insertion_point or call)
    if len(body.blocks) == len(body.returns) == 1 and not call.is_terminator:
        _splice(body)
    else:
        _connect(body)
    return [each for each in code if each.parent is not None]


def is_fixed_slot(instruction: Instruction) -> bool:
    """Whether it is an `alloca` of a constant size that runs once, as its function starts."""
    if instruction.opcode != "alloca" or instruction.block is not instruction.block.function.entry:
        return False
    # A flag such as `inalloca` makes it part of a call, which needs it where it is and unmarked.
    return not instruction.flags and all(isinstance(n, Constant) for n in instruction.operands)


def _copy_body(call: Instruction, callee: Function) -> InlinedBody:
    caller, specialization = call.block.function, Specialization(call, callee)
    reached = {each.block for each in specialization}
    originals = {block: list(block) for block in callee.blocks if block in reached}
    slots = list(filter(is_fixed_slot, next(iter(originals.values()))))
    arguments = caller.dialect.inlining.pass_arguments(call, callee)
    copies: dict[Any, Any] = dict(zip(callee.arguments, arguments, strict=True))
    blocks = copy_into(caller, originals, specialization.jumps, copies, before=call.block.next)
    drop_stale_entries(blocks)
    for original, constant in specialization.constants.items():
        if isinstance(original, Instruction):
            copies[original].replace_all_uses_with(constant)
            if is_removable(copies[original]):
                copies.pop(original).erase()
    for block in blocks if specialization.jumps else ():
        fold_trivial_phis(block)
    returns = [block.terminator for block in blocks if block.terminator.opcode == "ret"]
    return InlinedBody(call, callee, copies, blocks, returns, [copies[each] for each in slots])


def _splice(body: InlinedBody) -> None:
    """Straight-line code takes the place of the call, and no block is split."""
    call, (block,), (ret,) = body.call, body.blocks, body.returns
    waiting, call.debug_records = call.debug_records, ()
    for instruction in block:
        records, instruction.debug_records = waiting + instruction.debug_records, ()
        if instruction is ret:
            call.debug_records = records
        else:
            place_copy(instruction, before=call)
            instruction.debug_records, waiting = records, ()
    _replace(call, ret.operands[0] if ret.operands else None)
    block.function.erase_blocks([block])


def _connect(body: InlinedBody) -> None:
    call, entry = body.call, body.blocks[0]
    head = call.block
    rest = _split_after(call, f"{body.callee.name[:32]}.exit")
    head.function.place_block(rest, before=body.blocks[-1].next)
    results = [(value, ret.block) for ret in body.returns for value in ret.operands]
    for ret in body.returns:
        edges.end_with_jump(ret.block, rest)
    result = results[0][0] if results else None
    if len(results) > 1 and (call.users or call.mentions):
        can_merge = head.function.dialect.can_be_in_phi(call.type)
        result = Builder(rest).phi(call.type, results, call.name) if can_merge else None
    if call.is_terminator:
        _forward_uses(call, result)
        edges.end_with_jump(head, entry)
    else:
        head.terminator.set_blocks([entry])
        _replace(call, result)
    merge_into_predecessors([entry, rest] if body.returns else [entry])


def _split_after(call: Instruction, name: str) -> Block:
    """A new block for what follows `call`. One that ends its block goes on at its first target."""
    if call.next is not None:
        return edges.split_block(call.next, name)
    rest, normal = call.block.function.add_block(name), call.blocks[0]
    Builder(rest).jump(normal).derive_from(call)
    for phi in normal.phis:
        phi.set_value_from(rest, phi.value_from(call.block))
    return rest


def _replace(call: Instruction, result: Value | None) -> None:
    _forward_uses(call, result)
    call.erase()


def _forward_uses(call: Instruction, result: Value | None) -> None:
    # Only in unreachable code can a call be given its own result, and return that.
    if call.users or call.mentions:
        call.replace_all_uses_with(
            Poison(call.type) if result is None or result is call else result
        )
