"""What `looppm opt` does with its input."""

import pytest

import looppm
from looppm.pipeline import builtin
from support import tools
from support.commands import NEST, OPTNONE, opt, run

USE_BEFORE_DEFINITION = """
define i32 @f() {
  %a = add i32 %b, 1
  %b = add i32 1, 1
  ret i32 %a
}
"""


@pytest.fixture
def lend(monkeypatch):
    """Make a pass one of the built-in ones for this test."""
    return lambda pass_: monkeypatch.setattr(builtin, "PASSES", [*builtin.PASSES, pass_])


def test_the_output_is_what_the_library_gives():
    module = looppm.llvm.parse(NEST)
    looppm.run("dce,licm", module)
    assert opt("-passes=dce,licm", "-S", stdin=NEST) == (0, str(module), "")


@pytest.mark.parametrize("flags", [[], ["-passes="]])
def test_without_passes_the_module_is_only_verified(flags):
    outcome = opt(*flags, "-debug-pass-manager", stdin=NEST)
    assert outcome == (0, str(looppm.llvm.parse(NEST)), "Running pass: VerifierPass on [module]\n")


def test_printing_the_pipeline_needs_no_input():
    outcome = opt("-passes=no-op-loop", "-print-pipeline-passes", "-disable-verify", "absent.ll")
    assert outcome == (0, "function(loop(no-op-loop))\n", "")


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["-passes=lcim"], NEST, "unknown pass name 'lcim'; did you mean 'licm'?"),
        (["absent.ll"], "", "absent.ll: cannot read it"),
        ([], "define nonsense", "<stdin>:1:"),
        (["-passes=dce"], USE_BEFORE_DEFINITION, "<stdin>: the input is malformed"),
    ],
)
def test_bad_input_has_status_one(arguments, stdin, message):
    status, stdout, stderr = run("opt", *arguments, stdin=stdin)
    assert (status, stdout) == (1, "")
    assert stderr.startswith(f"looppm: error: {message}")


def test_disable_verify_lets_malformed_ir_through():
    assert "%a = add" in opt("-disable-verify", stdin=USE_BEFORE_DEFINITION).stdout


def test_broken_output_is_refused_and_verify_each_finds_the_culprit(lend):
    @looppm.function_pass("behead")
    def behead(function, analyses):
        function.blocks[-1].terminator.erase()
        return looppm.PreservedAnalyses.none()

    lend(behead)
    status, stdout, stderr = run("opt", "-passes=behead", stdin=NEST)
    assert (status, stdout) == (1, "")
    assert stderr.splitlines()[-2:] == [
        "looppm: note: in pass verify on [module]",
        "looppm: note: in pipeline function(behead),verify",
    ]
    stderr = run("opt", "-passes=behead", "-verify-each", "-print-after-all", stdin=NEST).stderr
    assert stderr.index("IR Dump After behead") < stderr.index("after pass behead on nest")


def test_the_budget_flags_reach_the_loop_adaptor(lend, mocker):
    @looppm.loop_pass("spin")
    def spin(loop, analyses, standard, updater):
        updater.revisit_current_loop()
        return looppm.PreservedAnalyses.all()

    lend(spin)
    spy = mocker.spy(looppm, "run")
    flags = ["-passes=spin", "-max-loop-revisits=3", "-max-loop-descendants", "7"]
    status, _, stderr = run("opt", *flags, stdin=NEST)
    assert status == 1
    assert "revisited more than 3 times" in stderr
    assert spy.call_args.kwargs["budget"] == looppm.Budget(revisits=3, descendants=7)


def test_optnone_is_explained_once_and_only_if_it_matters():
    two = OPTNONE + OPTNONE.replace("untouchable", "another")
    (warning,) = opt("-passes=dce,licm", stdin=two).stderr.splitlines()
    assert "-Xclang -disable-O0-optnone" in warning
    assert opt("-passes=verify", stdin=two).stderr == ""


@pytest.mark.parametrize(
    ("flag", "shown", "hidden"),
    [
        ("-debug-pass-manager=quiet", "Running pass: DCEPass", "Running analysis"),
        ("-debug-pass-manager=verbose", "ModuleToFunctionPassAdaptor", "BISECT"),
        ("-print-before=dce,licm", "Before LICMPass", "After"),
        ("-print-after=lcssa", "After LCSSAPass", "DCEPass"),
        ("-print-before-all", "Before LoopSimplifyPass", "VerifierPass"),
        ("-print-changed", "no change", "\n-  %unused"),
        ("-print-changed=quiet", "After DCEPass", "no change"),
        ("-print-changed=diff", "\n-  %unused", "\n+  %unused"),
        ("-print-changed=diff-quiet", "\n-  %unused", "At Start"),
        ("-pass-remarks", "remark: dce", "declined"),
        ("-pass-remarks=^li", "remark: licm", "remark: dce"),
        ("-time-passes", "LICMPass", "Adaptor"),
    ],
)
def test_watching_writes_to_standard_error_and_changes_nothing(flag, shown, hidden):
    _, stdout, stderr = opt("-passes=dce,licm", flag, stdin=NEST)
    assert stdout == opt("-passes=dce,licm", stdin=NEST).stdout
    assert shown in stderr
    assert hidden not in stderr


def test_a_c_file_is_compiled_with_the_given_flags(tmp_path):
    tools.find("clang-22")
    source = tmp_path / "kernel.c"
    source.write_text(
        "int NAME(int n, int d) {\n  int sum = 0;\n  for (int i = 0; i < n; i++)\n"
        "    sum += n / d;\n  return sum;\n}\n"
    )
    flags = ["-passes=mem2reg,licm", "-pass-remarks-missed", "-cflags", "-g -w", "-cflags=-DNAME=k"]
    _, stdout, stderr = opt(*flags, source)
    assert "@k(" in stdout
    assert "remark: licm in function k, line 4: %div = sdiv i32 %n, %d" in stderr
    assert "remark: mem2reg" not in stderr
