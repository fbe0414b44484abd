"""Giving inlined code a single return, at its top level.

A return may stand anywhere, but a branch may leave a construct only as a `break` from the innermost
loop. So the code is wrapped in a loop that runs once, and each return breaks out of that. A return
inside one of the callee's own loops gets there a loop at a time, with a flag:

    for (...) {                         for (...) {
      if (found) return i;      ->        if (found) { returning = true; result = i; break; }
    }                                   }
                                        if (returning) return result;
"""

from collections.abc import Iterator, Sequence

from looppm.analyses import depth_first_search
from looppm.ir import (
    BOOLEAN,
    FALSE,
    TRUE,
    VOID,
    Block,
    Builder,
    InlinedBody,
    Instruction,
    Undef,
    Value,
    edges,
)
from looppm.spirv.constructs import loop_merge_of, set_merge, spine
from looppm.spirv.details import Merge, merge_of
from looppm.spirv.records import Operand
from looppm.transforms.ssa_updater import uses_of


def obstacle(call: Instruction, code: Sequence[Instruction]) -> str | None:
    """Say why the ways out of `code` cannot be fitted in at `call`."""
    blocks = list(dict.fromkeys(each.block for each in code))
    dialect = call.block.function.dialect
    if _has_dead_end(blocks) and _is_in_continue_construct(call.block):
        return "it is in a continue construct, which must reach its end, and the callee may not"
    if _has_plain_return(blocks):
        return None
    if call.type != VOID and not dialect.can_be_in_phi(call.type):
        return "the callee returns early, and no phi can carry its result"
    for _, inside in _loops_with_returns(blocks[0]):
        if not all(dialect.can_phi_carry(value) for value, _ in _used_outside(inside)):
            return "the callee returns from a loop, and no phi can carry what that leaves behind"
    return None


def _has_dead_end(blocks: list[Block]) -> bool:
    """Whether a path may end other than in a return. That to an unreachable merge block counts."""
    reached = set(blocks)
    merges = filter(None, map(merge_of, blocks))
    endings = (each.terminator for each in blocks if not each.successors)
    return any(e.opcode != "ret" for e in endings) or any(e.block not in reached for e in merges)


def _is_in_continue_construct(block: Block) -> bool:
    for header in block.function.blocks:
        merge = merge_of(header)
        start = merge and merge.continue_target
        if merge and start and block in _reached(start, header, merge.block):
            return True
    return False


def _has_plain_return(blocks: list[Block]) -> bool:
    returning = [each for each in blocks if each.terminator.opcode == "ret"]
    return len(returning) == 1 and returning[0] in spine(blocks[0])


def _reached(start: Block, *stops: Block) -> dict[Block, None]:
    search = depth_first_search(
        start, lambda block: (e for e in block.successors if e not in stops)
    )
    return dict.fromkeys(search.preorder)


def _loops_with_returns(entry: Block) -> Iterator[tuple[Block, dict[Block, None]]]:
    """Each header with the blocks of its construct, inner loops first. They may be edited."""
    for header in reversed(_reached(entry)):
        if merge := loop_merge_of(header):
            inside = _reached(header, merge.block)
            if any(each.terminator.opcode == "ret" for each in inside):
                yield header, inside


def _used_outside(inside: dict[Block, None]) -> list[tuple[Instruction, list[Instruction]]]:
    """The values of these blocks that others read, each with those users."""
    found = (
        (value, [user for user, place in uses_of(value) if place not in inside])
        for block in inside
        for value in block
    )
    return [(value, users) for value, users in found if users]


def merge_returns(body: InlinedBody) -> None:
    """Leave `body` with one return, which is in no construct."""
    if _has_plain_return(body.blocks):
        return
    entry, function = body.blocks[0], body.call.block.function
    end = function.add_block("return", before=body.blocks[-1].next)
    for header, inside in _loops_with_returns(entry):
        _return_after_loop(header, inside, body.call, end)
    returning = [each for each in _reached(entry) if each.terminator.opcode == "ret"]
    result = _break_to(end, returning, [], body.call)
    body.returns = [Builder(end).insert(Instruction("ret", VOID, result))]
    once = function.add_block("once", before=entry)
    set_merge(Builder(once).jump(entry), Merge(end, Block(function), (Operand("LoopControl", 0),)))
    body.blocks = [once]
    while body.blocks[-1] is not end and body.blocks[-1].next is not None:
        body.blocks.append(body.blocks[-1].next)


def _return_after_loop(
    header: Block, inside: dict[Block, None], call: Instruction, end: Block
) -> None:
    """Give the loop a new merge block, which returns if the loop did, and else goes to the old."""
    merge, function = merge_of(header), header.function
    assert merge is not None
    old, live_out = merge.block, _used_outside(inside)
    leaving = [each for each in old.predecessors if each in inside]
    returning = [each for each in inside if each.terminator.opcode == "ret"]
    place = old if leaving else end
    guard = function.add_block("loop.exit", before=place)
    set_merge(header.terminator, merge._replace(block=guard))
    ret = Instruction("ret", VOID, _break_to(guard, returning, leaving, call))
    if not leaving:
        guard.insert(ret)
        return

    def carried(values: list[Value]) -> Instruction:
        type = values[0].type
        unused = [(Undef(type), each) for each in returning]
        return Builder(guard).phi(type, [*zip(values, leaving, strict=True), *unused])

    early, onward = (function.add_block(name, place) for name in ("returning", "not.returning"))
    early.insert(ret)
    for value, users in live_out:
        phi = carried([value] * len(leaving))
        for user in users:
            user.set_operands(_outside(user, value, phi, inside))
    for phi in old.phis:
        others = [entry for entry in phi.incoming if entry[1] not in inside]
        phi.set_incoming([(carried(list(map(phi.value_from, leaving))), onward), *others])
    for block in leaving:
        block.terminator.replace_block(old, guard)
    Builder(onward).jump(old)
    flags = [*((FALSE, each) for each in leaving), *((TRUE, each) for each in returning)]
    branch = Builder(guard).branch(Builder(guard).phi(BOOLEAN, flags, "returning"), early, onward)
    set_merge(branch, Merge(onward, None, (Operand("SelectionControl", 0),)))


def _outside(user: Instruction, old: Value, new: Value, inside: dict[Block, None]) -> list[Value]:
    """The operands of `user`, with `new` for `old` unless a phi takes that from `inside`."""
    places = user.blocks if user.is_phi else [user.block] * len(user.operands)
    pairs = zip(user.operands, places, strict=True)
    return [new if value is old and place not in inside else value for value, place in pairs]


def _break_to(
    target: Block, returning: list[Block], others: list[Block], call: Instruction
) -> list[Value]:
    """Jump to `target` instead of returning. Give the operands of a return that stands there."""
    results = [(value, block) for block in returning for value in block.terminator.operands]
    for block in returning:
        edges.end_with_jump(block, target)
    if call.type == VOID:
        return []
    entries = [*results, *((Undef(call.type), each) for each in others)]
    return [Builder(target).phi(call.type, entries, call.name) if entries else Undef(call.type)]
