#!/usr/bin/env python3
"""Hold `looppm opt` against LLVM 22 on C, C++ and .ll files, or folders of them.

    roundtrip  reading and writing a module changes nothing that LLVM can see
    order      loops are visited in the order in which opt visits them
    valid      the pipeline's output passes LLVM's verifier
    behavior   the output also prints what the input prints; counts executed instructions

Needs Debian's llvm-22 and clang-22. Exits 0 when every file holds; the last line is the figure.
"""

from __future__ import annotations

import argparse
import difflib
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

COMPILERS = {".c": "clang-22", ".cpp": "clang++-22"}
UNOPTIMIZED = ["-O0", "-Xclang", "-disable-O0-optnone", "-w", "-S", "-emit-llvm"]
COUNTER = """
#include <stdio.h>
extern "C" { unsigned long long executed_instructions; }
__attribute__((destructor)) static void report() {
    fprintf(stderr, "\\nexecuted %llu\\n", executed_instructions);
}
"""
INSTRUCTION = re.compile(r"  [^\s\];]")
BLOCK_HEAD = re.compile(r'  %("[^"]*"|\S+) = (phi|landingpad) |\s+(cleanup$|catch |filter )')
LOOP_VISIT = re.compile(r"^Running pass: \S+ on (loop .* in function \S+)", re.MULTILINE)


class CheckError(Exception):
    """One file does not hold."""


@dataclass
class Counts:
    """Executed instructions, phis aside."""

    before: int
    ours: int
    llvm: int


def run(*command: str | Path, timeout: int = 300) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise CheckError(f"{Path(command[0]).name} gave no answer in {timeout} s") from None


def must(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = run(*command)
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"exit {done.returncode}"]
        reason = lines[-1] if "Traceback" in done.stderr else lines[0]
        raise CheckError(f"{Path(command[0]).name}: {reason[:200]}")
    return done


def canonical(module: Path) -> list[str]:
    """The module as LLVM prints it, less what depends on file names and use-list order."""
    text = must("opt-22", "-S", module).stdout
    lines = (re.sub(r"\s*; preds = .*", "", line) for line in text.splitlines())
    return [line for line in lines if not line.startswith(("; ModuleID", "source_filename"))]


def with_counter(lines: list[str]) -> str:
    """Make every block add its size to a global on entry."""
    out: list[str] = []
    block: list[str] | None = None
    for line in lines:
        if block is None:
            out.append(line)
            block = [] if line.startswith("define ") else None
        elif line.startswith(" "):
            block.append(line)
        else:
            if block:
                head = next(i for i, text in enumerate(block) if not BLOCK_HEAD.match(text))
                size = sum(bool(INSTRUCTION.match(text)) for text in block[head:])
                count = f"%.count{len(out)}"
                out += [
                    *block[:head],
                    f"  {count} = load volatile i64, ptr @executed_instructions",
                    f"  {count}.next = add i64 {count}, {size}",
                    f"  store volatile i64 {count}.next, ptr @executed_instructions",
                    *block[head:],
                ]
            out.append(line)
            block = None if line == "}" else []
    return "\n".join([*out, "@executed_instructions = external global i64"])


