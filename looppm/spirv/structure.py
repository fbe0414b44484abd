"""Which edits to the CFG keep structured control flow, and how merge instructions follow them.

The rules that matter here:

1. A switch needs a merge instruction. So does a conditional branch, unless it is a break or a
   continue: one of its targets is named by the header of a construct that it is in.
2. A block is the merge block of one header at most.
3. A loop has one back edge. Its source ends the continue construct, and may leave only for the
   loop's merge block.
4. Invocations that leave a loop in different iterations meet again only at its merge block.
5. An image or a sampler is used only in the block that yields it.

Unreachable blocks may be erased freely. If a header still names one, the writer puts a stub there.
"""

from collections.abc import Collection, Sequence

from looppm.ir import Block, Function, Instruction, OpaqueType, PointerType
from looppm.ir.cloning import copy_instruction
from looppm.ir.structure import Structure, has_convergent_operation
from looppm.spirv.constructs import (
    back_edge_block,
    has_breaks,
    headers_naming,
    inner_successors,
    is_back_edge,
    loop_merge_of,
    set_merge,
    spine,
)
from looppm.spirv.declarations import storage_class
from looppm.spirv.details import Merge, merge_of
from looppm.spirv.records import Operand

_NO_HINTS = (Operand("SelectionControl", 0),)


class StructuredControlFlow(Structure):
    """SPIR-V's demands. Kernels have fewer, but are treated alike."""

    def obstacle_to_reshaping(self, function: Function) -> str | None:
        return "that would break its structured control flow"

    # New blocks

    def can_reroute(self, sources: Collection[Block], target: Block) -> bool:
        if len(sources) == 1 and _can_split_edge(next(iter(sources)), target):
            return True
        # The new block then stands in for the target, in merge instructions too.
        return set(sources) == set(_entering_blocks(target))

    def note_inserted(self, block: Block) -> None:
        (target,) = block.successors
        own = loop_merge_of(target)
        if own and own.continue_target is target and target in block.predecessors:
            set_merge(target.terminator, own._replace(continue_target=block))
        elif (headers := headers_naming(target)) and _entering_blocks(target) == [block]:
            for header in headers:
                _rename(header, target, block)
        elif headers:
            for source in block.predecessors:
                if _needs_a_merge(source):
                    other = next(each for each in source.successors if each is not block)
                    set_merge(source.terminator, Merge(other, None, _NO_HINTS))

    def note_split(self, block: Block, rest: Block) -> None:
        _repeat_handles(block, rest)
        if (merge := loop_merge_of(rest)) is None:
            return
        if merge.continue_target is block:
            merge = merge._replace(continue_target=rest)
        set_merge(block.terminator, merge)
        set_merge(rest.terminator, None)
        if _needs_a_merge(rest):  # Its arms meet no earlier than at the continue target.
            set_merge(rest.terminator, Merge(Block(block.function), None, _NO_HINTS))

    # Fewer blocks and edges

    def can_jump_instead(self, block: Block, target: Block) -> bool:
        merge = merge_of(block)
        if merge and not merge.continue_target:
            return target is merge.block or (target in block.successors and not has_breaks(block))
        lost = (each for each in block.successors if each is not target)
        return target in block.successors and not any(is_back_edge(block, each) for each in lost)

    def can_append(self, block: Block, predecessor: Block) -> bool:
        if headers_naming(block) or loop_merge_of(block):
            return False
        has_room = block.terminator.opcode == "br" and merge_of(block) is None
        return has_room or merge_of(predecessor) is None

    def note_appending(self, block: Block, predecessor: Block) -> None:
        if merge := merge_of(predecessor):
            set_merge(block.terminator, merge)

    def can_bypass(self, source: Block, block: Block) -> bool:
        """Only the empty arm of an `if` is skipped, as in `if (c) break;`."""
        (target,), merge = block.successors, merge_of(source)
        if not merge or merge.continue_target or source.terminator.opcode != "br":
            return False
        if headers_naming(block) or merge_of(block) or target in source.successors:
            return False
        return target is merge.block or _is_named_by_a_loop(target)

    def has_needless_mark(self, block: Block) -> bool:
        if (merge := merge_of(block)) is None:
            return False
        if merge.continue_target:
            return (
                merge.continue_target.is_erased
                and block.terminator.is_jump
                and not has_breaks(block)
            )
        others = [each for each in block.successors if each is not merge.block]
        is_guard = block.terminator.opcode == "br" and len(others) == 1
        return is_guard and _is_named_by_a_loop(others[0])

    def unmark(self, block: Block) -> None:
        set_merge(block.terminator, None)

    # Removing loops

    def ways_out(self, header: Block, exits: Collection[Block]) -> list[Block]:
        if (merge := loop_merge_of(header)) is None:
            return []
        blocks = [each for each in exits if each is not merge.block]
        seen = {merge.block, *blocks}
        for block in blocks:
            found = [each for each in dict.fromkeys(block.successors) if each not in seen]
            seen.update(found)
            blocks += found
        return blocks

    def obstacle_to_skipping(self, header: Block, exit: Block) -> str | None:
        if reason := _obstacle_to_unmarking(header, exit):
            return reason
        if has_convergent_operation(self.ways_out(header, [exit])):
            return (
                "the code on its way out may hold a convergent operation, "
                "which only the invocations that leave in the same iteration run together"
            )
        return None

    def obstacle_to_flattening(
        self, header: Block, exits: Sequence[tuple[Block, Block]], decided: Collection[Block]
    ) -> str | None:
        if len(exits) != 1 or exits[0][0] not in decided:
            return "a break or return in it would lose its construct"
        ((test, exit),) = exits
        # All invocations leave in the same iteration, so they are together on the way out anyway.
        if reason := _obstacle_to_unmarking(header, exit):
            return reason
        merge, latch = loop_merge_of(header), back_edge_block(header)
        assert merge is not None
        assert merge.continue_target is not None
        top_level = {header, latch}
        if len(arms := [each for each in inner_successors(header) if each is not exit]) > 1:
            return "its header branches two ways without starting a selection"
        top_level.update(block for arm in arms for block in spine(arm, header))
        sources = merge.continue_target.predecessors
        is_plain = len(sources) == 1 and not top_level.isdisjoint(sources)
        if merge.continue_target is not header and not is_plain:
            return "a continue in it would lose its construct"
        if test not in top_level or (test is not header and merge_of(test) and has_breaks(test)):
            return "its exit test is part of another construct"
        return None


