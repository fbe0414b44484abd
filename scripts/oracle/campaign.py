#!/usr/bin/env python3
"""Generate fresh scenarios, and check that looppm gives each the trace that LLVM 22 gives it.

Those that differ go to standard output as JSON Lines, ready for `looppm scenario`.
"""

import argparse
import difflib
import json
import subprocess
import sys

from generate import Json, Oracle, ScenarioMaker

import looppm


def difference_from_llvm(scenario: Json) -> str:
    """A diff from LLVM's trace to looppm's, or nothing."""
    try:
        trace = looppm.testing.run_scenario(scenario)
    except looppm.InputError as error:
        return f"looppm refuses it: {error}"
    return "\n".join(difflib.unified_diff(scenario["trace"], trace, "LLVM", "looppm", lineterm=""))


def count_differences(seed: int, count: int) -> int:
    differing = 0
    with Oracle() as oracle:
        for index in range(count):
            scenario = ScenarioMaker(f"random-{seed}-{index}", oracle).make()
            if difference := difference_from_llvm(scenario):
                differing += 1
                print(f"{scenario['name']}:\n{difference}", file=sys.stderr)
                print(json.dumps(scenario, separators=(",", ":")))
    return differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=2, help="the test suite's own come from seed 1")
    parser.add_argument("--count", type=int, default=300)
    arguments = parser.parse_args()
    try:
        differing = count_differences(arguments.seed, arguments.count)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"campaign.py: {error}; the oracle needs llvm-22-dev and clang-22")
    print(f"{arguments.count - differing} of {arguments.count} traces agree", file=sys.stderr)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
