"""Reductions: values such as `sum` that a nest accumulates, and that any order leaves the same.

Each loop of the nest has a phi for it. The outer phi starts the inner one, and takes over its
result. In the innermost loop, one associative and commutative operation adds to it, and nothing
else looks at the partial results. Floating-point sums do not qualify, since they round.
"""

from itertools import pairwise

from looppm.analyses import DominatorTree, Loop
from looppm.ir import FloatType, Instruction, Value, opcodes
from looppm.passes.nest.counted_loops import CountedLoop

_OPERATIONS = opcodes.MINIMA_AND_MAXIMA | {"add", "mul", "and", "or", "xor"}


def obstacle_to_reassociating(levels: list[CountedLoop], domtree: DominatorTree) -> str | None:
    """Name a value that the loops carry, and that is no reduction through all of them."""
    for outer, inner in pairwise(levels):
        pairs = [(a, b) for b in inner.carried for a in outer.carried if inner.start_of(b) is a]
        linked = [(a, b) for a, b in pairs if _is_handed_back(outer, a, inner, b, domtree)]
        for side, level in enumerate((outer, inner)):
            for phi in level.carried:
                if [pair[side] for pair in linked].count(phi) != 1:
                    return _complaint(phi, level.loop)
    for phi in levels[0].carried:
        if accumulating_operation(phi, levels[0].loop, levels[-1].loop) is None:
            return _complaint(phi, levels[0].loop)
    return None


def partial_results(phi: Instruction, loop: Loop) -> dict[Instruction, None]:
    """`phi`, and all that `loop` computes from it."""
    found, pending = {phi: None}, [phi]
    while pending:
        users = [u for u in pending.pop().users if u not in found and u.block in loop.blocks]
        found |= dict.fromkeys(users)
        pending += users
    return found


def _complaint(phi: Instruction, loop: Loop) -> str:
    reason = f"loop {loop.name} carries {phi!r} from one iteration to the next"
    is_float = isinstance(phi.type.scalar, FloatType)
    return reason + (", which would round differently in another order" if is_float else "")


def _is_handed_back(
    outer: CountedLoop,
    total: Instruction,
    inner: CountedLoop,
    part: Instruction,
    domtree: DominatorTree,
) -> bool:
    """Whether `total` becomes the result of `part`, or stays as it is if a guard skips that."""
    value: Value = outer.next_of(total)
    while isinstance(value, Instruction) and value.is_phi and value.block in outer.loop.own_blocks:
        is_after = {source: domtree.dominates(inner.loop.header, source) for source in value.blocks}
        taken = {each for each, source in value.incoming if is_after[source]}
        skipped = {each for each, source in value.incoming if not is_after[source]}
        if value.block is outer.loop.header or len(taken) != 1 or skipped - {total}:
            return False
        (value,) = taken
    return value is inner.result_of(part)


def accumulating_operation(phi: Instruction, outermost: Loop, innermost: Loop) -> str | None:
    """The opcode by which `innermost` adds to `phi`, if nothing else is done with it."""
    results, operations = partial_results(phi, outermost), set()
    for each in results:
        is_partial = [operand in results for operand in each.operands]
        if each is phi:
            is_allowed = is_partial.count(True) == 1
        elif each.is_phi:
            is_allowed = all(is_partial) and each.block is not outermost.header
        elif each.opcode == "select":
            is_allowed = is_partial == [False, True, True]
        else:
            is_subtraction = each.opcode == "sub" and is_partial[0]
            operations.add("add" if is_subtraction else each.opcode)
            is_allowed = is_partial.count(True) == 1 and each.block in innermost.blocks
        if not is_allowed:
            return None
    return operations.pop() if len(operations) == 1 and operations <= _OPERATIONS else None
