"""The built-in passes. Pipelines name them as LLVM does, with dashes for underscores."""

from looppm.loops.lcssa import lcssa
from looppm.loops.simplify import loop_simplify

__all__ = [
    "lcssa",
    "loop_simplify",
]