@dataclass
class Check:
    """The four checks; each takes a module and an empty folder to work in."""

    tool: list[str]
    passes: str
    llvm_passes: str
    llvm_flags: list[str]
    counter: Path

    def transform(self, module: Path, folder: Path, passes: str) -> Path:
        output = folder / "ours.ll"
        must(*self.tool, f"-passes={passes}", "-S", module, "-o", output)
        return output

    def roundtrip(self, module: Path, folder: Path) -> None:
        expected, found = canonical(module), canonical(self.transform(module, folder, "verify"))
        if expected != found:
            changes = list(difflib.unified_diff(expected, found, n=0, lineterm=""))
            raise CheckError(" | ".join(changes[3:5])[:300])

    def order(self, module: Path, folder: Path) -> None:
        named = folder / "named.ll"
        must("opt-22", "-passes=loop-simplify,lcssa,instnamer", "-S", module, "-o", named)
        flags = ["-passes=function(loop(no-op-loop))", "-debug-pass-manager", "-disable-output"]
        expected = LOOP_VISIT.findall(must("opt-22", *flags, named).stderr)
        found = LOOP_VISIT.findall(must(*self.tool, *flags, named).stderr)
        if expected != found:
            raise CheckError(f"visits differ: LLVM makes {len(expected)}, this makes {len(found)}")

    def valid(self, module: Path, folder: Path) -> None:
        canonical(self.transform(module, folder, self.passes))

    def behavior(self, module: Path, folder: Path) -> Counts:
        reference = folder / "llvm.ll"
        passes = f"-passes={self.llvm_passes}"
        must("opt-22", passes, *self.llvm_flags, "-S", module, "-o", reference)
        expected, before = self.execute(module, folder)
        output = self.transform(module, folder, self.passes)
        found, ours = self.execute(output, folder)
        if found != expected:
            raise CheckError("MISCOMPILED: output or exit status differs")
        # A missing freeze or a stale nsw shows only once an optimizer relies on it.
        must("clang++-22", "-w", "-O2", output, "-o", folder / "optimized")
        done = run(folder / "optimized", timeout=30)
        if (done.returncode, done.stdout, done.stderr) != expected:
            raise CheckError("MISCOMPILED: differs once clang -O2 has optimized the output")
        return Counts(before, ours, self.execute(reference, folder)[1])

    def execute(self, module: Path, folder: Path) -> tuple[tuple[int, str, str], int]:
        counted, program = folder / "counted.ll", folder / "program"
        counted.write_text(with_counter(canonical(module)))
        must("clang++-22", "-w", counted, self.counter, "-o", program)
        done = run(program, timeout=30)
        executed = re.search(r"\nexecuted (\d+)\n$", done.stderr)
        if not executed:
            raise CheckError(f"{module.name} ended with status {done.returncode}")
        return (done.returncode, done.stdout, done.stderr[: executed.start()]), int(executed[1])


def sources(paths: list[Path]) -> list[Path]:
    found = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return sorted(file for file in found if file.suffix in (*COMPILERS, ".ll"))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("check", choices=["roundtrip", "order", "valid", "behavior"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--passes", default="verify", help="the pipeline to run")
    parser.add_argument("--llvm-passes", help="what opt-22 runs, where that differs")
    parser.add_argument("--llvm-flags", default="", help="more flags for opt-22")
    parser.add_argument("--tool", default="looppm opt", help="the command under test")
    parser.add_argument("--cflags", default="", help="more flags for clang, e.g. --cflags=-g")
    parser.add_argument("--max-ratio", type=float, help="bound on executed instructions / LLVM's")
    args = parser.parse_args()
    files = sources(args.paths)
    if not files:
        parser.error("no .c, .cpp or .ll file there")

    with tempfile.TemporaryDirectory() as scratch:
        counter = Path(scratch, "counter.o")
        counter.with_suffix(".cpp").write_text(COUNTER)
        must("clang++-22", "-c", counter.with_suffix(".cpp"), "-o", counter)
        tool, flags = shlex.split(args.tool), shlex.split(args.llvm_flags)
        check = Check(tool, args.passes, args.llvm_passes or args.passes, flags, counter)

        def attempt(file: Path) -> Counts | CheckError | None:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            module = file if file.suffix == ".ll" else folder / "input.ll"
            try:
                if module != file:
                    flags = [*UNOPTIMIZED, *shlex.split(args.cflags)]
                    must(COMPILERS[file.suffix], *flags, file, "-o", module)
                result: Counts | None = getattr(check, args.check)(module, folder)
            except CheckError as failure:
                print(f"FAIL {file}: {failure}", flush=True)
                return failure
            if result:
                print(f"  ok {file.name}: {result}", flush=True)
            return result

        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(attempt, files))

    failed = sum(isinstance(result, CheckError) for result in results)
    figure = f"{args.check}: {len(files) - failed} of {len(files)} hold"
    ratio = 0.0
    if counts := [result for result in results if isinstance(result, Counts)]:
        ratio = statistics.geometric_mean(c.ours / c.llvm for c in counts)
        of_input = statistics.geometric_mean(c.ours / c.before for c in counts)
        figure += f"; executed instructions {ratio:.3f} x LLVM's, {of_input:.3f} x the input's"
    print(figure)
    return int(failed > 0 or (args.max_ratio is not None and ratio > args.max_ratio))


if __name__ == "__main__":
    sys.exit(main())
