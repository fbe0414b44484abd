"""Compiling C and C++ to LLVM IR that passes can still improve."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from looppm.core.errors import InputError
from looppm.llvm.tools import find_tool

DRIVERS = {".c": "clang", ".cc": "clang++", ".cpp": "clang++", ".cxx": "clang++", ".h": "clang"}

# At -O0 clang marks every function `optnone`, and release builds drop the names of values.
_FLAGS = ("-O0", "-Xclang", "-disable-O0-optnone", "-fno-discard-value-names", "-S", "-emit-llvm")


def driver_for(path: str | Path) -> str | None:
    """The program that compiles `path`, if its suffix is one of C or C++, in any case."""
    suffix = Path(path).suffix
    # These two mean C on Windows and C++ on Unix.
    return None if suffix in (".C", ".H") else DRIVERS.get(suffix.lower())


def handover_flags(level: int | str) -> list[str]:
    """Have clang emit what it would give its optimizer at `level`: no `noinline`, and `!tbaa`."""
    return [f"-O{level}", "-Xclang", "-disable-llvm-passes"] if level else []


def compile_to_ir(source: Path, flags: Iterable[str] = ()) -> bytes:
    """The IR of a C or C++ file. `flags` come last, so they override the usual ones."""
    driver = DRIVERS[source.suffix.lower()]
    compiler = find_compiler(driver)
    if compiler is None:
        raise InputError(
            f"{source}: reading C or C++ needs {driver}, and there is none on PATH; "
            "install clang, or compile the file elsewhere with -S -emit-llvm and read the .ll file"
        )
    # A relative path could be taken for an option.
    path = os.path.join(os.curdir, source) if str(source).startswith(("-", "@")) else str(source)
    # Left to itself, clang would precompile a header, and try to link a .Cpp file.
    language = ("-x", "c" if driver == "clang" else "c++")
    process = _run(compiler, *_FLAGS, *language, *flags, path, "-o", "-")
    if process.returncode != 0:
        message = process.stderr.decode("utf-8", "replace").rstrip()
        reason = message or f"it ended with status {process.returncode}"
        raise InputError(f"{source}: {Path(compiler).name} cannot compile it:\n{reason}")
    return process.stdout


def find_compiler(driver: str) -> str | None:
    """The path of LLVM 22's `driver` on PATH, or else of the newest, with or without a version.

    A later one may write attributes that LLVM 22, which runs modules for looppm, cannot read.
    """
    return find_tool(driver, preferred=22)


def _run(compiler: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run([compiler, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise InputError(f"cannot run {compiler}: {error.strerror}; reinstall clang") from error
