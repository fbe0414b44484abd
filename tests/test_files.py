"""A file that is replaced stays the same file in every other way."""

import errno
import os

import pytest

from looppm import LooppmError, files


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_text("the old text")
    (tmp_path / "old").chmod(0o640)
    return tmp_path / "old"


def identity(path):
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_mode


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root gives files away")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_owner_group_and_mode_are_kept(old, mocker, may_give_away):
    os.chown(old, 1234, 5678)
    before = identity(old)
    if not may_give_away:
        mocker.patch("os.chown", side_effect=PermissionError)
    files.write_file(old, "new")
    assert (old.read_text(), identity(old), os.listdir(old.parent)) == ("new", before, ["old"])


def test_a_hard_link_sees_the_new_text(old):
    os.link(old, old.with_name("other"))
    files.write_file(old, "new")
    assert old.with_name("other").read_text() == "new"


def test_a_linked_file_is_restored_if_the_write_fails(old, mocker):
    def write_some(stream, _):
        stream.write(b"more than there was before")
        raise OSError(errno.ENOSPC, "No space")

    os.link(old, old.with_name("other"))
    mocker.patch("looppm.files.write_all", write_some)
    with pytest.raises(LooppmError, match="No space"):
        files.write_file(old, "new")
    assert old.read_text() == "the old text"


def test_the_time_is_that_of_the_write(old):
    os.utime(old, (0, 0))
    files.write_file(old, "")
    assert old.stat().st_mtime > 0
