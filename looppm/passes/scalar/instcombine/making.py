"""Whether an alternative is worth making, and making it.

An alternative may cost as much as the instruction that it replaces, together with the operands that
die with that. Only those in the same block count, since the others may run less often.
"""

from collections.abc import Iterator

from looppm.analyses import costs
from looppm.fold import Expression
from looppm.ir import Builder, Constant, Instruction, Value, opcodes
from looppm.ir.cleanup import is_removable

_DEEPEST = 3
"""No rule looks further up from the instruction than this."""


def obstacle_to_making(new: Value, old: Instruction) -> str | None:
    """Say why `new` must not take the place of `old`, or return None."""
    dialect, parts = old.block.function.dialect, list(_parts(new))
    if not is_removable(old) or old.effects.is_pinned:
        return "it does more than compute its result"
    price = 0
    for part in parts:
        if isinstance(part, Expression):
            cost = costs.of_operation(dialect, part)
            if cost is None:
                return f"its simpler form needs a {part.opcode}, which this IR cannot express"
            price += cost
    if not costs.has_immediates(dialect):
        price += len({each for each in parts if isinstance(each, Constant)} - {*old.operands})
    saved = sum(costs.of_operation(dialect, each) or 0 for each in _dying(old, parts, _DEEPEST))
    return "its simpler form would cost more here" if price > saved else None


def _parts(value: Value) -> Iterator[Value]:
    yield value
    for operand in value.operands if isinstance(value, Expression) else ():
        yield from _parts(operand)


def _dying(root: Instruction, kept: list[Value], depth: int) -> Iterator[Instruction]:
    yield root
    for operand in root.operands if depth else ():
        if isinstance(operand, Instruction) and operand.has_one_use and operand not in kept:
            is_near = operand.opcode in opcodes.COMPUTATIONS and operand.block is root.block
            if is_near and is_removable(operand):
                yield from _dying(operand, kept, depth - 1)


def make(new: Value, old: Instruction, made: list[Instruction], *, is_whole: bool = True) -> Value:
    """`new`, with its expressions as instructions before `old`. Those are appended to `made`."""
    if not isinstance(new, Expression):
        return new
    has_poison = old.block.function.dialect.has_poison
    instruction = Instruction(
        new.opcode,
        new.type,
        [make(each, old, made, is_whole=False) for each in new.operands],
        name=old.name if is_whole else "",
        flags=new.flags if has_poison else new.flags - opcodes.POISON_FLAGS,
        predicate=new.predicate,
        element_type=new.element_type,
    )
    Builder(old).insert(instruction).derive_from(old)
    made.append(instruction)
    return instruction
