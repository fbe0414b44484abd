"""What function-attrs and inferattrs may conclude, and above all what they may not."""

import llvmlite.binding
import pytest

import looppm
from looppm import llvm
from looppm.bridges import BrilBridge
from looppm.observe import Checker

DECLARATIONS = """
@g = global i32 0
@slot = global ptr null
declare void @unknown()
declare void @jumps(ptr captures(none)) returns_twice
declare void @peek(ptr captures(none)) memory(argmem: read) nounwind willreturn nosync
declare noalias ptr @fresh()
declare void @llvm.trap()
declare void @llvm.sideeffect()
"""
SPIN = "br label %l\nl: %v = {}\n%c = icmp eq i32 %v, 0\nbr i1 %c, label %l, label %e\ne:"
COUNT = """br label %l
l: %i = phi i8 [0, %0], [%n, %l]
%n = add i8 %i, {}
%c = icmp ne i8 %n, 7
br i1 %c, label %l, label %e
e:"""


def after(pipeline, text):
    module = llvm.parse(text)
    looppm.run(pipeline, module, listeners=[Checker(quiet=True)])
    llvmlite.binding.parse_assembly(str(module)).verify()
    return module


def promises(module, name="f"):
    """The heading of a function, with its attribute group written out."""
    lines = str(module).splitlines()
    heading = next(e for e in lines if e.startswith(("define", "declare")) and f"@{name}(" in e)
    groups = [f"attributes {word} " for word in heading.split() if word.startswith("#")]
    return " ".join([heading, *(each for each in lines if each.startswith(tuple(groups)))])


def check(found, expected):
    for word in expected.split("; "):
        assert (word.removeprefix("no ") in found) != word.startswith("no "), found


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("", "memory(none); nounwind; willreturn; nosync; norecurse; readnone; captures(none)"),
        ("load i32, ptr %p", "memory(argmem: read); readonly"),
        ("store i32 0, ptr %p", "memory(argmem: write); writeonly"),
        ("store i32 0, ptr @g", "memory(write, argmem: none, inaccessiblemem: none)"),
        ("%s = alloca i32\nstore i32 0, ptr %s", "memory(none)"),
        ("%q = load ptr, ptr %p\nstore i32 0, ptr %q", "no argmem: read)"),
        ("store ptr %p, ptr @slot", "no captures; no readnone"),
        ("ptrtoint ptr %p to i64", "no captures"),
        ("icmp eq ptr %p, @g", "captures(address)"),
        ("call void @peek(ptr %p)", "memory(argmem: read); readonly; no norecurse"),
        ('call void @peek(ptr null) ["deopt"(ptr %p)]', "no captures; no memory("),
        ("call void @jumps(ptr %p)", "no readnone; no readonly; no memory("),
        ("call void @unknown()", "no memory(; no nounwind; no willreturn; no nosync; no norecurse"),
        ("call void %p()", "no memory(; no norecurse; no readnone"),
        ('call void asm sideeffect "", ""()', "no memory(; no willreturn"),
        ("call void @llvm.sideeffect()", "no memory(none)"),
        ("load volatile i32, ptr %p", "inaccessiblemem: readwrite; no nosync; no captures(none)"),
        ("%s = alloca i32\nload volatile i32, ptr %s", "no memory(none); no nosync"),
        ("store volatile i32 0, ptr %p", "no willreturn; no writeonly"),
        ("load atomic i32, ptr %p acquire, align 4", "no nosync; no memory("),
        ("atomicrmw add ptr %p, i32 1 monotonic", "no readonly; no writeonly"),
        ("fence seq_cst", "no nosync; no memory("),
        ("call void @f(ptr %p)", "memory(none); nounwind; no willreturn; no norecurse"),
        ("load i32, ptr %p\ncall void @f(ptr @g)", "memory(read, inaccessiblemem: none)"),
        (COUNT.format(1), "willreturn"),
        (COUNT.format(2), "no willreturn"),
        (SPIN.format("load i32, ptr %p"), "no willreturn"),
        ("br label %l\nl: br label %l\ne:", "noreturn; no willreturn"),
    ],
)
def test_what_a_body_shows(code, expected):
    text = f"{DECLARATIONS}define void @f(ptr %p) {{\n{code}\nret void\n}}"
    check(promises(after("function-attrs", text)), expected)


@pytest.mark.parametrize(
    ("code", "returns"),
    [
        (SPIN.format("load i32, ptr %p"), True),
        (SPIN.format("load volatile i32, ptr %p"), False),
        (SPIN.format("load atomic i32, ptr %p monotonic, align 4"), False),
        ("call void @llvm.trap()", False),
    ],
)
def test_progress_is_returning_only_if_nothing_else_can_be_seen(code, returns):
    text = f"{DECLARATIONS}define void @f(ptr %p) mustprogress {{\n{code}\nret void\n}}"
    assert ("willreturn" in promises(after("function-attrs", text))) == returns


