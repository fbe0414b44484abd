"""Test passes on many loops, and show a small function on which they are wrong.

looppm check -load-pass-plugin=mine.py -passes=mine
looppm check -load-pass-plugin=mine.py -passes=mem2reg,mine kernel.c -save-test=test_mine.py
"""

import json
import os
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path

from looppm import ir
from looppm.checks import PassFailure, check_pipeline
from looppm.checks.passes.campaign import TIME_LIMIT
from looppm.checks.progress import log_progress
from looppm.cli import flags
from looppm.cli.inputs import suggest_mem2reg
from looppm.cli.streams import read_input, write_output
from looppm.core.errors import LooppmError, VerificationError
from looppm.files import write_file
from looppm.llvm.files import parse_bytes

_TEST = '''\
"""A function on which `looppm check` found a fault. The test fails until that is mended."""

from pathlib import Path

import looppm

INPUT = """\\
{input}"""


def test_the_reduced_function():
    report = looppm.checks.check_pipeline(
        {pipeline!r},
        [looppm.llvm.parse(INPUT)],
        plugins=[Path(__file__).parent / each for each in {plugins!r}],
        seed={seed},
        time_limit={time_limit},
    )
    assert report.failure is None, str(report)
'''


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    parser.files("LLVM IR, C or C++ to test on; without any, looppm's own loops")
    parser.plugins()
    parser.flag("-passes", metavar="PIPELINE", help="the pipeline to test")
    help = "how many functions to generate if there is no file (up to 2500)"
    parser.flag("-count", metavar="N", type=flags.count, help=help)
    help = "picks the generated functions and the arguments (0)"
    parser.flag("-seed", metavar="N", type=flags.count, default=0, help=help)
    help = "how long a pass may take on one function (%(default)g)"
    parser.flag("-time-limit", metavar="SECONDS", type=flags.seconds, default=TIME_LIMIT, help=help)
    parser.flag("-save-test", metavar="FILE", help="write a failure as a new file for pytest")
    parser.switch("-json", help="write the report as one JSON object")
    parser.switch("-quiet", help="show no progress")


def run(options: Namespace) -> None:
    """Test, and write the report. Progress goes to standard error."""
    if not options.passes:
        raise flags.UsageError("name the passes to test, as in -passes=loop-rotate,mine")
    if options.save_test is not None:
        _require_new_file(options.save_test)
    for file in options.files[:1]:
        suggest_mem2reg(file, [options.passes], "start the pipeline with mem2reg")
    # What a pass prints, a thousand times over, would bury the report and break the JSON.
    with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
        report = check_pipeline(
            options.passes,
            list(map(_input, options.files)),
            plugins=options.load_pass_plugin,
            count=options.count,
            seed=options.seed,
            time_limit=options.time_limit,
            progress=not options.quiet and (sys.stderr.isatty() or log_progress),
        )
    text = str(report) if report.has_passed else report.details
    write_output((json.dumps(report.as_json()) if options.json else text) + "\n")
    if report.failure and options.save_test is not None:
        write_file(options.save_test, _as_test(report.failure, options))
    if not report.has_passed:
        raise VerificationError(report.conclusion)


def _input(file: str) -> str | ir.Module:
    return parse_bytes(read_input(file), "<stdin>") if file == "-" else file


def _require_new_file(path: str) -> None:
    if os.path.lexists(path):
        raise LooppmError(f"{path}: this file exists; give -save-test a new name")
    if not path or not Path(path).parent.is_dir():
        raise LooppmError(f"-save-test needs a file in a folder that exists, not '{path}'")


def _as_test(failure: PassFailure, options: Namespace) -> str:
    folder = Path(options.save_test).resolve().parent
    plugins = [os.path.relpath(Path(each).resolve(), folder) for each in options.load_pass_plugin]
    lines = (line.encode("unicode_escape").decode() for line in failure.input.split("\n"))
    return _TEST.format(
        input="\n".join(lines).replace('"', '\\"'),
        pipeline=options.passes,
        plugins=[Path(each).as_posix() for each in plugins],
        seed=options.seed,
        time_limit=options.time_limit,
    )
