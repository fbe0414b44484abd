"""The `looppm` command: arguments in, calls out.

Each subcommand is a module with `add_flags(parser)` and `run(options)`, whose docstring is its
help. Only the one that is asked for is imported. This module turns failures into exit statuses.
"""

import atexit
import gc
import importlib
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from looppm.cli.flags import Parser, UsageError
from looppm.cli.streams import flush_or_close, write_output
from looppm.core.errors import IgnoredSettingWarning, LooppmError, did_you_mean

__all__ = ["main"]

COMMANDS = {
    "opt": "run a pipeline of passes on LLVM IR, C, C++, a shader or a bare CFG",
    "explain": "tell what happens in a run, and why, in the terminal or as a web page",
    "refines": "look for an input on which one module does not do what another does",
    "compare": "run two pipelines side by side, and show where their decisions part",
    "explore": "try the orders of some passes, and rank them",
    "check": "test passes on many loops, and show a small one on which they are wrong",
    "passes": "list the passes and analyses, or describe one",
    "scenario": "replay scripted pass manager scenarios and print their traces",
}

_OBJECTS_PER_COLLECTION = 1_000_000

_DONE, _FAILED, _BAD_USAGE = 0, 1, 2
# What a shell reports for a program that SIGINT or SIGPIPE has ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with `argv`, by default that of the process, and return its exit status."""
    if argv is None:
        # The process is ours, and IR lives long. So look for garbage seldom, and not at the end.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)
    try:
        _dispatch(list(sys.argv[1:] if argv is None else argv))
    except UsageError as error:
        return _report(error, _BAD_USAGE)
    except BrokenPipeError:
        return _PIPE_CLOSED
    except MemoryError as error:
        error.args = ("out of memory; allow the process more, or give it a smaller input",)
        return _report(error, _FAILED)
    except Exception as error:
        return _report_failure(error)
    except KeyboardInterrupt as interruption:
        return _report(interruption, _INTERRUPTED)
    finally:
        flush_or_close(sys.stdout)
        flush_or_close(sys.stderr)
    return _DONE


def _dispatch(words: list[str]) -> None:
    match words:
        case ["-h" | "-help" | "--help" | "help"]:
            write_output(_overview() + "\n")
        case ["-version" | "--version"]:
            from importlib.metadata import version

            write_output(f"looppm {version('looppm')}\n")
        case ["help", name] if name in COMMANDS:
            _run_command(name, ["-help"])
        case [name, *arguments] if name in COMMANDS:
            _run_command(name, arguments)
        case [name, *_]:
            hint = did_you_mean(name, [*COMMANDS, "--help", "--version"])
            raise UsageError(f"unknown command '{name}'{hint}\n\n{_overview()}")
        case []:
            raise UsageError(f"a command is needed\n\n{_overview()}")


def parser_of(name: str) -> Parser:
    """The flags of one of the `COMMANDS`."""
    command = importlib.import_module(f"looppm.cli.{name}")
    parser = Parser(f"looppm {name}", command.__doc__)
    command.add_flags(parser)
    parser.set_defaults(run=command.run)
    return parser


def _run_command(name: str, arguments: list[str]) -> None:
    parser = parser_of(name)
    options = parser.read(arguments)
    if options.help:
        write_output(parser.format_help())
    else:
        with _plain_warnings():
            options.run(options)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Show each of our own warnings once, in one line, without Python's file and line number."""
    show_as_usual = warnings.showwarning

    def show(message: Warning | str, *details: Any, **more: Any) -> None:
        if not isinstance(message, IgnoredSettingWarning):
            show_as_usual(message, *details, **more)
        elif sys.stderr is not None:
            sys.stderr.write(f"looppm: warning: {message}\n")

    with warnings.catch_warnings(action="default", category=IgnoredSettingWarning):
        warnings.showwarning = show
        yield


def _overview() -> str:
    commands = "".join(f"  {name:<10}{summary}\n" for name, summary in COMMANDS.items())
    return (
        "usage: looppm COMMAND [FLAG ...] [FILE]\n\n"
        "LLVM's new pass manager, in Python.\n\n"
        f"commands:\n{commands}\n"
        "`looppm COMMAND --help` lists a command's flags; `looppm --version` gives the version."
    )


def _report_failure(error: Exception) -> int:
    from looppm.checks.tracebacks import users_traceback

    if text := users_traceback(error):
        with suppress(OSError):
            sys.stderr.write(text)
        return _FAILED
    if isinstance(error, LooppmError | OSError):
        return _report(error, _FAILED)
    raise error


def _report(error: BaseException, status: int) -> int:
    lines = [
        "interrupted" if isinstance(error, KeyboardInterrupt) else f"error: {error}",
        *(f"note: {note}" for note in getattr(error, "__notes__", ())),
    ]
    # If standard error is what failed, the status is all that is left to say it with.
    with suppress(OSError):
        sys.stderr.write("".join(f"looppm: {line}\n" for line in lines))
    return status
