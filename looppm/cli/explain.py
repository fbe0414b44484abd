"""Tell what happens in a run, and why: the worklist, each pass's decisions, and the caches.

looppm explain kernel.c -passes='mem2reg,loop(loop-rotate,licm)'
looppm explain kernel.c -o run.html
looppm explain run.json -function=main -pass=licm -verbose
"""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import PurePath

import looppm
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
from looppm.cli.running import add_run_flags, runner_of
from looppm.cli.streams import write_output
from looppm.core.events import Listener
from looppm.files import TooLargeError, decode, read_file
from looppm.formats import bril
from looppm.formats.documents import Document, Source
from looppm.teach.explaining.explanation import Explanation, file_writer
from looppm.teach.explaining.narration import wrapped
from looppm.teach.recording.record import Record, SourceText
from looppm.teach.recording.recorder import Recorder
from looppm.teach.recording.sources import source_text

# Every pass of `default` needs instructions. This one shows canonical form and the worklist.
_PIPELINE_FOR_GRAPHS = "loop(no-op-loop)"


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    add_input_flags(parser, "LLVM IR, C, C++, a shader, Bril, a CFG, a scenario, or a saved record")
    help = f"the passes to run; if absent, default or, for a CFG, {_PIPELINE_FOR_GRAPHS}"
    parser.flag("-passes", "-p", metavar="PIPELINE", help=help)
    add_level_flags(parser)
    parser.flag("-scenario", metavar="N", type=flags.count, help="which scenario of the file (1)")
    help = "save the whole run instead: a record if FILE ends in .json, a page if in .html"
    parser.flag("-o", dest="output", metavar="FILE", help=help)
    help = "the file that the IR was compiled from, with line tables, to be saved with the run"
    parser.flag("-source", metavar="FILE", help=help)
    parser.section("ending the run at a faulty pass")
    parser.switch("-verify-analysis-invalidation", help="at the first whose claims are false")
    parser.switch("-verify-behavior", help="at the first that changes what main does")
    add_run_flags(parser)
    parser.section("choosing what to read")
    parser.flag("-function", metavar="NAME", help="only the steps on this function, mangled or not")
    parser.flag("-loop", metavar="NAME", help="only the steps on the loop of this name or line")
    parser.flag("-pass", dest="pass_", metavar="NAME", help="only the steps of this pass")
    parser.switch("-verbose", "-v", help="fold nothing, and show each change to the code")


def run(options: Namespace) -> None:
    """A run that fails is told, or saved, before its error is reported."""
    view = {name: getattr(options, name) for name in ("function", "loop", "pass_", "verbose")}
    if options.output is not None and any(view.values()):
        raise flags.UsageError(
            "-o saves the whole run; leave out the flags that choose what to read"
        )
    write = None if options.output is None else file_writer(options.output)
    protect_sources(options, options.output or "-")
    recorder = Recorder()
    record = _record(options, recorder)
    if write is None:
        write_output(_fitted(Explanation(record).narrate(**view)) + "\n")
    else:
        write_output(write(record), options.output)
    if recorder.error is not None:
        raise recorder.error


def _fitted(narration: str) -> str:
    is_terminal = sys.stdout is not None and sys.stdout.isatty()
    return wrapped(narration, shutil.get_terminal_size().columns) if is_terminal else narration


def _record(options: Namespace, recorder: Recorder) -> Record:
    try:
        source = read_source(options)
    except TooLargeError as error:
        error.add_note("looppm.teach.load opens a saved record of any size, from Python")
        raise
    is_json = source.name.endswith((".json", ".jsonl")) or source.text.lstrip().startswith("{")
    is_record = is_json and Record.is_meant_by(source.text)
    is_json = is_record or (is_json and not bril.recognizes(source.text))
    if options.scenario is not None and (is_record or not is_json):
        raise flags.UsageError(f"{source.name} holds no scenarios; leave out -scenario")
    if is_record and options.passes is not None:
        raise flags.UsageError(f"{source.name} is a run that is over; leave out -passes")
    if is_json and (options.verify_analysis_invalidation or options.verify_behavior):
        raise flags.UsageError(
            f"{source.name} has no passes to verify; leave out the -verify flags"
        )
    if is_json and options.source is not None:
        raise flags.UsageError(f"{source.name} is not compiled code; leave out -source")
    if not (is_record and (options.output or "").lower().endswith(".json")):
        protect_input(options, options.output or "-")
    if is_record:
        return Record.from_json(source.text, source.name)
    return (_replay_scenario if is_json else _run_passes)(source, options, recorder)


def _run_passes(source: Source, options: Namespace, recorder: Recorder) -> Record:
    plugin = plugin_of(options)
    document = read_document(with_lines(source))
    usual = "default" if document.has_instructions else _PIPELINE_FOR_GRAPHS
    text = usual if options.passes is None else options.passes
    pipeline = looppm.parse_pipeline(text, passes=plugin.passes, analyses=plugin.analyses)
    suggest_mem2reg(options.file, [text], "start the pipeline with mem2reg")
    if options.output is not None:
        recorder.source = _source_text(source, document, options)
    with recorder:
        looppm.run(pipeline, document.module, listeners=[recorder, *_checks(options)])
    return recorder.record(PurePath(source.name).name, text)


def _source_text(source: Source, document: Document, options: Namespace) -> SourceText | None:
    if options.source is not None:
        return source_text(options.source, decode(read_file(options.source)))
    return source_text(source.name, source.text) if document.is_compiled else None


def _checks(options: Namespace) -> Iterator[Listener]:
    if options.verify_analysis_invalidation:
        yield looppm.observe.Checker()
    if runner := runner_of(options, is_run=options.verify_behavior):
        yield looppm.teach.VerifyBehavior(runner)


def _replay_scenario(source: Source, options: Namespace, recorder: Recorder) -> Record:
    from looppm.testing.scenario_file import watch

    number = 1 if options.scenario is None else options.scenario
    with recorder:
        watch(source.text, source.name, number, recorder, options.passes)
    return recorder.record(PurePath(source.name).name, options.passes)
