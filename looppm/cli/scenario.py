"""Replay scripted pass manager scenarios, and print the trace of each as one line of JSON."""

import json
from argparse import Namespace

from looppm.cli import flags
from looppm.cli.streams import input_name, read_input, write_output
from looppm.core.errors import InputError
from looppm.files import decode
from looppm.formats.table import description_of
from looppm.teach.recording.record import Record
from looppm.testing.scenario_file import replay


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    parser.file("the scenarios")


def run(options: Namespace) -> None:
    """Print each line as soon as it is known, so that a bad scenario costs only the later ones."""
    text, name = decode(read_input(options.file)), input_name(options.file)
    if kind := _other_kind(text):
        raise InputError(f"{name}: this looks like {kind}, not scenarios; try `looppm explain`")
    for item in replay(text, name):
        write_output(json.dumps(item) + "\n")


def _other_kind(text: str) -> str | None:
    if Record.is_meant_by(text):
        return "a saved record"
    return None if text.lstrip().startswith(("{", "[")) else description_of(text)
