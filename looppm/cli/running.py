"""The flags that say how a program's `main` is run, and what follows if its behavior changes."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable

import looppm
from looppm.cli import flags
from looppm.cli.streams import read_input
from looppm.core.errors import VerificationError


def add_run_flags(parser: flags.Parser) -> None:
    """Declare what `runner_of` finds in its options."""
    parser.time_limit()
    parser.several("-run-args", "WORDS", flags.shell_words, "the arguments of main")
    parser.flag("-run-stdin", metavar="FILE", help="what main reads from standard input")
    help = "more C, C++ or LLVM IR of the program, which no pass sees; may be repeated"
    parser.flag("-run-link", metavar="FILE", action="append", default=[], help=help)
    help = "let LLVM optimize before each run, which exposes a wrong flag such as nsw"
    parser.switch("-run-optimized", help=help)


def runner_of(options: Namespace, *, is_run: bool) -> looppm.checks.Runner | None:
    """The runner that the flags describe, or None if the program is not to be run."""
    has_stdin = options.run_stdin is not None
    if not is_run:
        if options.run_args or has_stdin or options.run_link or options.run_optimized:
            raise flags.UsageError("the -run flags say how main is run; add -verify-behavior")
        return None
    if options.run_stdin == options.file == "-":
        raise flags.UsageError("standard input already holds the program; give -run-stdin a file")
    return looppm.checks.Runner(
        arguments=tuple(options.run_args),
        stdin=read_input(options.run_stdin) if has_stdin else b"",
        link=tuple(looppm.llvm.read(path, clang_flags=options.cflags) for path in options.run_link),
        optimize=options.run_optimized,
        time_limit=options.time_limit,
    )


def require_same_behavior(outcomes: Iterable[looppm.teach.Outcome]) -> None:
    """Fail if a pipeline changed what the program does."""
    if wrong := [each.pipeline for each in outcomes if each.changes_behavior]:
        others = f" and {len(wrong) - 1} more" if len(wrong) > 1 else ""
        raise VerificationError(f"the program's behavior changed after pipeline {wrong[0]}{others}")
