"""Run random csmith programs through random pipelines, and compare what they print.

The output is run twice: as it is, and after `opt -O2`, which exposes a missing freeze or a stale
flag. Needs Debian's csmith, libcsmith-dev, clang-22 and llvm-22.

A seed fixes the program and, as long as the same passes are registered, the pipeline. Each failure
comes with its files and a command that repeats it, and makes the exit status 1.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.pipeline.registry import Registry

TOOLS = ["csmith", "clang-22", "opt-22", "lli-22"]
CLANG_STYLES = [
    "-O0 -Xclang -disable-O0-optnone",
    "-O0 -Xclang -disable-O0-optnone -g",
    "-O1 -Xclang -disable-llvm-passes",
]
CSMITH_STYLES = ["", "--no-pointers", "--no-volatiles", "--no-volatiles --no-global-variables"]
ONLOOKERS = ("print", "verify", "no-op")


class StepError(Exception):
    """A command failed, or a program printed something else than before."""


class TooSlowError(StepError):
    """A command did not end in time."""


# Pipelines


def transforms() -> list[Pass]:
    """Every registered pass that may change the IR."""
    return [
        pass_
        for name, by_level in sorted(Registry().passes.items())
        for pass_ in by_level.values()
        if not name.startswith(ONLOOKERS)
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
    stages = ["function(mem2reg)"]
    for _ in range(random.randint(4, 9)):
        is_adaptor = random.random() < 0.5
        passes, count = (loop_passes, random.randint(1, 5)) if is_adaptor else (others, 1)
        chosen = random.choices(passes, k=count)
        text = ",".join(with_random_flags(each, random) for each in chosen)
        text = f"loop({text})" if is_adaptor else text
        stages.append(text if chosen[0].level is Level.MODULE else f"function({text})")
    return ",".join(stages)


# One trial


def output_of(command: list[str], folder: Path, seconds: float = 300) -> str:
    """Run `command` in `folder`, and return what it prints."""
    try:
        process = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise TooSlowError(f"{shlex.join(command)} did not end in {seconds} s") from None
    if process.returncode:
        last_words = "\n".join(process.stderr.splitlines()[-12:])
        raise StepError(f"{shlex.join(command)} exited with {process.returncode}\n{last_words}")
    return process.stdout


def make_program(seed: int, folder: Path) -> str | None:
    """Write before.ll and return what it prints, or None if it runs too long."""
    random = Random(f"program {seed}")
    style, flags = random.choice(CSMITH_STYLES), random.choice(CLANG_STYLES)
    for command in (
        f"csmith --seed {seed} --max-funcs 4 --no-packed-struct {style} -o random.c",
        f"clang-22 {flags} -w -I/usr/include/csmith -S -emit-llvm random.c -o before.ll",
    ):
        output_of(command.split(), folder)
    try:
        return output_of(["lli-22", "-O0", "before.ll"], folder, seconds=5)
    except TooSlowError:
        return None


def compare(pipeline: str, expected: str, folder: Path, *, check: bool) -> None:
    """Transform before.ll, and raise a `StepError` unless it still prints what is `expected`."""
    checks = ["-verify-each", "-verify-analysis-invalidation"] if check else []
    arguments = [f"-passes={pipeline}", *checks, "-S", "before.ll", "-o", "after.ll"]
    output_of([sys.executable, "-m", "looppm", "opt", *arguments], folder)
    output_of(["opt-22", "-O2", "after.ll", "-o", "again.bc"], folder)
    for name in ("after.ll", "again.bc"):
        if (printed := output_of(["lli-22", "-O0", name], folder, seconds=60)) != expected:
            raise StepError(f"{name} prints {printed!r} instead of {expected!r}")


def try_seed(seed: int, options: argparse.Namespace) -> str:
    """Make one trial, report it if it fails, and return its outcome."""
    pipeline = options.passes or random_pipeline(Random(f"pipeline {seed}"))
    with tempfile.TemporaryDirectory() as name:
        try:
            if (expected := make_program(seed, Path(name))) is None:
                return "skipped, since the input runs too long"
            compare(pipeline, expected, Path(name), check=options.check)
        except StepError as error:
            kept = tempfile.mkdtemp(prefix=f"csmith-{seed}-")
            shutil.copytree(name, kept, dirs_exist_ok=True)
            again = ["python", sys.argv[0], f"--first={seed}", "--count=1", f"--passes={pipeline}"]
            again += ["--check"] if options.check else []
            print(
                f"seed {seed}: {error}\n  files: {kept}\n  again: {shlex.join(again)}", flush=True
            )
            return "failed"
    return "passed"


# The campaign


def positive(text: str) -> int:
    """A whole number above zero."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {text}")
    return int(text)


def main() -> int:
    """Try a range of seeds, and print how many had each outcome."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=positive, default=1, help="the first seed")
    parser.add_argument("--count", type=positive, default=100, help="how many seeds to try")
    parser.add_argument("--passes", help="use this pipeline instead of random ones")
    parser.add_argument("--check", action="store_true", help="also run the checker, which is slow")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count(), help="trials at a time")
    options = parser.parse_args()
    if missing := [tool for tool in TOOLS if shutil.which(tool) is None]:
        parser.error(
            f"cannot find {', '.join(missing)}; install csmith, libcsmith-dev, clang-22 and llvm-22"
        )
    seeds = range(options.first, options.first + options.count)
    with ThreadPoolExecutor(options.jobs) as executor:
        outcomes = Counter(executor.map(partial(try_seed, options=options), seeds))
    print("; ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
