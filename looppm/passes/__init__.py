"""The built-in passes. Pipelines name them as LLVM does, with dashes for underscores."""

from looppm.loops.lcssa import lcssa
from looppm.loops.simplify import loop_simplify
from looppm.passes.loop.licm import licm
from looppm.passes.scalar.dce import dce
from looppm.passes.verify import verify_function, verify_module

__all__ = [
    "dce",
    "lcssa",
    "licm",
    "loop_simplify",
    "verify_function",
    "verify_module",
]
