"""The rewrite of simplifycfg that skips a branch on the paths where its outcome is known.

    left:                                   left:
      br %a, %right, %join                    br %a, %right, %no
    right:                            ->    right:
      br %join                                br %b, %yes, %no
    join:
      %both = phi [false, %left], [%b, %right]
      br %both, %yes, %no

That is how `a && b` leaves a C compiler. An edge decides the branch if it gives the condition a
constant value, or if it was itself taken on the same condition. Such edges go to a copy of the
block that ends in a jump; other rewrites then remove the copy if it is empty.
"""

from typing import Any

from looppm.ir import Block, Instruction, IntegerConstant, Value, cleanup, edges, predicates
from looppm.ir.cloning import copy_instructions
from looppm.loops import uses_of
from looppm.passes.scalar.simplifycfg.worklist import BlockWorklist, is_two_way

_LARGEST_COPY = 10
_LONGEST_SEARCH = 24


def thread_known_branches(work: BlockWorklist) -> None:
    """Edges that decide the branch of the block they lead to go past that branch."""
    for block in work:
        if not is_two_way(block):
            continue
        target, sources = _decisive_edges(block)
        if not sources:
            continue
        if len(sources) == len(block.predecessors):
            work.applying(
                block, f"jumps to {target!r}, since an earlier branch decides that", "branch folded"
            )
            cleanup.jump_instead(block, target, erases_anywhere=True)
        elif reason := _obstacle_to_threading(block, sources, target, work):
            work.declining(block, because=reason)
        else:
            work.applying(
                block,
                f"its branch is skipped where it is known to go to {target!r}",
                "jump threaded",
            )
            work.add_copy(block, _thread(block, sources, target))


def _decisive_edges(block: Block) -> tuple[Block, list[Block]]:
    """A successor of `block`, and the predecessors from which control is certain to go there."""
    condition = block.terminator.operands[0]
    outcomes: dict[Block, bool | None]
    if isinstance(condition, Instruction) and condition.is_phi and condition.block is block:
        outcomes = {
            source: bool(value.value)
            for value, source in condition.incoming
            if isinstance(value, IntegerConstant)
        }
    else:
        outcomes = {source: _implied(condition, source, block) for source in block.predecessors}
    outcome = True in outcomes.values()
    target = block.successors[0 if outcome else 1]
    return target, [each for each in outcomes if outcomes[each] is outcome]


def _implied(condition: Value, source: Block, block: Block) -> bool | None:
    """What the branch from `source` to `block` says about `condition`, if anything."""
    if not is_two_way(source):
        return None
    earlier, was_true = source.terminator.operands[0], source.successors[0] is block
    if earlier is condition:
        # Around a loop, the block computes its values anew, and the old ones say nothing.
        return None if _is_defined_in(block, condition) else was_true
    if not (isinstance(earlier, Instruction) and isinstance(condition, Instruction)):
        return None
    if not earlier.opcode == condition.opcode == "icmp":
        return None
    fact = earlier.predicate if was_true else predicates.inverse(earlier.predicate)
    if earlier.operands == condition.operands[::-1]:
        fact = predicates.swapped(fact)
    elif earlier.operands != condition.operands:
        return None
    if any(_is_defined_in(block, operand) for operand in condition.operands):
        return None
    return {fact: True, predicates.inverse(fact): False}.get(condition.predicate)


def _is_defined_in(block: Block, value: Value) -> bool:
    return isinstance(value, Instruction) and value.parent is block


def _obstacle_to_threading(
    block: Block, sources: list[Block], target: Block, work: BlockWorklist
) -> str | None:
    """Say why `sources` cannot go to `target` through a copy of `block`, or return None."""
    dialect = block.function.dialect
    if block in work.headers or target is block:
        return "skipping the header of a loop could give the loop a second entry"
    if not all(dialect.can_redirect_edge(source, block) for source in sources):
        return "an edge that decides its branch cannot be redirected"
    code = [instruction for instruction in block if not instruction.is_phi]
    if len(code) > _LARGEST_COPY or not work.copies_left:
        return "skipping its branch would take too much copied code"
    if any(each.effects.is_convergent or not dialect.can_duplicate(each) for each in code):
        return "skipping its branch would copy an instruction that must not be copied"
    if _may_be_read_from(target, block):
        return f"what it computes may be needed in {target!r} or later"
    return None


def _may_be_read_from(start: Block, block: Block) -> bool:
    """Whether a path from `start` may read a value of `block` without running `block` again."""
    readers = dict.fromkeys(place for each in block for _, place in uses_of(each))
    pending = [place for place in readers if place is not block]
    while pending:
        if start in readers or len(readers) > _LONGEST_SEARCH:
            return True
        earlier = [each for each in pending.pop().predecessors if each not in readers]
        readers.update(dict.fromkeys(earlier))
        pending += [each for each in earlier if each is not block]
    return False


def _thread(block: Block, sources: list[Block], target: Block) -> Block:
    copy = edges.insert_block(f"{block.name or 'edge'}.thread", sources, block)
    copies: dict[Any, Any] = {phi: phi.value_from(copy) for phi in block.phis}
    copy_instructions(list(block)[len(copies) : -1], copy, copies)
    values = [copies.get(value, value) for value in edges.values_along(block, target)]
    edges.redirect_edge(copy, block, target, values)
    cleanup.erase_dead(list(copy))
    return copy
