#!/usr/bin/env python3
"""Run the refinement check on what a pipeline does to folders of LLVM's tests.

By default `opt-22` runs on each of five folders the pass that it tests, and an alarm is false or
LLVM's fault. With --passes, a pipeline of ours runs on every folder. The last line has the share of
the changed functions that were checked, and the median CPU time for one.
"""

import argparse
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import looppm
from looppm.checks import RefinementReport, Verdict
from looppm.checks.refinement.modules import judge_programs
from looppm.interpreter.program import Program
from looppm.ir import Module

PIPELINES = {
    "LICM": "loop-mssa(licm)",
    "IndVarSimplify": "indvars",
    "LoopRotate": "loop-rotate",
    "LoopUnroll": "loop-unroll",
    "SimpleLoopUnswitch": "loop-mssa(simple-loop-unswitch<nontrivial>)",
}


def output_of_opt(path: Path, pipeline: str) -> Module | None:
    command = ["opt-22", "-S", f"-passes={pipeline}", str(path)]
    process = subprocess.run(command, capture_output=True, timeout=300)
    text = process.stdout.decode(errors="surrogateescape")
    return None if process.returncode else looppm.llvm.parse(text)


def transformations(options: argparse.Namespace) -> Iterator[tuple[Path, Module, Module]]:
    folders = [""] if options.passes else PIPELINES
    paths = [path for each in folders for path in sorted((options.tests / each).rglob("*.ll"))]
    for path in paths[options.start :: options.every]:
        name = path.relative_to(options.tests)
        if options.passes:
            after = looppm.llvm.read(path)
            looppm.run(options.passes, after)
            yield name, looppm.llvm.read(path), after
        elif output := output_of_opt(path, PIPELINES[name.parts[0]]):
            # opt also respells its input, which must not count as a change.
            yield name, output_of_opt(path, "verify") or looppm.llvm.read(path), output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path, help="the folder that holds " + ", ".join(PIPELINES))
    parser.add_argument("--passes", help="a pipeline for looppm to run in the place of opt")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    parser.add_argument("--start", type=int, default=0, help="the first file to take")
    verdicts, reasons, seconds = Counter[Verdict](), Counter[str](), []
    for name, before, after in transformations(parser.parse_args()):
        defined = [each.name for each in before.functions.values() if each.entry]
        start = time.process_time()
        old, new = Program(before), Program(after)
        translating = (time.process_time() - start) / max(len(defined), 1)
        for function in defined:
            start = time.process_time()
            judgment, *callers = judge_programs(old, new, [function], seed=0, effort=1)
            for failure in RefinementReport([judgment, *callers]).failures:
                print(f"{name} {failure}", flush=True)
            if judgment.verdict is not Verdict.UNCHANGED:
                seconds.append(translating + time.process_time() - start)
                verdicts[judgment.verdict] += 1
                reasons.update(filter(None, [judgment.reason]))
    for reason, count in reasons.most_common():
        print(f"{count:5} not checked: {reason}")
    total = verdicts.total()
    checked = total - verdicts[Verdict.NOT_CHECKED]
    alarms = verdicts[Verdict.WRONG] + verdicts[Verdict.MAY_NOT_END]
    print(
        f"{checked} of {total} changed functions checked ({checked / total:.0%}), {alarms} alarms, "
        f"median {statistics.median(seconds) * 1000:.0f} ms, longest {max(seconds):.1f} s"
    )


if __name__ == "__main__":
    main()
