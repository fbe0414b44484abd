"""The rewrites of simplifycfg for the places where a function ends.

Reaching `unreachable` is undefined behavior. So whatever is certain to lead there cannot happen
either, and that knowledge travels backward until something might stop on the way.
"""

from looppm.ir import VOID, Block, Builder, Instruction, Poison, cleanup, edges
from looppm.passes.scalar.simplifycfg.worklist import BlockWorklist, is_two_way


def cut_after_calls_that_never_return(work: BlockWorklist) -> None:
    """What follows a call such as `exit(1)` becomes `unreachable`."""
    never_returns = work.function.dialect.never_returns
    for block in work.function.blocks:
        call = next((each for each in block if each.opcode == "call" and never_returns(each)), None)
        if call is None or call.next is None or call.next.opcode == "unreachable":
            continue
        if not _must_return_at_once(block):
            work.applying(block, "ends at its call that never returns")
            block.terminator.replace_all_uses_with(Poison(block.terminator.type))
            unreachable = edges.replace_terminator(block, Instruction("unreachable", VOID))
            while call.next is not unreachable:
                call.next.replace_with(Poison(call.next.type))


def call_what_cannot_throw(work: BlockWorklist) -> None:
    """An `invoke` that cannot throw becomes a call, and may leave its landing pad unreachable."""
    for block in work.function.blocks:
        invoke = block.terminator
        if invoke.opcode != "invoke" or invoke.effects.may_throw:
            continue
        normal, handler = invoke.blocks
        # The pads of Windows also catch faults, which `nounwind` does not rule out.
        if not any(each.opcode == "landingpad" for each in handler):
            continue
        work.applying(block, "lost its edge for an exception that cannot be thrown")
        call = Instruction(
            "call",
            invoke.type,
            invoke.operands,
            name=invoke.name,
            flags=invoke.flags,
            element_type=invoke.element_type,
            details=invoke.details,
            metadata=invoke.metadata,
        )
        block.insert(call, before=invoke)
        for kind in ("prof", "llvm.loop"):
            call.attach(kind, None)
        invoke.replace_all_uses_with(call)
        edges.end_with_jump(block, normal)


def merge_returns(work: BlockWorklist) -> None:
    """All returns become jumps to one, where a phi picks the result and may become a select."""
    function = work.function
    blocks = [block for block in function.blocks if block.terminator.opcode == "ret"]
    blocks = [block for block in blocks if not _must_return_at_once(block)]
    type = function.signature.result
    if len(blocks) < 2 or not function.dialect.can_be_in_phi(type):
        return
    common = function.add_block("common.ret")
    results = [(value, block) for block in blocks for value in block.terminator.operands]
    builder = Builder(common)
    builder.ret(builder.phi(type, results, "common.ret.op") if results else None)
    for block in blocks:
        work.applying(block, "shares its return with the others")
        edges.end_with_jump(block, common)


def _must_return_at_once(block: Block) -> bool:
    """Whether it returns after a call that may forbid anything in between, as a tail call can."""
    last = block.terminator.previous
    if last is not None and last.opcode == "bitcast":
        last = last.previous
    is_return = block.terminator.opcode == "ret"
    return is_return and last is not None and last.opcode == "call" and last.effects.is_pinned


def prune_dead_ends(work: BlockWorklist) -> None:
    """Code that must run into `unreachable` goes, and so do the branches to it."""
    for block in work:
        terminator = block.terminator
        if terminator.opcode == "unreachable":
            if _is_doomed(terminator.previous):
                work.applying(block, "lost the instructions that led only to unreachable")
            while (last := terminator.previous) is not None and _is_doomed(last):
                last.replace_with(Poison(last.type))
        elif terminator.opcode == "br" and any(map(is_dead_end, terminator.blocks)):
            work.applying(block, "lost its branch to unreachable")
            if is_two_way(block):
                first, second = terminator.blocks
                cleanup.jump_instead(
                    block, second if is_dead_end(first) else first, erases_anywhere=True
                )
            else:
                edges.replace_terminator(block, Instruction("unreachable", VOID))


def is_dead_end(block: Block) -> bool:
    """Whether `block` holds nothing but `unreachable`."""
    return block.first is not None and block.first.opcode == "unreachable"


def _is_doomed(instruction: Instruction | None) -> bool:
    """Whether running `instruction` is certain to lead on to the next one."""
    if instruction is None:
        return False
    is_pad = instruction.opcode in instruction.block.function.dialect.leaders
    return instruction.is_phi or not (is_pad or instruction.effects.may_stop)
