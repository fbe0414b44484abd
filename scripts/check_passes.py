"""Run `looppm check` in full: on the wrong passes of the tests, their twins, and our own passes.

python scripts/check_passes.py [wrong] [right] [built-in] [examples] [PIPELINE ...]
python scripts/check_passes.py built-in --folder llvm/test/Transforms/LICM --sample 20
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from looppm import LooppmError  # noqa: E402
from looppm.checks import check_pipeline  # noqa: E402
from support import student_passes  # noqa: E402
from support.transforms import BUILT_IN, EXAMPLE_FILES, EXAMPLES, IDLE  # noqa: E402

GROUPS = {
    "wrong": student_passes.WRONG,
    "right": student_passes.RIGHT,
    "built-in": BUILT_IN,
    "examples": EXAMPLES,
}
PLUGINS = [student_passes.__file__, *EXAMPLE_FILES]
MOST_INSTRUCTIONS = 25


def is_as_expected(pipeline: str, options: argparse.Namespace) -> bool:
    """Check one pipeline on the generated loops, and print a line about it."""
    start = time.process_time()
    report = check_pipeline(pipeline, plugins=PLUGINS, seed=options.seed, count=options.count)
    failure = report.failure
    size = f", {failure.instructions} instructions" if failure else ""
    print(
        f"{pipeline}: {report.verdict}{size}; {report.checked} checked and "
        f"{report.not_checked.total()} not, of {report.functions}; "
        f"{time.process_time() - start:.1f} s of CPU",
        flush=True,
    )
    if pipeline in student_passes.WRONG:
        return failure is not None and failure.instructions <= MOST_INSTRUCTIONS
    if failure:
        print(failure, flush=True)
    return report.has_passed or (pipeline in IDLE and not failure)


def is_right_on_files(pipeline: str, options: argparse.Namespace) -> bool:
    """Check one pipeline on each file, going on after a failure."""
    paths = sorted(options.folder.rglob("*.ll"))
    Random(f"{options.seed}/{pipeline}").shuffle(paths)
    counts: Counter[str] = Counter()
    for path in paths[: options.sample]:
        try:
            report = check_pipeline(
                pipeline, [path], plugins=EXAMPLE_FILES, seed=options.seed, progress=False
            )
        except LooppmError as error:
            print(error, file=sys.stderr)
            counts["files refused"] += 1
            continue
        counts["files"] += 1
        counts["functions checked"] += report.checked
        counts["not checked"] += report.not_checked.total()
        if report.failure:
            counts["failures"] += 1
            print(f"{pipeline}: {report.conclusion}\n{report.failure}\n", flush=True)
    print(f"{pipeline}:", ", ".join(f"{n} {what}" for what, n in counts.items()), flush=True)
    return counts["files"] > 0 and not counts["failures"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="groups, or pipelines")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, help="how many loops to generate")
    parser.add_argument("--folder", type=Path, help="take the .ll files below it instead")
    parser.add_argument("--sample", type=int, help="how many of those files, for each pipeline")
    options = parser.parse_args()
    groups = options.groups or (["built-in"] if options.folder else GROUPS)
    pipelines = [each for group in groups for each in GROUPS.get(group, [group])]
    is_good = is_right_on_files if options.folder else is_as_expected
    unexpected = [each for each in pipelines if not is_good(each, options)]
    if unexpected:
        print("not as expected:", *unexpected)
    return 1 if unexpected else 0


if __name__ == "__main__":
    sys.exit(main())
