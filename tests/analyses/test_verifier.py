"""Each rule of the verifier, broken in turn by the kind of edit that a faulty pass makes."""

import re
from types import SimpleNamespace

import llvmlite.binding
import pytest

import looppm
from looppm.analyses.verifier import verify_function
from looppm.ir import BOOLEAN, VOID, Builder, DebugRecord, Instruction, IntegerConstant

SAMPLE = """
define i32 @f(i32 %n) {
entry:
  %limit = add i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %limit
  br i1 %more, label %loop, label %exit
exit:
  %result = mul i32 %next, 2
  ret i32 %result
}

define i32 @g(i32 %other) {
elsewhere:
  %foreign = add i32 %other, 1
  ret i32 %foreign
}
"""
TRUE = IntegerConstant(BOOLEAN, 1)


@pytest.fixture
def ir():
    """The functions and local values of the sample, by name."""
    functions = looppm.llvm.parse(SAMPLE).functions
    values = [v for f in functions.values() for v in (*f.arguments, *f.blocks, *f.instructions())]
    return SimpleNamespace(**functions, **{value.name: value for value in values if value.name})


def erased(instruction):
    copy = instruction.copy()
    copy.erase()
    return copy


def erased_block(function):
    block = function.add_block("gone")
    function.erase_blocks([block])
    return block


