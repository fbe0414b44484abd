"""A size or an offset is either unknown, or what every LLVM that may compile the module finds."""

import pytest

import looppm
from looppm import llvm

OLD_X86 = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
FLAGGED = "e-p:64:64-pe200:128:128:128:64-pu1:32:32-p2(near):16:16-i64:64"


def target(triple, layout):
    return f'target triple = "{triple}"\ntarget datalayout = "{layout}"\n'


def optimized(text, passes="instsimplify"):
    module = llvm.parse(text)
    looppm.run(passes, module)
    return str(module)


@pytest.mark.parametrize(
    ("triple", "layout", "field", "offset"),
    [
        ("x86_64-unknown-linux-gnu", "", "i64", 8),
        ("arm64-apple-macosx14.0.0", "", "i128", 16),
        ("x86_64-unknown-linux-gnux32", "", "ptr", None),
        ("aarch64_be-linux-gnu", "", "i32", None),
        ("i686-pc-linux-gnu", "", "double", None),
        ("", "", "i32", 4),
        ("", "", "i64", None),
        ("unknown-unknown-unknown", "", "ptr", 8),
        ("", "e", "i64", 4),
        ("x86_64-unknown-linux-gnu", OLD_X86, "i64", 8),
        ("x86_64-unknown-linux-gnu", OLD_X86, "i128", None),
        ("x86_64-unknown-linux-gnu", OLD_X86 + "-i128:128", "i128", 16),
        ("", OLD_X86, "i128", 8),
        ("wasm32", "e-m:e-p:32:32-i64:64-n32:64-S128", "i128", None),
        ("aarch64-linux-gnu", "e-m:e-i64:64-i128:128-n32:64-S128", "ptr addrspace(270)", None),
        ("i686-pc-windows-msvc", "e-m:x-p:32:32-i64:64-f80:32-n8:16:32-S32", "x86_fp80", None),
        ("powerpc-ibm-aix", "E-m:a-p:32:32-i64:64-n32", "double", None),
        ("amdgcn-amd-amdhsa", "e-p:64:64", "ptr addrspace(7)", None),
        ("", FLAGGED, "ptr addrspace(200)", 16),
        ("", FLAGGED, "ptr addrspace(1)", 4),
        ("", FLAGGED, 'ptr addrspace("near")', 2),
        ("", "e-ve", "<4 x float>", None),
        ("", "e-i64:64-q7", "i32", None),
        ("", "e-px1:32:32", "i32", None),
    ],
)
def test_where_a_field_lies(triple, layout, field, offset):
    module = llvm.parse(target(triple, layout) + f"@g = external global {{ i8, {field} }}")
    assert module.dialect.layout.field_offset(module.globals["g"].value_type, 1) == offset


@pytest.mark.parametrize(
    ("layout", "address"),
    [(OLD_X86, "%p"), (OLD_X86 + "-i128:128", "getelementptr (i8, ptr @g, i64 16)")],
)
def test_an_address_is_folded_only_if_it_is_certain(layout, address):
    text = """@g = external global { i64, i128 }
    define ptr @f() {
      %p = getelementptr { i64, i128 }, ptr @g, i32 0, i32 1
      ret ptr %p
    }"""
    assert f"ret ptr {address}" in optimized(target("x86_64-linux", layout) + text)


def test_a_load_is_not_folded_from_a_structure_whose_size_alone_is_certain():
    text = """@g = constant { i32, i64, i32, <4 x i32> } { i32 1, i64 2, i32 3, <4 x i32> poison }
    define i32 @f() {
      %v = load i32, ptr getelementptr (i8, ptr @g, i64 12)
      ret i32 %v
    }""".replace("<4 x i32>", "<8 x i32>")
    assert "ret i32 %v" in optimized(text)
    assert "ret i32 3" in optimized(target("", "e") + text)


@pytest.mark.parametrize(
    ("triple", "layout", "result"), [("", "e", "1"), ("", "E", "256"), ("mips-linux", "", "%v")]
)
def test_lanes_are_joined_only_in_a_known_order(triple, layout, result):
    text = """define i16 @f() {
      %v = bitcast <2 x i8> <i8 1, i8 0> to i16
      ret i16 %v
    }"""
    assert f"ret i16 {result}\n" in optimized(target(triple, layout) + text)


def test_a_named_address_space_needs_a_layout():
    with pytest.raises(looppm.InputError, match='which address space "A" is'):
        llvm.parse(target("amdgcn", "") + 'declare void @f(ptr addrspace("A"))')
