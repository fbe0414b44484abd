"""The interpreter gives each operation its meaning, and agrees with `lli` on whole programs."""

import pytest

import looppm
from looppm import ir
from looppm.bridges import BrilBridge, lift
from looppm.interpreter import Ending, Kind, interpret
from support import programs
from support.refinement_pairs import function, loop, modules

LEAST = -(2**31)


def run(code, result="i32", parameters="", *arguments, **settings):
    module, _ = modules(function(parameters, code, result))
    return interpret(module.functions["f"], *arguments, **settings)


def value_of(result, operation):
    return run(f"%r = {operation}; ret {result} %r", result).result


@pytest.mark.parametrize(
    ("result", "operation", "expected"),
    [
        ("i8", "add i8 127, 1", -128),
        ("i8", "sdiv i8 -7, 2", -3),
        ("i8", "srem i8 -7, 2", -1),
        ("i8", "udiv i8 -1, 2", 127),
        ("i8", "ashr i8 -8, 1", -4),
        ("i128", "shl i128 1, 100", 2**100),
        ("i1", "icmp ult i8 -1, 0", False),
        ("i1", "fcmp uno double 0x7FF8000000000000, 1.0", True),
        ("i32", "sext i1 true to i32", -1),
        ("i32", "select i1 true, i32 1, i32 poison", 1),
        ("i32", "freeze i32 poison", 0),
        ("i32", "bitcast float 1.0 to i32", 0x3F800000),
        ("i16", "bitcast <2 x i8> <i8 1, i8 2> to i16", 0x0201),
        ("float", "fadd float 16777216.0, 1.0", 16777216.0),
        ("double", "fdiv double -1.0, 0.0", float("-inf")),
        ("<2 x i8>", "mul <2 x i8> <i8 2, i8 3>, <i8 4, i8 5>", (8, 15)),
        ("{ i8, i1 }", "call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 127, i8 1)", (-128, True)),
        ("i8", "call i8 @llvm.uadd.sat.i8(i8 200, i8 100)", -1),
        ("i8", "call i8 @llvm.fshl.i8(i8 1, i8 -128, i8 1)", 3),
        ("i32", "call i32 @abs(i32 -5)", 5),
    ],
)
def test_values(result, operation, expected):
    assert value_of(result, operation) == expected


@pytest.mark.parametrize(
    "operation",
    [
        "add nsw i8 127, 1",
        "sub nuw i8 0, 1",
        "shl i8 1, 8",
        "udiv exact i8 3, 2",
        "or disjoint i8 3, 1",
        "trunc nuw i16 256 to i8",
        "zext nneg i4 -1 to i8",
        "fptosi double 1000.0 to i8",
        "extractelement <2 x i8> zeroinitializer, i32 2",
    ],
)
def test_poison_spreads_and_knows_where_it_was_born(operation):
    result = run(f"%born = {operation}; %r = and i8 %born, 0; ret i8 %r", "i8").result
    assert (result.kind, result.origin[:7]) == (Kind.POISON, "%born =")


def test_each_lane_is_poison_by_itself():
    first, second = value_of("<2 x i8>", "add nuw <2 x i8> <i8 1, i8 -1>, <i8 1, i8 1>")
    assert (first, second.kind) == (2, Kind.POISON)


def test_memory_that_was_never_written_is_undef():
    assert run("%a = alloca i32; %v = load i32, ptr %a; ret i32 %v").result.kind is Kind.UNDEF


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("%v = udiv i32 1, 0", "a division by zero"),
        (f"%v = sdiv i32 {LEAST}, -1", "a division that overflows"),
        ("br i1 poison, label %b, label %b; b:", "a branch on poison"),
        ("br i1 undef, label %b, label %b; b:", "a branch on undef"),
        ("store i32 0, ptr null", "out of bounds"),
        ("%a = alloca i16, align 4; store i32 0, ptr %a", "out of bounds"),
        ("%a = alloca i64; %b = getelementptr i8, ptr %a, i32 1; store i32 0, ptr %b", "aligned"),
        ("%m = call ptr @malloc(i64 4); call void @free(ptr %m); store i8 0, ptr %m", "has ended"),
        ("call void @llvm.assume(i1 false)", "a false assumption"),
        ("call void @effect(i32 noundef poison)", "promised not to be"),
    ],
)
def test_undefined_behavior(code, reason):
    execution = run(f"{code}; ret i32 0")
    assert execution.ending is Ending.UNDEFINED
    assert reason in execution.reason


def test_a_function_without_a_body_is_not_guessed_at():
    execution = run("call void @effect(i32 0); ret i32 0")
    assert execution.ending is Ending.UNSUPPORTED
    assert "effect" in execution.reason


def test_blocks_are_counted_and_steps_are_limited():
    f = modules(loop())[0].functions["f"]
    execution = interpret(f, 4, 0, 0, None, None)
    counts = {block.name: count for block, count in execution.counts.items()}
    assert (execution.result, counts["head"], counts["body"], counts["exit"]) == (6, 5, 4, 1)
    assert interpret(f, 1000, 0, 0, None, None, step_limit=100).ending is Ending.OUT_OF_STEPS


def test_a_buffer_holds_what_the_function_left():
    buffer = bytearray(b"\x01\x02")
    code = "%v = load i16, ptr %p; %w = add i16 %v, 256; store i16 %w, ptr %q; ret void"
    run(code, "void", "ptr %p, ptr %q", buffer, buffer)
    assert buffer == b"\x01\x03"


def test_arguments_are_checked():
    poison = ir.Poison(ir.IntegerType(32))
    assert run("ret i32 %x", "i32", "i32 %x", poison).result.kind is Kind.POISON
    with pytest.raises(TypeError, match="takes 1 arguments, not 0"):
        run("ret i32 %x", "i32", "i32 %x")
    with pytest.raises(TypeError, match="'one' is no value of type i32"):
        run("ret i32 %x", "i32", "i32 %x", "one")


def test_deep_recursion_needs_no_python_stack():
    code = """%c = icmp eq i32 %n, 0; br i1 %c, label %end, label %on; end: ret i32 0
        on: %m = sub i32 %n, 1; %r = call i32 @f(i32 %m); %s = add i32 %r, 2; ret i32 %s"""
    assert run(code, "i32", "i32 %n", 5000).result == 10_000


def test_bril_prints_and_traps():
    code = [
        {"op": "print", "args": ["n"]},
        {"op": "div", "dest": "q", "type": "int", "args": ["n", "n"]},
        {"op": "print", "args": ["q"]},
    ]
    program = {"functions": [{"name": "f", "args": [{"name": "n", "type": "int"}], "instrs": code}]}
    f = lift(program, BrilBridge()).functions["f"]
    assert interpret(f, -3).output == b"-3\n1\n"
    assert (interpret(f, 0).output, interpret(f, 0).ending) == (b"0\n", Ending.TRAPPED)


@pytest.mark.parametrize(
    "name",
    [
        "float_order.c",
        "float_zero_nan.c",
        "idiom_overlap_copy.c",
        "odd_widths.ll",
        "phi_swap_lost_copy.ll",
    ],
)
def test_programs_print_what_they_do_in_lli(name):
    """scripts/check_interpreter.py does this for all of them."""
    text = programs.ir_of(programs.FOLDER / "traps" / name)
    execution = interpret(looppm.llvm.parse(text).functions["main"])
    assert (execution.result, execution.output.decode()) == (0, programs.output_of(text))
