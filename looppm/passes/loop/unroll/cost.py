"""What unrolling costs, and how much of that a loop may spend.

There are two limits. The *threshold* is a matter of taste: it is compared with an estimate of the
machine code, and a hint overrides it. The *allowance* holds even against hints: it counts every
instruction that is made, and what a loop does not spend is shared among the copies of its inner
loops. However these are unrolled in turn, all that descends from one loop stays within the limit.
A loop's share is kept among its hints, so that it also holds in later runs of the pass.
"""

from collections.abc import Iterator
from itertools import takewhile

from looppm import fold
from looppm.analyses import Loop, costs, loop_facts
from looppm.ir import Block, Constant, Instruction, Value, cleanup

THRESHOLD = 150
HARD_LIMIT = 50_000

# A loop's copy is charged as much as this many instructions, which allows for 500 of them.
_PRICE_OF_A_LOOP = 100
_ALLOWANCE = "looppm.unroll.allowance"

# The compare and the branch that only the last copy keeps.
_OVERHEAD = 2
_MOST_TRIPS_TO_SIMULATE = 10
_LARGEST_BOOST = 4


def machine_size(loop: Loop) -> int:
    """Roughly how many machine instructions `loop` becomes."""
    return max(loop_facts.size_of(loop), _OVERHEAD + 1)


def unrolled_size(size: int, copies: int) -> int:
    """The `machine_size` of a loop of that `size`, once it is unrolled."""
    return (size - _OVERHEAD) * copies + _OVERHEAD


def size_up_to(test: Block, loop: Loop) -> int:
    """What one more copy of the code from the header to `test` adds, once that test is settled."""
    blocks = [*takewhile(lambda block: block is not test, loop.blocks), test]
    return max(sum(map(loop_facts.size_of_block, blocks)) - _OVERHEAD, 0)


# Credit for what folds


def pays_by_folding(loop: Loop, trips: int, threshold: int) -> bool:
    """Whether so much folds in a complete unrolling that it may exceed `threshold`.

    Code that runs twice as fast may be twice as large, up to four times.
    """
    if trips > _MOST_TRIPS_TO_SIMULATE or loop.children:
        return False
    rolled = unrolled = 0
    preheader, latch = loop.preheader, loop.latch
    carried = {phi: phi.value_from(preheader) for phi in loop.header.phis}
    for _ in range(trips):
        known: dict[Value, Value] = {p: v for p, v in carried.items() if isinstance(v, Constant)}
        run = list(_simulate_iteration(loop, known))
        rolled += sum(max(costs.code_size(each), 1) for each in run if not each.is_phi)
        unrolled += _cost_of_what_is_left(run, known)
        if unrolled >= threshold * _LARGEST_BOOST:
            return False
        carried = {phi: known.get(phi.value_from(latch), phi.value_from(latch)) for phi in carried}
    # This is unrolled < threshold * speedup, where the speedup is rolled / unrolled.
    return unrolled * unrolled < threshold * rolled


def _simulate_iteration(loop: Loop, known: dict[Value, Value]) -> Iterator[Instruction]:
    """Each instruction that may run. Those that fold are added to `known`."""
    reached = {loop.header}
    for block in filter(reached.__contains__, loop.blocks):
        for instruction in block:
            yield instruction
            operands = [known.get(each, each) for each in instruction.operands]
            is_informed = not instruction.is_phi and operands != list(instruction.operands)
            if is_informed and (value := fold.simplify(instruction, operands)):
                known[instruction] = value
        branch = block.terminator
        selector = known.get(branch.operands[0]) if branch.operands else None
        if target := cleanup.known_successor(branch, selector):
            known[branch] = target
        reached.update([target] if target else block.successors)


def _cost_of_what_is_left(run: list[Instruction], known: dict[Value, Value]) -> int:
    """The cost of what neither folds nor is needed only by what folds."""
    needed: set[Value] = set()
    cost = 0
    for instruction in reversed(run):
        is_passed_on = any(user.is_phi for user in instruction.users)
        if instruction not in needed and not is_passed_on and cleanup.is_removable(instruction):
            continue
        if instruction in known:
            needed.add(known[instruction])
        else:
            needed.update(instruction.operands)
            cost += costs.code_size(instruction)
    return cost


# The hard limit


def obstacle_to_growing(loop: Loop, copies: int) -> str | None:
    """Say why there may not be so many `copies` of `loop` even on request, or return None."""
    if (price := _price(loop, copies)) > (allowance := _allowance(loop)):
        return f"{copies} copies would count as {price} instructions, and the limit is {allowance}"
    return None


def share_allowance(loop: Loop, copies: int) -> None:
    """Divide what `copies` of `loop` leave over among the loops that may be unrolled in turn."""
    # Unless a follow-up takes its place, a hint will keep the loop itself from growing again.
    has_followup = any(name.startswith("unroll.followup") for name in loop_facts.hints_of(loop))
    heirs = loop.preorder() if has_followup else loop.preorder()[1:]
    if heirs:
        share = max(_allowance(loop) - _price(loop, copies), 0) // (copies * len(heirs))
        for heir in heirs:
            loop_facts.set_hint(heir, _ALLOWANCE, min(share, _allowance(heir)))


def _price(loop: Loop, copies: int) -> int:
    instructions = sum(1 for _ in loop_facts.instructions_in(loop))
    return copies * (instructions + _PRICE_OF_A_LOOP * (len(loop.preorder()) - 1))


def _allowance(loop: Loop) -> int:
    return min(loop_facts.hints_of(loop).get(_ALLOWANCE, HARD_LIMIT), HARD_LIMIT)
