"""Replay scripted pass manager scenarios, and print the trace of each as one line of JSON."""

import json
from argparse import Namespace

from looppm.cli import flags
from looppm.cli.streams import input_name, read_input, write_output
from looppm.testing.scenario_file import replay


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    parser.file("the scenarios")


def run(options: Namespace) -> None:
    """Print each line as soon as it is known, so that a bad scenario costs only the later ones."""
    text = read_input(options.file).decode("utf-8-sig", "surrogateescape")
    for item in replay(text, input_name(options.file)):
        write_output(json.dumps(item) + "\n")
