"""Reading a command's input and writing its output. The path `-` is the standard stream."""

import errno
import sys
from contextlib import suppress
from typing import BinaryIO, TextIO

from looppm import files


def input_name(path: str) -> str:
    """What messages call the input."""
    return "<stdin>" if path == "-" else path


def read_input(path: str) -> bytes:
    """The bytes of a file or of standard input."""
    if path != "-":
        return files.read_file(path)
    with files.reading("<stdin>"):
        return files.read_stream(_bytes_of(sys.stdin), "<stdin>")


def write_output(text: str | bytes, path: str = "-") -> None:
    """Write `text` as UTF-8. Bytes of the input that were not UTF-8 come out as they went in."""
    if path != "-":
        files.write_file(path, text)
        return
    with files.writing("<stdout>"):
        files.write_all(_bytes_of(sys.stdout), text)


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
