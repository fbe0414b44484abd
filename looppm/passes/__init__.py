"""The built-in passes. Pipelines name them as LLVM does, with dashes for underscores."""

from looppm.loops.lcssa import lcssa
from looppm.loops.simplify import loop_simplify
from looppm.passes.loop.licm import licm
from looppm.passes.scalar.dce import dce

__all__ = [
    "dce",
    "lcssa",
    "licm",
    "loop_simplify",
]
