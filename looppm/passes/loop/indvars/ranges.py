"""For indvars: operations that are simpler for the values that an induction variable takes.

With %i running from 0 to 99:

    icmp slt %i, 100    ->  true
    srem %i, 128        ->  %i
    smax %i, 0          ->  %i
    sdiv %i, 4          ->  udiv %i, 4
    sub (add %i, 2), %i ->  2
"""

from looppm.analyses import Loop, costs
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.core.remarks import Remarks
from looppm.ir import Builder, Instruction, IntegerConstant, IntegerType, Value, cleanup, opcodes

_UNSIGNED = {"sdiv": "udiv", "srem": "urem"}


def simplify_by_range(loop: Loop, evolution: ScalarEvolution, remarks: Remarks) -> bool:
    """Simplify what the own blocks of `loop` compute from its phis. Return whether any changed."""
    equals: dict[Instruction, Value] = {}
    divisions = []
    for instruction in _computed_from_phis(loop):
        if (value := _simpler_value(instruction, evolution)) is not None:
            remarks.applied(
                instruction,
                f"replaced by {value!r}, which it always equals",
                kind="replaced by an equal value",
            )
            equals[instruction] = value
        elif _has_unsigned_twin(instruction) and _has_no_negative_operand(instruction, evolution):
            remarks.applied(instruction, "made unsigned, since neither operand is negative")
            divisions.append(instruction)
    # Users come first, so that no instruction is replaced by one that has already gone.
    for instruction, value in reversed(equals.items()):
        instruction.replace_all_uses_with(value)
    for division in divisions:
        dividend, divisor = division.operands
        opcode, name, flags = _UNSIGNED[division.opcode], division.name, division.flags
        unsigned = Builder(division).binary(opcode, dividend, divisor, name, flags)
        division.replace_with(unsigned)
    cleanup.erase_dead(equals, loop.blocks)
    return bool(equals or divisions)


def _has_unsigned_twin(instruction: Instruction) -> bool:
    dialect, opcode = instruction.block.function.dialect, _UNSIGNED.get(instruction.opcode)
    return opcode is not None and costs.is_native(dialect, opcode, instruction.type)


def _computed_from_phis(loop: Loop) -> list[Instruction]:
    """The integer operations that depend on a header phi, each after its operands."""
    varying: set[Value] = set(loop.header.phis)
    found = []
    for block in loop.blocks:
        for instruction in block if block in loop.own_blocks else ():
            is_integer = isinstance(instruction.type, IntegerType)
            if instruction.opcode in opcodes.COMPUTATIONS and varying & set(instruction.operands):
                varying.add(instruction)
                found += [instruction] if is_integer and instruction.users else []
    return found


def _simpler_value(instruction: Instruction, evolution: ScalarEvolution) -> Value | None:
    """A constant or an operand. Poison in an operand spreads, so that is never less defined."""
    type = instruction.type
    assert isinstance(type, IntegerType)
    if instruction.opcode == "icmp":
        outcome = evolution.outcome(instruction)
        return None if outcome is None else IntegerConstant(type, outcome)
    if instruction.opcode in opcodes.DIVISIONS and _is_proper_fraction(instruction, evolution):
        is_remainder = instruction.opcode.endswith("rem")
        return instruction.operands[0] if is_remainder else IntegerConstant(type, 0)
    if instruction.opcode not in opcodes.INTEGER_ARITHMETIC:
        return None
    if (bits := evolution.of(instruction)) is None:
        return None
    if bits.constant is not None:
        return IntegerConstant(type, bits.constant)
    return next((each for each in instruction.operands if evolution.of(each) == bits), None)


def _is_proper_fraction(division: Instruction, evolution: ScalarEvolution) -> bool:
    """Whether 0 <= dividend < divisor."""
    is_signed = division.opcode in _UNSIGNED
    dividend, divisor = (evolution.exact(each, is_signed=is_signed) for each in division.operands)
    if dividend is None or divisor is None:
        return False
    slacks = dividend, divisor - dividend - 1
    return all(evolution.is_not_negative(slack, division.block) for slack in slacks)


def _has_no_negative_operand(division: Instruction, evolution: ScalarEvolution) -> bool:
    operands = (evolution.exact(each, is_signed=True) for each in division.operands)
    return all(each and evolution.is_not_negative(each, division.block) for each in operands)
