"""Having opt tell all about a run. No single set of flags does, so the pipeline runs three times.

1. With the remarks of what passes did. This also shows where the log will have gaps.
2. With the remarks of what they missed, since a remark's text does not say which kind it is; and
   with the dumps that fill the gaps. They go to files, which opt writes far faster than its log.
3. With the IR after each change. Remarks are off, because asking for them makes passes compute
   analyses that they would otherwise do without.

The same passes run each time, so the nth execution of one run is the nth of the others.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from looppm.core.level import Level
from looppm.files import decode
from looppm.llvm.opt.listing import header_in
from looppm.llvm.opt.log import Execution, UnclearLogError, read_log
from looppm.llvm.opt.names import name_of_class
from looppm.llvm.opt.program import Opt

UNNAMED_LOOP = "<unnamed loop>"

_OLDEST_VERSION = 19
"""Earlier ones cannot write dumps to files, or do not say which function a loop is in."""
_LARGEST_MODULE = 2_000_000
_LARGEST_MODULE_PRINTED_WHOLE = 200_000
"""In characters. To find what a pass changed, opt prints the IR before and after it."""

_TRACE = ("-debug-pass-manager=verbose", "-print-changed")
_TRACE_WITHOUT_IR = (*_TRACE, "-filter-passes=none")


def watch(opt: Opt, text: str, pipeline: str) -> Execution:
    """The run of `pipeline` on the module `text`."""
    if opt.version < _OLDEST_VERSION:
        raise UnclearLogError(f"only the logs of LLVM {_OLDEST_VERSION} and later tell enough")
    # A loop pass edits blocks outside its loop too, and early versions can only print them all.
    scope, largest = "-print-loop-func-scope", _LARGEST_MODULE
    if not opt.has_flag(scope):
        scope, largest = "-print-module-scope", _LARGEST_MODULE_PRINTED_WHOLE
    if len(text) > largest:
        raise UnclearLogError(
            f"the module has {len(text):,} characters, and the limit is {largest:,} "
            "(llvm-extract takes out some functions)"
        )
    places = [flag for flag in ["-print-inst-debug-locs"] if opt.has_flag(flag)]
    applied = read_log(opt.report(text, pipeline, *_TRACE_WITHOUT_IR, "-pass-remarks=."))
    with tempfile.TemporaryDirectory(prefix="looppm-") as folder:
        flags = ["-pass-remarks-missed=.", "-pass-remarks-analysis=^loop-", *places]
        flags += [f"-ir-dump-directory={folder}", *_dump_flags(applied)]
        result, log = opt.transform(text, pipeline, "-disable-verify", *_TRACE_WITHOUT_IR, *flags)
        missed = read_log(log)
        del missed.contents[-1:]  # It is the pass that writes the result.
        run = read_log(opt.report(text, pipeline, *_TRACE, scope, *places))
        run.after = result
        _add_remarks(run, applied, missed)
        _add_dumps(run, Path(folder))
    _add_headers(run)
    return run


def _passes(run: Execution) -> Iterator[Execution]:
    return (each for each in run.walk() if not (each.is_container or each.is_skipped))


def _unsure_starts(run: Execution) -> Iterator[Execution]:
    """The executions for which the log does not tell what they were given."""
    is_after_component = False
    workers = (each for each in run.walk() if each.may_edit)
    inside_workers = {inner for each in workers for inner in each.walk()}
    for execution in _passes(run):
        # A pass on a component may edit callers and make functions, which its dump leaves out.
        if is_after_component or execution in inside_workers or execution.unit.name == UNNAMED_LOOP:
            yield execution
        is_after_component = execution.unit.level is Level.CGSCC


def _dump_flags(run: Execution) -> Iterator[str]:
    cut_short = (each for each in _passes(run) if each.is_cut_short)
    for moment, executions in (("before", _unsure_starts(run)), ("after", cut_short)):
        classes = dict.fromkeys((each.class_name, each.unit.level) for each in executions)
        yield from (f"-print-{moment}={name_of_class(*each)}" for each in classes)


def _add_remarks(run: Execution, applied: Execution, missed: Execution) -> None:
    steps = [[(e.class_name, e.unit) for e in each.walk()] for each in (run, applied, missed)]
    if not steps[0] == steps[1] == steps[2]:
        raise UnclearLogError("it runs other passes when it is asked for remarks")
    for execution, first, second in zip(run.walk(), applied.walk(), missed.walk(), strict=True):
        # Some reasons for a miss are printed whatever the flags say.
        execution.missed, unasked = second.messages, set(second.messages)
        execution.messages = [each for each in first.messages if each not in unasked]


def _add_dumps(run: Execution, folder: Path) -> None:
    """A file is named like `12-...-LICMPass-before.ll`, where the number counts the passes."""
    files: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in sorted(folder.iterdir(), key=lambda path: -int(path.name.partition("-")[0])):
        *_, class_name, moment = path.stem.split("-")
        files[class_name, moment].append(path)
    unsure = set(_unsure_starts(run))
    for execution in _passes(run):
        if waiting := files[execution.class_name, "before"]:
            path = waiting.pop()
            execution.before = decode(path.read_bytes()) if execution in unsure else None
        if execution.is_cut_short:
            if not (waiting := files[execution.class_name, "invalidated"]):
                raise UnclearLogError(f"it does not show what {execution.class_name} did")
            execution.after = decode(waiting.pop().read_bytes())


def _add_headers(run: Execution) -> None:
    """Only the next visit tells an unnamed loop from a copy of it: the loop itself comes first."""
    for execution, following in pairwise(_passes(run)):
        is_unnamed = execution.unit.name == UNNAMED_LOOP and execution.unit == following.unit
        if is_unnamed and execution.is_cut_short and not execution.is_deleting:
            old, new = (header_in(each.before or "") or "" for each in (execution, following))
            execution.headers = old, new
