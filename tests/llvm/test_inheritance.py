"""What the public edits leave of flags, metadata and attributes, with no help from the pass."""

import pytest

from looppm import ir, llvm
from looppm.ir import edges
from looppm.llvm.inheritance import outlined_attributes
from support import tools

ENDING = """
declare i32 @g(i32, ptr)
!0 = !{}
!1 = !{i32 0, i32 9}
!2 = !{!"branch_weights", i32 7, i32 1}
!3 = !{!"branch_weights", i32 7, i32 1, i32 1}
"""


def parse(body):
    function = llvm.parse(f"define void @f(i1 %c, i32 %x, ptr %p) {{ {body} }} {ENDING}")
    function = function.functions["f"]
    return function, {each.name: each for each in (*function.blocks, *function.instructions())}


def text_of(instruction):
    """Its line, once LLVM has accepted the module."""
    function = instruction.block.function
    assert tools.run("opt-22", "-disable-output", input=str(function.module)).stderr == ""
    return function.dialect.instruction_text(instruction).split(" = ")[-1].strip()


def guarded(instruction):
    return parse(f"br i1 %c, label %yes, label %no yes: %a = {instruction} ret void no: ret void")


LOAD = "load i32, ptr %p, !range !1, !noundef !0, !unheard.of !0"
CALL = "call noundef i32 @g(i32 signext noundef %x, ptr nonnull dereferenceable(4) %p)"


@pytest.mark.parametrize("is_copy", [False, True])
@pytest.mark.parametrize(
    ("before", "after"),
    [(LOAD, "load i32, ptr %p, !range !1"), (CALL, "call i32 @g(i32 signext %x, ptr nonnull %p)")],
)
def test_a_move_is_taken_for_speculation(before, after, is_copy):
    function, found = guarded(before)
    moved = found["a"].copy() if is_copy else found["a"]
    moved.move_before(function.entry.terminator)
    assert text_of(moved) == after


def test_a_move_within_a_block_may_pass_a_call_that_never_returns():
    _, found = parse(f"%stop = {CALL} %a = {LOAD} ret void")
    found["a"].move_before(found["stop"])
    assert "!noundef" not in text_of(found["a"])


def test_promises_stay_if_the_pass_vouches_for_the_move_or_a_block_is_split():
    function, found = guarded(LOAD)
    edges.split_block(found["a"], "rest")
    found["a"].move_before(function.entry.terminator, is_speculated=False)
    assert text_of(found["a"]) == LOAD


@pytest.mark.parametrize(
    ("kept", "removed", "merged"),
    [
        ("add nuw nsw i32 %x, 1", "add nsw i32 1, %x", "add nsw i32 %x, 1"),
        ("icmp samesign ult i32 %x, 1", "icmp ult i32 %x, 1", "icmp ult i32 %x, 1"),
        (LOAD, "load i32, ptr %p, !noundef !0, !unheard.of !0", "load i32, ptr %p, !noundef !0"),
        ("load volatile i32, ptr %p", "load i32, ptr %p", "load volatile i32, ptr %p"),
        (
            CALL,
            "call i32 @g(i32 noundef %x, ptr %p)",
            "call i32 @g(i32 signext noundef %x, ptr %p)",
        ),
    ],
)
def test_replacing_by_a_twin_keeps_the_promises_of_both(kept, removed, merged):
    _, found = parse(f"%a = {kept} %b = {removed} ret void")
    found["b"].replace_with(found["a"])
    assert text_of(found["a"]) == merged


def test_an_operand_keeps_its_promises_when_it_replaces_its_user():
    _, found = parse("%a = add nsw i32 %x, 1 %b = add i32 %a, 0 ret void")
    found["b"].replace_with(found["a"])
    assert found["a"].flags == {"nsw"}


def test_flags_of_different_operations_do_not_vouch_for_each_other():
    _, found = parse("%a = shl nsw i32 %x, 31 %b = mul nsw i32 %x, -2147483648 ret void")
    found["b"].merge_into(found["a"])
    assert text_of(found["a"]) == "shl i32 %x, 31"


def test_a_new_instruction_inherits_only_what_it_may_carry():
    function, found = parse("%a = select i1 %c, i1 %c, i1 false, !prof !2, !nosanitize !0 ret void")
    condition = function.arguments[0]
    new = ir.Builder(found["a"]).binary("and", condition, condition, "new")
    found["a"].replace_with(new)
    assert text_of(new) == "and i1 %c, %c, !nosanitize !0"


@pytest.mark.parametrize("is_same", [False, True])
def test_weights_pass_only_to_a_choice_on_the_same_condition(is_same):
    function, _ = parse("br i1 %c, label %yes, label %no, !prof !2 yes: ret void no: ret void")
    branch, (condition, x, _) = function.entry.terminator, function.arguments
    builder = ir.Builder(branch)
    select = builder.select(condition if is_same else builder.icmp("eq", x, 0), x, x, "s")
    select.derive_from(branch)
    assert ("!prof" in text_of(select)) == is_same


@pytest.mark.parametrize(
    ("order", "stay"), [((0, 1), False), ((0, 2, 1), False), ((0, 1, 1), True)]
)
def test_weights_go_when_edges_go_or_change_places(order, stay):
    function, _ = parse(
        "switch i32 %x, label %a [i32 1, label %b i32 2, label %d], !prof !3 "
        "a: ret void b: ret void d: ret void"
    )
    switch = function.entry.terminator
    switch.set_operands(switch.operands[: len(order)])
    switch.set_blocks(switch.blocks[index] for index in order)
    assert ("!prof" in text_of(switch)) == stay


def test_outlined_code_is_compiled_as_before_but_not_called_as_before():
    inherited = 'nounwind shadowcallstack sspstrong uwtable(sync) "ptrauth-returns" "new"="1"'
    others = 'noreturn nocf_check memory(none) "thunk" "aarch64_inout_za" section "hot" gc "erlang"'
    module = llvm.parse(
        f"define void @f() #0 {others} {{ ret void }} attributes #0 = {{{inherited}}}"
    )
    expected = llvm.parse(f"declare void @f() {inherited}").functions["f"].attributes
    assert len(expected) == 6
    assert outlined_attributes(module.functions["f"]) == expected
