#!/usr/bin/env python3
"""Send random programs through random pipelines, across bridges, and report the faults.

The programs are of Bril, of the example compiler and of random IRs. A fault is a traceback, other
output or another trap, an ill-typed result, or a trial that needs over 20 seconds of CPU. The test
suite tries the first seeds only.
"""

import argparse
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.bridged.languages import listing
from support.bridged.trials import Trial, transforms

SECONDS = 20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000, help="how many programs")
    parser.add_argument("--seed", type=int, default=0, help="that of the first")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one trial instead")
    options = parser.parse_args()
    if options.show is not None:
        trial = Trial(options.show)
        program = trial.program if trial.kind == "Tiny" else listing(trial.program)
        language = trial.kind if trial.kind == "Tiny" else trial.language
        print(language, trial.pipeline, program, sep="\n")
        return 0
    signal.signal(signal.SIGVTALRM, give_up)
    return int(campaign(range(options.seed, options.seed + options.count)) > 0)


def give_up(*_: object) -> None:
    raise RuntimeError(f"still not done after {SECONDS} seconds")


def campaign(seeds: range) -> int:
    """Run the trials, say what they reached, and return the number of faults."""
    tally, faults, kinds = Counter[str](), [], set()
    for seed in seeds:
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        try:
            tally += Trial(seed).run()
        except Exception as error:
            faults.append(seed)
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := (type(error), frame.filename, frame.lineno)) not in kinds:
                kinds.add(kind)
                traceback.print_exception(error, limit=-3)
    for name in transforms():
        print(f"{name} changed {tally[name]} programs")
    for name in sorted(each for each in tally if each.startswith("ended")):
        print(f"{tally[name]} runs {name}")
    print(f"{len(seeds)} programs, {len(faults)} faults", *faults)
    return len(faults)


if __name__ == "__main__":
    sys.exit(main())
