"""Measure `looppm check`: switch off a legality condition of a built-in pass, and see if it tells.

python scripts/switch_off_conditions.py [PART-OF-A-NAME ...] [--seed N]

Each edit is made in a temporary copy of the package. It counts as caught if `looppm check`, with no
files, fails on a function that the intact pass gets right.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import looppm

PACKAGE = Path(looppm.__file__).parent
LEAST_SHARE = 0.9


class Condition(NamedTuple):
    """It is off once `old`, which occurs once in `file`, is `new`."""

    pipeline: str
    meaning: str
    file: str
    old: str
    new: str = "False"


# fmt: off
CONDITIONS = [
    Condition("licm", "what may trap was going to run", "passes/loop/licm/hoisting.py",
              "not memory.can_run_early(instruction)"),
    Condition("licm", "what is hoisted reads nothing that changes", "passes/loop/licm/hoisting.py",
              "effects.reads and memory.may_affect(instruction)"),
    Condition("licm", "nothing else writes what is promoted", "passes/loop/licm/promotion.py",
              "if self._memory.may_write(", "if False and self._memory.may_write("),
    Condition("licm", "promotion adds no store", "passes/loop/licm/promotion.py",
              "not self.always_stores(variable) and not all(map(self._is_private, objects))"),
    Condition("licm", "what is sunk reads nothing that changes", "passes/loop/licm/sinking.py",
              "memory.may_write(location) if location else memory.may_affect(instruction)"),
    Condition("loop-deletion", "the loop has no effect", "analyses/finishing.py",
              'instruction.effects.is_observable and instruction.opcode != "assume"'),
    Condition("loop-deletion", "the loop ends", "analyses/finishing.py",
              "not must_progress(loop) and evolution.backedge_count(loop).maximum is None"),
    Condition("loop-idiom", "the store is in every iteration", "passes/loop/loop_idiom/__init__.py",
              "not runs_always"),
    Condition("loop-idiom", "nothing else touches the range", "passes/loop/loop_idiom/__init__.py",
              "self._may_touch(other, sweep, sweep.target, counts_reads=True)"),
    Condition("loop-idiom", "a memmove reads ahead", "passes/loop/loop_idiom/__init__.py",
              "lead * sweep.direction < 0"),
    Condition("simple-loop-unswitch", "no effect precedes the exit",
              "passes/loop/simple_loop_unswitch/__init__.py",
              "effects.is_observable or effects.is_convergent"),
    Condition("simple-loop-unswitch<nontrivial>", "a test that may not run is frozen",
              "passes/loop/simple_loop_unswitch/nontrivial.py",
              "if _must_run(test, loop)", "if True"),
    Condition("indvars", "a division made unsigned has no negative operand",
              "passes/loop/indvars/ranges.py",
              "and _has_no_negative_operand(instruction, evolution)", ""),
    Condition("indvars", "a folded exit comes too late", "passes/loop/indvars/exits.py",
              "evolution.is_not_negative(count.exact - each, loop.header)", "True"),
    Condition("indvars", "what is widened does not wrap", "passes/loop/indvars/family.py",
              "(is_promised or self._fits(result, self._allowed, operation))", "True"),
    Condition("loop-rotate", "what leaves the header is pure", "passes/loop/loop_rotate.py",
              "return is_pure and all(", "return all("),
    Condition("loop-unroll", "the factor divides the trip count", "passes/loop/unroll/unrolling.py",
              "any(n % factor for atoms, n in count.exact.terms.items() if atoms)"),
    Condition("loop-unroll-full", "a dropped test has an exact count",
              "passes/loop/unroll/unrolling.py", "elif exact is not None:", "else:"),
    Condition("loop-reduce", "the new counter does not come full circle",
              "passes/loop/loop_reduce/plan.py",
              "maximum is not None and maximum < period", "True"),
    Condition("loop-fusion", "the trip counts are equal", "passes/nest/loop_fusion/__init__.py",
              "in (gap, -gap)", "in ()"),
    Condition("loop-fusion", "no dependence is reversed", "passes/nest/loop_fusion/__init__.py",
              "next(analysis.against_fusing(first.loop, second.loop), None)"),
    Condition("loop-interchange", "no dependence is reversed", "passes/nest/loop_interchange.py",
              "is_reversed(each, order)"),
    Condition("loop-tile<size=2>", "the loops are fully permutable", "passes/nest/loop_tile.py",
              "Direction.GREATER in each.directions[level]"),
    Condition("loop-distribute", "the parts keep to the dependences",
              "passes/nest/loop_distribute/partitions.py", "product(*ends)", "()"),
    Condition("dse", "nothing reads the store", "passes/scalar/dse.py",
              "effects.reads and self._may_read(instruction, location)"),
    Condition("early-cse", "memory is forgotten where paths join", "passes/scalar/redundancy.py",
              "len(block.predecessors) != 1"),
    Condition("gvn", "a load that moves up was going to run", "passes/scalar/gvn/loads.py",
              "not _is_certain_to_run(load, target)"),
    Condition("simplifycfg", "what is speculated has no effect",
              "passes/scalar/simplifycfg/speculation.py", "any(instruction.effects)"),
    Condition("adce", "a back edge is live", "passes/scalar/adce.py",
              "any(positions[target] >= positions[block] for target in terminator.blocks)"),
    Condition("sccp", "the constants that meet are equal", "passes/scalar/sccp.py",
              "if first == second", "if True"),
]
# fmt: on


def report_without(condition: Condition, folder: Path, seed: int) -> dict[str, Any]:
    """What `looppm check` says, when the package in `folder` lacks the condition."""
    copy = folder / "looppm" / condition.file
    source = copy.read_text("utf-8")
    if source.count(condition.old) != 1:
        sys.exit(f"{condition.file} must hold `{condition.old}` once; bring this script up to date")
    copy.write_text(source.replace(condition.old, condition.new), "utf-8")
    flags = [f"-passes={condition.pipeline}", f"-seed={seed}", "-time-limit=60", "-json", "-quiet"]
    command = [sys.executable, "-B", "-m", "looppm", "check", *flags]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    copy.write_text(source, "utf-8")
    if not process.stdout:
        sys.exit(process.stderr)
    report: dict[str, Any] = json.loads(process.stdout)
    return report


def is_caught(condition: Condition, folder: Path, seed: int) -> bool:
    """Try one condition, and print a line about it."""
    start, report = os.times().children_user, report_without(condition, folder, seed)
    outcome = "MISSED"
    if failure := report["failure"]:
        inputs = [looppm.llvm.parse(failure["input"])]
        intact = looppm.checks.check_pipeline(condition.pipeline, inputs, seed=seed, progress=False)
        outcome = "FAILS ANYWAY" if intact.failure else f"caught in {failure['instructions']}"
    print(
        f"{condition.pipeline}, {condition.meaning}: {outcome} ({report['verdict']} after "
        f"{report['functions']} functions, {os.times().children_user - start:.1f} s of CPU)",
        flush=True,
    )
    return outcome.startswith("caught")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="of the pipelines or meanings")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chosen = [c for c in CONDITIONS if any(w in c.pipeline + c.meaning for w in options.words)]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PACKAGE, Path(folder) / "looppm")
        caught = sum(is_caught(each, Path(folder), options.seed) for each in chosen)
    print(f"caught {caught} of {len(chosen)}")
    return 0 if chosen and caught >= LEAST_SHARE * len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
