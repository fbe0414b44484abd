"""Run a pipeline of passes on LLVM IR, C or C++, with the flags of LLVM's opt."""

from argparse import Namespace

import looppm
from looppm.cli import flags
from looppm.cli.streams import input_name, read_input, write_output
from looppm.llvm.files import SIZE_LIMIT, parse_bytes, read


def add_flags(parser: flags.Parser) -> None:
    parser.add_argument("file", nargs="?", default="-")
    parser.flag("-passes", "-p", metavar="PIPELINE", default="", help="the passes to run")
    parser.flag("-o", dest="output", metavar="FILE", default="-", help="where the IR goes")
    parser.switch("-S", help="accepted; the output is always text")
    parser.switch("-disable-output", help="write no IR")
    parser.switch("-disable-verify", help="verify neither the input nor the output")


def run(options: Namespace) -> None:
    pipeline = looppm.parse_pipeline(options.passes or "no-op-module")
    if not options.disable_verify:
        pipeline.add_pass(looppm.passes.verify_module)
    if options.file == "-":
        module = parse_bytes(read_input("-", SIZE_LIMIT + 1), input_name("-"))
    else:
        module = read(options.file)
    looppm.run(pipeline, module)
    if not options.disable_output:
        write_output(str(module), options.output)
