"""Run random csmith programs through random pipelines, and compare what they print.

The output is run twice: as it is, and after `opt -O2`, which exposes a missing freeze or a stale
flag. Needs Debian's csmith, libcsmith-dev, clang-22, llvm-22 and libomp-22-dev.

A seed fixes the program and, as long as the same passes are registered, the pipeline. A failure
makes the exit status 1. It is bisected to one run of one pass, and comes with a command that
repeats it and a folder of files: the IR before that run is in good.ll, and after it in bad.ll.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes.util import find_library
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.pipeline.registry import Registry

TOOLS = ["csmith", "clang-22", "opt-22", "lli-22"]
PACKAGES = "csmith, libcsmith-dev, clang-22, llvm-22 and libomp-22-dev"
INTERPRETER = ["lli-22", "-O0", "-load=libomp.so.5"]
CSMITH_LIMITS = "--max-funcs 3 --max-array-dim 2 --max-expr-complexity 5 --no-packed-struct"
CSMITH_STYLES = ["", "--no-volatiles", "--no-volatiles --no-pointers --no-structs --no-unions"]
UNOPTIMIZED = "-O0 -Xclang -disable-O0-optnone"
ANNOTATED = "-O1 -Xclang -disable-llvm-passes"
# csmith does its arithmetic in calls and counts its loops in globals. Both keep loop passes idle,
# so LLVM clears them away for most programs.
INLINE = "function(sroa),cgscc(inline,function-attrs),globaldce"
IR_STYLES = [
    (UNOPTIMIZED, "verify"),
    (f"{UNOPTIMIZED} -g", "function(mem2reg),cgscc(function-attrs)"),
    (ANNOTATED, "verify"),
    (ANNOTATED, INLINE),
    (f"{ANNOTATED} -g", f"{INLINE},function(gvn)"),
    (ANNOTATED, f"{INLINE},function(instcombine<no-verify-fixpoint>,simplifycfg,gvn)"),
]
LINES_OF_IR = range(700, 5000)
"""A shorter program is little but csmith's runtime, and a longer one takes too long."""
MOST_TRIES = 100
CHECKS = ["-verify-each", "-verify-analysis-invalidation"]
LEFT_OUT = ("print", "verify", "no-op", "llvm")


class StepError(Exception):
    """A command failed."""


class TooSlowError(StepError):
    """A command did not end in time."""


# Pipelines


def transforms() -> list[Pass]:
    """Every pass of looppm's own that may change the IR."""
    return [
        pass_
        for name, by_level in sorted(Registry().passes.items())
        for pass_ in by_level.values()
        if not name.startswith(LEFT_OUT)
    ]


def with_random_flags(pass_: Pass, random: Random) -> str:
    """The name of `pass_`, with a few of its on-or-off options turned the other way."""
    flags = [option for option in getattr(pass_, "options", ()) if isinstance(option.default, bool)]
    flipped = [flag.spell(not flag.default) for flag in flags if random.random() < 0.3]
    return f"{pass_.name}<{';'.join(flipped)}>" if flipped else pass_.name


def random_pipeline(random: Random) -> str:
    """mem2reg, and then a few stages. Half of them are adaptors with several loop passes."""
    loop_passes = [each for each in transforms() if each.level is Level.LOOP]
    others = [each for each in transforms() if each.level is not Level.LOOP]
    # Many loop passes wait for rotated loops, which chance alone would seldom give them.
    stages = [random.choice(["function(mem2reg)", "function(mem2reg,loop(loop-rotate,licm))"])]
    for _ in range(random.randint(4, 9)):
        is_adaptor = random.random() < 0.5
        passes, count = (loop_passes, random.randint(1, 5)) if is_adaptor else (others, 1)
        chosen = random.choices(passes, k=count)
        text = ",".join(with_random_flags(each, random) for each in chosen)
        text = f"loop({text})" if is_adaptor else text
        group = "function" if is_adaptor else chosen[0].level.name
        stages.append(text if group == "module" else f"{group}({text})")
    if random.random() < 0.1:
        stages.insert(random.randint(1, len(stages)), random.choice(["default", "default<O2>"]))
    return ",".join(stages)


# One trial


