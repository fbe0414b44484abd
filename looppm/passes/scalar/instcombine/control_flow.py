"""The edits that concern more than one block: inverting a branch, folding into a phi, sinking.

    %flag = phi [0, %left], [%wide, %right]
    %test = icmp ne %flag, 0        ->      %test = phi [false, %left], [%narrow, %right]

Invariant: nothing moves to where it runs more often, and the phis of loop headers stay as they are.
"""

from collections.abc import Mapping

from looppm.analyses import costs
from looppm.core.remarks import Remarks
from looppm.fold import simplify
from looppm.ir import PURE, TRUE, Block, Builder, Constant, Instruction, Poison, Value, opcodes

_MOST_ENTRIES = 16
_FURTHEST_SINKING = 8
"""In blocks."""


def branches_on_negation(negation: Instruction) -> list[Instruction]:
    """If it is `not x`, the branches on it, which could test `x` instead."""
    if negation.opcode != "xor" or negation.operands[1] != TRUE:
        return []
    if negation.block.function.dialect.is_tuned_later:
        return []
    return [user for user in negation.users if user.opcode == "br"]


def invert(branch: Instruction, opposite: Value) -> None:
    """Make `branch` go the same ways by testing the `opposite` of its condition."""
    weights = branch.branch_weights
    branch.set_operand(0, opposite)
    branch.set_blocks(branch.blocks[::-1])
    if weights:
        branch.branch_weights = weights[::-1]


def fold_into_phi(operation: Instruction, ranks: Mapping[Block, int]) -> list[Instruction]:
    """If `operation` simplifies for all entries of its phi but one, make a phi of the results.

    Return what was made, with that phi last. `ranks` numbers the blocks in reverse postorder.
    """
    phi = _phi_to_fold_into(operation, ranks)
    if phi is None:
        return []
    results = {
        source: simplify(operation, [value if each is phi else each for each in operation.operands])
        for value, source in phi.incoming
    }
    stubborn = [source for source, result in results.items() if result is None]
    if len(stubborn) > 1 or any(len(source.successors) > 1 for source in stubborn):
        return []
    if stubborn and (not phi.has_one_use or stubborn[0].terminator.opcode != "br"):
        return []
    made = []
    for source in stubborn:
        copy = results[source] = operation.copy()
        copy.replace_operand(phi, phi.value_from(source))
        made.append(Builder(source).insert(copy))
    entries = [(result, source) for source, result in results.items() if result is not None]
    return [*made, Builder(phi).phi(operation.type, entries, operation.name)]


def _phi_to_fold_into(operation: Instruction, ranks: Mapping[Block, int]) -> Instruction | None:
    if operation.opcode not in opcodes.COMPUTATIONS or operation.opcode == "getelementptr":
        return None
    match [each for each in operation.operands if not isinstance(each, Constant)]:
        case [Instruction(opcode="phi") as phi] if phi.block is operation.block:
            dialect, rank = phi.block.function.dialect, ranks[phi.block]
        case _:
            return None
    # Where a constant is an instruction, so is an entry of a phi.
    if dialect.is_tuned_later or not costs.has_immediates(dialect) or operation.effects != PURE:
        return None
    is_wanted = phi.has_one_use or operation.opcode == "extractvalue"
    if (
        not is_wanted
        or len(phi.blocks) > _MOST_ENTRIES
        or not dialect.can_be_in_phi(operation.type)
    ):
        return None
    return phi if all(ranks.get(source, rank) < rank for source in phi.blocks) else None


def sink_toward_users(blocks: list[Block], remarks: Remarks) -> None:
    """Move what only one side of a branch needs to that side. `blocks` is in reverse postorder."""
    if len(blocks) < 2 or blocks[0].function.dialect.is_tuned_later:
        return
    for block in reversed(blocks):
        # Users go first, so that their operands can follow.
        for instruction in reversed(list(block)) if len(block.successors) > 1 else ():
            target = _only_block_to_need(instruction)
            if target and target.insertion_point and _is_entered_only_from(block, target):
                remarks.applied(instruction, "sunk into the block that uses it")
                _sink(instruction, target.insertion_point)


def _only_block_to_need(instruction: Instruction) -> Block | None:
    if instruction.opcode not in opcodes.COMPUTATIONS:
        return None
    places: set[Block] = set()
    for user in instruction.users:
        if user.is_phi:
            places.update(source for value, source in user.incoming if value is instruction)
        else:
            places.add(user.block)
        if len(places) > 1 or instruction.block in places:
            return None
    return places.pop() if places and instruction.effects == PURE else None


def _is_entered_only_from(block: Block, target: Block) -> bool:
    """Whether no paths join on the way, so that `target` runs at most as often as `block`."""
    for _ in range(_FURTHEST_SINKING):
        if len(target.predecessors) != 1:
            return False
        (target,) = target.predecessors
        if target is block:
            return True
    return False


def _sink(instruction: Instruction, position: Instruction) -> None:
    if instruction.mentions:
        below = {record for each in position.block for record in each.debug_records}
        for record in instruction.mentions:
            if record not in below or record in position.debug_records:
                record.replace_operand(instruction, Poison(instruction.type))
    instruction.move_before(position, is_speculated=False)
