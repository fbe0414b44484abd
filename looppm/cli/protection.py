"""Keeping a command's output off the files that it reads.

Files are compared by identity, so a link, another spelling of the path, or a redirection by the
shell makes no difference. Only output that can stand in for the input may replace it.
"""

import os
import stat
import sys
from argparse import Namespace
from typing import TextIO

from looppm.cli.streams import input_name
from looppm.core.errors import LooppmError
from looppm.formats.table import is_named_as_source


def protect_sources(options: Namespace, output: str = "-") -> None:
    """Refuse an `output` that is a plugin, a file that main needs, or one that may be included."""
    for plugin in options.load_pass_plugin:
        if _is_same(_status(plugin, None), _status(output, sys.stdout)):
            raise _refusal(output, f"the plugin {plugin}")
    for path in filter(None, (*options.run_link, options.run_stdin)):
        if _is_same(_status(path, sys.stdin), _status(output, sys.stdout)):
            raise _refusal(output, f"{input_name(path)}, which main needs,")
    real_name = os.path.realpath(output)
    if output != "-" and is_named_as_source(real_name) and os.path.isfile(real_name):
        raise _refusal(output, f"the source file {os.path.basename(real_name)}")


def protect_input(options: Namespace, output: str = "-") -> None:
    """Refuse an `output` that is the input."""
    if _is_same(_status(options.file, sys.stdin), _status(output, sys.stdout)):
        raise _refusal(output, f"the input {input_name(options.file)}")


def _refusal(output: str, victim: str) -> LooppmError:
    name = "<stdout>" if output == "-" else output
    return LooppmError(
        f"{name}: this would overwrite {victim} with text of another kind; "
        "send the output to another file"
    )


def _status(path: str, standard: TextIO | None) -> os.stat_result | None:
    try:
        return os.stat(standard.fileno() if path == "-" and standard else path)
    except (OSError, ValueError):
        return None  # There is no such file, or the stream is not a file.


def _is_same(first: os.stat_result | None, second: os.stat_result | None) -> bool:
    """A terminal, say, is both read and written without harm."""
    if first is None or second is None:
        return False
    return stat.S_ISREG(first.st_mode) and os.path.samestat(first, second)
