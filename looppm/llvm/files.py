"""From a file, bytes or text to a module."""

import os
from collections.abc import Iterable
from pathlib import Path

from looppm.core.errors import InputError
from looppm.ir import Module
from looppm.llvm import clang
from looppm.llvm.read_module import read_module

SIZE_LIMIT = 256 << 20
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")


def parse(text: str, filename: str = "<string>") -> Module:
    """Read LLVM IR from `text`. `str(module)` prints it; `filename` appears only in errors."""
    if not isinstance(text, str):
        raise TypeError(
            f"parse takes LLVM IR as a str, not {type(text).__name__}; read takes a path"
        )
    _check_size(len(text), filename)
    return read_module(text.removeprefix("\ufeff"), filename)


def read(path: str | os.PathLike[str], *, clang_flags: Iterable[str] = ()) -> Module:
    """Read a file of LLVM IR, or compile a C or C++ file with the newest clang on PATH."""
    if isinstance(clang_flags, str):
        raise TypeError(f"clang_flags is a list of words; write {clang_flags.split()}")
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    if path.suffix in clang.DRIVERS:
        return parse_bytes(clang.compile_to_ir(path, clang_flags), f"<IR of {path}>")
    return parse_bytes(data, str(path))


def parse_bytes(data: bytes, filename: str) -> Module:
    """Read LLVM IR from the contents of a file, or from standard input."""
    _check_size(len(data), filename)
    if data.startswith(_BITCODE_MAGIC):
        raise InputError(f"{filename}: this is LLVM bitcode; turn it into text with llvm-dis")
    if b"\0" in data[:1024]:
        raise InputError(
            f"{filename}: this is a binary file, not LLVM IR as UTF-8 text; "
            "make text with clang -S -emit-llvm, or from bitcode with llvm-dis"
        )
    return parse(data.decode("utf-8-sig", "surrogateescape"), filename)


def _check_size(size: int, filename: str) -> None:
    if size > SIZE_LIMIT:
        raise InputError(
            f"{filename}: the input is over {SIZE_LIMIT >> 20} MB; "
            "take out the functions you need with llvm-extract"
        )
