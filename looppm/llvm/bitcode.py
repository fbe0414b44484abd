"""Turning LLVM bitcode into text and back, with the LLVM that llvmlite bundles.

That happens in a child process, because LLVM's reader may abort or crash on a damaged file.
"""

import re
import subprocess
import sys

from looppm.core.errors import InputError, LooppmError, require_extra
from looppm.ir import Module

MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")

_DISASSEMBLER = """
import sys
import llvmlite.binding as llvm
try:
    module = llvm.parse_bitcode(sys.stdin.buffer.read())
except RuntimeError as error:
    sys.exit(str(error))
sys.stdout.buffer.write(str(module).encode())
"""
_ASSEMBLER = """
import sys
import llvmlite.binding as llvm
try:
    module = llvm.parse_assembly(sys.stdin.buffer.read().decode())
except RuntimeError as error:
    sys.exit(str(error))
sys.stdout.buffer.write(module.as_bitcode())
"""


def disassemble(data: bytes, filename: str) -> bytes:
    """The text of the module in `data`."""
    purpose = f"{filename}: this is LLVM bitcode; unless llvm-dis turns it into text, reading it"
    require_extra("run", "llvmlite", purpose, InputError)
    process = _run(_DISASSEMBLER, data)
    if process.returncode != 0:
        raise InputError(
            f"{filename}: cannot read this bitcode: {_complaint(process)}; "
            "if it is whole, turn it into text with the llvm-dis of the LLVM that made it"
        )
    return process.stdout


def assemble(module: Module) -> bytes:
    """The bitcode of `module`."""
    require_extra("run", "llvmlite", "unless -S asks for text, writing bitcode")
    # Only a string can hold a byte that is not UTF-8, and there it has an escape.
    text = re.sub("[\udc80-\udcff]", lambda byte: f"\\{ord(byte[0]) & 0xFF:02X}", str(module))
    process = _run(_ASSEMBLER, text.encode())
    if process.returncode != 0:
        raise LooppmError(
            f"LLVM 22 cannot turn this module into bitcode: {_complaint(process)}; "
            "write text with -S, and give that to the llvm-as of the LLVM that made the input"
        )
    return process.stdout


def _run(program: str, data: bytes) -> subprocess.CompletedProcess[bytes]:
    # -P keeps files in the current folder from hiding modules.
    return subprocess.run([sys.executable, "-P", "-c", program], input=data, capture_output=True)


def _complaint(process: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(process.stderr.decode("utf-8", "replace").split()) or "LLVM crashes on it"
