"""What the inliner refuses, and that it ends with bounded growth."""

import pytest

import looppm
from looppm import events, llvm
from looppm.bridges import BrilBridge
from looppm.ir import calls
from looppm.observe import Checker
from looppm.passes.ipo.inline.inliner import MOST_GROWTH
from looppm.transforms import inline_call, obstacle_to_inlining


def remarks_of(pipeline, module, **options):
    seen = []
    looppm.run(pipeline, module, listeners=[Checker(quiet=True), seen.append], **options)
    return " ".join(each.message for each in seen if isinstance(each, events.Remark))


def size_of(function):
    return len(list(function.instructions()))


DECLARATIONS = """
declare void @other()
declare i32 @setjmp() returns_twice
declare void @llvm.va_start.p0(ptr)
declare i32 @first(...)
declare i32 @second(...)
"""
FUNCLET = """invoke void @other() to label %done unwind label %pad
pad: %token = cleanuppad within none []
cleanupret from %token unwind to caller
done:"""


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({}, "inlined @callee into @caller"),
        ({"callee": "noinline"}, "not to be inlined"),
        ({"site": "noinline"}, "not to be inlined"),
        ({"callee": "noinline", "site": "alwaysinline"}, "inlined @callee"),
        ({"caller": "noinline optnone"}, "not to be optimized"),
        ({"linkage": "weak"}, "the linker may put another"),
        ({"site": '["deopt"()]'}, "operand bundle"),
        ({"callee": "strictfp"}, "attribute strictfp"),
        ({"caller": "sanitize_address"}, "attribute sanitize_address"),
        ({"callee": "null_pointer_is_valid"}, "attribute null_pointer_is_valid"),
        ({"caller": "null_pointer_is_valid"}, "inlined @callee"),
        ({"callee": '"target-features"="+avx"'}, "other features"),
        ({"caller": '"target-features"="+avx"'}, "inlined @callee"),
        ({"callee": 'gc "shadow-stack"'}, "garbage collector"),
        ({"callee": "personality ptr @first", "caller": "personality ptr @second"}, "personalit"),
        ({"callee": "personality ptr @first", "code": FUNCLET}, "must not be copied"),
        ({"code": "call i32 @setjmp()"}, "returns twice"),
        ({"code": "call void @llvm.va_start.p0(ptr null)"}, "depends on the function"),
        ({"code": "musttail call void @other()"}, "musttail"),
        ({"code": "call void @other() noduplicate"}, "must not be copied"),
        ({"code": "br label %b\nb: store ptr blockaddress(@callee, %b), ptr null"}, "address"),
        ({"code": "br label %b\nb: alloca i32"}, "allocates on the stack"),
        ({"code": "call void @callee()"}, "calls itself"),
        ({"code": "call void @other()\n" * 14}, "the threshold is 338"),
        ({"code": "call void @other()\n" * 14, "callee": "inlinehint"}, "inlined @callee"),
        ({"code": "call void @other()\n" * 99, "linkage": "internal"}, "inlined @callee"),
        ({"code": "call void @other()\n" * 5, "caller": "optsize"}, "the threshold is 75"),
        ({"code": "call void @other()\n" * 5, "callee": "cold"}, "the threshold is 68"),
    ],
)
def test_what_decides(parts, reason):
    part = dict.fromkeys(("linkage", "callee", "code", "caller", "site"), "") | parts
    module = llvm.parse(f"""target triple = "x86_64-unknown-linux-gnu" {DECLARATIONS}
    define {part["linkage"]} void @callee() {part["callee"]} {{ {part["code"]} \n ret void }}
    define void @caller() {part["caller"]} {{ call void @callee() {part["site"]} \n ret void }}""")
    assert reason in remarks_of("cgscc(inline)", module)
    called = [each.operands[0].name for each in calls.calls_in(module.functions["caller"])]
    assert ("callee" in called) != reason.startswith("inlined")


@pytest.mark.parametrize(
    ("slot", "is_inlined"), [("alloca i32", True), ("load ptr, ptr %q", False)]
)
def test_accesses_to_a_slot_of_the_caller_are_free(slot, is_inlined):
    stores = "store i32 0, ptr %p\n" * 100
    module = llvm.parse(f"""define void @callee(ptr %p) {{ {stores} ret void }}
    define void @caller(ptr %q) {{ %p = {slot} \n call void @callee(ptr %p) \n ret void }}""")
    assert ("inlined" in remarks_of("cgscc(inline)", module)) == is_inlined


