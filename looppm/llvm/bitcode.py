"""Turning LLVM bitcode into text, with the LLVM that llvmlite bundles.

That happens in a child process, because LLVM's reader may abort or crash on a damaged file.
"""

import subprocess
import sys

from looppm.core.errors import InputError, require_extra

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


def disassemble(data: bytes, filename: str) -> bytes:
    """The text of the module in `data`."""
    purpose = f"{filename}: this is LLVM bitcode; unless llvm-dis turns it into text, reading it"
    require_extra("run", "llvmlite", purpose, InputError)
    # -P keeps files in the current folder from hiding modules.
    command = [sys.executable, "-P", "-c", _DISASSEMBLER]
    process = subprocess.run(command, input=data, capture_output=True)
    if process.returncode != 0:
        reason = " ".join(process.stderr.decode("utf-8", "replace").split())
        raise InputError(
            f"{filename}: cannot read this bitcode: {reason or 'LLVM crashes on it'}; "
            "if it is whole, turn it into text with the llvm-dis of the LLVM that made it"
        )
    return process.stdout
