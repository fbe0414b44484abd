"""Run random csmith programs through random pipelines, and compare what they print.

    python scripts/fuzz_csmith.py --first 1 --count 500

Needs Debian's csmith, libcsmith-dev, clang-22 and llvm-22. The output is run twice: as it is, and
after `opt -O2`, which exposes a missing freeze or a stale flag. A seed fixes both the program and
the pipeline. The files of each failure are kept, and the exit status is 1 if there was any.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

import looppm

FUNCTION_PASSES = ["instsimplify", "simplifycfg", "early-cse", "adce", "dce", "loop-unroll"]
LOOP_PASSES = [
    *["loop-rotate", "licm", "simple-loop-unswitch", "simple-loop-unswitch<nontrivial>"],
    *["indvars", "loop-deletion", "loop-idiom", "loop-unroll-full", "loop-instsimplify"],
    *["loop-simplifycfg", "loop-reduce"],
]
CLANG_STYLES = [
    "-O0 -Xclang -disable-O0-optnone",
    "-O0 -Xclang -disable-O0-optnone -g",
    "-O1 -Xclang -disable-llvm-passes",
]
CSMITH_STYLES = ["", "--no-pointers", "--no-volatiles", "--no-volatiles --no-global-variables"]


def random_pipeline(random: Random) -> str:
    if random.random() < 0.15:
        return "default"
    stages = ["mem2reg"]
    for _ in range(random.randint(3, 7)):
        loop_passes = ",".join(random.choices(LOOP_PASSES, k=random.randint(1, 5)))
        stages.append(random.choice([f"loop({loop_passes})", random.choice(FUNCTION_PASSES)]))
    return ",".join(stages)


def output_of(command: str, folder: Path, seconds: float = 120) -> bytes:
    process = subprocess.run(
        shlex.split(command), cwd=folder, capture_output=True, timeout=seconds, check=True
    )
    return process.stdout


def make_program(seed: int, random: Random, folder: Path) -> bytes | None:
    """Write before.ll and return what it prints, or None if it runs too long."""
    style, flags = random.choice(CSMITH_STYLES), random.choice(CLANG_STYLES)
    output_of(f"csmith --seed {seed} --max-funcs 4 --no-packed-struct {style} -o random.c", folder)
    output_of(
        f"clang-22 {flags} -w -I/usr/include/csmith -S -emit-llvm random.c -o before.ll", folder
    )
    try:
        return output_of("lli-22 -O0 before.ll", folder, seconds=3)
    except subprocess.TimeoutExpired:
        return None


def compare(pipeline: str, expected: bytes, folder: Path, check: bool) -> str | None:
    module = looppm.llvm.read(folder / "before.ll")
    listeners = [looppm.observe.Checker(quiet=True)] if check else []
    looppm.run(f"{pipeline},verify", module, listeners=listeners)
    (folder / "after.ll").write_text(str(module))
    output_of("opt-22 -O2 after.ll -o again.bc", folder)
    for name in ("after.ll", "again.bc"):
        if (printed := output_of(f"lli-22 -O0 {name}", folder, seconds=30)) != expected:
            return f"{name} prints {printed!r} instead of {expected!r}"
    return None


def try_seed(seed: int, check: bool) -> str:
    random = Random(seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        expected, pipeline = make_program(seed, random, folder), random_pipeline(random)
        if expected is None:
            return "ran too long"
        try:
            problem = compare(pipeline, expected, folder, check)
        except Exception:  # A crash is a finding, and the campaign goes on.
            problem = traceback.format_exc(limit=-3)
        if problem is None:
            return "passed"
        kept = Path(tempfile.mkdtemp(prefix=f"csmith-{seed}-"))
        for path in folder.iterdir():
            path.rename(kept / path.name)
    print(f"seed {seed}: -passes='{pipeline}' {kept}/before.ll\n{problem}", flush=True)
    return "failed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many seeds to try")
    parser.add_argument("--jobs", type=int, help="how many processes to use")
    parser.add_argument("--check", action="store_true", help="also run the checker, which is slow")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    with ProcessPoolExecutor(options.jobs) as executor:
        outcomes = Counter(executor.map(partial(try_seed, check=options.check), seeds))
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
