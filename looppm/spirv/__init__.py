"""SPIR-V. `read` and `parse` give a module of `looppm.ir`; `write` and `str(module)` undo them."""

from looppm.spirv.context import Analyses, IRContext
from looppm.spirv.files import parse, read, write

__all__ = ["Analyses", "IRContext", "parse", "read", "write"]
