"""Counting by running the loop, for values that are no polynomials, such as one that doubles."""

from collections.abc import Collection, Iterable

from looppm import fold
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.orders import depth_first_search
from looppm.ir import Constant, Instruction, IntegerConstant, Value, opcodes

_MOST_ITERATIONS = 100
_MOST_INSTRUCTIONS = 24


def simulated_count(condition: Value, staying: bool, loop: Loop) -> int | None:
    """How many iterations in a row give `condition` the outcome `staying`, if constants decide."""
    steps = _computation_of(condition, loop)
    if steps is None:
        return None
    phis = [step for step in steps if step.is_phi]
    values: dict[Value, Value | None] = {phi: phi.value_from(loop.preheader) for phi in phis}
    latch = loop.latch
    for count in range(_MOST_ITERATIONS):
        for step in (step for step in steps if not step.is_phi):
            operands = [values.get(operand, operand) for operand in step.operands]
            constants = [operand for operand in operands if isinstance(operand, Constant)]
            values[step] = fold.evaluate(step, constants) if constants == operands else None
        outcome = values[condition]
        if not isinstance(outcome, IntegerConstant):
            return None
        if bool(outcome.value) != staying:
            return count
        values = {phi: values.get(phi.value_from(latch), phi.value_from(latch)) for phi in phis}
    return None


def _computation_of(condition: Value, loop: Loop) -> list[Instruction] | None:
    """What `condition` needs in this and later iterations, operands first, if that is little."""
    preheader, latch = loop.preheader, loop.latch
    if preheader is None or latch is None or isinstance(condition, Constant):
        return None
    needed: dict[Instruction, None] = {}
    pending = [condition]
    while pending:
        value = pending.pop()
        if isinstance(value, Constant) or value in needed:
            continue
        if not isinstance(value, Instruction) or is_invariant(value, loop):
            return None
        is_merge = value.is_phi and value.block is not loop.header
        if is_merge or not _has_one_result(value) or len(needed) == _MOST_INSTRUCTIONS:
            return None
        needed[value] = None
        pending += value.operands
    return _operands_first(needed)


def _has_one_result(instruction: Instruction) -> bool:
    """Whether the program must compute just what the folder does, unless that is poison."""
    is_free_to_choose = instruction.opcode == "freeze" or (
        instruction.flags & opcodes.FAST_MATH_FLAGS
    )
    return not is_free_to_choose and not instruction.effects.touches_memory


def _operands_first(instructions: Collection[Instruction]) -> list[Instruction]:
    def inputs(user: Instruction | None) -> Iterable[Value]:
        if user is None:
            return instructions
        return () if user.is_phi else [each for each in user.operands if each in instructions]

    return depth_first_search(None, inputs).postorder[:-1]
