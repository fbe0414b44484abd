"""List the passes and analyses that pipelines can name, or describe one of them.

looppm passes
looppm passes licm
looppm passes -load-pass-plugin=my.py
"""

from argparse import Namespace

from looppm.cli import flags
from looppm.cli.streams import write_output
from looppm.pipeline import catalog
from looppm.pipeline.plugins import load_plugins
from looppm.pipeline.registry import Registry


def add_flags(parser: flags.Parser) -> None:
    """Declare what `run` finds in its options."""
    parser.usage = "%(prog)s [FLAG ...] [NAME]"
    parser.add_argument("name", metavar="NAME", nargs="?", help="a pass or analysis to describe")
    parser.plugins()


def run(options: Namespace) -> None:
    """Print the list, or the description."""
    plugin = load_plugins(options.load_pass_plugin)
    registry = Registry(plugin.passes, plugin.analyses)
    registry.add_installed()
    name = options.name
    write_output(catalog.description(registry, name) if name else catalog.overview(registry))
