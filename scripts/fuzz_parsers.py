#!/usr/bin/env python3
"""Feed looppm's parsers with mutants of the project's samples, and report each kind of fault once.

A fault is a traceback, an error that gives no place, output that reads back differently, or a
mutant that needs over 10 seconds of CPU or 2 GB. The test suite tries the first seeds only.
"""

import argparse
import resource
import signal
import sys
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.fuzzing import PARSERS, is_read, mutant

SECONDS, BYTES = 10, 2 << 30


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PARSER", help=f"among {', '.join(PARSERS)}")
    parser.add_argument("--count", type=int, default=20_000, help="mutants for each parser")
    parser.add_argument("--seed", type=int, default=0, help="that of the first mutant")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one mutant instead")
    options = parser.parse_args()
    names = options.names or list(PARSERS)
    if unknown := [name for name in names if name not in PARSERS]:
        parser.error(f"there is no parser '{unknown[0]}'; name one of {', '.join(PARSERS)}")
    if options.show is not None:
        data = mutant(names[0], options.show)
        sys.stdout.buffer.write(
            data.encode("utf-8", "surrogateescape") if isinstance(data, str) else data
        )
        return 0
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    signal.signal(signal.SIGVTALRM, give_up)
    seeds = range(options.seed, options.seed + options.count)
    return int(sum(campaign(name, seeds) for name in names) > 0)


def give_up(*_: object) -> None:
    raise RuntimeError(f"still not done after {SECONDS} seconds")


def campaign(name: str, seeds: range) -> int:
    """Try the mutants of one parser, and return the number of faults."""
    read, faults, kinds = 0, 0, set()
    for seed in seeds:
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        try:
            read += is_read(name, seed)
        except Exception as error:
            faults += 1
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := (type(error), frame.filename, frame.lineno)) not in kinds:
                kinds.add(kind)
                traceback.print_exception(error, limit=-3)
    refused = len(seeds) - read - faults
    print(f"{name}: {read} read, {refused} refused, {faults} faults", flush=True)
    return faults


if __name__ == "__main__":
    sys.exit(main())
