"""An output file is replaced whole or not at all."""

import os
import stat

import pytest

from looppm.cli.streams import write_output
from support.commands import NEST, opt, run


@pytest.fixture
def output(tmp_path):
    path = tmp_path / "out.ll"
    path.write_text("old")
    return path


def assert_untouched(output):
    assert output.read_text() == "old"
    assert list(output.parent.iterdir()) == [output]


def test_a_file_gets_what_standard_output_would(output):
    assert opt("-o", output, stdin=NEST).stdout == ""
    assert output.read_text() == opt("-", "-o", "-", stdin=NEST).stdout
    assert list(output.parent.iterdir()) == [output]


def test_the_input_may_be_the_output(output):
    output.write_text(NEST)
    opt("-passes=licm", output, "-o", output)
    assert "%j.next.lcssa" in output.read_text()


def test_a_failed_run_leaves_the_file(output):
    assert run("opt", "-o", output, stdin="nonsense").status == 1
    assert_untouched(output)


def test_disable_output_leaves_the_file(output):
    assert opt("-o", output, "-disable-output", stdin=NEST).stdout == ""
    assert_untouched(output)


def test_permissions_are_kept_or_else_the_usual_ones(output, tmp_path):
    opt("-o", tmp_path / "new.ll", stdin=NEST)
    assert (tmp_path / "new.ll").stat().st_mode == output.stat().st_mode
    output.chmod(0o604)
    opt("-o", output, stdin=NEST)
    assert stat.S_IMODE(output.stat().st_mode) == 0o604


@pytest.mark.parametrize("target", ["out.ll", "absent.ll"])
def test_a_symbolic_link_is_written_through(output, tmp_path, target):
    link = tmp_path / "link.ll"
    link.symlink_to(target)
    opt("-o", link, stdin=NEST)
    assert link.is_symlink()
    assert "@nest" in (tmp_path / target).read_text()


def test_a_pipe_is_written_to_directly(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        opt("-o", tmp_path / "pipe", stdin=NEST)
        assert "@nest" in reader.read()


@pytest.mark.parametrize("path", [".", "absent/out.ll", "absent/", ""])
def test_an_impossible_path_is_an_error(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    status, _, stderr = run("opt", "-o", path, stdin=NEST)
    assert status == 1
    assert stderr.startswith(f"looppm: error: {path}: cannot write it: ")
    assert list(tmp_path.iterdir()) == []


def test_bytes_that_are_not_utf8_survive(output):
    data = b"caf\xe9 \xc3\xa9"
    write_output(data.decode("utf-8", "surrogateescape"), str(output))
    assert output.read_bytes() == data
