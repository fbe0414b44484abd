"""Run two pipelines side by side: where their decisions first part, the final IR, and the costs.

  looppm compare kernel.c -passes='mem2reg,loop(licm,loop-rotate)' \\
                          -passes='mem2reg,loop(loop-rotate,licm)'
"""

import shutil
from argparse import Namespace
from typing import Any

import looppm
from looppm.checks import Runner
from looppm.cli import flags
from looppm.cli.inputs import (
    add_input_flags,
    add_level_flags,
    plugin_of,
    read_document,
    read_source,
    suggest_mem2reg,
    with_lines,
)
from looppm.cli.protection import protect_input, protect_sources
from looppm.cli.running import add_run_flags, require_same_behavior, runner_of
from looppm.cli.streams import write_output
from looppm.teach import costs, layout


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    add_input_flags(parser)
    help = "a pipeline; give two"
    parser.flag("-passes", "-p", metavar="PIPELINE", action="append", default=[], help=help)
    add_level_flags(parser)
    add_cost_flags(parser)
    parser.flag("-function", metavar="NAME", help="only the steps and the code of this function")
    parser.flag("-pass", dest="pass_", metavar="NAME", help="where this pass's decisions part")
    parser.switch("-verbose", "-v", help="show every step, remark and line of code")


def add_cost_flags(parser: flags.Parser) -> None:
    """Declare what results are judged by."""
    help = f"one of {', '.join(costs.NAMES)}; the last two run main (%(default)s)"
    parser.flag("-cost", metavar="NAME", choices=costs.NAMES, default="weighted", help=help)
    parser.switch("-verify-behavior", help="run main, and fail if a pipeline changes what it does")
    add_run_flags(parser)


def cost_settings(options: Namespace) -> dict[str, Any]:
    """Those flags, as keywords of `compare` and `explore`."""
    runner = runner_of(options, is_run=options.verify_behavior or options.cost in costs.MEASURED)
    is_asked_for = options.verify_behavior or runner != Runner(time_limit=options.time_limit)
    return {
        "cost": options.cost,
        "runner": runner if is_asked_for else None,
        "time_limit": options.time_limit,
    }


def run(options: Namespace) -> None:
    """Compare, and write the report."""
    if len(options.passes) != 2:
        raise flags.UsageError(
            f"two pipelines are needed, not {len(options.passes)}; write -passes=A -passes=B"
        )
    protect_input(options)
    protect_sources(options)
    plugin = plugin_of(options)
    first, second = options.passes
    comparison = looppm.teach.compare(
        first,
        second,
        read_document(with_lines(read_source(options))).module,
        passes=plugin.passes,
        analyses=plugin.analyses,
        **cost_settings(options),
    )
    suggest_mem2reg(options.file, options.passes, "start each pipeline with mem2reg")
    width = shutil.get_terminal_size((layout.WIDTH, 0)).columns
    report = comparison.report(
        function=options.function, pass_=options.pass_, verbose=options.verbose, width=width
    )
    write_output(report + "\n")
    require_same_behavior(comparison.outcomes)
