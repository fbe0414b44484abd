"""Compiling, transforming and running whole programs with LLVM 22's tools."""

import functools
from pathlib import Path

import looppm
from support import tools

FOLDER = Path(__file__).parents[1] / "programs"
PROGRAMS = sorted([*FOLDER.glob("traps/*"), *FOLDER.glob("kernels/*")])
ABSTRACTIONS = sorted(FOLDER.glob("abstractions/*"))

LOOP_PIPELINE = (
    "function(mem2reg,instsimplify,simplifycfg,early-cse,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),"
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),"
    "instsimplify,early-cse,simplifycfg,adce)"
)
"""The loop passes in LLVM's order, as text that `opt` takes too."""

_COMPILERS = {".c": "clang-22", ".cpp": "clang++-22"}
_UNOPTIMIZED = ("-O0", "-Xclang", "-disable-O0-optnone", "-w", "-S", "-emit-llvm")


@functools.cache
def ir_of(path, *flags):
    """The unoptimized IR of a C or C++ file, or the text of a `.ll` file."""
    if path.suffix == ".ll":
        return path.read_text(encoding="utf-8")
    return tools.run(_COMPILERS[path.suffix], *_UNOPTIMIZED, *flags, path, "-o", "-").stdout


def transformed(ir, pipeline):
    """`ir` after one of our pipelines, which must leave it well formed."""
    module = looppm.llvm.parse(ir)
    looppm.run(pipeline, module)
    looppm.run("verify", module)
    return str(module)


def optimized_by_llvm(ir):
    """`ir` after `opt -O2`, which relies on every promise that the IR makes."""
    return tools.run("opt-22", "-O2", "-S", input=ir).stdout


@functools.cache
def output_of(ir, *arguments):
    """What the program prints. It must exit with status 0."""
    # A wrong trip count shows as a hang, which should not take minutes to report.
    return tools.run("timeout", 30, tools.find("lli-22"), "-O0", "-", *arguments, input=ir).stdout
