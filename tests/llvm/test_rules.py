"""Each rule reports the instruction that breaks it."""

import pytest

from looppm import ir, llvm

HEADING = "define void @f(i8 %x, float %r, ptr %p) personality ptr @f"
PAD = "pad: landingpad i8 cleanup"
WIDE = ir.Undef(ir.IntegerType(64))


def function_of(body):
    text = f"{HEADING} {{ {body} ret void }} declare void @g(i8 immarg)"
    return llvm.parse(text).functions["f"]


def problems_of(function):
    return [problem for _, problem in function.dialect.problems(function)]


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("add float %r, %r", "an operand of add must be an integer"),
        ("fneg i8 %x", "must be a floating-point number"),
        ("zext i8 %x to i8", "zext cannot convert i8 to i8"),
        ("trunc <2 x i8> undef to i1", "trunc cannot convert"),
        ("bitcast i8 %x to float", "bitcast cannot convert"),
        ("select i8 %x, i8 1, i8 2", "the condition must have type i1"),
        ("select i1 true, i8 1, i9 2", "the second choice must have type i8"),
        ("getelementptr {i8}, ptr %p, i8 0, i8 %x", "reach no member"),
        ("getelementptr i8, ptr %p, float %r", "an index must be an integer"),
        ("insertvalue {i9} undef, i8 %x, 0", "the member must have type i9"),
        ("insertelement <2 x i9> undef, i8 %x, i8 0", "second operand must have type i9"),
        ("load i8, i8 %x", "the address must be a pointer"),
        ("load i8, ptr %p, align 3", "power of two"),
        ("store atomic i8 1, ptr %p release", "needs an alignment"),
        ("alloca void", "cannot be stored"),
        ("cmpxchg ptr %p, i8 1, i9 1 seq_cst seq_cst", "the new value must have type i8"),
        ("call void @llvm.lifetime.end.p0(ptr %p)", "must be an alloca"),
        ("call void @g(i8 %x)", "argument 1 of @g must be a constant"),
        ("musttail call void @g(i8 1) fence acquire", "followed by a return"),
        ("ret i8 1", "the returned value must have type void"),
        ("br i8 %x, label %b, label %b b:", "the condition must have type i1"),
        ("switch i8 %x, label %b [i8 -1, label %b i8 255, label %b] b:", "-1 occurs twice"),
        ("invoke void @g(i8 1) to label %b unwind label %b b:", "not start with an exception pad"),
        (f"br label %pad {PAD}", "only unwinding may lead to a landingpad"),
        ("fence acquire landingpad i8 cleanup", "only phis may precede"),
    ],
)
def test_input_that_breaks_a_rule(body, problem):
    (found,) = problems_of(function_of(body))
    assert problem in found


@pytest.mark.parametrize(
    ("body", "edit", "problem"),
    [
        ("add i8 1, 2", lambda it: it.set_operand(1, WIDE), "second operand must have type i8"),
        ("add i8 1, 2", lambda it: it.set_operands([WIDE, WIDE]), "result must have type i64"),
        ("add i8 1, 2", lambda it: it.set_operands([WIDE]), "add cannot have 1 operands"),
        ("xor i8 1, 2", lambda it: setattr(it, "flags", ["nsw"]), "cannot have the flag 'nsw'"),
        ("icmp eq i8 1, 2", lambda it: setattr(it, "predicate", "oeq"), "no predicate 'oeq'"),
        ("phi i8 [1, %0]", lambda it: it.set_operand(0, WIDE), "each value must have type i8"),
        ("call void @g(i8 1)", lambda it: it.set_operand(1, WIDE), "argument 1 must have type i8"),
        ("call void @g(i8 1)", lambda it: it.set_operands(it.operands[:1]), "passes 0 arguments"),
        ("br label %b b:", lambda it: it.set_blocks(it.blocks * 2), "a condition and two"),
    ],
)
def test_an_edit_that_breaks_a_rule(body, edit, problem):
    function = function_of(body)
    assert problems_of(function) == []
    edit(function.entry.first)
    (found,) = problems_of(function)
    assert problem in found