def run(command: list[str], folder: Path, seconds: float = 180) -> str:
    """Run `command` in `folder`, and return what it prints. Its standard error goes to log.txt."""
    log = folder / "log.txt"
    with log.open("w") as errors:
        try:
            process = subprocess.run(
                command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise TooSlowError(f"{shlex.join(command)} did not end in {seconds} s") from None
    if process.returncode:
        last_words = "\n".join(log.read_text(errors="replace").splitlines()[-12:])
        raise StepError(f"{shlex.join(command)} exited with {process.returncode}\n{last_words}")
    return process.stdout.decode(errors="replace")


def make_program(seed: int, folder: Path) -> str:
    """Write before.ll and return what it prints. Programs that do not end soon are replaced."""
    random = Random(f"program {seed}")
    for _ in range(MOST_TRIES):
        style, (flags, preparation) = random.choice(CSMITH_STYLES), random.choice(IR_STYLES)
        for command in (
            f"csmith --seed {random.getrandbits(31)} {CSMITH_LIMITS} {style} -o random.c",
            f"clang-22 {flags} -w -I/usr/include/csmith -S -emit-llvm random.c -o clang.ll",
            f"opt-22 -passes={preparation} -S clang.ll -o before.ll",
        ):
            run(command.split(), folder)
        if (folder / "before.ll").read_text().count("\n") in LINES_OF_IR:
            with suppress(TooSlowError):
                return run([*INTERPRETER, "before.ll"], folder, seconds=2)
    raise StepError(f"none of {MOST_TRIES} programs ended in time; try fewer --jobs")


@dataclass
class Trial:
    """The program in `folder`, what it should print, and the flags for `looppm opt`."""

    folder: Path
    expected: str
    flags: list[str]

    def transform(self, output: str, limit: int = -1) -> None:
        """Run the pipeline on before.ll, but only the first `limit` runs of its passes."""
        arguments = [*self.flags, f"-opt-bisect-limit={limit}", "before.ll", "-o", output]
        run([sys.executable, "-m", "looppm", "opt", *arguments], self.folder)

    def fault(self, limit: int = -1) -> str | None:
        """Say what goes wrong with the transformed program, or return None."""
        try:
            self.transform("after.ll", limit)
            run(["opt-22", "-O2", "after.ll", "-o", "again.bc"], self.folder)
            for name in ("after.ll", "again.bc"):
                if (printed := run([*INTERPRETER, name], self.folder, 20)) != self.expected:
                    return f"{name} prints {printed!r} instead of {self.expected!r}"
        except StepError as error:
            return str(error)
        return None

    def find_guilty_pass(self) -> str:
        """Name the run of a pass that brings the fault, and leave good.ll and bad.ll around it."""
        with suppress(StepError):
            self.transform("bad.ll")
        log = (self.folder / "log.txt").read_text(errors="replace")
        runs = re.findall(r"^BISECT: running pass \(\d+\) (.*)", log, re.MULTILINE)
        limit = bisect_left(range(len(runs) + 1), True, key=lambda each: bool(self.fault(each)))
        if limit > len(runs):
            return "unknown, since it does not fail again"
        if limit == 0:
            return "none, since it fails before the first pass"
        (self.folder / "bad.ll").unlink(missing_ok=True)
        with suppress(StepError):  # A pass that crashes leaves no IR, but its log.
            self.transform("good.ll", limit - 1)
            self.transform("bad.ll", limit)
        return f"{runs[limit - 1]}, at -opt-bisect-limit={limit}"


def try_seed(seed: int, options: argparse.Namespace) -> bool:
    """Make one trial and say whether it passed. If not, report it and keep its files."""
    pipeline = options.passes or random_pipeline(Random(f"pipeline {seed}"))
    plugins = [f"--load-pass-plugin={each.resolve()}" for each in options.load_pass_plugin]
    flags = [*plugins, f"--passes={pipeline}"]
    folder = Path(tempfile.mkdtemp(prefix=f"csmith-{seed}-"))
    trial = Trial(folder, make_program(seed, folder), flags + CHECKS * options.check)
    if (fault := trial.fault()) is None:
        shutil.rmtree(folder)
        return True
    again = ["python", sys.argv[0], f"--first={seed}", "--count=1", *flags]
    print(
        f"seed {seed}: {fault}",
        f"guilty pass: {trial.find_guilty_pass()}",
        f"files: {folder}",
        f"again: {shlex.join(again + ['--check'] * options.check)}",
        sep="\n  ",
        flush=True,
    )
    return False


# The campaign


def positive(text: str) -> int:
    """A whole number above zero."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {text}")
    return int(text)


def main() -> int:
    """Try a range of seeds, and print how many passed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=positive, default=1, help="the first seed")
    parser.add_argument("--count", type=positive, default=100, help="how many programs to try")
    parser.add_argument("--passes", help="use this pipeline instead of random ones")
    parser.add_argument(
        "--load-pass-plugin",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a Python file with passes of your own, to name in --passes",
    )
    parser.add_argument("--check", action="store_true", help="also run the checker, which is slow")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count(), help="trials at a time")
    options = parser.parse_args()
    missing = [tool for tool in TOOLS if shutil.which(tool) is None]
    if missing := missing + ([] if find_library("omp") else ["libomp"]):
        parser.error(f"cannot find {', '.join(missing)}; install {PACKAGES}")
    seeds = range(options.first, options.first + options.count)
    with ThreadPoolExecutor(options.jobs) as executor:
        try:
            passed = sum(executor.map(partial(try_seed, options=options), seeds))
        except StepError as error:
            parser.error(f"cannot make a program: {error}")
    print(f"{passed} of {options.count} programs passed")
    return 0 if passed == options.count else 1


if __name__ == "__main__":
    sys.exit(main())
