#!/usr/bin/env python3
"""Check that programs print the same after loop-parallelize, on libomp with 1, 2 and 3 teams.

Every independent loop is taken, however short. The output for the most teams is also run after
`opt -O2`. Needs Debian's llvm-22, clang-22 and libomp-22-dev. Exits 0 when every file holds.
"""

import argparse
import copy
import os
import shlex
import sys
import tempfile
from pathlib import Path

from against_llvm import COMPILERS, UNOPTIMIZED, CheckError, must, run, sources

import looppm

PROGRAMS = Path(__file__).parents[1] / "tests" / "programs"
FOLDERS = [PROGRAMS / name for name in ("kernels", "parallel", "traps")]
TEAMS = (1, 2, 3)


def outcome(module: Path) -> tuple[int, str, str]:
    done = run("lli-22", "-O0", "-load=libomp.so.5", module, timeout=120)
    return done.returncode, done.stdout, done.stderr


def check(file: Path, args: argparse.Namespace, folder: Path) -> int:
    """Return how many loops of `file` became parallel."""
    original, output = file if file.suffix == ".ll" else folder / "in.ll", folder / "out.ll"
    if original != file:
        must(COMPILERS[file.suffix], *UNOPTIMIZED, *shlex.split(args.cflags), file, "-o", original)
    expected, prepared = outcome(original), looppm.llvm.read(original)
    if expected[0]:
        raise CheckError(f"the input ends with status {expected[0]}: {expected[2][:200]}")
    looppm.run(args.before, prepared)
    for teams in TEAMS:
        module = copy.deepcopy(prepared)
        looppm.run(f"loop-parallelize<teams={teams};threads={args.threads};min-trips=1>", module)
        output.write_text(str(module), encoding="utf-8", errors="surrogateescape")
        if outcome(output) != expected:
            raise CheckError(f"MISCOMPILED: differs on {teams} teams")
    must("opt-22", "-O2", "-S", output, "-o", folder / "optimized.ll")
    if outcome(folder / "optimized.ll") != expected:
        raise CheckError("MISCOMPILED: differs once opt -O2 has optimized the output")
    return sum(".teams" in name for name in module.functions.keys() - prepared.functions.keys())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=FOLDERS)
    parser.add_argument("--before", default="mem2reg", help="the passes to run first")
    parser.add_argument("--threads", type=int, default=1, help="threads per team")
    parser.add_argument("--cflags", default="", help="more flags for clang, e.g. --cflags=-g")
    args = parser.parse_args()
    if not (files := sources(args.paths)):
        parser.error("no .c, .cpp or .ll file there")
    # There may be more threads than cores, so allow that, and let those that wait sleep.
    most = str(max(TEAMS) * max(args.threads, 1))
    os.environ.update(KMP_TEAMS_THREAD_LIMIT=most, OMP_NUM_THREADS=most, KMP_BLOCKTIME="0")

    counts = []
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            try:
                counts.append(check(file, args, Path(folder)))
                print(f"  ok {file.name}: {counts[-1]} parallel loops", flush=True)
            except CheckError as failure:
                print(f"FAIL {file}: {failure}", flush=True)
    parallel = sum(map(bool, counts))
    print(
        f"{len(counts)} of {len(files)} hold; {parallel} have parallel loops, {sum(counts)} in all"
    )
    return int(len(counts) < len(files))


if __name__ == "__main__":
    sys.exit(main())