def _obstacle_to_unmarking(header: Block, exit: Block) -> str | None:
    if (merge := loop_merge_of(header)) is None:
        return "it has no merge instruction"
    for block in spine(exit, merge.block):
        elsewhere = set(block.successors) - {merge.block, *inner_successors(block)}
        if merge_of(block) or len(block.successors) > 1 or elsewhere:
            return "the code on its way out branches, and would lose its construct"
    return None


def _repeat_handles(block: Block, rest: Block) -> None:
    """Give `rest` its own copy of each image and sampler that it takes from `block`."""
    for handle in reversed(list(block)):
        users = [each for each in handle.users if each.block is rest]
        if users and _is_handle(handle):
            copy = rest.insert(copy_instruction(handle), before=rest.first)
            for user in users:
                user.replace_operand(handle, copy)


def _is_handle(instruction: Instruction) -> bool:
    if instruction.opcode == "load" and isinstance(instruction.type, OpaqueType):
        pointer = instruction.operands[0].type
        return (
            isinstance(pointer, PointerType) and storage_class(pointer).value == "UniformConstant"
        )
    return instruction.opcode in ("OpSampledImage", "OpImage")


def _entering_blocks(block: Block) -> list[Block]:
    latch = back_edge_block(block)
    return [source for source in block.predecessors if source is not latch]


def _can_split_edge(source: Block, target: Block) -> bool:
    """Whether a block may be put on this edge while other edges lead to `target` as before."""
    merge = merge_of(source)
    if source.terminator.opcode == "switch":
        return merge is not None and target is merge.block  # Otherwise a case falls through to it.
    if source.terminator.is_jump or (merge and not merge.continue_target):
        return True
    if any(is_back_edge(source, each) for each in source.successors):
        return source is target  # The new block becomes the continue target.
    others = [each for each in source.successors if each is not target]
    if not others or not headers_naming(target) or headers_naming(others[0]):
        return bool(others)
    # The branch will be no break any more, so its other target must become its merge block.
    return merge is None and len(others[0].predecessors) == 1


def _needs_a_merge(block: Block) -> bool:
    if merge_of(block) or any(is_back_edge(block, each) for each in block.successors):
        return False
    return len(inner_successors(block)) > 1


def _rename(header: Block, old: Block, new: Block) -> None:
    merge = merge_of(header)
    assert merge is not None
    if merge.block is old:
        set_merge(header.terminator, merge._replace(block=new))
    else:
        set_merge(header.terminator, merge._replace(continue_target=new))


def _is_named_by_a_loop(block: Block) -> bool:
    return any(map(loop_merge_of, headers_naming(block)))
