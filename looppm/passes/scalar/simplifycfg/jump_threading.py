"""The rewrite of simplifycfg that skips a branch on the paths where its outcome is known.

    left:                                   left:
      br %a, %right, %join                    br %a, %right, %no
    right:                            ->    right:
      br %join                                br %b, %yes, %no
    join:
      %both = phi [false, %left], [%b, %right]
      br %both, %yes, %no

That is how `a && b` leaves a C compiler, and how the test of an inlined function's result looks. An
edge decides a branch or switch if it makes the condition a constant, or if it was itself taken on
the same condition. Such edges go to a copy of the block that ends in a jump; other rewrites then
remove the copy if it is empty.
"""

from itertools import islice
from typing import Any

from looppm.analyses import costs
from looppm.fold import simplify
from looppm.ir import Block, Constant, Instruction, Value, cleanup, edges, opcodes, predicates
from looppm.ir.cloning import copy_instructions
from looppm.loops import SsaUpdater, uses_of
from looppm.passes.scalar.simplifycfg.worklist import BlockWorklist, is_two_way

_LARGEST_COPY = 10
_LONGEST_SEARCH = 24


def thread_known_branches(work: BlockWorklist) -> None:
    """Edges that decide the branch of the block they lead to go past that branch."""
    for block in work:
        if not is_two_way(block) and block.terminator.opcode != "switch":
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
    branch = block.terminator
    slice = _slice_of_selector(block)
    targets: dict[Block, list[Block]] = {}
    for source in block.predecessors:
        selector = _selector_from(source, slice) if slice else None
        target = cleanup.known_successor(branch, selector) if selector else None
        if target is None and branch.opcode == "br":
            outcome = _implied(branch.operands[0], source, block)
            target = None if outcome is None else branch.blocks[0 if outcome else 1]
        if target is not None:
            targets.setdefault(target, []).append(source)
    first = next((each for each in branch.blocks if each in targets), block)
    return first, targets.get(first, [])


def _slice_of_selector(block: Block) -> list[Instruction]:
    """What `block` computes from its phis to choose a successor, each value after its operands."""
    if not (phis := block.phis):
        return []
    needed = {block.terminator.operands[0]}
    slice = []
    for instruction in islice(reversed(block), _LONGEST_SEARCH):
        if instruction in needed and instruction.opcode in opcodes.COMPUTATIONS:
            slice.append(instruction)
            needed.update(instruction.operands)
    phis = [phi for phi in phis if phi in needed]
    return [*phis, *reversed(slice)] if phis and len(slice) <= _LARGEST_COPY else []


def _selector_from(source: Block, slice: list[Instruction]) -> Value | None:
    """The constant that the end of `slice` is when control comes from `source`, if it is one."""
    known: dict[Value, Value] = {}
    for step in slice:
        if step.is_phi:
            value: Value | None = step.value_from(source)
        elif known.keys().isdisjoint(step.operands):
            continue
        else:
            value = simplify(step, [known.get(each, each) for each in step.operands])
        if isinstance(value, Constant):
            known[step] = value
    return known.get(slice[-1])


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
    if not _may_be_read_from(target, block):
        return None
    # Another back edge with values of its own would hide the loop's induction variables.
    can_merge = all(dialect.can_be_in_phi(each.type) for each in block if each.users)
    if target in work.headers or not can_merge or not costs.has_immediates(dialect):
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
    is_read_later = _may_be_read_from(target, block)
    values = [copies.get(value, value) for value in edges.values_along(block, target)]
    edges.redirect_edge(copy, block, target, values)
    for original in list(block) if is_read_later else ():
        _merge_with_copy(original, copy, copies)
    cleanup.erase_dead(list(copy))
    return copy


def _merge_with_copy(original: Instruction, copy: Block, copies: dict[Any, Any]) -> None:
    """Give each later reader of `original` whichever of the two versions was computed."""
    if uses := [(user, place) for user, place in uses_of(original) if place is not original.block]:
        updater = SsaUpdater(original.type, original.name)
        updater.define(original.block, original)
        updater.define(copy, copies[original])
        updater.rewrite_uses(original, uses)
