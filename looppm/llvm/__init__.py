"""LLVM IR as text. `parse` and `read` give a module of `looppm.ir`, and `str(module)` prints it."""

from looppm.llvm.files import parse, read
from looppm.llvm.files import parse_bytes as parse_bytes

__all__ = ["parse", "read"]
