"""Python numbers as operands, and the slot that a loop pass may ask for."""

import math

import pytest

import looppm
from looppm import ir, llvm, spirv
from support import programs, shaders, tools

I8, I32, I64 = (ir.IntegerType(width) for width in (8, 32, 64))
HALF = ir.FloatType("half", 16)
PAIR = ir.StructType((I8, ir.ArrayType(I64, 4)))
TEXT = """
@g = global double 0.0
declare void @take(i8, float, ptr, ...)
define i16 @f(i8 %b, half %h, <2 x i32> %v, ptr %p, <vscale x 2 x float> %s, {i8, i1} %a) {
entry:
  ret i16 0
}
"""
TWO_LOOPS = """
define void @f(i1 %c) {
entry:
  br label %before
before:
  br label %loop
loop:
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
"""


class Scene:
    def __init__(self):
        self.module = llvm.parse(TEXT)
        self.function, self.take = self.module.functions["f"], self.module.functions["take"]
        self.b, self.h, self.v, self.p, self.s, self.a = self.function.arguments
        self.build = ir.Builder(self.function.entry)


@pytest.mark.parametrize(
    ("make", "text"),
    [
        (lambda s: s.build.binary("sub", 255, s.b), "sub i8 -1, %b"),
        (lambda s: s.build.binary("fmul", s.h, 2), "fmul half %h, 0xH4000"),
        (lambda s: s.build.fcmp("olt", -math.inf, s.h), "fcmp olt half 0xHFC00, %h"),
        (lambda s: s.build.binary("shl", s.v, 3), "shl <2 x i32> %v, <i32 3, i32 3>"),
        (lambda s: s.build.binary("fadd", s.s, 0.5), "%s, splat (float 5.000000e-01)"),
        (lambda s: s.build.icmp("eq", s.p, 0), "icmp eq ptr %p, null"),
        (lambda s: s.build.select(True, 1, s.b), "select i1 true, i8 1, i8 %b"),
        (lambda s: s.build.store(1, s.module.globals["g"]), "store double 1.000000e+00"),
        (lambda s: s.build.store(-1, s.build.stack_slot(I64)), "store i64 -1"),
        (lambda s: s.build.store(7, s.build.getelementptr(PAIR, s.p, [0, 1, 2])), "store i64 7"),
        (lambda s: s.build.getelementptr(I8, s.p, [1 << 31]), "ptr %p, i64 2147483648"),
        (lambda s: s.build.call(s.take, [1, 2, 0, s.b]), "(i8 1, float 2.000000e+00, ptr null, i8"),
        (lambda s: s.build.transfer("memset", s.p, 0, 16), "(ptr %p, i8 0, i64 16, i1 false)"),
        (lambda s: s.build.extractvalue(s.a, [1]), "extractvalue { i8, i1 } %a, 1"),
    ],
)
def test_a_number_takes_the_type_of_its_place(make, text):
    scene = Scene()
    assert text in scene.module.dialect.instruction_text(make(scene))
    tools.run("opt-22", "-passes=verify", "-disable-output", input=str(scene.module))


def test_phis_and_terminators_take_numbers():
    scene = Scene()
    entry, end = scene.function.entry, scene.function.add_block("end")
    entry.terminator.erase()
    scene.build.switch(scene.b, end, {3: end})
    phi = ir.Builder(end).phi(HALF, [(1.5, entry)])
    assert phi.operands == (ir.FloatConstant(HALF, 1.5),)
    assert ir.Builder(end).ret(9).operands == (ir.IntegerConstant(ir.IntegerType(16), 9),)
    assert "i8 3, label %end" in str(scene.module)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda s: s.build.binary("add", s.b, 256), "256 does not fit in i8"),
        (lambda s: s.build.binary("add", s.b, -129), "-129 does not fit in i8"),
        (lambda s: s.build.binary("fadd", s.h, 1e5), "does not fit in half"),
        (lambda s: s.build.binary("add", s.b, 0.5), "0.5 cannot be a constant of type i8"),
        (lambda s: s.build.binary("add", s.b, "1"), "nor a number"),
        (lambda s: s.build.binary("add", 1, 2), "nothing here tells its type"),
        (lambda s: s.build.store(1, s.p), "nothing here tells its type"),
        (lambda s: s.build.call(s.take, [1, 2, 0, 4]), r"constant_of\(type, 4\)"),
        (lambda s: s.build.icmp("eq", s.p, 1), "1 cannot be a constant of type ptr"),
        (lambda s: s.build.getelementptr(PAIR, s.p, [0, 2]), "has no member"),
    ],
)
def test_a_number_without_a_fitting_type_is_refused(make, message):
    scene = Scene()
    with pytest.raises((TypeError, ValueError), match=message):
        make(scene)
    assert str(scene.module) == str(Scene().module)


@looppm.loop_pass("count")
def count(loop, analyses, standard, updater):
    before = ir.Builder(loop.preheader)
    slot = before.stack_slot(I32, "trips")
    before.store(0, slot)
    body = ir.Builder(loop.header.insertion_point)
    body.store(body.binary("add", body.load(I32, slot), 1), slot)
    return looppm.PreservedAnalyses.loop_standard()


def test_a_loop_pass_may_add_a_slot_that_mem2reg_promotes():
    module = llvm.parse(TWO_LOOPS)
    looppm.run(count, module, listeners=[looppm.observe.Checker(quiet=True)])
    assert module.functions["f"].entry.first.opcode == "alloca"
    promoted = programs.transformed(str(module), "mem2reg")
    assert "alloca" not in promoted
    assert "phi i32" in promoted


def test_a_loop_pass_may_add_nothing_else_to_the_entry():
    @looppm.loop_pass("stray")
    def stray(loop, analyses, standard, updater):
        entry = ir.Builder(loop.function.entry)
        entry.store(0, entry.stack_slot(I32))
        return looppm.PreservedAnalyses.loop_standard()

    with pytest.raises(looppm.VerificationError, match="edited block entry"):
        looppm.run(stray, llvm.parse(TWO_LOOPS), listeners=[looppm.observe.Checker(quiet=True)])


def test_a_slot_is_where_the_target_has_its_stack():
    module = llvm.parse('target datalayout = "A5"' + TWO_LOOPS)
    assert ir.Builder(module.functions["f"].entry).stack_slot(I32).type == ir.PointerType(5)


def test_a_shader_gets_slots_but_no_globals():
    source = "layout(binding=0) buffer B { int n; }; void main() { while (n < 9) n *= 2; }"
    module = spirv.read(shaders.from_source(source))
    looppm.run(count, module, listeners=[looppm.observe.Checker(quiet=True)])
    shaders.validate(spirv.write(module), "vulkan1.2")
    (main,) = module.functions.values()
    assert not main.attributes
    assert set(main.references()) <= set(module.globals.values())
    for edit in (
        lambda: module.add_string("text"),
        lambda: module.add_variable("counter", I32),
        lambda: module.declare("puts", main.signature),
        lambda: module.add_metadata("text"),
        lambda: setattr(main, "attributes", ir.Attributes(nounwind=True)),
    ):
        with pytest.raises(looppm.ContractError, match="LLVM IR only"):
            edit()
