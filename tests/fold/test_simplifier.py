"""Simplification as a whole: on random expressions, with stand-ins, and outside any block."""

import random

import pytest

from looppm.fold import simplify
from looppm.fold.bounds import bounds_of
from looppm.ir import Instruction, IntegerConstant, IntegerType, LocalValue, Poison, Undef, opcodes
from support import semantics

BYTE = IntegerType(8)


def random_value(generator, width, depth, made):
    """An expression over two inputs per width, which often repeats its parts."""
    type, pool, roll = IntegerType(width), made[width], generator.random()
    if depth == 0 or roll < 0.15:
        if roll < 0.02:
            return generator.choice([Undef, Poison])(type)
        constant = IntegerConstant(type, generator.randrange(2**width))
        return generator.choice([constant, generator.choice(pool)])
    opcode = generator.choice([*sorted(opcodes.INTEGER_ARITHMETIC), "select", "select", "cast"])
    widths, predicate = [1, width, width] if opcode == "select" else [width, width], ""
    if width == 1 and roll < 0.7:
        opcode, predicate, widths = "icmp", generator.choice(semantics.PREDICATES), [max(made)] * 2
    elif opcode == "cast":
        widths = [generator.choice([each for each in made if each != width])]
        opcode = "trunc" if widths[0] > width else generator.choice(["zext", "sext"])
    flags = frozenset(flag for flag in semantics.FLAGS.get(opcode, ()) if generator.random() < 0.3)
    operands = [random_value(generator, each, depth - 1, made) for each in widths]
    pool.append(Instruction(opcode, type, operands, flags=flags, predicate=predicate))
    return pool[-1]


def random_instructions(seed, count):
    generator = random.Random(seed)
    for _ in range(count):
        widest = generator.choice([3, 4])
        made = {width: [LocalValue(IntegerType(width), f"x{width}")] for width in (1, 2, widest)}
        random_value(generator, generator.choice([1, widest]), generator.choice([2, 3]), made)
        yield from (value for pool in made.values() for value in pool[1:])


@pytest.mark.parametrize("seed", range(2))
def test_answers_refine_random_expressions(seed):
    answers = [(simplify(each), each) for each in random_instructions(seed, 1000)]
    answers = [(new, old) for new, old in answers if new is not None]
    assert len(answers) > 1000
    for new, old in answers:
        semantics.assert_refines(new, old)


@pytest.mark.parametrize("seed", range(2))
def test_bounds_hold_every_outcome(seed):
    for value in random_instructions(seed, 500):
        bounds = bounds_of(value)
        found = {n for each in semantics.all_inputs(value) for n in semantics.outcomes(value, each)}
        for number in found - {semantics.POISON, semantics.UNDEFINED}:
            shown = semantics.show(value), number
            assert bounds.low <= semantics.signed(number, bounds.width) <= bounds.high, shown
            assert bounds.unsigned_low <= number <= bounds.unsigned_high, shown
            assert bounds.certain & ~number == number & ~bounds.possible == 0, shown


def test_stand_ins_replace_the_operands_and_nothing_is_edited():
    x, y = LocalValue(BYTE), LocalValue(BYTE)
    product = Instruction("mul", BYTE, [x, y])
    assert simplify(product) is None
    assert simplify(product, [IntegerConstant(BYTE, 1), y]) is y
    assert product.operands == (x, y)
    assert list(y.users) == [product]


def test_promises_are_not_believed_of_stand_ins():
    x, zero = LocalValue(BYTE), IntegerConstant(BYTE, 0)
    negation = Instruction("sub", BYTE, [zero, x], flags=frozenset({"nuw"}))
    assert simplify(negation) == zero
    assert simplify(negation, [zero, LocalValue(BYTE)]) is None


@pytest.mark.parametrize("opcode", ["add", "and", "udiv", "smax", "freeze", "phi"])
def test_an_instruction_that_reads_itself_is_not_its_own_answer(opcode):
    loop = Instruction(opcode, BYTE)
    loop.set_operands([loop] if opcode in ("freeze", "phi") else [loop, loop])
    assert simplify(loop) is not loop
