"""The runner, the costs, and `VerifyBehavior`."""

import math
import sys

import pytest

import looppm
from looppm import PreservedAnalyses, ir
from looppm.checks import Runner
from looppm.checks.behavior.observation import observe
from looppm.teach import VerifyBehavior, compare
from support.commands import NEST
from support.ordering import GUARDED, PROCESS_ID, TINY, interpreted, miscompile, shade

SPIN = "define i32 @main() {\n  br label %loop\nloop:\n  br label %loop\n}"
CRASH = "declare void @abort()\ndefine i32 @main() {\n  call void @abort()\n  ret i32 0\n}"
EXIT = "declare void @exit(i32)\ndefine void @main() {\n  call void @exit(i32 3)\n  ret void\n}"


def verify(pipeline, text=GUARDED, passes=(miscompile,), **settings):
    module = looppm.llvm.parse(text)
    looppm.run(pipeline, module, passes=passes, listeners=[VerifyBehavior(**settings)])


def counted(text):
    found = observe(Runner(time_limit=60), looppm.llvm.parse(text), is_counting=True)
    return found.behavior, found.executed


def test_executed_instructions_are_counted_exactly():
    main, entry, test, body, exit = 3, 1, 2, 5, 1
    assert counted(GUARDED) == ((0, b"80\n", b""), main + entry + 5 * test + 4 * body + exit)


def test_the_count_survives_a_call_of_exit():
    assert counted(EXIT) == ((3, b"", b""), 2)


def test_a_planted_pass_in_the_middle_of_default_is_named_with_its_loop():
    pipeline = str(looppm.parse_pipeline("default")).replace(
        "loop-idiom,", "loop-idiom,miscompile,"
    )
    with pytest.raises(looppm.VerificationError) as caught:
        verify(pipeline)
    assert str(caught.value).startswith(
        "the program's behavior changed after pass miscompile on loop %body in function sum: "
        "line 1 of its output was '80\\n' and is now '312\\n'."
    )


@pytest.mark.parametrize(
    ("name", "ending"),
    [("next", "runs out of time"), ("quotient", "is killed by signal|its output")],
)
def test_a_pass_that_makes_it_spin_or_trap(name, ending):
    @looppm.loop_pass("zero")
    def zero(loop, analyses, standard, updater):
        [victim] = (each for block in loop.blocks for each in block if each.name == name)
        victim.set_operand(1, ir.IntegerConstant(victim.type, 0))
        return PreservedAnalyses.all()

    with pytest.raises(looppm.VerificationError, match=f"pass zero on loop %test.*({ending})"):
        verify("zero", passes=[zero], time_limit=2)


def test_a_result_that_crashes_costs_infinitely_much():
    @looppm.module_pass("crash")
    def crash(module, analyses):
        abort = module.add_function("abort", ir.FunctionType(ir.VOID, ()))
        ir.Builder(module.functions["main"].entry.terminator).call(abort, [])
        return PreservedAnalyses.none()

    module = looppm.llvm.parse(GUARDED)
    comparison = compare("no-op-module", crash, module, cost="executed")
    assert [each.cost for each in comparison.outcomes] == [35, math.inf]
    assert "inf" in str(comparison)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NEST, "does not define main"),
        (CRASH, "before any pass, main is killed by signal 6"),
        (CRASH.replace("abort", "nowhere"), "nothing defines nowhere"),
        (PROCESS_ID, "no pass can be blamed"),
    ],
    ids=["no-main", "crash", "undefined", "unrepeatable"],
)
def test_programs_that_cannot_be_checked(text, message):
    with pytest.raises(looppm.InputError, match=message):
        verify("dce", text)


def test_the_time_limit_ends_the_child():
    with pytest.raises(looppm.InputError, match="runs out of time"):
        verify("dce", SPIN, time_limit=0.05)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    with pytest.raises(looppm.LooppmError, match=r"pip install '\.\[run\]'"):
        verify("dce")
    with pytest.raises(looppm.LooppmError, match=r"pip install '\.\[run\]'"):
        compare("dce", "licm", looppm.llvm.parse(GUARDED), cost="executed")
    assert compare("dce", "licm", looppm.llvm.parse(GUARDED)).start.costs["size"] == 12


def test_another_ir_needs_a_function_that_runs_it():
    with pytest.raises(looppm.InputError, match="give VerifyBehavior a function"):
        looppm.run("licm", shade(), listeners=[VerifyBehavior()], **TINY)
    with pytest.raises(looppm.VerificationError, match="after pass licm"):
        looppm.run("licm", shade(), listeners=[VerifyBehavior(interpreted)], **TINY)