def test_the_tool_inlines_a_function_into_itself():
    module = llvm.parse("""define i32 @f(i32 %a, i32 %b) {
      %sum = add i32 %a, %b
      %r = call i32 @f(i32 %b, i32 %sum)
      ret i32 %r
    }""")
    (call,) = calls.calls_in(module.functions["f"])
    assert obstacle_to_inlining(call) is None
    inline_call(call)
    assert "%sum.i = add i32 %b, %sum\n  %r.i = call i32 @f(i32 %sum, i32 %sum.i)" in str(module)


def ring(count):
    """Functions that each call the next two, so that inlining without a limit would not end."""
    functions = (
        f"""define {"internal" if n else ""} void @f{n}() {{
          call void @f{(n + 1) % count}()
          call void @f{(n + 2) % count}()
          ret void
        }}"""
        for n in range(count)
    )
    return llvm.parse("\n".join(functions))


@pytest.mark.parametrize("count", [3, 4, 30])
def test_cycles_of_calls_stay_small(count):
    module = ring(count)
    assert "inlined @" in remarks_of("cgscc(devirt<4>(inline,function(instsimplify)))", module)
    assert max(map(size_of, module.functions.values())) < 100


def test_a_chain_of_private_functions_is_not_copied_at_each_step():
    depth, work, sizes = 60, "store volatile i8 0, ptr %p\n" * 5, []
    text = f"define internal void @f{depth}(ptr %p) {{ ret void }}"
    for n in range(depth):
        code = f"{work} call void @f{n + 1}(ptr %p)\n ret void"
        text += f"define {'internal' if n else ''} void @f{n}(ptr %p) {{ {code} }}"
    module = llvm.parse(text)

    def measure(event):
        if isinstance(event, events.Remark):
            sizes.extend(size_of(each) for each in module.functions.values() if each.name != "f0")

    looppm.run("cgscc(inline)", module, listeners=[measure])
    assert list(module.functions) == ["f0"]
    assert max(sizes) < 100


def test_a_function_that_is_passed_itself_is_inlined_once():
    module = llvm.parse("""define void @apply(ptr %f) { call void %f(ptr %f) \n ret void }
    define void @caller() { call void @apply(ptr @apply) \n ret void }""")
    assert "inlined here already" in remarks_of("cgscc(inline)", module)


def test_no_threshold_lets_a_caller_grow_without_bound():
    text = "define void @f0(ptr %p) {" + "store i8 0, ptr %p\n" * 900 + "ret void }"
    for level in (1, 2):
        code = f"call void @f{level - 1}(ptr %p)\n" * 5
        text += f"define void @f{level}(ptr %p) {{ {code} ret void }}"
    module = llvm.parse(text)
    assert "would grow" in remarks_of("cgscc(inline<threshold=1000000>)", module)
    assert MOST_GROWTH / 2 < size_of(module.functions["f2"]) < MOST_GROWTH


# Bridges

ONE = {"op": "const", "dest": "one", "type": "int", "value": 1}
ALLOCATION = {"op": "alloc", "dest": "p", "type": {"ptr": "int"}, "args": ["one"]}
FREE, RETURN = {"op": "free", "args": ["p"]}, {"op": "ret", "args": ["one"]}
FORK = [{"op": "br", "args": ["c"], "labels": ["yes", "no"]}, {"label": "yes"}]


class StackBridge(BrilBridge):
    frames_are_invisible = False


@pytest.mark.parametrize(
    ("code", "bridge", "reason"),
    [
        ([ALLOCATION, FREE, RETURN], BrilBridge, "inlined"),
        ([ALLOCATION, FREE, RETURN], StackBridge, "may use its frame"),
        ([*FORK, RETURN, {"label": "no"}], BrilBridge, "fall off its end"),
        ([*FORK, ALLOCATION, {"label": "no"}, FREE, RETURN], BrilBridge, "must be unassigned"),
    ],
)
def test_what_decides_across_a_bridge(code, bridge, reason):
    parameters = [{"name": "c", "type": "bool"}]
    call = {"op": "call", "dest": "r", "type": "int", "funcs": ["callee"], "args": ["c"]}
    callee = {"name": "callee", "args": parameters, "type": "int", "instrs": [ONE, *code]}
    program = {"functions": [callee, {"name": "main", "args": parameters, "instrs": [call]}]}
    assert reason in remarks_of("cgscc(inline),globaldce", program, host=bridge())
    _, main = program["functions"]
    assert any(each.get("op") == "call" for each in main["instrs"]) != (reason == "inlined")
