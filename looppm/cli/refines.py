"""Look for an input on which a function of AFTER does not do what it does in BEFORE.

Both files are LLVM IR, C or C++, or both are Bril's JSON. The exit status is 1 if such an input is
found. To find none is no proof, unless the solver says `proved`.

  looppm refines before.ll after.ll
  looppm refines -json before.ll after.ll > verdicts.json
  looppm refines -replay=verdicts.json before.ll mended.ll
"""

import json
import sys
from argparse import Namespace
from importlib.util import find_spec
from typing import Any

from looppm.checks import RefinementReport, check_refinement, replay
from looppm.cli import flags
from looppm.cli.inputs import read_document
from looppm.cli.streams import input_name, read_input, write_output
from looppm.core.errors import InputError, VerificationError, how_to_install
from looppm.files import decode
from looppm.formats.documents import Source
from looppm.formats.json_stream import json_values


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    parser.files("the module before a transformation, and after it; - is standard input")
    parser.usage = "%(prog)s [FLAG ...] BEFORE AFTER"
    parser.several("-function", "NAMES", flags.names, "judge only these functions")
    parser.switch("-json", help="write one JSON object a line, for each function")
    parser.flag("-seed", metavar="N", type=flags.count, default=0, help="picks the inputs (0)")
    help = "try N times as many inputs (1)"
    parser.flag("-effort", metavar="N", type=flags.count, default=1, help=help)
    parser.switch("-no-solver", help="only sample, even if the extra `prove` is installed")
    parser.flag("-replay", metavar="FILE", help="try only the counterexamples that -json wrote")


def run(options: Namespace) -> None:
    """Write the verdicts. With `-json`, the summary goes to standard error."""
    if len(options.files) != 2:
        raise flags.UsageError("name two files, as in `looppm refines before.ll after.ll`")
    if [*options.files, options.replay].count("-") > 1:
        raise flags.UsageError("only one of the files can be standard input")
    before, after = map(_module, options.files)
    names = [each.removeprefix("@") for each in options.function] or None
    note = ""
    if options.replay is None:
        if options.no_solver or not find_spec("bitwuzla"):
            advice = "" if options.no_solver else f"; {how_to_install('prove')}"
            note = f"\n  the solver was not used{advice}"
        settings = {"seed": options.seed, "effort": options.effort, "prove": not note}
        report = check_refinement(before, after, functions=names, **settings)
    else:
        saved = _counterexamples(options.replay, names)
        report = RefinementReport([replay(before, after, each) for each in saved])
    if options.json:
        write_output("".join(json.dumps(each.to_json()) + "\n" for each in report.judgments))
        print(report.summary() + note, file=sys.stderr)
    else:
        write_output(f"{report}{note}\n")
    if report.failures:
        first, second = map(input_name, options.files)
        raise VerificationError(f"{second} does not refine {first}")


def _module(path: str) -> Any:
    document = read_document(Source(input_name(path), read_input(path)))
    if not document.has_instructions:
        raise InputError(f"{input_name(path)}: a bare CFG has no instructions to run")
    return document.module


def _counterexamples(path: str, names: list[str] | None) -> list[Any]:
    advice = "give what `looppm refines -json` wrote about a wrong function"
    rows = [row for _, row in json_values(decode(read_input(path)), input_name(path), "verdict")]
    rows = [each for each in rows if isinstance(each, dict) and "input" in each]
    rows = [each for each in rows if names is None or each.get("function") in names]
    if not rows:
        raise InputError(f"{input_name(path)}: there is no counterexample to replay; {advice}")
    return rows
