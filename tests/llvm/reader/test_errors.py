"""Bad input gets an error that gives the place and the cause, and nothing worse."""

import re

import pytest

from looppm import llvm
from looppm.core.errors import InputError


def assert_refused(marked, cause):
    """The error for `marked` points at its `»`."""
    with pytest.raises(InputError, match=re.escape(cause)) as error:
        llvm.parse(marked.replace("»", ""), "in.ll")
    lines = marked.partition("»")[0].split("\n")
    assert str(error.value).startswith(f"in.ll:{len(lines)}:{len(lines[-1]) + 1}: ")


def test_an_error_shows_its_line():
    with pytest.raises(InputError) as error:
        llvm.parse("define i8 @f(i8 %count) {\r\n  ret i8 %cuont\r\n}", "in.ll")
    assert str(error.value).splitlines() == [
        "in.ll:2:10: value %cuont is not defined in @f; did you mean '%count'?",
        "  ret i8 %cuont",
        "         ^",
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("br label »%nowhere", "label %nowhere is not defined"),
        ("call void »@missing()", "@missing is not defined"),
        ("%p = alloca »%missing", "type %missing is not defined"),
        ("ret void, !dbg »!9", "!9 is not defined"),
        ("»%x = add i8 1, 1", "%x is defined twice"),
        ("ret void\n»entry: ret void", "%entry is defined twice"),
        ("%5 = add i8 1, 1\n»%4 = add i8 1, 1", "%6 is next"),
        ("%y = add i8 1, 1\n»next: ret void", "block %entry has no terminator"),
        ("%y = add i8 1, 1 »}", "block %entry has no terminator"),
        ("%y = add i9 »%x, 1", "%x has type i8, but is used here as i9"),
        ("%y = add i9 »%z, 1\n%z = add i8 1, 1", "%z has type i8, but is used here as i9"),
        ("br label »%x", "%x has type i8, but is used here as label"),
        ("%y = add i8 »%b, 1\nret void\nb:", "%b has type label, but is used here as i8"),
        ("%y = add i8 %b, 1\nbr label »%b", "%b was used earlier as i8, but is used here as label"),
        ("%y = add i8 %x »%x", "expected ',', found '%x'"),
        ("%y = add i8 %x, »1.0", "expected a value of type i8"),
        ("%y = fadd float »1.0e39, 1.0", "1.0e39 is not a float"),
        ("%y = icmp »less i8 %x, 1", "expected a predicate"),
        ("call void @f(i8 1)\n»stor i8 1, ptr null", "did you mean 'store'?"),
        ("»%y = store i8 1, ptr null", "this store yields no value"),
        ("call void (i9) »@f(i8 1)", "used here as void (i8)"),
        ("%y = phi i8 [1, %entry], [»2, %entry]", "two different values for %entry"),
        ("%y = extractvalue [1 x i8] undef, »1", "[1 x i8] has no such member"),
        ("ret void\n»define void @g() {", "expected '}' to end @f"),
    ],
)
def test_mistakes_in_a_function(body, cause):
    assert_refused(f"define void @f(i8 %x) {{\nentry:\n{body}\nret void\n}}", cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("»int main() {}", "expected a definition or declaration"),
        ("declare void @f()\n»@f = global i8 0", "@f is defined twice"),
        ("%t = type {}\n»%t = type {}", "type %t is defined twice"),
        ("!0 = !{}\n»!0 = !{}", "!0 is defined twice"),
        ("!0 = »!{é}", "only strings may hold characters that are not ASCII"),
        ("!0 = »!{ptr @gone}", "@gone is not defined"),
        ("@g = global [2 x i8] »[i8 1]", "has 2 members, but this has 1"),
        ('@g = global [2 x i8] »c"abc"', "has type [3 x i8]"),
        ("@g = global i8 »@g", "@g has type ptr"),
        ("@g = global »i0 0", "an integer type has from 1"),
        ('source_filename = »"a', "a string that is never closed"),
        ("define void @f() { ret void»", "found the end of the input"),
        ("@g = global ptr blockaddress(@f, »%b) declare void @f()", "label %b is not defined"),
    ],
)
def test_mistakes_at_the_top_level(text, cause):
    assert_refused(text, cause)


@pytest.mark.parametrize(
    "text",
    [
        "@g = global " + "[1 x " * 5000,
        "@g = global i8" + "*" * 5000,
        "@g = global " + "void (" * 5000,
        "@g = global ptr " + "getelementptr (i8, ptr " * 5000,
        "%t = type { %t } @g = global " + "%t { " * 5000,
        "%t0 = type i8 " + "".join(f"%t{n + 1} = type [1 x %t{n}] " for n in range(5000)),
    ],
    ids=["arrays", "pointers", "functions", "expressions", "aggregates", "abbreviations"],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match="at most 200 deep"):
        llvm.parse(text)
