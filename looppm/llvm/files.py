"""From a file, bytes or text to a module."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from looppm.core.errors import InputError
from looppm.files import check_size, decode, read_file
from looppm.ir import Module
from looppm.llvm import bitcode, clang, dumps
from looppm.llvm.reader.module import read_module
from looppm.llvm.targets import OWN_TARGET, Target

_UNDEFINED = re.compile(r": (?:[@!$#]|type %)\S+ is not defined")


def parse(text: str, filename: str = "<string>") -> Module:
    """Read LLVM IR from `text`. `str(module)` prints it; `filename` appears only in errors."""
    if not isinstance(text, str):
        raise TypeError(
            f"parse takes LLVM IR as a str, not {type(text).__name__}; read takes a path"
        )
    return _parse(text, filename, OWN_TARGET)


def _parse(text: str, filename: str, target: Target) -> Module:
    check_size(len(text), filename)
    text = text.removeprefix("\ufeff")
    try:
        return read_module(text, filename, target)
    except InputError as error:
        if diagnosis := dumps.diagnosis(text):
            mistake = InputError(f"{filename}: {diagnosis}")
            mistake.add_note(f"as LLVM IR: {error}")
            raise mistake from error
        if _UNDEFINED.search(str(error)) and dumps.has_only_functions(text):
            error.add_note(
                "this looks like a function dump, pasted without the rest of its module; "
                "take the function out with llvm-extract -S -func=NAME, or dump it with "
                "-print-module-scope"
            )
        raise


def read(
    path: str | os.PathLike[str], *, clang_flags: Iterable[str] = (), optimization_level: int = 0
) -> Module:
    """Read LLVM IR as text or bitcode, or compile C or C++ with a clang on PATH.

    For `default<O2>`, give `optimization_level=2`: clang then allows inlining and describes the
    types of accesses, but still runs no pass.
    """
    if isinstance(clang_flags, str):
        raise TypeError(f"clang_flags is a list of words; write {clang_flags.split()}")
    path = Path(path)
    data = read_file(path)
    if clang.driver_for(path):
        flags = [*clang.handover_flags(optimization_level), *clang_flags]
        return parse_bytes(clang.compile_to_ir(path, flags), f"<IR of {path}>")
    return parse_bytes(data, str(path))


def parse_bytes(data: bytes, filename: str, target: Target = OWN_TARGET) -> Module:
    """Read LLVM IR from the contents of a file, or from standard input."""
    if data.startswith(bitcode.MAGIC):
        data, filename = bitcode.disassemble(data, filename), f"<text of {filename}>"
    if b"\0" in data[:1024]:
        raise InputError(
            f"{filename}: this is a binary file, not LLVM IR as UTF-8 text; "
            "save it as UTF-8, or make it with clang -S -emit-llvm"
        )
    return _parse(decode(data), filename, target)
