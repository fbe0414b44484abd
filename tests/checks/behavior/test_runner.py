"""`Runner`, its flags, and the exit status of `compare` and `explore`."""

import pytest

import looppm
from looppm.checks import Runner
from looppm.teach import VerifyBehavior, compare
from support.commands import run
from support.ordering import GUARDED, miscompile

ECHO = """
declare i32 @puts(ptr)
declare i32 @getchar()
define i32 @main(i32 %argc, ptr %argv) {
  %slot = getelementptr ptr, ptr %argv, i32 2
  %word = load ptr, ptr %slot
  call i32 @puts(ptr %word)
  %letter = call i32 @getchar()
  %status = add i32 %letter, %argc
  ret i32 %status
}
"""
GROWS = """
define i32 @grows(i32 %x) {
  %unused = mul i32 %x, %x
  %next = add i32 %x, 1
  %is_greater = icmp sgt i32 %next, %x
  %result = zext i1 %is_greater to i32
  ret i32 %result
}
"""
DRIVER = """
@largest = global i32 2147483647
declare i32 @grows(i32)
define i32 @main() {
  %x = load volatile i32, ptr @largest
  %result = call i32 @grows(i32 %x)
  ret i32 %result
}
"""
PLUGIN = """
import looppm

@looppm.function_pass("false-nsw")
def false_nsw(function, analyses):
    for each in function.entry:
        if each.opcode == "add":
            each.flags |= {"nsw"}
    return looppm.PreservedAnalyses.none()
"""


def test_arguments_and_standard_input():
    runner = Runner(arguments=["-x", "é b"], stdin="A")
    assert runner.run(looppm.llvm.parse(ECHO)) == (ord("A") + 3, "é b\n".encode(), b"")


def test_a_symbol_that_two_files_define_is_named():
    module = looppm.llvm.parse(GUARDED)
    with pytest.raises(looppm.InputError, match=r"(sum|format).*multiply defined"):
        Runner(link=[module]).run(module)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"arguments": "1 2"}, "takes a list"),
        ({"arguments": [1]}, "write '1'"),
        ({"arguments": ["a\0"]}, "zero byte"),
        ({"link": "main.c"}, "takes a list"),
        ({"stdin": 3}, "bytes or text"),
        ({"time_limit": 0}, "more than 0"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Runner(**settings)


@pytest.fixture
def flags(tmp_path):
    (tmp_path / "driver.ll").write_text(DRIVER)
    (tmp_path / "plugin.py").write_text(PLUGIN)
    return [
        "-verify-behavior",
        f"-run-link={tmp_path / 'driver.ll'}",
        f"-load-pass-plugin={tmp_path / 'plugin.py'}",
    ]


@pytest.mark.parametrize(
    "command",
    [
        ["opt", "-passes=dce,false-nsw"],
        ["compare", "-passes=dce", "-passes=false-nsw"],
        ["explore", "-over=dce,false-nsw"],
    ],
    ids=lambda command: command[0],
)
def test_a_false_nsw_shows_only_once_llvm_acts_on_it(command, flags):
    assert run(*command, *flags, stdin=GROWS).status == 0
    status, _, stderr = run(*command, *flags, "-run-optimized", stdin=GROWS)
    assert status == 1
    assert "behavior changed" in stderr
    assert "false-nsw" in stderr


def test_the_flags_for_arguments_and_input(tmp_path):
    (tmp_path / "input").write_text("A")
    flags = ["-run-args=a 'b c'", f"-run-stdin={tmp_path / 'input'}"]
    command = ["compare", "-passes=dce", "-passes=licm"]
    assert run(*command, "-verify-behavior", *flags, stdin=ECHO).status == 0
    status, _, stderr = run(*command, *flags, stdin=ECHO)
    assert status == 2
    assert "add -verify-behavior" in stderr


def test_a_runner_checks_behavior_whatever_the_cost():
    module = looppm.llvm.parse(GUARDED)
    comparison = compare("licm", miscompile, module, cost="size", runner=Runner())
    assert [each.changes_behavior for each in comparison.outcomes] == [False, True]


def test_what_is_no_runner_is_refused():
    with pytest.raises(TypeError, match="Runner is needed"):
        VerifyBehavior(["1"])


def test_the_output_does_not_replace_a_linked_file(flags, tmp_path):
    status, _, stderr = run("opt", *flags, f"-o={tmp_path / 'driver.ll'}", stdin=GROWS)
    assert status == 1
    assert "which main needs" in stderr
    assert (tmp_path / "driver.ll").read_text() == DRIVER


def test_a_function_that_exists_only_to_be_inlined_needs_no_library():
    module = looppm.llvm.parse("""
        define available_externally i32 @seven() alwaysinline { ret i32 7 }
        define i32 @main() {
          %status = call i32 @seven()
          ret i32 %status
        }""")
    assert looppm.checks.Runner().run(module).status == 7
