"""Reading a command's input and writing its output. The path `-` is the standard stream.

Invariant: an output file holds either all that it held before or all of the new text, because the
text goes to a temporary file beside it, which then takes its name.
"""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from looppm.core.errors import InputError, LooppmError

# These may lead to a regular file, but one that the shell has opened and goes on writing to.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def input_name(path: str) -> str:
    """What messages call the input."""
    return "<stdin>" if path == "-" else path


def read_input(path: str, at_most: int = -1) -> bytes:
    """The bytes of a file or of standard input."""
    try:
        if path == "-":
            return _bytes_of(sys.stdin).read(at_most)
        with open(path, "rb") as file:
            return file.read(at_most)
    except OSError as error:
        raise InputError(f"{input_name(path)}: cannot read it: {error.strerror}") from error


def write_output(text: str | bytes, path: str = "-") -> None:
    """Write `text` as UTF-8. Bytes of the input that were not UTF-8 come out as they went in."""
    data = memoryview(text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text)
    try:
        with _opened(path) as file:
            # Under `python -u`, standard output may take less than it is given.
            while data:
                data = data[file.write(data) :]
            file.flush()
    except BrokenPipeError:
        raise  # The reader has seen enough, which needs no message.
    except OSError as error:
        name = "<stdout>" if path == "-" else path
        raise LooppmError(f"{name}: cannot write it: {error.strerror}") from error


def is_terminal(path: str) -> bool:
    """Whether what is written to `path` will be shown to a person."""
    return path == "-" and sys.stdout is not None and sys.stdout.isatty()


def flush_or_close(stream: TextIO | None) -> None:
    """Give up on a stream that cannot be written, or Python would complain about it at exit."""
    if stream is None:
        return
    try:
        stream.flush()
    except OSError:
        with suppress(OSError):
            stream.close()


def _bytes_of(stream: TextIO | None) -> BinaryIO:
    if stream is None:
        raise OSError(errno.EBADF, "it is closed")
    return stream.buffer


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    if path == "-":
        yield _bytes_of(sys.stdout)
    elif _can_be_replaced(path):
        with _replacing(Path(os.path.realpath(path))) as file:
            yield file
    else:
        with open(path, "ab") as file:
            yield file


def _can_be_replaced(path: str) -> bool:
    """Whether `path` names a regular file or a new one, and not a device, pipe or folder."""
    if path.startswith(_DESCRIPTORS) or not os.path.basename(path):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    exists = os.path.lexists(target)
    if exists:
        # Renaming asks only the folder for permission, so ask the file too.
        target.open("ab").close()
    temporary = target.parent / f".looppm-{os.urandom(6).hex()}.tmp"
    try:
        with temporary.open("xb") as file:
            if exists:
                shutil.copymode(target, temporary)
            yield file
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
