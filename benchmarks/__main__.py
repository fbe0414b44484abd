"""Run `python -m benchmarks [ROW...]` from the checkout to print the table in Markdown."""

import argparse

from benchmarks import rows
from benchmarks.measure import HEADING


def main() -> None:
    known = {measure.__name__: measure for measure in rows.ALL}
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(known)}; all by default")
    names = parser.parse_args().names or list(known)
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no row is called {unknown[0]}; pick from {', '.join(known)}")
    print(HEADING)
    for name in names:
        for row in known[name]():
            print(row, flush=True)


if __name__ == "__main__":
    main()
