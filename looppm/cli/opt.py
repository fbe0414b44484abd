"""Run a pipeline of passes on LLVM IR, C, C++, a shader, Bril or a CFG, with opt's flags.

IR goes to standard output and all else to standard error. Flags take one dash or two.

  looppm opt -passes='mem2reg,loop(licm)' -S kernel.c
  looppm opt -passes=licm -debug-pass-manager -disable-output kernel.ll
"""

import os
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO

import looppm
from looppm.cli import flags, pass_flags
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
from looppm.core.passes import as_pass
from looppm.formats import table
from looppm.formats.documents import Document
from looppm.ir import Module

_VERIFIED_ANALYSES = {
    "-verify-dom-info": "domtree",
    "-verify-loop-info": "loops",
    "-verify-scev": "scalar-evolution",
}


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    add_input_flags(parser)
    _add_running_flags(parser)
    pass_flags.add_pass_flags(parser)
    _add_watching_flags(parser)
    _add_checking_flags(parser)


def _add_running_flags(parser: flags.Parser) -> None:
    parser.flag("-passes", "-p", metavar="PIPELINE", default="", help="the passes to run")
    add_level_flags(parser)
    parser.flag("-o", dest="output", metavar="FILE", default="-", help="write the IR to FILE")
    parser.shorthand("-loop-reduce", "-passes=loop-reduce")  # opt still takes this one so.
    parser.switch("-S", help="write text, even for a SPIR-V binary or to a .bc file")
    parser.switch("-f", help="write LLVM bitcode or a SPIR-V binary, wherever the output goes")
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
    parser.switch("-print-module-scope", help="with those four, print the whole module")
    help = "with those four, print only these functions"
    parser.several("-filter-print-funcs", "NAMES", flags.names, help)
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
    help = "as -pass-remarks-missed, whose remarks hold the reasons"
    parser.flag("-pass-remarks-analysis", metavar="REGEX", type=flags.pattern, help=help)
    parser.flag("-pass-remarks-output", metavar="FILE", help="write all remarks as LLVM's YAML")
    help = "write there only the remarks of these passes"
    parser.flag("-pass-remarks-filter", metavar="REGEX", type=flags.pattern, help=help)
    parser.flag("-pass-remarks-format", metavar="yaml", choices=["yaml"], help="the only format")
    parser.switch("-stats", help="report how often each pass did what")
    parser.switch("-time-passes", help="report the time that each pass and analysis took")


def _add_checking_flags(parser: flags.Parser) -> None:
    parser.section("finding faults")
    parser.switch("-verify-each", help="verify the IR after every pass")
    parser.boolean(
        "-verify-analysis-invalidation", help="check what each pass claims to have preserved"
    )
    for name, analysis in _VERIFIED_ANALYSES.items():
        parser.boolean(name, help=f"compare the cached {analysis} with a fresh one after each pass")
    parser.boolean("-verify-loop-lcssa", help="as -verify-each, which checks LCSSA too")
    parser.boolean("-verify-memoryssa", help="changes nothing: there is no MemorySSA to go stale")
    parser.boolean(
        "-simplifycfg-require-and-preserve-domtree",
        help="changes nothing: in LLVM it only checks simplifycfg's updates, and ours makes none",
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
    pass_flags.set_processor(options, document)
    is_worth_verifying = pipeline.passes or options.debug_pass_manager is not None
    if document.has_instructions and not options.disable_verify and is_worth_verifying:
        pipeline.add_pass(looppm.passes.verify_module)
    _run_pipeline(pipeline, document, options)
    if not options.disable_output:
        prefers_text = options.S or (is_terminal(options.output) and not options.f)
        output = table.output(
            document, options.output, prefers_text=prefers_text, prefers_binary=options.f
        )
        write_output(output, options.output)


def _run_pipeline(pipeline: looppm.Pass, document: Document, options: Namespace) -> None:
    managers = pass_flags.analysis_managers(options)
    with _remark_writers(options) as writers:
        listeners = [*writers, *_reporters(options), *_verifiers(options)]
        if not pipeline.passes and not listeners and document.is_llvm:
            return  # To copy a module, the managers need not even be loaded.
        listeners[:0] = _optnone_warning(document.module)
        budget = looppm.Budget(options.max_loop_revisits, options.max_loop_descendants)
        looppm.run(pipeline, document.module, listeners=listeners, managers=managers, budget=budget)


@contextmanager
def _remark_writers(options: Namespace) -> Iterator[list[Listener]]:
    """The listener for `-pass-remarks-output`, whose file is written if the run succeeds."""
    path = options.pass_remarks_output
    if path is None:
        yield []
        return
    protect_input(options, path)
    protect_sources(options, path)
    if path != "-" and os.path.realpath(path) == os.path.realpath(options.output):
        raise flags.UsageError(f"{path} cannot hold both the IR and the remarks; name two files")
    text = StringIO()
    yield [looppm.observe.RemarksAsYaml(passes=options.pass_remarks_filter or True, stream=text)]
    write_output(text.getvalue(), path)


def _pipeline(options: Namespace) -> looppm.ModulePassManager:
    text = options.passes
    plugin = plugin_of(options)
    hidden = {
        as_pass(each).name for each in plugin.passes if not isinstance(each, looppm.Extension)
    }
    plugin.passes += [p for p in pass_flags.configured_passes(options) if p.name not in hidden]
    pipeline = looppm.ModulePassManager()
    if text.strip():
        pipeline = looppm.parse_pipeline(text, passes=plugin.passes, analyses=plugin.analyses)
    pass_flags.warn_if_delegated(options, pipeline)
    return pipeline


def _check_pass_names(names: list[str], pipeline: looppm.Pass) -> None:
    from looppm.pipeline.registry import Registry  # It brings every pass with it.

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
        yield looppm.observe.PrintIR(
            before=before,
            after=after,
            functions=options.filter_print_funcs or True,
            whole_module=options.print_module_scope,
        )
    if (mode := options.print_changed) is not None:
        yield looppm.observe.PrintChanged(quiet="quiet" in mode, diff="diff" in mode)
    missed = _either(options.pass_remarks_missed, options.pass_remarks_analysis)
    if options.pass_remarks or missed:
        yield looppm.observe.PassRemarks(applied=options.pass_remarks, missed=missed)
    if options.stats:
        yield looppm.observe.Statistics()


def _either(
    first: bool | re.Pattern[str], second: re.Pattern[str] | None
) -> bool | re.Pattern[str]:
    """A filter for the passes that one of two filters picks."""
    if first is True or second is None:
        return first
    return re.compile(f"{first.pattern}|{second.pattern}") if first else second


def _verifiers(options: Namespace) -> Iterator[Listener]:
    if options.verify_each or options.verify_loop_lcssa:
        yield looppm.observe.VerifyEach()
    if names := [
        name for flag, name in _VERIFIED_ANALYSES.items() if flags.value_of(options, flag)
    ]:
        from looppm.pipeline.registry import Registry

        yield looppm.observe.VerifyAnalyses(*(Registry().analyses[name] for name in names))
    if options.verify_analysis_invalidation:
        yield looppm.observe.Checker()
    if options.verify_refinement:
        yield looppm.checks.VerifyRefinement()
    if runner := runner_of(options, is_run=options.verify_behavior):
        yield looppm.teach.VerifyBehavior(runner)
