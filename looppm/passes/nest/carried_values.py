"""The values that the loops of a band carry, which must be reductions through all of them.

Each loop has a phi for such a value. The outer phi starts the inner one, and takes over its result.
Only the innermost loop adds to it.
"""

from itertools import pairwise

from looppm.analyses import CountedLoop, DominatorTree, Loop
from looppm.ir import FloatType, Instruction, Value
from looppm.loops.standard import StandardAnalyses


def obstacle_to_reassociating(levels: list[CountedLoop], standard: StandardAnalyses) -> str | None:
    """Name a value that the loops carry, and that is no reduction through all of them."""
    domtree, innermost = standard.domtree, levels[-1].loop
    for outer, inner in pairwise(levels):
        pairs = [(a, b) for b in inner.carried for a in outer.carried if inner.start_of(b) is a]
        linked = [(a, b) for a, b in pairs if _is_handed_back(outer, a, inner, b, domtree)]
        for side, level in enumerate((outer, inner)):
            for phi in level.carried:
                if [pair[side] for pair in linked].count(phi) != 1:
                    return _complaint(phi, level.loop)
    for phi in levels[0].carried:
        reduction = standard.induction.reduction(phi, levels[0].loop)
        if reduction is None or any(e.block not in innermost.blocks for e in reduction.updates):
            return _complaint(phi, levels[0].loop)
    return None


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
