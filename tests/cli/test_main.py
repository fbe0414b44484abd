"""Choosing a subcommand, and how a command ends."""

import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from support.commands import NEST, run


def start(*arguments, **streams):
    command = [sys.executable, "-m", "looppm", *arguments]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, input=NEST, text=True, timeout=60, **streams)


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


def test_an_interruption_is_reported_in_a_line(mocker):
    mocker.patch("looppm.run", side_effect=KeyboardInterrupt)
    assert run("opt", stdin=NEST) == (130, "", "looppm: interrupted\n")


def test_a_bug_keeps_its_traceback(mocker):
    mocker.patch("looppm.run", side_effect=ZeroDivisionError)
    with pytest.raises(ZeroDivisionError):
        run("opt", stdin=NEST)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_closed_pipe_ends_in_silence(closed_pipe):
    process = start("opt", stdout=closed_pipe)
    assert (process.returncode, process.stderr) == (141, "")


def test_a_closed_pipe_may_be_the_one_for_the_trace(closed_pipe):
    process = start("opt", "-debug-pass-manager", stderr=closed_pipe)
    assert (process.returncode, process.stdout) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_disk_is_one_error():
    with open("/dev/full", "w") as full:
        process = start("opt", stdout=full)
    assert process.returncode == 1
    assert process.stderr == "looppm: error: <stdout>: cannot write it: No space left on device\n"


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
