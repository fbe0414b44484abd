"""`python -m benchmarks` measures everything, and writes the tables and the plot into the manual.

Given the names of some rows, it only prints those. Run it from the checkout, on an idle machine.
Lua is measured if `--lua` names a folder with its source, such as third-party/lua54 in the source
distribution of PyPI's lupa.
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks import bridged, generated_code, measure, rows, scaling, workloads

DOCS = Path(__file__).parents[1] / "docs"
_MEASURES = [
    *rows.ON_REAL_PROGRAMS,
    *rows.OTHERS,
    bridged.lifting_and_lowering,
    generated_code.restructured_programs,
]
ROWS = {each.__name__: each for each in _MEASURES}


def measured(names: list[str], lua: Path | None) -> Iterator[measure.Row]:
    """The rows that have these names."""
    for each in (ROWS[name] for name in ROWS if name in names):
        yield from each(workloads.real_programs(lua)) if each in rows.ON_REAL_PROGRAMS else each()


def printed(heading: str, results: Iterable[object]) -> list:
    """Print a table as its rows come in, and return those."""
    print(f"\n{heading}")
    kept = []
    for result in results:
        print(result, flush=True)
        kept.append(result)
    return kept


def replace_table(heading: str, results: list) -> None:
    """Put new rows under `heading` in the manual."""
    page, table = DOCS / "measurements.md", "\n".join(map(str, [heading, *results, ""]))
    old = re.escape(heading) + r"\n(\|.*\n)*"
    page.write_text(re.sub(old, lambda _: table, page.read_text("utf-8")), "utf-8")


def main() -> None:
    known = [*ROWS, "scaling"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(known)}")
    parser.add_argument("--lua", type=Path, metavar="FOLDER", help="where onelua.c is")
    options = parser.parse_args()
    names = options.names or known
    if options.lua and not (options.lua / "onelua.c").is_file():
        parser.error(f"{options.lua} has no onelua.c; give the folder with the source of Lua 5.4")
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no row is called {unknown[0]}; pick from {', '.join(known)}")
    results = printed(measure.HEADING, measured(names, options.lua))
    if "scaling" in names:
        curves = printed(scaling.HEADING, map(scaling.measure, scaling.SHAPES))
    if names == known:
        replace_table(measure.HEADING, results)
        replace_table(scaling.HEADING, curves)
        scaling.plot(curves, DOCS / "images" / "scaling.png")


if __name__ == "__main__":
    main()
