"""Writing IR that passes have built or edited."""

from pathlib import Path

import pytest

from looppm import ir, llvm
from support import tools

SAMPLES = Path(__file__).parents[1] / "samples"
I8, I32, I64 = ir.IntegerType(8), ir.IntegerType(32), ir.IntegerType(64)


def build_everything(module):
    """Add a function that holds one of each thing that a pass can make."""
    function = module.add_function("built", ir.FunctionType(I32, (I32,)))
    entry, loop, exit, dead = (function.add_block(name) for name in ("", "loop", "loop", "dead"))
    argument, one = function.arguments[0], ir.IntegerConstant(I32, 1)
    builder = ir.Builder(entry)
    slot = builder.alloca(ir.NamedStructType("new pair", ir.StructType((I8, I32))))
    field = builder.getelementptr(slot.element_type, slot, [ir.IntegerConstant(I32, 0), one])
    size = builder.cast("zext", builder.freeze(argument), I64)
    builder.insert(ir.Instruction("lifetime.start", ir.VOID, [slot]))
    builder.insert(ir.Instruction("memset", ir.VOID, [field, ir.IntegerConstant(I8, 0), size]))
    builder.insert(ir.Instruction("memmove", ir.VOID, [field, slot, size]))
    builder.store(builder.binary("umin", argument, one), field)
    real = builder.cast("sitofp", builder.load(I32, field), ir.FloatType("float", 32))
    is_less = builder.fcmp("olt", real, ir.FloatConstant(real.type, bits=1))
    builder.insert(ir.Instruction("assume", ir.VOID, [is_less]))
    builder.jump(loop)
    builder = ir.Builder(loop)
    phi = builder.phi(I32, [(one, entry)], "i")
    phi.set_value_from(
        loop, builder.binary("add", phi, builder.call(function, [phi]), "i", ["nsw"])
    )
    builder.branch(builder.icmp("slt", phi, argument), loop, exit)
    builder = ir.Builder(exit)
    builder.ret(builder.select(is_less, phi, ir.Undef(I32)))
    ir.Builder(dead).unreachable()
    assert list(module.dialect.problems(function)) == []
    return str(module)


def test_whatever_a_pass_builds_is_valid():
    text = build_everything(llvm.parse(""))
    assert "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)" in text
    assert "call void @llvm.lifetime.start.p0(ptr %2)" in text
    tools.run("opt-22", "-disable-output", input=text)


def test_whatever_a_pass_builds_among_typed_pointers_has_them_too():
    text = build_everything(llvm.read(SAMPLES / "typed_pointers.ll"))
    assert "call void @llvm.memset.p0i32.i64(i32* %3, i8 0, i64 %5, i1 false)" in text
    assert " ptr" not in text
    tools.run("opt-22", "-disable-output", input=text)


def test_an_intrinsic_is_declared_once_and_only_in_the_text():
    module = llvm.parse("declare i8 @llvm.smin.i8(i8, i8) define void @f(i8 %x) { ret void }")
    x = module.functions["f"].arguments[0]
    for opcode in ("smin", "smax", "smax"):
        ir.Builder(module.functions["f"].entry.last).binary(opcode, x, x)
    assert str(module).count("declare") == 2
    assert list(module.functions) == ["llvm.smin.i8", "f"]


def test_a_built_call_has_the_convention_of_its_callee():
    module = llvm.parse("define internal fastcc void @f() { ret void }")
    function = module.functions["f"]
    ir.Builder(function.entry.last).call(function, [])
    assert "call fastcc void @f()" in str(module)


def test_a_built_call_keeps_debug_information_valid():
    module = llvm.read(SAMPLES / "debug.ll")
    function = module.functions["f"]
    ir.Builder(function.entry.last).call(function, function.arguments)
    assert tools.run("opt-22", "-disable-output", input=str(module)).stderr == ""


def test_arguments_blocks_and_the_first_claimant_keep_their_names():
    text = "define void @f(i8 %x) { a: %x1 = add i8 %x, 1 br label %b b: ret void }"
    function = llvm.parse(text).functions["f"]
    builder = ir.Builder(function.entry.first)
    made = [builder.freeze(function.arguments[0], name) for name in ("x", "b", "7", "é\n")]
    names = function.dialect.local_names(function)
    assert [names[value] for value in made] == ["%x2", "%b1", '%"7"', '%"\\C3\\A9\\0A"']
    assert made[0].name == "x"


def test_a_function_is_renumbered_but_a_message_is_not():
    text = "define i8 @f(i8) { %2 = add i8 %0, 1 %3 = add i8 %0, 2 ret i8 %3 }"
    function = llvm.parse(text).functions["f"]
    function.entry.first.erase()
    dialect = function.dialect
    assert dialect.blocks_text(function, function.blocks) == "  %2 = add i8 %0, 2\n  ret i8 %2\n"
    assert dialect.instruction_text(function.entry.first) == "%3 = add i8 %0, 2"


def test_a_phi_gets_one_entry_per_edge():
    text = "define i8 @f(i1 %c) { a: br i1 %c, label %b, label %b b: %p = phi i8 [1, %a], [1, %a]"
    function = llvm.parse(text + " ret i8 %p }").functions["f"]
    entry, join = function.blocks
    entry.terminator.set_blocks([join] * 3)
    assert str(function).count("[ 1, %a ]") == 3
    entry.terminator.set_blocks([join])
    assert str(function).count("[ 1, %a ]") == 1


def test_the_address_of_an_erased_block_is_not_null():
    text = "@g = global ptr blockaddress(@f, %b) define void @f() { ret void b: ret void }"
    module = llvm.parse(text)
    module.functions["f"].erase_blocks(module.functions["f"].blocks[1:])
    assert "@g = global ptr inttoptr (i32 1 to ptr)" in str(module)


@pytest.mark.parametrize("sample", ["instructions", "exceptions"])
def test_broken_instructions_are_reported_and_can_still_be_shown(sample):
    module = llvm.read(SAMPLES / f"{sample}.ll")
    definitions = [function for function in module.functions.values() if function.entry]
    for function in definitions:
        for instruction in function.instructions():
            instruction.set_operands(())
            instruction.set_blocks(instruction.blocks[:1])
        assert list(module.dialect.problems(function))
    assert str(module).count("define") == len(definitions)
