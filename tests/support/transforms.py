"""Every transform that looppm ships, as a pipeline in which it has something to do."""

from pathlib import Path

from looppm.pipeline.plugins import load_plugins
from looppm.pipeline.registry import Registry

_OPTIONS = {
    "loop-tile": "<size=2>",
    "loop-strip-mine": "<size=3>",
    "loop-parallelize": "<min-trips=2>",
}

BUILT_IN = [
    *(
        name + _OPTIONS.get(name, "")
        for name in Registry().passes
        if not name.startswith(("no-op-", "print<", "verify", "llvm"))
    ),
    "simple-loop-unswitch<nontrivial>",
    "default<O2>",
    "default<O3>",
]
IDLE = ("always-inline", "globaldce", "inferattrs", "lower-constant-intrinsics", "lower-expect")
"""The generated loops have nothing that these apply to."""
EXAMPLE_FILES = sorted((Path(__file__).parents[2] / "examples" / "passes").glob("*.py"))
EXAMPLES = [each.name for each in load_plugins(EXAMPLE_FILES).passes]
