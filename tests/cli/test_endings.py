"""Ctrl-C, a closed pipe and a full disk end every command cleanly, and damage no file."""

import errno
import os
import resource
from pathlib import Path

import pytest

import looppm
from support.commands import NEST, run, start

SCENARIOS = Path(__file__).parents[1] / "testing/data/seed-scenarios.jsonl"
COMMANDS = {
    "opt": [],
    "explain": ["-passes=licm"],
    "compare": ["-passes=licm", "-passes=dce"],
    "explore": ["-over=licm,dce", "-quiet"],
    "passes": [],
    "scenario": [SCENARIOS],
    "--help": [],
}
FULL = OSError(errno.ENOSPC, "No space")
OUTPUTS = [("opt", "out.ll"), ("explain", "out.json"), ("explain", "out.html")]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt, 130, "looppm: interrupted\n"),
        (BrokenPipeError, 141, ""),
        (FULL, 1, "looppm: error: <stdout>: cannot write it: No space\n"),
    ],
)
def test_trouble_with_standard_output_is_at_most_one_line(mocker, command, error, status, message):
    mocker.patch("looppm.files.write_all", side_effect=error)
    assert run(command, *COMMANDS[command], stdin=NEST) == (status, "", message)


@pytest.mark.parametrize("command", ["opt", "explain", "compare", "explore"])
def test_ctrl_c_in_a_pass_is_one_error(mocker, command):
    mocker.patch("looppm.FunctionToLoopPassAdaptor.run", side_effect=KeyboardInterrupt)
    flags = COMMANDS[command] or ["-passes=licm"]
    status, stdout, stderr = run(command, *flags, stdin=NEST)
    assert (status, stdout) == (130, "")
    assert stderr.startswith("looppm: interrupted\n")
    assert all(line.startswith("looppm: note: ") for line in stderr.splitlines()[1:])


def test_running_out_of_memory_is_one_error(mocker):
    mocker.patch("looppm.run", side_effect=MemoryError)
    status, _, stderr = run("opt", "-passes=dce", stdin=NEST)
    assert (status, stderr.partition(";")[0]) == (1, "looppm: error: out of memory")


def break_off_writing(mocker, error):
    def write_some(stream, _):
        stream.write(b"new")
        raise error

    mocker.patch("looppm.files.write_all", write_some)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize(("command", "name"), OUTPUTS)
@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (FULL, 1)])
def test_half_a_write_leaves_the_old_file(mocker, tmp_path, command, name, error, status):
    (tmp_path / name).write_text("old")
    break_off_writing(mocker, error)
    assert run(command, "-passes=dce", "-o", tmp_path / name, stdin=NEST).status == status
    assert contents(tmp_path) == {name: "old"}


def test_half_a_save_from_python_leaves_the_old_file(mocker, tmp_path):
    (tmp_path / "run.json").write_text("old")
    break_off_writing(mocker, FULL)
    with pytest.raises(looppm.LooppmError, match=r"run\.json: cannot write it: No space"):
        looppm.teach.explain("dce", looppm.llvm.parse(NEST)).save(tmp_path / "run.json")
    assert contents(tmp_path) == {"run.json": "old"}


# The same with real pipes and limits, where Python's own exit has a say too.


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


def test_a_file_that_runs_out_of_room_is_left_as_it_was(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (tmp_path / "out.ll").write_text("old")
    # Python would leave its cache of compiled modules cut short.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    process = start("opt", "-o", tmp_path / "out.ll", preexec_fn=limit_files, env=environment)
    assert process.stderr.endswith("out.ll: cannot write it: File too large\n")
    assert (process.returncode, contents(tmp_path)) == (1, {"out.ll": "old"})