@pytest.mark.parametrize(
    "heading",
    [
        *(f"{each} void @f(ptr %p)" for each in ("weak", "weak_odr", "linkonce", "linkonce_odr")),
        "available_externally void @f(ptr %p)",
        "void @f(ptr %p) noinline optnone",
        "void @f(ptr %p) naked",
    ],
)
def test_a_body_that_is_not_the_last_word_shows_nothing(heading):
    caller = "define void @caller() { call void @f(ptr null) ret void }"
    module = after("function-attrs", f"define {heading} {{ ret void }}\n{caller}")
    for name in ("f", "caller"):
        check(promises(module, name), "no memory(; no nounwind; no willreturn; no captures")


def test_the_functions_of_a_cycle_answer_for_each_other():
    text = """define void @f(ptr %p) { call void @h(ptr %p) ret void }
    define void @h(ptr %p) norecurse { store ptr %p, ptr @slot call void @f(ptr null) ret void }"""
    found = promises(after("function-attrs", DECLARATIONS + text))
    check(found, "memory(write; nounwind; no captures; no willreturn; no norecurse")


@pytest.mark.parametrize(
    ("code", "is_new"),
    [
        ("%r = call ptr @fresh()", True),
        ("%r = call ptr @fresh()\nstore ptr %r, ptr @slot", False),
        ("%r = load ptr, ptr @slot", False),
        ("%n = call ptr @fresh()\n%r = select i1 %c, ptr %n, ptr @g", False),
    ],
)
def test_new_results(code, is_new):
    text = f"{DECLARATIONS}define ptr @f(i1 %c) {{\n{code}\nret ptr %r\n}}"
    assert ("noalias" in promises(after("function-attrs", text))) == is_new


@pytest.mark.parametrize(
    ("step", "stays"),
    [
        ({"op": "add", "dest": "y", "type": "int", "args": ["x", "x"]}, False),
        ({"op": "div", "dest": "y", "type": "int", "args": ["x", "x"]}, True),
        ({"op": "print", "args": ["x"]}, True),
        ({"op": "call", "funcs": ["f"], "args": ["x"]}, True),
        ({"op": "jmp", "labels": ["top"]}, True),
    ],
)
def test_an_unused_call_in_an_ir_without_attributes(step, stays):
    parameters = [{"name": "x", "type": "int"}]
    callee = {"name": "f", "args": parameters, "instrs": [{"label": "top"}, step]}
    call = {"op": "call", "funcs": ["f"], "args": ["x"]}
    program = {"functions": [callee, {"name": "main", "args": parameters, "instrs": [call]}]}
    looppm.run("cgscc(function-attrs),function(adce)", program, host=BrilBridge())
    assert any(each.get("op") == "call" for each in program["functions"][1]["instrs"]) == stays


CALL = "call i64 @strlen(ptr null)"


@pytest.mark.parametrize(
    ("declaration", "attributes", "code", "is_marked"),
    [
        ("declare i64 @strlen(ptr)", "", CALL, True),
        ("declare i64 @strlen(ptr, i32)", "", "", False),
        ("declare i64 @strlen(...)", "", "", False),
        ("declare double @strlen(ptr)", "", "", False),
        ("define i64 @strlen(ptr %p) { store i8 0, ptr %p ret i64 0 }", "", CALL, False),
        ("declare i64 @strlen(ptr) nobuiltin", "", CALL, False),
        ("declare i64 @strlen(ptr)", "", f"{CALL} nobuiltin", False),
        ("declare i64 @strlen(ptr)", '"no-builtins"', CALL, False),
        ("declare i64 @strlen(ptr)", '"no-builtin-strlen"', CALL, False),
        ("declare i64 @strlen(ptr)", '"no-builtin-puts"', CALL, True),
    ],
)
def test_when_a_name_is_the_librarys(declaration, attributes, code, is_marked):
    module = after(
        "inferattrs", f"{declaration}\ndefine void @f() {attributes} {{{code} ret void}}"
    )
    assert ("memory(argmem: read)" in str(module)) == is_marked


def test_the_library_may_call_the_programs_allocator():
    text = "declare ptr @strdup(ptr)\n"
    check(promises(after("inferattrs", text), "strdup"), "noalias; memory(")
    text += "define ptr @malloc(i64 %n) { ret ptr null }"
    check(promises(after("inferattrs", text), "strdup"), "no noalias; no memory(")


@pytest.mark.parametrize("callee", ["sqrt", "wrapper"])
@pytest.mark.parametrize(("type", "loads"), [("i32", 1), ("i64", 0)])
def test_a_call_that_sets_errno_changes_only_what_may_be_errno(callee, type, loads):
    text = f"""declare double @sqrt(double)
    define double @wrapper(double %x) {{ %r = call double @sqrt(double %x) ret double %r }}
    define {type} @f(ptr %p, double %x) {{
      store {type} 0, ptr %p
      call double @{callee}(double %x)
      %v = load {type}, ptr %p
      ret {type} %v
    }}"""
    function = after("inferattrs,cgscc(function-attrs,function(gvn))", text).functions["f"]
    assert [each.opcode for each in function.entry] == ["store", "call", *["load"] * loads, "ret"]
