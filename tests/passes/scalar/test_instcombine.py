"""Whatever the expression, instcombine refines it, and its rules do not undo each other."""

import random

import looppm
from looppm import ir, llvm
from looppm.bridges import BrilBridge
from support.semantics import FLAGS, PREDICATES, assert_refines

OPCODES = ["add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "udiv", "sdiv", "srem"]
SOURCE = "define void @f(i1 %p, i2 %x, i3 %y, ptr %out) {\n  ret void\n}"


def expression(rng, builder, width, depth):
    def operand(width):
        if rng.random() < 0.35:
            return ir.IntegerConstant(ir.IntegerType(width), rng.randrange(2**width))
        return expression(rng, builder, width, depth - 1)

    if not depth:
        return builder.block.function.arguments[width - 1]
    kind, other = rng.random(), rng.choice([each for each in (1, 2, 3) if each != width])
    inner = expression(rng, builder, other if kind < 0.45 else width, depth - 1)
    if kind < 0.45 and width == 1:
        made = builder.icmp(rng.choice(PREDICATES), inner, operand(other))
    elif kind < 0.45:
        opcode = "trunc" if other > width else rng.choice(["zext", "sext"])
        made = builder.cast(opcode, inner, ir.IntegerType(width))
    elif kind < 0.55:
        made = builder.select(operand(1), inner, operand(width))
    else:
        made = builder.binary(rng.choice(OPCODES), *rng.sample([inner, operand(width)], 2))
    made.flags = [flag for flag in FLAGS.get(made.opcode, ()) if rng.random() < 0.4]
    return made


def detached(value):
    if not isinstance(value, ir.Instruction):
        return value
    copy = value.copy()
    copy.set_operands([detached(each) for each in value.operands])
    return copy


def check_random_expression(seed):
    rng, module = random.Random(seed), llvm.parse(SOURCE)
    function = module.functions["f"]
    builder = ir.Builder(function.entry)
    value = expression(rng, builder, rng.randint(1, 3), rng.randint(2, 4))
    store, old = builder.store(value, function.arguments[3]), detached(value)
    looppm.run("instcombine", module)
    assert_refines(store.operands[0], old)
    # Rules that undo each other would edit it in every run.
    looppm.run("instcombine", module)
    version = function.version
    looppm.run("instcombine", module)
    assert function.version == version, str(function)


def test_random_expressions_are_refined_and_settle():
    for seed in range(120):
        check_random_expression(seed)


def bril_opcodes(*instructions, printed):
    code = [{"op": "const", "dest": str(n), "type": "int", "value": n} for n in (1, 2, 4)]
    code += [{"op": op, "dest": to, "type": "int", "args": args} for to, op, *args in instructions]
    code.append({"op": "print", "args": printed})
    main = {"name": "main", "args": [{"name": "x", "type": "int"}], "instrs": code}
    program = {"functions": [main]}
    looppm.run("instcombine", program, host=BrilBridge())
    return [
        each.get("value", each["op"]) for each in program["functions"][0]["instrs"] if "op" in each
    ]


def test_a_chain_is_joined_where_constants_are_instructions_only_if_its_middle_dies():
    chain = ("a", "add", "x", "1"), ("b", "add", "a", "2")
    assert bril_opcodes(*chain, printed=["b"]) == [3, "add", "print"]
    assert 3 not in bril_opcodes(*chain, printed=["a", "b"])


def test_no_canonical_form_is_worth_an_operation_or_a_constant_that_the_ir_must_spell_out():
    found = bril_opcodes(("a", "mul", "x", "4"), ("b", "sub", "a", "4"), printed=["b"])
    assert found == [1, 2, 4, "mul", "sub", "print"]
