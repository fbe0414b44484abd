"""Choosing a subcommand, and starting it."""

import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from support.commands import NEST, run, start


def test_the_version_is_that_of_the_package():
    assert run("--version") == (0, f"looppm {version('looppm')}\n", "")


@pytest.mark.parametrize("flag", ["--help", "-help", "-h", "help"])
def test_help_lists_the_commands(flag):
    status, stdout, _ = run(flag)
    assert status == 0
    assert "\n  opt " in stdout
    assert "\n  scenario " in stdout


def test_the_help_of_a_command_spells_flags_as_they_are_typed():
    status, stdout, _ = run("opt", "--help")
    assert status == 0
    assert "-debug-pass-manager[=quiet|verbose]" in stdout
    assert "-passes=PIPELINE" in stdout
    assert run("help", "opt").stdout == stdout


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "a command is needed"), (["otp"], "did you mean 'opt'?")]
)
def test_a_missing_or_unknown_command_is_bad_usage(arguments, message):
    status, stdout, stderr = run(*arguments)
    assert (status, stdout) == (2, "")
    assert message in stderr


def test_a_bug_keeps_its_traceback(mocker):
    mocker.patch("looppm.run", side_effect=ZeroDivisionError)
    with pytest.raises(ZeroDivisionError):
        run("opt", "-passes=dce", stdin=NEST)


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="there is no /dev/stdout")
def test_dev_stdout_does_not_replace_the_file_behind_it(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as file:
        assert start("opt", "-o", "/dev/stdout", stdout=file).returncode == 0
    assert log.read_text().startswith("earlier\ndeclare")


def test_a_plain_run_imports_only_what_it_needs():
    script = (
        "import sys; from looppm.cli import main;"
        "assert main(['opt', '-passes=licm', '-disable-output']) == 0; print(*sys.modules)"
    )
    command = [sys.executable, "-c", script]
    process = subprocess.run(command, input=NEST, text=True, capture_output=True, check=True)
    unwanted = {"looppm.observe", "looppm.testing", "networkx", "rich", "difflib"}
    assert unwanted.isdisjoint(process.stdout.split())


def test_copying_a_module_loads_no_passes():
    code = "import sys; from looppm.cli import main; main(['opt']); print(*sys.modules)"
    process = subprocess.run(
        [sys.executable, "-c", code], input=NEST, text=True, capture_output=True
    )
    words = set(process.stdout.split())
    assert "looppm.llvm.writer" in words
    assert not words & {"looppm.passes", "looppm.loops", "looppm.fold", "looppm.hosts"}
