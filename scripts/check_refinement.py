#!/usr/bin/env python3
"""Run the refinement check on what `opt-22` does to folders of LLVM's tests.

An alarm here is either false or LLVM's fault. Each folder is named as in llvm/test/Transforms.
The last line has the share of the changed functions that were checked, and the median CPU time.
"""

import argparse
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path

import looppm
from looppm.checks import Verdict, check_refinement

PIPELINES = {
    "LICM": "loop-mssa(licm)",
    "IndVarSimplify": "indvars",
    "LoopRotate": "loop-rotate",
    "LoopUnroll": "loop-unroll",
    "SimpleLoopUnswitch": "loop-mssa(simple-loop-unswitch<nontrivial>)",
}


def output_of_opt(path: Path, pipeline: str, cached: Path) -> Path | None:
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        command = ["opt-22", "-S", f"-passes={pipeline}", str(path), "-o", str(cached)]
        subprocess.run(command, capture_output=True, timeout=60)
    return cached if cached.exists() else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path, help="the folder that holds " + ", ".join(PIPELINES))
    parser.add_argument("--cache", type=Path, required=True, help="where to keep opt's outputs")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    parser.add_argument("--start", type=int, default=0, help="the first file to take")
    options = parser.parse_args()
    paths = [path for each in PIPELINES for path in sorted((options.tests / each).rglob("*.ll"))]
    verdicts, reasons, seconds = Counter[Verdict](), Counter[str](), []
    for path in paths[options.start :: options.every]:
        name = path.relative_to(options.tests)
        # opt also respells its input, which must not count as a change.
        first = output_of_opt(path, "verify", options.cache / "before" / name)
        second = output_of_opt(path, PIPELINES[name.parts[0]], options.cache / name)
        if first is None or second is None:
            continue
        before, after = looppm.llvm.read(first), looppm.llvm.read(second)
        for function in (each for each in before.functions.values() if each.entry):
            start = time.process_time()
            judgment = check_refinement(before, after, functions=[function.name]).judgments[0]
            if judgment.verdict is Verdict.UNCHANGED:
                continue
            seconds.append(time.process_time() - start)
            verdicts[judgment.verdict] += 1
            reasons.update(filter(None, [judgment.reason]))
            if judgment.counterexample:
                print(f"{name} {judgment}", flush=True)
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
