"""Nothing follows from a definition that the program may not use."""

import pytest

import looppm
from looppm import llvm
from looppm.analyses import CallGraph
from looppm.hosts import SsaHost
from looppm.llvm.openmp.calls import Calls


def flag(value):
    return f'\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !"SemanticInterposition", i32 {value}}}'


@pytest.mark.parametrize(
    ("prefix", "interposition", "is_final"),
    [
        ("", 0, True),
        ("", 1, False),
        ("dso_local", 1, True),
        ("internal", 1, True),
        ("protected", 1, True),
        ("linkonce_odr", 0, True),
        ("linkonce_odr", 1, False),
        ("weak dso_local", 0, False),
    ],
)
def test_contents_and_size_of_a_variable(prefix, interposition, is_final):
    text = f"""@c = {prefix} constant i32 7
    define i32 @f() {{
      %v = load i32, ptr @c
      ret i32 %v
    }}"""
    module = llvm.parse(text + flag(interposition))
    looppm.run("instsimplify", module)
    assert ("ret i32 7" in str(module)) == is_final
    assert module.dialect.pointers.pointee(module.globals["c"]).size == (4 if is_final else None)


@pytest.mark.parametrize(("prefix", "is_in_sight"), [("", False), ("dso_local", True)])
def test_body_of_a_function(prefix, is_in_sight):
    text = f"""define {prefix} void @callee() {{ ret void }}
    define void @f() {{
      call void @callee()
      ret void
    }}"""
    module = llvm.parse(text + flag(1))
    call = module.functions["f"].entry.first
    calls = Calls(module, CallGraph(SsaHost(), module))
    assert (calls.obstacle_to_changing_threads(call) is None) == is_in_sight


def test_an_absolute_symbol_may_be_null():
    module = llvm.parse("""@a = external global i8, !absolute_symbol !{i64 0, i64 256}
    define i1 @f() {
      %is_null = icmp eq ptr @a, null
      ret i1 %is_null
    }""")
    looppm.run("instsimplify", module)
    assert "ret i1 %is_null" in str(module)
