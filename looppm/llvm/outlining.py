"""Outlining: moving a region of a function into a function of its own.

    before:                     before:                     define internal void @f(ptr %data) {
      br %entry                   br %call                  entry:
    entry:                      call:                         %x = load %data
      use %x            ->        store %x, %data             use %x
      br %exit                    (the caller's call)         br %return
    exit:                         br %exit                  return:
                                exit:                         ret void

A region is the blocks that control can reach from its `entry` before it gets to its `exit`. What
it reads from outside is *captured*: stored in one structure, and loaded at the top of the new
function. Results leave through memory only. The call is left to the caller, because a runtime such
as OpenMP's wants the function and its data as arguments of another.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from looppm.analyses.orders import depth_first_search
from looppm.core.errors import ContractError
from looppm.ir import (
    VOID,
    Argument,
    Block,
    Builder,
    Function,
    FunctionType,
    Instruction,
    Linkage,
    LocalValue,
    Poison,
    StructType,
    Type,
    Value,
    cloning,
    edges,
)
from looppm.ir.opcodes import LIFETIME_MARKERS
from looppm.llvm import intrinsics
from looppm.llvm.details import heading_of
from looppm.llvm.inheritance import outlined_attributes
from looppm.llvm.outlining_debug import move_debug_information

_LEAVE_THE_FUNCTION = frozenset({"ret", "resume", "cleanupret", "catchswitch"})
_FRAME_INTRINSICS = (
    *("va_start", "localescape", "coro.", "gcroot", "eh."),
    *("frameaddress", "returnaddress", "addressofreturnaddress", "sponentry"),
)


class Outlined(NamedTuple):
    """A region that has moved."""

    function: Function
    arguments: tuple[Value, ...]
    """What to pass after the leading parameters: the structure, or nothing if none is needed."""
    builder: Builder
    """Where the call belongs."""


def outline(
    entry: Block,
    exit: Block,
    name: str,
    *,
    leading: Mapping[str, Type],
    allocas: Builder | None = None,
) -> Outlined:
    """Move a region to a new internal function, whose first parameters are the `leading` ones.

    The structure is allocated at `allocas`, by default in the old function's entry block.
    """
    caller = entry.function
    blocks = _region(entry, exit)
    if reason := _obstacle_at_the_border(blocks, entry, exit) or obstacle_to_outlining(blocks):
        raise ContractError(f"cannot outline the region at {entry!r} of {caller!r}: {reason}")
    _drop_lifetimes_of_captured(blocks)
    captured = _captured(blocks)
    structure = StructType(tuple(value.type for value in captured))
    data = {"data": caller.dialect.pointer_to(structure)} if captured else {}
    function = _declare(caller, name, {**leading, **data})
    _copy_into(function, blocks, exit, captured)
    move_debug_information(caller, function)

    builder = _bypass(blocks, entry, exit)
    if not captured:
        return Outlined(function, (), builder)
    allocate = allocas.alloca if allocas else builder.stack_slot
    slot = allocate(structure, "captured")
    for index, value in enumerate(captured):
        builder.store(value, builder.getelementptr(structure, slot, [0, index]))
    return Outlined(function, (slot,), builder)


def obstacle_to_outlining(blocks: Collection[Block]) -> str | None:
    """Say what in `blocks` ties them to their function, or return None."""
    for block in blocks:
        if block.is_address_taken:
            return f"the address of its block {block!r} is taken"
        if (opcode := block.terminator.opcode) in _LEAVE_THE_FUNCTION:
            return f"the {opcode} in {block!r} may leave the function"
        for call in block:
            intrinsic = call.opcode == "call" and intrinsics.base_name(call.operands[0])
            if intrinsic and intrinsic.startswith(_FRAME_INTRINSICS):
                return f"its call of {call.operands[0]!r} refers to the function's own frame"
    for value in _captured(blocks):
        if not _can_be_stored(value, next(iter(blocks)).function):
            return f"it uses {value!r}, which cannot be passed through memory"
    return None


# Finding and checking the region


def _region(entry: Block, exit: Block) -> dict[Block, None]:
    """Its blocks in reverse postorder."""
    search = depth_first_search(
        entry, lambda block: (each for each in reversed(block.successors) if each is not exit)
    )
    return dict.fromkeys(reversed(search.postorder))


def _obstacle_at_the_border(blocks: Collection[Block], entry: Block, exit: Block) -> str | None:
    if entry.phis or exit.phis or not entry.predecessors:
        return "it must be entered from another block, and have no phis at its entry or exit"
    for block in blocks:
        if block.last is None or not block.last.is_terminator:
            return f"its block {block!r} is unfinished; end it with a branch"
        for source in block.predecessors:
            if (source in blocks) == (block is entry):
                return f"{source!r} branches to {block!r}; enter at the top only, and only once"
    for value in _instructions(blocks):
        if any(user.parent not in blocks for user in value.users):
            return f"{value!r} is computed in it and used outside; store the result to memory"
    return None


def _instructions(blocks: Collection[Block]) -> Iterator[Instruction]:
    for block in blocks:
        yield from block


def _captured(blocks: Collection[Block]) -> list[LocalValue]:
    """The outside values that `blocks` use, in order. Debug records capture nothing."""
    operands = (operand for user in _instructions(blocks) for operand in user.operands)
    local = dict.fromkeys(each for each in operands if isinstance(each, LocalValue))
    return [each for each in local if not isinstance(each, Instruction) or each.block not in blocks]


def _can_be_stored(value: LocalValue, function: Function) -> bool:
    words = value.attributes if isinstance(value, Argument) else getattr(value, "flags", ())
    return "swifterror" not in words and function.dialect.layout.stored_size(value.type) is not None


# Making the new function


def _declare(caller: Function, name: str, parameters: Mapping[str, Type]) -> Function:
    module = caller.module
    signature = FunctionType(VOID, tuple(parameters.values()))
    function = module.add_function(module.unused_name(name), signature)
    for argument, argument_name in zip(function.arguments, parameters, strict=True):
        argument.name = argument_name
    function.linkage = Linkage.INTERNAL
    function.attributes = outlined_attributes(caller)
    if personality := heading_of(caller).constants.get("personality"):
        heading_of(function).constants["personality"] = personality
    return function


def _copy_into(
    function: Function, blocks: Collection[Block], exit: Block, captured: Sequence[LocalValue]
) -> None:
    end = function.add_block("return")
    Builder(end).ret()
    copies = cloning.copy_blocks(blocks, "", before=end)
    outside: dict[Any, Any] = {exit: end}
    assert function.entry is not None
    builder = Builder(function.entry.first or function.entry)
    structure = StructType(tuple(each.type for each in captured))
    for index, value in enumerate(captured):
        address = builder.getelementptr(structure, function.arguments[-1], [0, index])
        outside[value] = copies[value] = builder.load(value.type, address, value.name)
    available = set(copies.values())
    for instruction in _instructions(blocks):
        copy = copies[instruction]
        cloning.remap(copy, outside)
        for record in copy.debug_records:
            record.set_operands(_if_available(each, available) for each in record.operands)


def _if_available(value: Value, available: Collection[Value]) -> Value:
    return Poison(value.type) if isinstance(value, LocalValue) and value not in available else value


# Mending the old function


def _drop_lifetimes_of_captured(blocks: Collection[Block]) -> None:
    """A marker must name its allocation itself. Without any, that just lives longer."""
    markers = [each for each in _instructions(blocks) if each.opcode in LIFETIME_MARKERS]
    for slot in dict.fromkeys(marker.operands[0] for marker in markers):
        if isinstance(slot, Instruction) and slot.block not in blocks:
            for marker in [user for user in slot.users if user.opcode in LIFETIME_MARKERS]:
                marker.erase()


def _bypass(blocks: Collection[Block], entry: Block, exit: Block) -> Builder:
    """Put one empty block in the place of the region."""
    block = edges.insert_block(f"{entry.name}.call", entry.predecessors, entry)
    edges.redirect_edge(block, entry, exit)
    entry.function.erase_blocks(blocks)
    return Builder(block.terminator)