FAULTS = {
    "this one is empty": lambda ir: ir.f.add_block("empty"),
    "this is its last instruction": lambda ir: ir.exit.terminator.erase(),
    "a terminator must be the last": lambda ir: Builder(ir.result).unreachable(),
    "a phi must come before": lambda ir: ir.i.move_before(ir.more),
    "only a terminator or a phi may name": lambda ir: ir.result.set_blocks([ir.loop]),
    "block %elsewhere belongs to another function, @g": lambda ir: ir.loop.terminator.replace_block(
        ir.exit, ir.elsewhere
    ),
    "block %gone was erased": lambda ir: ir.entry.terminator.set_blocks([erased_block(ir.f)]),
    "no edge may lead to the entry": lambda ir: ir.loop.terminator.replace_block(ir.exit, ir.entry),
    "its predecessor list is": lambda ir: setattr(ir.entry.terminator, "blocks", (ir.exit,)),
    "as many values as it has blocks": lambda ir: ir.i.set_operands([ir.n]),
    "%exit, which is not a predecessor": lambda ir: ir.i.set_value_from(ir.exit, ir.n),
    "more than one entry for %loop": lambda ir: ir.i.replace_block(ir.entry, ir.loop),
    "no entry for the predecessor %entry": lambda ir: ir.i.remove_incoming(ir.entry),
    "from %entry must have type i32, not i1": lambda ir: ir.i.set_value_from(ir.entry, TRUE),
    "%other belongs to another function": lambda ir: ir.result.set_operand(0, ir.other),
    "%foreign belongs to another function": lambda ir: ir.result.set_operand(0, ir.foreign),
    "operand %limit was erased": lambda ir: ir.result.set_operand(0, erased(ir.limit)),
    "in a debug record here, %foreign": lambda ir: setattr(
        ir.result, "debug_records", (DebugRecord("value", [ir.foreign]),)
    ),
    "the use list of %n lacks": lambda ir: setattr(ir.result, "operands", (ir.n, ir.next)),
    "on the use list of %next, but": lambda ir: setattr(ir.result, "operands", (TRUE, TRUE)),
    "%n is used by the add %limit outside": lambda ir: ir.limit.copy(),
    "the second operand must have type i32": lambda ir: ir.result.set_operand(1, TRUE),
    "LLVM has no instruction 'wish'": lambda ir: Builder(ir.result).insert(
        Instruction("wish", VOID)
    ),
    "cannot have 0 operands": lambda ir: ir.result.set_operands([]),
    "%next is used before it is defined": lambda ir: ir.more.move_before(ir.next),
    "%result is used before it is defined": lambda ir: ir.result.set_operand(0, ir.result),
    "reach %entry without passing %loop": lambda ir: ir.i.set_value_from(ir.entry, ir.next),
    "reach %loop without passing %exit": lambda ir: ir.next.set_operand(1, ir.result),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_a_fault_is_reported_by_its_rule(ir, rule):
    verify_function(ir.f)
    FAULTS[rule](ir)
    with pytest.raises(looppm.VerificationError, match=re.escape(rule)):
        verify_function(ir.f)


def test_the_error_shows_function_block_rule_and_instruction(ir):
    ir.more.move_before(ir.next)
    with pytest.raises(looppm.VerificationError) as caught:
        verify_function(ir.f)
    assert str(caught.value) == (
        "in function @f, block %loop: %next is used before it is defined\n"
        "  %more = icmp slt i32 %next, %limit"
    )


def test_loops_must_be_closed_only_on_request(ir):
    verify_function(ir.f)
    with pytest.raises(looppm.VerificationError, match="%next leaves the loop %loop"):
        verify_function(ir.f, lcssa=True)
    ir.result.set_operand(0, Builder(ir.exit).phi(ir.next.type, [(ir.next, ir.loop)]))
    verify_function(ir.f, lcssa=True)


def test_a_stale_dominator_tree_does_not_hide_a_fault(ir):
    @looppm.function_pass("bypass")
    def bypass(function, analyses):
        if function is ir.f:
            ir.entry.terminator.erase()
            Builder(ir.entry).branch(TRUE, ir.loop, ir.exit)
        return looppm.PreservedAnalyses.all()

    with pytest.raises(looppm.VerificationError, match="%next does not dominate"):
        looppm.run("function(require<domtree>,bypass,verify)", ir.f.module, passes=[bypass])


INVOKE = "%v = invoke i32 @h() to label %a unwind label %pad"
PAD = "pad: %e = landingpad i8 cleanup"
BODIES = {
    "invoke, used past its normal edge": (True, f"{INVOKE}  a: ret i32 %v  {PAD} ret i32 0"),
    "invoke, used in its pad": (False, f"{INVOKE}  a: ret i32 0  {PAD} ret i32 %v"),
    "invoke, used where the pad joins": (False, f"{INVOKE}  a: ret i32 %v  {PAD} br label %a"),
    "invoke, in a phi on its normal edge": (
        True,
        f"{INVOKE}  a: %p = phi i32 [%v, %entry], [0, %pad] ret i32 %p  {PAD} br label %a",
    ),
    "invoke, in a phi on its unwind edge": (
        False,
        f"{INVOKE}  a: ret i32 0  pad: %p = phi i32 [%v, %entry] landingpad i8 cleanup ret i32 %p",
    ),
    "invoke, used in the loop it enters": (
        True,
        f"{INVOKE}  a: %w = add i32 %v, 1  br label %a  {PAD} ret i32 0",
    ),
    "callbr, used past an indirect edge": (
        True,
        '%v = callbr i32 asm "", "=r,!i"() to label %a [label %b]  a: ret i32 0  b: ret i32 %v',
    ),
    "unreachable, using itself": (True, "ret i32 0  dead: %v = add i32 %v, 1  ret i32 %v"),
    "unreachable, defining for a phi": (
        True,
        "br label %a  dead: %v = add i32 1, 1  br label %a "
        "a: %p = phi i32 [0, %entry], [%v, %dead]  ret i32 %p",
    ),
    "unreachable, defining for all": (
        False,
        "br label %a  dead: %v = add i32 1, 1  br label %a  a: ret i32 %v",
    ),
}


def is_accepted(verify, error):
    try:
        verify()
    except error:
        return False
    return True


@pytest.mark.parametrize("case", BODIES)
def test_dominance_is_judged_as_llvm_judges_it(case):
    is_valid, body = BODIES[case]
    text = f"declare i32 @h()\ndefine i32 @f() personality ptr @h {{\nentry: {body}\n}}"
    function = looppm.llvm.parse(text).functions["f"]
    assert is_accepted(llvmlite.binding.parse_assembly(text).verify, RuntimeError) == is_valid
    assert is_accepted(lambda: verify_function(function), looppm.VerificationError) == is_valid
