"""SPIR-V. `read` and `parse` give a module of `looppm.ir`; `write` and `str(module)` undo them."""

from looppm.spirv.environments import TargetEnvironment, environment
from looppm.spirv.files import parse, read, write

__all__ = ["TargetEnvironment", "environment", "parse", "read", "write"]
