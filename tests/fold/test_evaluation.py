"""Constant evaluation, against brute force for narrow integers and against LLVM for the rest."""

import math
import random
import struct
from itertools import product

import pytest

import looppm
from looppm.fold import evaluate, floats, integers
from looppm.ir import (
    BOOLEAN,
    Constant,
    FloatConstant,
    FloatType,
    Instruction,
    IntegerConstant,
    IntegerType,
    Poison,
    opcodes,
)
from looppm.llvm.floats import literal_of
from support import semantics, tools

FLOATS = [FloatType("half", 16), FloatType("float", 32), FloatType("double", 64)]
ORDERS = ("eq", "ne", "lt", "le", "gt", "ge")
FLOAT_PREDICATES = ["ord", "uno", "true", "false", *(k + order for k in "ou" for order in ORDERS)]


def constants(width):
    type = IntegerType(width)
    return [Poison(type), *(IntegerConstant(type, number) for number in range(2**width))]


def narrow_operations(width):
    type = IntegerType(width)
    for operands in product(constants(width), repeat=2):
        yield from (Instruction(opcode, type, operands) for opcode in opcodes.INTEGER_ARITHMETIC)
        for predicate in semantics.PREDICATES:
            yield Instruction("icmp", BOOLEAN, operands, predicate=predicate)
        yield from (Instruction("select", type, [each, *operands]) for each in constants(1))
    for other in range(1, 5):
        for opcode in ["trunc"] * (other > width) + ["zext", "sext"] * (other < width):
            yield from (Instruction(opcode, type, [each]) for each in constants(other))


@pytest.mark.parametrize("width", range(1, 5))
def test_every_narrow_operation_has_its_exact_value(width):
    for instruction in narrow_operations(width):
        result = evaluate(instruction, instruction.operands)
        (expected,) = semantics.outcomes(instruction, {})
        is_number = isinstance(expected, int)
        type = instruction.type
        assert result == (IntegerConstant(type, expected) if is_number else Poison(type))
        instruction.flags = semantics.FLAGS.get(instruction.opcode, ())
        semantics.assert_refines(evaluate(instruction, instruction.operands), instruction)


def test_a_wide_integer_is_rounded_only_once():
    # As a double this is 2**60 + 2**36, a tie that would then round down.
    result = floats.from_number(FLOATS[1], 2**60 + 2**36 + 1)
    assert result.value == 2**60 + 2**37


@pytest.mark.parametrize(
    ("arguments", "expected"), [("float 4.0", 2.0), ("float -4.0", None), ("float 4.0, i8 1", None)]
)
def test_an_intrinsic_folds_unless_it_fails_or_is_misdeclared(arguments, expected):
    types = ", ".join(argument.split()[0] for argument in arguments.split(", "))
    module = looppm.llvm.parse(
        f"declare float @llvm.sqrt.f32({types})\n"
        f"define float @f() {{\n %r = call float @llvm.sqrt.f32({arguments})\n ret float %r\n}}"
    )
    call = module.functions["f"].entry.first
    result = evaluate(call, call.operands)
    assert (result and result.value) == expected


def random_integer(generator, width):
    top = 1 << generator.randrange(width)
    near_a_tie = top + (top >> generator.choice([11, 24, 53])) + generator.randint(-1, 1)
    choices = [generator.getrandbits(width), generator.randint(-2, 9), top, near_a_tie, -near_a_tie]
    return f"i{width} {IntegerConstant(IntegerType(width), generator.choice(choices))}"


def random_float(generator, type):
    special = generator.choice([0.0, -0.0, 1.0, math.inf, -math.inf, math.nan, 65520.0, 2.0**31])
    numbers = [special, generator.uniform(-300, 300), generator.randint(-9, 9) / 2]
    choices = [floats.from_number(type, number) for number in numbers]
    choices += [FloatConstant(type, bits=generator.getrandbits(n)) for n in (type.width, 9)]
    chosen = generator.choice(choices)
    chosen = floats.from_number(type, chosen.value)  # No signaling NaN.
    return f"{type} {literal_of(chosen.bits, type)}"


def random_operations(generator):
    """Pairs of a result type and the text of an instruction."""
    pick = generator.choice
    width, real = pick([16, 32, 64, 144]), pick(FLOATS)
    narrow, wide = sorted(generator.sample(FLOATS, 2), key=lambda type: type.width)
    integer, (a, b) = f"i{width}", (random_integer(generator, width) for _ in "ab")
    x, y = (random_float(generator, real) for _ in "xy")
    ab, xy = f"{a}, {b.split()[1]}", f"{x}, {y.split()[1]}"
    yield integer, f"{pick(sorted(opcodes.INTEGER_ARITHMETIC - opcodes.MINIMA_AND_MAXIMA))} {ab}"
    yield integer, f"call {integer} @llvm.{pick(['smin', 'smax', 'umin', 'umax'])}({a}, {b})"
    name = pick(sorted(integers.FUNCTIONS))
    more = ", i1 false" if name in ("abs", "ctlz", "cttz") else ""
    yield integer, f"call {integer} @llvm.{name}.{integer}({a}{more})"
    yield "i1", f"icmp {pick(semantics.PREDICATES)} {ab}"
    yield "i200", f"{pick(['zext', 'sext'])} {a} to i200"
    yield real, f"{pick(sorted(opcodes.FLOAT_ARITHMETIC))} {xy}"
    yield real, f"fneg {x}"
    yield "i1", f"fcmp {pick(FLOAT_PREDICATES)} {xy}"
    yield real, f"{pick(['sitofp', 'uitofp'])} {a} to {real}"
    yield integer, f"{pick(['fptosi', 'fptoui'])} {x} to {integer}"
    yield narrow, f"fptrunc {random_float(generator, wide)} to {narrow}"
    yield wide, f"fpext {random_float(generator, narrow)} to {wide}"
    yield f"i{real.width}", f"bitcast {x} to i{real.width}"
    yield f"<{width // 8} x i8>", f"bitcast {a} to <{width // 8} x i8>"
    name, suffix = pick(["floor", "ceil", "trunc", "roundeven"]), f"f{real.width}"
    yield real, f"call {real} @llvm.{name}.{suffix}({x})"
    yield real, f"call {real} @llvm.{pick(['minimumnum', 'maximumnum'])}.{suffix}({x}, {y})"
    root = struct.pack(">d", generator.uniform(0, 1e6)).hex()
    yield "double", f"call double @llvm.sqrt.f64(double 0x{root})"


def returned(function):
    """The constant that a function returns. Which NaN an operation gives is not specified."""
    (value,) = function.entry.terminator.operands
    assert isinstance(value, Constant), str(function)
    is_nan = isinstance(value, FloatConstant) and math.isnan(value.value)
    return "nan" if is_nan else value


@pytest.mark.parametrize("endianness", "eE")
def test_random_constants_fold_as_in_llvm(endianness):
    generator = random.Random(endianness)
    operations = [each for _ in range(200) for each in random_operations(generator)]
    text = f'target datalayout = "{endianness}"\n' + "".join(
        f"define {type} @f{number}() {{\n  %r = {operation}\n  ret {type} %r\n}}\n"
        for number, (type, operation) in enumerate(operations)
    )
    text = tools.run("opt-22", "-S", input=text).stdout
    theirs = looppm.llvm.parse(tools.run("opt-22", "-S", "-passes=instsimplify", input=text).stdout)
    ours = looppm.llvm.parse(text)
    looppm.run("instsimplify", ours)
    for number, (_, operation) in enumerate(operations):
        name = f"f{number}"
        assert returned(ours.functions[name]) == returned(theirs.functions[name]), operation
