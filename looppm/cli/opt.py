"""Run a pipeline of passes on LLVM IR, C, C++, a shader, Bril or a CFG, with opt's flags.

IR goes to standard output and all else to standard error. Flags take one dash or two.

  looppm opt -passes='mem2reg,loop(licm)' -S kernel.c
  looppm opt -passes=licm -debug-pass-manager -disable-output kernel.ll
"""

from argparse import Namespace
from collections.abc import Iterator

import looppm
from looppm.cli import flags
from looppm.cli.inputs import (
    add_input_flags,
    add_level_flags,
    plugin_of,
    read_document,
    read_source,
)
from looppm.cli.protection import protect_input, protect_sources
from looppm.cli.running import add_run_flags, runner_of
from looppm.cli.streams import is_terminal, write_output
from looppm.core.errors import did_you_mean
from looppm.core.events import Listener
from looppm.formats import table
from looppm.ir import Module
from looppm.pipeline.registry import Registry


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    add_input_flags(parser)
    _add_running_flags(parser)
    _add_watching_flags(parser)
    _add_checking_flags(parser)


def _add_running_flags(parser: flags.Parser) -> None:
    parser.flag("-passes", "-p", metavar="PIPELINE", default="", help="the passes to run")
    add_level_flags(parser)
    parser.flag("-o", dest="output", metavar="FILE", default="-", help="write the IR to FILE")
    parser.switch("-S", help="write SPIR-V as text; all other output always is")
    parser.switch("-disable-output", help="write no IR")
    parser.switch("-print-pipeline-passes", help="print the pipeline in full, and run nothing")


def _add_watching_flags(parser: flags.Parser) -> None:
    parser.section("watching the passes")
    parser.modes("-debug-pass-manager", ["quiet", "verbose"], "trace the passes and analyses")
    for moment in ("before", "after"):
        parser.several(
            f"-print-{moment}", "NAMES", flags.names, f"print the IR {moment} these passes"
        )
        parser.switch(f"-print-{moment}-all", help=f"print the IR {moment} every pass")
    parser.modes("-print-changed", ["quiet", "diff", "diff-quiet"], "print what each pass changes")
    for name, what in (("-pass-remarks", "did"), ("-pass-remarks-missed", "declined, and why")):
        parser.flag(
            name,
            metavar="REGEX",
            nargs="?",
            type=flags.pattern,
            const=True,
            default=False,
            help=f"say what the passes {what}; REGEX picks passes by name",
        )
    parser.switch("-stats", help="report how often each pass did what")
    parser.switch("-time-passes", help="report the time that each pass and analysis took")


def _add_checking_flags(parser: flags.Parser) -> None:
    parser.section("finding faults")
    parser.switch("-verify-each", help="verify the IR after every pass")
    parser.switch(
        "-verify-analysis-invalidation", help="check what each pass claims to have preserved"
    )
    parser.switch(
        "-verify-behavior", help="run main after every change, and name the pass that breaks it"
    )
    add_run_flags(parser)
    parser.switch(
        "-verify-refinement", help="look for an input on which a pass changes what a function does"
    )
    parser.switch("-disable-verify", help="verify neither the input nor the output")
    parser.flag(
        "-opt-bisect-limit",
        metavar="N",
        type=flags.limit,
        help="run only the first N optional passes; -1 numbers them and runs all",
    )
    parser.flag(
        "-max-loop-revisits",
        metavar="N",
        type=flags.count,
        default=looppm.Budget.revisits,
        help="how often one loop may be revisited (%(default)s)",
    )
    parser.flag(
        "-max-loop-descendants",
        metavar="N",
        type=flags.count,
        default=looppm.Budget.descendants,
        help="how many new loops may descend from one loop (%(default)s)",
    )


def run(options: Namespace) -> None:
    """Read, run and write. The pipeline comes first, so that a typo costs no compilation."""
    pipeline = _pipeline(options)
    if names := [*options.print_before, *options.print_after]:
        _check_pass_names(names, pipeline)
    if options.print_pipeline_passes:
        protect_input(options)
        protect_sources(options)
        if not options.disable_verify and not table.is_named_as_graph(options.file):
            pipeline.add_pass(looppm.passes.verify_module)
        write_output(f"{pipeline}\n")
        return
    document = read_document(read_source(options), verify=not options.disable_verify)
    if not options.disable_output:
        # Standard output is written where the shell has left it, so it replaces nothing.
        if document.is_compiled or options.output == "-":
            protect_input(options, options.output)
        protect_sources(options, options.output)
    module = document.module
    is_worth_verifying = pipeline.passes or options.debug_pass_manager is not None
    if document.has_instructions and not options.disable_verify and is_worth_verifying:
        pipeline.add_pass(looppm.passes.verify_module)
    listeners = [*_optnone_warning(module), *_reporters(options), *_verifiers(options)]
    budget = looppm.Budget(options.max_loop_revisits, options.max_loop_descendants)
    looppm.run(pipeline, module, listeners=listeners, budget=budget)
    if not options.disable_output:
        prefers_text = options.S or is_terminal(options.output)
        write_output(
            table.output(document, options.output, prefers_text=prefers_text), options.output
        )


def _pipeline(options: Namespace) -> looppm.ModulePassManager:
    text = options.passes
    plugin = plugin_of(options)
    pipeline = looppm.ModulePassManager()
    if text.strip():
        pipeline = looppm.parse_pipeline(text, passes=plugin.passes, analyses=plugin.analyses)
    return pipeline


def _check_pass_names(names: list[str], pipeline: looppm.Pass) -> None:
    known = {*Registry().passes, *(each.name for each in pipeline.walk() if not each.is_container)}
    for name in names:
        if name not in known:
            hint = did_you_mean(name.lower(), known) or "; name it as in -passes, without options"
            raise flags.UsageError(f"cannot print the IR around unknown pass '{name}'{hint}")


def _optnone_warning(module: object) -> Iterator[Listener]:
    # A run without listeners builds no events, so listen only if there may be something to hear.
    if not isinstance(module, Module):
        return
    if any(map(module.dialect.is_optnone, module.functions.values())):
        from looppm.observe.optnone import OptnoneWarning

        yield OptnoneWarning()


def _reporters(options: Namespace) -> Iterator[Listener]:
    """These come before the verifiers, so that broken IR is printed before it is refused."""
    if options.time_passes:
        yield looppm.observe.TimePasses()
    if (mode := options.debug_pass_manager) is not None:
        yield looppm.observe.DebugPassManager(quiet=mode == "quiet", verbose=mode == "verbose")
    if options.opt_bisect_limit is not None:
        yield looppm.observe.OptBisect(options.opt_bisect_limit)
    before = options.print_before_all or options.print_before
    after = options.print_after_all or options.print_after
    if before or after:
        yield looppm.observe.PrintIR(before=before, after=after)
    if (mode := options.print_changed) is not None:
        yield looppm.observe.PrintChanged(quiet="quiet" in mode, diff="diff" in mode)
    if options.pass_remarks or options.pass_remarks_missed:
        yield looppm.observe.PassRemarks(
            applied=options.pass_remarks, missed=options.pass_remarks_missed
        )
    if options.stats:
        yield looppm.observe.Statistics()


def _verifiers(options: Namespace) -> Iterator[Listener]:
    if options.verify_each:
        yield looppm.observe.VerifyEach()
    if options.verify_analysis_invalidation:
        yield looppm.observe.Checker()
    if options.verify_refinement:
        yield looppm.checks.VerifyRefinement()
    if runner := runner_of(options, is_run=options.verify_behavior):
        yield looppm.teach.VerifyBehavior(runner)
