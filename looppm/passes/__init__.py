"""The built-in passes. Pipelines name them as LLVM does, with dashes for underscores."""

from looppm.loops.lcssa import lcssa
from looppm.loops.simplify import loop_simplify
from looppm.passes.loop.licm import licm
from looppm.passes.printers import print_domtree, print_loops
from looppm.passes.scalar.dce import dce
from looppm.passes.scalar.mem2reg import mem2reg
from looppm.passes.verify import verify_function, verify_module

__all__ = [
    "dce",
    "lcssa",
    "licm",
    "loop_simplify",
    "mem2reg",
    "print_domtree",
    "print_loops",
    "verify_function",
    "verify_module",
]
