"""LLVM IR as text. `parse` and `read` give a module of `looppm.ir`, and `str(module)` prints it."""

from looppm.llvm.files import parse, read
from looppm.llvm.files import parse_bytes as parse_bytes
from looppm.llvm.opt.delegation import LLVMPass
from looppm.llvm.opt.program import OptError

__all__ = ["LLVMPass", "OptError", "parse", "read"]
