"""Reading a module and writing it back changes nothing."""

import copy
import pickle
import re
from pathlib import Path

import pytest

from looppm import llvm
from support import tools

SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.ll"))
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)

CPP = """
struct Guard { Guard(); virtual ~Guard(); };
void work(int);
long double scale = 1.5L;
int sum(int *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) {
        try { Guard guard; work(i); } catch (int code) { total += code; } catch (...) { throw; }
        switch (values[i]) { case 1: case 2: continue; case 3: total *= 0.1f; }
        __atomic_fetch_add(values, 1, __ATOMIC_RELAXED);
    }
    return total;
}
"""


def as_llvm_sees_it(text):
    process = tools.run("opt-22", "-S", input=text)
    assert process.stderr == ""
    return re.sub(r" *; preds = .*", "", process.stdout)


def assert_survives(text):
    module = llvm.parse(text)
    assert as_llvm_sees_it(str(module)) == as_llvm_sees_it(text)
    for function in module.functions.values():
        assert list(module.dialect.problems(function)) == []


@each_sample
def test_a_sample_is_written_as_it_was_read(sample):
    assert str(llvm.read(sample)) == sample.read_text()


@each_sample
def test_llvm_accepts_each_sample(sample):
    assert_survives(sample.read_text())


@each_sample
@pytest.mark.parametrize("space", [" ", "\t\r\n", " ; a comment\n", " /* a comment */ "])
def test_lines_mean_nothing(sample, space):
    text = sample.read_text()
    spaced = re.sub(r'("[^"]*")|(?:\s|; preds.*)+', lambda match: match[1] or space, text)
    assert str(llvm.parse(spaced.rstrip())).replace(" ", "") == text.replace(" ", "")


@each_sample
def test_modules_can_be_copied_and_pickled(sample):
    module = llvm.read(sample)
    assert str(copy.deepcopy(module)) == str(pickle.loads(pickle.dumps(module))) == str(module)


def test_a_copy_of_a_long_function_keeps_the_numbers_of_the_input():
    body = "".join(f"%{2 * n + 2} = add i8 %{2 * n}, 1\n" for n in range(5000))
    module = llvm.parse(f"define void @f(i8) {{ {body} ret void }}")
    twin = copy.deepcopy(module)
    assert twin.functions["f"].entry.last.previous.number == 10000
    assert "%5001 = add i8 %5000, 1" in str(twin)


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "x86_64-pc-windows-msvc"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_clang_output_survives(target, level):
    flags = [f"--target={target}", level, "-g", "-S", "-emit-llvm", "-x", "c++", "-", "-o", "-"]
    assert_survives(tools.run("clang++-22", *flags, input=CPP).stdout)


def test_llvmlite_output_survives():
    ir = pytest.importorskip("llvmlite.ir")
    module = ir.Module("made")
    module.triple = "x86_64-unknown-linux-gnu"
    double = ir.DoubleType()
    function = ir.Function(module, ir.FunctionType(double, [double.as_pointer()]), "a name")
    builder = ir.IRBuilder(function.append_basic_block())
    slot = builder.alloca(double)
    builder.store(builder.load(builder.gep(function.args[0], [ir.IntType(32)(1)])), slot)
    root = builder.call(module.declare_intrinsic("llvm.sqrt", [double]), [builder.load(slot)])
    builder.ret(builder.fadd(root, double(0.1), flags=["fast"]))
    assert_survives(str(module))


def test_pointees_are_forgotten_where_only_a_newer_llvm_could_read_the_module():
    mixed = "define void @f(i8* %p, ptr %q) {\n  store i8* %q, i8** %p\n  ret void\n}"
    disagreeing = "define void @f(i8* %p) {\n  store i32 1, i8* %p\n  ret void\n}"
    assert "store ptr %q, ptr %p" in str(llvm.parse(mixed))
    assert "store i32 1, ptr %p" in str(llvm.parse(disagreeing))


@pytest.mark.parametrize(
    "text",
    [
        'target datalayout = "P1-A5" define void @f() { %a = alloca i8, addrspace("A") '
        "call void @f() ret void }",
        "%short = type i16 @g = global %short u0xFF @h = global i8 s0x0F @i = global i8 300",
        '@0 = global i8 1 @"0" = global ptr @0 @other = global ptr @"0"',
        'define i8 @f(i8 %"0", i8) { add i8 %0, %"\\30" ret i8 %2 }',
        "define void @f() { call i8 @llvm.umax(i8 1, i8 2) call i9 @llvm.umax(i9 1, i9 2) "
        "ret void }",
        '@"é" = constant [2 x i8] c"é"',
        "@wide = global i20000 -1",
        "@a = global ptr blockaddress(@f, %9) define void @f() { br label %9 9: ret void }",
        "define void @f() { br label %b b: ret void } !n = !{!0} !0 = !{ptr blockaddress(@f, %b)}",
        "define void @f(i8 %a) { add i8 %a, %a ret void uselistorder i8 %a, { 1, 0 } }",
        "",
    ],
)
def test_rare_spellings_survive(text):
    assert_survives(text)
