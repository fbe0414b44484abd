#!/usr/bin/env python3
"""Count the instructions that stay inside loops after a pipeline, and after spirv-opt.

    compare_shaders.py --spirv-opt PATH [--passes PIPELINE] [SHADER...]

Shaders are GLSL files, by default those of the tests. Two counts are given for each result: the
instructions of the natural loops, and those of the loop constructs, which include the blocks on the
way to a break or a return. Labels and merge instructions count. The exit status is 1 if looppm
leaves more by either count, not counting divisions by a variable, which it never speculates.
If the pipeline inlines, spirv-opt inlines and splits structures too.

Use a spirv-opt of 2026 or later. That of Debian 12 hoists loads of memory that the loop writes.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import looppm
from looppm import ir, spirv
from looppm.analyses import DominatorTree, LoopForest
from looppm.hosts.ssa import SsaHost
from looppm.ir.opcodes import DIVISIONS
from looppm.spirv.constructs import loop_merge_of
from looppm.spirv.details import merge_of

SHADERS = Path(__file__).parent.parent / "tests/spirv/shaders"
FLAGS = (
    "--ssa-rewrite",
    "--simplify-instructions",
    "--loop-invariant-code-motion",
    "--loop-unroll",
    "--eliminate-dead-code-aggressive",
)
INLINING_FLAGS = (
    "--merge-return",
    "--inline-entry-points-exhaustive",
    "--eliminate-dead-functions",
    "--scalar-replacement",
)


class Count(NamedTuple):
    """What is inside the loops of a module."""

    natural: int
    constructs: int
    divisions: int

    def __str__(self) -> str:
        return f"{self.natural} / {self.constructs}"


def count(data: bytes) -> Count:
    """Count in a binary."""
    natural: set[ir.Block] = set()
    constructs: set[ir.Block] = set()
    for function in spirv.read(data).functions.values():
        if function.entry is None:
            continue
        domtree = DominatorTree(SsaHost(), function)
        natural.update(block for loop in LoopForest(domtree).top_level for block in loop.blocks)
        for header in domtree:
            if merge := loop_merge_of(header):
                inside = (each for each in domtree if domtree.dominates(header, each))
                constructs.update(b for b in inside if not domtree.dominates(merge.block, b))
    risky = [i for block in natural for i in block if i.opcode in DIVISIONS and i.effects.may_trap]
    return Count(sum(map(size, natural)), sum(map(size, constructs)), len(risky))


def size(block: ir.Block) -> int:
    """Its instructions, with its label and its merge instruction."""
    return 1 + len(list(block)) + (merge_of(block) is not None)


def compare(shader: Path, spirv_opt: str, pipeline: str) -> tuple[Count, Count, Count]:
    """The counts before, after spirv-opt, and after `pipeline`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shader.spv")
        compiler = ["glslangValidator", "--quiet", "-V", "--target-env", "vulkan1.1"]
        subprocess.run([*compiler, shader, "-o", path], check=True, stdout=sys.stderr)
        before = path.read_bytes()
    module = spirv.read(before)
    inlining = INLINING_FLAGS if "inline" in str(looppm.parse_pipeline(pipeline)) else ()
    command = [spirv_opt, *inlining, *FLAGS, "-", "-o", "-"]
    theirs = subprocess.run(command, input=before, stdout=subprocess.PIPE, check=True).stdout
    looppm.run(pipeline, module)
    return count(before), count(theirs), count(spirv.write(module))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shaders", nargs="*", type=Path, default=sorted(SHADERS.iterdir()))
    parser.add_argument("--spirv-opt", default="spirv-opt", metavar="PATH")
    parser.add_argument("--passes", default="default", metavar="PIPELINE")
    options = parser.parse_args()
    print(f"| Shader | Before | spirv-opt | `{options.passes}` |\n|---|---|---|---|")
    status = 0
    for shader in options.shaders:
        before, theirs, ours = compare(shader, options.spirv_opt, options.passes)
        excess = max(ours.natural - theirs.natural, ours.constructs - theirs.constructs)
        is_worse = excess > max(ours.divisions - theirs.divisions, 0)
        print(f"| {shader.name} | {before} | {theirs} | {ours}{' (more)' * is_worse} |")
        status |= is_worse
    return status


if __name__ == "__main__":
    sys.exit(main())
