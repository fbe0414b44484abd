#!/usr/bin/env python3
"""Run each test program in looppm's interpreter and in `lli-22`, and compare what they print.

The exit status is 1 if any differs. One that needs what the interpreter lacks, or more steps than
it is given, is listed and not compared.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import looppm
from looppm.interpreter import Ending, interpret

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import programs


def verdict_on(text: str, step_limit: int) -> tuple[str, str]:
    main = looppm.llvm.parse(text).functions["main"]
    execution = interpret(main, *(1, None)[: len(main.arguments)], step_limit=step_limit)
    if execution.ending in (Ending.UNSUPPORTED, Ending.OUT_OF_STEPS):
        return "not compared", execution.reason
    if execution.result == 0 and execution.output.decode() == programs.output_of(text):
        return "same", f"{execution.steps:,} instructions"
    return "different", execution.reason or "the output or the exit status"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--optimized", action="store_true", help="run opt-22 -O2 on each first")
    parser.add_argument("--steps", type=int, default=20_000_000, help="the limit for one program")
    options = parser.parse_args()
    verdicts = Counter[str]()
    for path in programs.PROGRAMS:
        text = programs.ir_of(path)
        text = programs.optimized_by_llvm(text) if options.optimized else text
        verdict, details = verdict_on(text, options.steps)
        verdicts[verdict] += 1
        print(f"{path.name}: {verdict}: {details}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    sys.exit(verdicts["different"] > 0)


if __name__ == "__main__":
    main()
