"""Try the orders of some passes, rank them, and report which pass enables or disables which.

looppm explore kernel.c -before=mem2reg -over=loop-rotate,licm,indvars
looppm explore kernel.c -before=mem2reg -over=licm,loop-unroll-full -after=dce -cost=executed
"""

import sys
from argparse import Namespace

import looppm
from looppm.checks.progress import log_progress
from looppm.cli import flags
from looppm.cli.compare import add_cost_flags, cost_settings
from looppm.cli.inputs import (
    add_input_flags,
    plugin_of,
    read_document,
    read_source,
    suggest_mem2reg,
)
from looppm.cli.protection import protect_input, protect_sources
from looppm.cli.running import require_same_behavior
from looppm.cli.streams import write_output
from looppm.teach.exploring.search import LIMIT


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    add_input_flags(parser)
    help = "the passes to put in order, with commas between them"
    parser.flag("-over", metavar="PASSES", action="append", default=[], help=help)
    parser.flag("-before", metavar="PIPELINE", default="", help="prepare the input with this, once")
    parser.flag("-after", metavar="PIPELINE", default="", help="end every order with this")
    add_cost_flags(parser)
    help = "try a sample of N orders if there are more (%(default)s)"
    parser.flag("-limit", metavar="N", type=flags.count, default=LIMIT, help=help)
    parser.flag("-seed", metavar="N", type=flags.count, default=0, help="picks the sample (0)")
    parser.switch("-verbose", "-v", help="list every pipeline")
    parser.switch("-quiet", help="show no progress")


def run(options: Namespace) -> None:
    """Explore, and write the report. Progress goes to standard error."""
    if not options.over:
        raise flags.UsageError("name the passes to put in order, as in -over=licm,loop-rotate")
    if options.limit == 0:
        raise flags.UsageError("-limit is the number of orders to try; write 1 or more")
    protect_input(options)
    protect_sources(options)
    plugin = plugin_of(options)
    module = read_document(read_source(options)).module
    suggest_mem2reg(options.file, [options.before, *options.over], "try -before=mem2reg")
    exploration = looppm.teach.explore(
        options.over,
        module,
        passes=plugin.passes,
        analyses=plugin.analyses,
        before=options.before,
        after=options.after,
        limit=options.limit,
        seed=options.seed,
        progress=not options.quiet and (sys.stderr.isatty() or log_progress),
        **cost_settings(options),
    )
    write_output(exploration.report(verbose=options.verbose) + "\n")
    require_same_behavior(exploration.outcomes)
