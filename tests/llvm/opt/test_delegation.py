"""`llvm(...)` as a pass: what opt gets, what comes back, and what is left after a failure."""

import sys

import pytest

import looppm
from looppm.llvm import LLVMPass, OptError
from support import tools

SUM = """
@total = global i32 0

define i32 @sum(i32 %n) {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %limit = load i32, ptr %slot
  %square = mul i32 %limit, %limit
  store volatile i32 %square, ptr @total
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %limit
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}
"""


@pytest.fixture
def module():
    return looppm.llvm.parse(SUM)


def fake_opt(folder, code, name="opt"):
    program = folder / name
    program.write_text(f"#!{sys.executable}\nimport os, sys\n{code}\n")
    program.chmod(0o755)
    return program


def test_it_runs_between_other_passes(module):
    tools.find("opt-22")
    seen = []

    @looppm.loop_pass("look")
    def look(loop, analyses, standard, updater):
        assert loop.function is module.functions["sum"]
        assert (loop.function.module, loop.function.dialect) == (module, module.dialect)
        seen.append([instruction.opcode for instruction in loop.header])
        return looppm.PreservedAnalyses.all()

    text = "function(look),llvm(mem2reg),function(look,licm,look),llvm(verify),verify"
    looppm.run(text, module, passes=[look])
    assert [("load" in each, "mul" in each) for each in seen] == [
        (True, True),
        (False, True),
        (False, False),
    ]


def test_the_inner_text_is_llvms_own():
    inner = "function<eager-inv;no-rerun>(loop-mssa(licm<no-allowspeculation>),gvn<>),default<O2>"
    assert str(looppm.parse_pipeline(f"llvm({inner})")) == f"llvm({inner})"
    assert str(looppm.parse_pipeline("llvm( a<b;c> ,\n d( e ) )")) == "llvm(a<b;c>,d(e))"


def test_the_text_starts_afresh_after_it():
    pipeline = looppm.parse_pipeline("mem2reg,loop(loop-idiom),llvm(gvn),loop-idiom,loop-deletion")
    assert str(pipeline) == (
        "function(mem2reg,loop(loop-idiom)),llvm(gvn),function(loop(loop-idiom,loop-deletion))"
    )


def test_it_can_be_repeated_after_a_function_pass():
    pipeline = looppm.parse_pipeline("dce,repeat<2>(llvm(gvn))")
    assert str(pipeline) == "function(dce),repeat<2>(llvm(gvn))"


def test_no_change_keeps_the_functions_and_their_results(module):
    tools.find("opt-22")
    looppm.run("llvm(verify)", module)
    function = module.functions["sum"]
    assert looppm.run("llvm(verify)", module).are_all_preserved
    assert module.functions["sum"] is function


def test_what_a_pass_prints_is_passed_on(module, capsys):
    looppm.run(LLVMPass("print<loops>", opt=tools.find("opt-22")), module)
    assert "Loop at depth 1 containing: %loop" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("sys.exit('no such pass')", "(?s)failed with status 1.*no such pass"),
        ("print('in licm', flush=True); os.kill(os.getpid(), 9)", "(?s)crashed .Killed.*in licm"),
        ("", "wrote no module"),
        ("open(sys.argv[-1], 'w').write('define')", "cannot read what opt wrote"),
    ],
)
def test_a_failure_leaves_the_module_as_it_was(module, tmp_path, code, message):
    before, function = str(module), module.functions["sum"]
    with pytest.raises(OptError, match=message):
        looppm.run("llvm(licm)", module, passes=[LLVMPass(opt=fake_opt(tmp_path, code))])
    assert (str(module), module.functions["sum"]) == (before, function)


def test_an_old_opt_that_cannot_read_the_module_is_said_to_be_old(module, tmp_path):
    code = (
        "print('LLVM version 14.0.6') if '--version' in sys.argv "
        "else sys.exit('<stdin>:1:9: error: expected type')"
    )
    with pytest.raises(OptError, match=r"expected type\n.* is from LLVM 14, .*-opt=PROGRAM"):
        looppm.run("llvm(licm)", module, passes=[LLVMPass(opt=fake_opt(tmp_path, code))])


def test_the_newest_opt_is_taken(module, tmp_path, monkeypatch):
    for version in (9, 22, 23):
        fake_opt(tmp_path, "sys.exit(1)", f"opt-{version}")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OptError, match="opt-23 failed"):
        looppm.run("llvm(licm)", module)


def test_without_opt(module, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OptError, match=r"there is none on PATH.*-opt=PROGRAM"):
        looppm.run("llvm(licm)", module)
    with pytest.raises(looppm.PipelineError, match=r"LLVM has this.*llvm\(loop-vectorize\)"):
        looppm.parse_pipeline("loop-vectorize")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dce,loop-vectorize<interleave-forced-only>", r"llvm\(loop-vectorize<interleave-forced"),
        ("require<demanded-bits>", r"function analysis.*llvm\(require<demanded-bits>\)"),
        ("llvm", r"needs passes inside, as in llvm\("),
        ("llvm()", "needs LLVM's passes inside"),
        ("function(llvm(dce))", "close the enclosing function pipeline first"),
    ],
)
def test_advice(text, message):
    with pytest.raises(looppm.PipelineError, match=message):
        looppm.parse_pipeline(text)


def test_another_ir_is_refused():
    program = {"functions": [{"name": "main", "instrs": [{"op": "ret"}]}]}
    with pytest.raises(
        looppm.HostError, match="only on LLVM IR, and this is an IR behind a bridge"
    ):
        looppm.run("llvm(dce)", program)
