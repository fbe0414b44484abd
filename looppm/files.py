"""Reading and writing whole files, for every kind of input and output.

Invariants: no more than `SIZE_LIMIT` bytes of an input are ever held, even if it never ends. An
output file holds either all that it held before or all of the new text, and keeps its owner, group,
mode and other names. The text goes to a temporary file beside it, which then takes its name. Where
no such file can pass for the old one, that is rewritten, and restored if the write fails.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from looppm.core.errors import InputError, LooppmError

SIZE_LIMIT = 256 << 20

# Python sets aside as much memory as `read` is asked for, however short the file.
_CHUNK = 1 << 20
# These may lead to a regular file, but one that the shell has opened and goes on writing to.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


class TooLargeError(InputError):
    """An input is over `SIZE_LIMIT`."""


# Reading


def read_file(path: str | os.PathLike[str], *, of_any_size: bool = False) -> bytes:
    """The bytes of a file."""
    name = os.fspath(path)
    with reading(name), open(path, "rb") as file:
        if of_any_size:
            return file.read()
        check_size(os.fstat(file.fileno()).st_size, name)
        return read_stream(file, name)


def read_stream(stream: BinaryIO, name: str) -> bytes:
    """The bytes up to the end of `stream`."""
    data = bytearray()
    while chunk := stream.read(_CHUNK):
        check_size(len(data) + len(chunk), name)
        data += chunk
        if len(chunk) < _CHUNK:
            break  # Asking a terminal again would need a second Ctrl-D.
    return bytes(data)


def check_size(size: int, name: str) -> None:
    """Refuse an input of `size` bytes or characters if that is too many."""
    if size > SIZE_LIMIT:
        raise TooLargeError(
            f"{name}: the input is over {SIZE_LIMIT >> 20} MB; "
            "split it up, as llvm-extract does for LLVM IR"
        )


def decode(data: bytes) -> str:
    """`data` as text. Bytes that are not UTF-8 are kept, and `write_all` gives them back."""
    return data.decode("utf-8-sig", "surrogateescape")


def with_line_feeds(text: str) -> str:
    """`text` for a reader whose comments end only at a line feed, and would swallow all of it."""
    return text if "\n" in text else text.replace("\r", "\n")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Blame the input `name` for what the system refuses."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: cannot read it: {error.strerror}") from error


# Writing


def write_file(path: str | os.PathLike[str], text: str | bytes) -> None:
    """Replace a file by `text`, or send that to a device or pipe."""
    name = os.fspath(path)
    with writing(name):
        if _can_be_replaced(name):
            _replace(Path(os.path.realpath(name)), text)
        else:
            with open(name, "ab") as file:
                write_all(file, text)


def write_all(stream: BinaryIO, text: str | bytes) -> None:
    """Write `text` as UTF-8, and flush it."""
    _write_bytes(stream, text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text)


def _write_bytes(stream: BinaryIO, data: bytes) -> None:
    # A stream without a buffer, such as standard output under `python -u`, may take only a part.
    rest = memoryview(data)
    while rest:
        rest = rest[stream.write(rest) :]
    stream.flush()


@contextmanager
def writing(name: str) -> Iterator[None]:
    """Blame the output `name` for what the system refuses."""
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough, which needs no message.
    except OSError as error:
        raise LooppmError(f"{name}: cannot write it: {error.strerror}") from error


def _can_be_replaced(path: str) -> bool:
    """Whether `path` names a regular file or a new one, and not a device, pipe or folder."""
    if path.startswith(_DESCRIPTORS) or not os.path.basename(path):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def _replace(target: Path, text: str | bytes) -> None:
    exists = os.path.lexists(target)
    if exists:
        # Renaming asks only the folder for permission, so ask the file too.
        target.open("ab").close()
    temporary = target.parent / f".looppm-{os.urandom(6).hex()}.tmp"
    try:
        if exists and not _make_stand_in(temporary, target):
            _rewrite(target, text)
            return
        with temporary.open("wb" if exists else "xb") as file:
            write_all(file, text)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _make_stand_in(temporary: Path, target: Path) -> bool:
    """Make an empty file that can take the place of `target`, and say whether that worked."""
    old = target.stat()
    if old.st_nlink > 1:
        return False
    try:
        temporary.touch(mode=0o600, exist_ok=False)
        new = temporary.stat()
        if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
            os.chown(temporary, old.st_uid, old.st_gid)
        shutil.copystat(target, temporary)  # The mode, and extended attributes such as ACLs.
    except OSError:
        return False
    return True


def _rewrite(target: Path, text: str | bytes) -> None:
    # The file is cut only at the end, so that the old bytes need no new room on a full disk.
    with target.open("r+b", buffering=0) as file:
        old = file.read()
        try:
            file.seek(0)
            write_all(file, text)
        except BaseException:
            file.seek(0)
            file.truncate(len(old))
            _write_bytes(file, old)
            raise
        file.truncate()
