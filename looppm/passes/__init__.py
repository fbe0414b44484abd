"""The built-in passes. Pipelines name them as LLVM does, with dashes for underscores."""

from looppm.loops.lcssa import lcssa
from looppm.loops.simplify import loop_simplify
from looppm.passes.ipo.function_attrs import function_attrs
from looppm.passes.ipo.globaldce import globaldce
from looppm.passes.ipo.inferattrs import inferattrs
from looppm.passes.ipo.inline import always_inline, inline
from looppm.passes.loop.indvars import indvars
from looppm.passes.loop.licm import licm
from looppm.passes.loop.loop_deletion import loop_deletion
from looppm.passes.loop.loop_idiom import loop_idiom
from looppm.passes.loop.loop_instsimplify import loop_instsimplify
from looppm.passes.loop.loop_reduce import loop_reduce
from looppm.passes.loop.loop_rotate import loop_rotate
from looppm.passes.loop.loop_simplifycfg import loop_simplifycfg
from looppm.passes.loop.simple_loop_unswitch import simple_loop_unswitch
from looppm.passes.loop.unroll.loop_unroll import loop_unroll
from looppm.passes.loop.unroll.loop_unroll_full import loop_unroll_full
from looppm.passes.nest.loop_distribute import loop_distribute
from looppm.passes.nest.loop_fusion import loop_fusion
from looppm.passes.nest.loop_interchange import loop_interchange
from looppm.passes.nest.loop_strip_mine import loop_strip_mine
from looppm.passes.nest.loop_tile import loop_tile
from looppm.passes.printers.control_flow import print_domtree, print_loops, print_postdomtree
from looppm.passes.printers.dependences import print_da
from looppm.passes.printers.frequencies import print_block_freq, print_branch_prob
from looppm.passes.printers.memory import print_aa, print_must_execute
from looppm.passes.printers.scalar_evolution import print_scalar_evolution
from looppm.passes.scalar.adce import adce
from looppm.passes.scalar.dce import dce
from looppm.passes.scalar.dse import dse
from looppm.passes.scalar.early_cse import early_cse
from looppm.passes.scalar.gvn import gvn
from looppm.passes.scalar.instcombine import instcombine
from looppm.passes.scalar.instsimplify import instsimplify
from looppm.passes.scalar.lower_intrinsics import lower_constant_intrinsics, lower_expect
from looppm.passes.scalar.mem2reg import mem2reg
from looppm.passes.scalar.sccp import sccp
from looppm.passes.scalar.simplifycfg import simplifycfg
from looppm.passes.scalar.sroa import sroa
from looppm.passes.verify import verify_function, verify_module

__all__ = [
    "adce",
    "always_inline",
    "dce",
    "dse",
    "early_cse",
    "function_attrs",
    "globaldce",
    "gvn",
    "indvars",
    "inferattrs",
    "inline",
    "instcombine",
    "instsimplify",
    "lcssa",
    "licm",
    "loop_deletion",
    "loop_distribute",
    "loop_fusion",
    "loop_idiom",
    "loop_instsimplify",
    "loop_interchange",
    "loop_reduce",
    "loop_rotate",
    "loop_simplify",
    "loop_simplifycfg",
    "loop_strip_mine",
    "loop_tile",
    "loop_unroll",
    "loop_unroll_full",
    "lower_constant_intrinsics",
    "lower_expect",
    "mem2reg",
    "print_aa",
    "print_block_freq",
    "print_branch_prob",
    "print_da",
    "print_domtree",
    "print_loops",
    "print_must_execute",
    "print_postdomtree",
    "print_scalar_evolution",
    "sccp",
    "simple_loop_unswitch",
    "simplifycfg",
    "sroa",
    "verify_function",
    "verify_module",
]
