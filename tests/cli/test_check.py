"""`looppm check`."""

import json
import runpy

import pytest

from support import student_passes
from support.commands import NEST, run

PLUGIN = f"-load-pass-plugin={student_passes.__file__}"
DROPS = """
import looppm

@looppm.function_pass("tidy")
def tidy(function, analyses):
    print("tidying")
    for each in function.instructions():
        if each.opcode == "store" and BUG:
            each.erase()
    return looppm.PreservedAnalyses.none()
"""
ODD_NAMES = r"""
define void @"a\22\22\22b\5C{x}"(ptr %p) {
  store i8 1, ptr %p
  ret void
}
"""


def test_a_right_pass_exits_with_0():
    status, stdout, _ = run("check", PLUGIN, "-passes=unswitch", "-count=3")
    assert status == 0
    assert "unswitch fired on " in stdout
    assert "no difference found in " in stdout


def test_a_wrong_pass_exits_with_1_and_the_function():
    status, stdout, stderr = run("check", PLUGIN, "-passes=hoist<bug=speculates>", "-quiet")
    assert status == 1
    assert stdout.count("define ") == 2
    assert stderr == "looppm: error: hoist changes what the function does\n"


def test_a_pass_that_never_fires_exits_with_1(tmp_path):
    files = [tmp_path / "a.ll", tmp_path / "b.ll"]
    for file in files:
        file.write_text(NEST)
    status, stdout, stderr = run("check", PLUGIN, "-passes=shift", *files)
    assert status == 1
    assert "ran on 2 functions" in stdout
    assert "shift never fired" in stderr


def test_json_is_all_of_the_output_and_a_saved_test_fails_until_the_pass_is_mended(tmp_path):
    plugin, test = tmp_path / "tidy.py", tmp_path / "tests" / "test_tidy.py"
    plugin.write_text("BUG = True" + DROPS)
    test.parent.mkdir()
    flags = [f"-load-pass-plugin={plugin}", "-passes=tidy", "-json", f"-save-test={test}"]
    status, stdout, _ = run("check", *flags, "-", stdin=ODD_NAMES)
    report = json.loads(stdout)
    assert (status, report["passed"], report["verdict"]) == (1, False, "wrong")
    assert report["passes"]["tidy"]["fired"] == 1
    assert report["failure"]["instructions"] == 2

    saved = runpy.run_path(str(test))
    assert saved["INPUT"] == report["failure"]["input"]
    with pytest.raises(AssertionError, match="tidy changes what the function does"):
        saved["test_the_reduced_function"]()
    plugin.write_text("BUG = False" + DROPS)
    saved["test_the_reduced_function"]()


def test_a_saved_test_replaces_no_file(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("precious")
    status, _, stderr = run("check", "-passes=licm", f"-save-test={file}")
    assert (status, file.read_text()) == (1, "precious")
    assert "this file exists" in stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "name the passes"),
        (["-passes=lcim"], 1, "did you mean 'licm'"),
        (["-passes=licm", "missing.ll"], 1, "missing.ll"),
        (["-passes=licm", "-time-limit=0"], 2, "not a time limit"),
    ],
)
def test_mistakes_are_named(arguments, status, message):
    outcome = run("check", *arguments)
    assert outcome.status == status
    assert message in outcome.stderr
