"""Run `looppm check` in full: on the wrong passes of the tests, their twins, and our own passes.

python scripts/check_passes.py [wrong] [right] [built-in] [examples] [--seed N] [--count N]
"""

import argparse
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from looppm.checks import check_pipeline  # noqa: E402
from looppm.checks.passes.campaign import COUNT  # noqa: E402
from support import student_passes  # noqa: E402
from support.transforms import BUILT_IN, EXAMPLE_FILES, EXAMPLES  # noqa: E402

GROUPS = {
    "wrong": student_passes.WRONG,
    "right": student_passes.RIGHT,
    "built-in": BUILT_IN,
    "examples": EXAMPLES,
}
MOST_INSTRUCTIONS = 25


def is_as_expected(pipeline: str, seed: int, count: int) -> bool:
    """Check one pipeline, and print a line about it."""
    start, plugins = time.process_time(), [student_passes.__file__, *EXAMPLE_FILES]
    report = check_pipeline(pipeline, plugins=plugins, seed=seed, count=count)
    failure, is_wrong = report.failure, pipeline in student_passes.WRONG
    size = f", {failure.instructions} instructions" if failure else ""
    print(
        f"{pipeline}: {report.verdict}{size}; {report.checked} checked and "
        f"{report.not_checked.total()} not, of {report.functions}; "
        f"{time.process_time() - start:.1f} s of CPU",
        flush=True,
    )
    if is_wrong:
        return failure is not None and failure.instructions <= MOST_INSTRUCTIONS
    if not report.has_passed:
        print(report)
    return report.has_passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=list(GROUPS), help="groups, or pipelines")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=COUNT)
    options = parser.parse_args()
    pipelines = [each for group in options.groups for each in GROUPS.get(group, [group])]
    unexpected = [p for p in pipelines if not is_as_expected(p, options.seed, options.count)]
    if unexpected:
        print("not as expected:", *unexpected)
    return 1 if unexpected else 0


if __name__ == "__main__":
    sys.exit(main())
