"""Extension points: the places in `default<O1>` to `<O3>` where a user's passes can stand.

They have LLVM's names and levels. An `Extension` travels with the passes that a caller lends to
pipeline text, so whatever takes `passes=` or a plugin takes extensions too.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from looppm.core.errors import PipelineError, did_you_mean
from looppm.core.level import Level


class Place(NamedTuple):
    """The level of the passes at an extension point, and what the IR is like there."""

    level: Level
    description: str


POINTS = {
    "pipeline-start": Place(Level.MODULE, "Before anything else."),
    "pipeline-early-simplification": Place(Level.MODULE, "In SSA form, before any inlining."),
    "cgscc-optimizer-late": Place(Level.CGSCC, "After inlining, before the cleanup."),
    "peephole": Place(Level.FUNCTION, "After each instcombine of the walk over the call graph."),
    "late-loop-optimizations": Place(
        Level.LOOP, "After indvars, while loops can still be deleted."
    ),
    "loop-optimizer-end": Place(Level.LOOP, "On the loops that deletion and unrolling have left."),
    "scalar-optimizer-late": Place(Level.FUNCTION, "Before a function's last cleanup in the walk."),
    "optimizer-early": Place(Level.MODULE, "Once all inlining is done."),
    "vectorizer-start": Place(Level.FUNCTION, "The last place where subscripts are plain."),
    "vectorizer-end": Place(Level.FUNCTION, "Just before unrolling."),
    "optimizer-last": Place(Level.MODULE, "After all optimizations."),
}


@dataclass(frozen=True)
class Extension:
    """Put `pipeline`, which is text, a pass or a manager, at a `point` of `default<O1>` to `<O3>`.

    List it under `passes=`, or give it a top-level name in a plugin. Several at one point run in
    the order in which they are given. `looppm passes 'default<O2>'` shows the points.
    """

    point: str
    pipeline: Any

    def __post_init__(self) -> None:
        if self.point not in POINTS:
            hint = did_you_mean(str(self.point), POINTS) or f"; use one of {', '.join(POINTS)}"
            raise PipelineError(f"no extension point is called '{self.point}'{hint}")
