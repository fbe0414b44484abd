"""loop-strip-mine: make two loops of one, the outer over strips and the inner within a strip.

    for (i = 0; i < n; i++)     ->     for (ii = 0; ii < n; ii += 32)
      body(i);                           for (i = ii; i < min(ii + 32, n); i++)
                                           body(i);

The iterations keep their order, so no dependence can be in the way. The loop becomes the outer one.
The inner one is a new child, which the pipeline visits before it comes back to the loop.
"""

from looppm.analyses import Loop
from looppm.analyses.loop_facts import disable, is_convergent, is_disabled
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined
from looppm.ir.dialect import SsaCore
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.nest.bands import Band, as_level
from looppm.passes.nest.ranges import obstacle_to_ranges
from looppm.passes.nest.rebuilding import Sweep, TileSize, rebuild


@loop_pass("loop-strip-mine", needs=[SsaCore], class_name="LoopStripMinePass")
def loop_strip_mine(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    size: TileSize = 32,
) -> PreservedAnalyses:
    """Run a counted loop in strips of `size` iterations, each by a new inner loop."""
    try:
        band = _as_band(loop, size, standard)
    except Declined as declined:
        analyses.remarks.declined(loop, because=declined.reason)
        return PreservedAnalyses.all()
    analyses.remarks.applied(loop, f"cut into strips of {size}", kind="cut into strips")
    (level,) = band.levels
    for each in rebuild(band, [Sweep(level, size), Sweep(level)], standard, updater):
        disable(each, "strip_mine")
    return PreservedAnalyses.loop_standard()


def _as_band(loop: Loop, size: int, standard: StandardAnalyses) -> Band:
    if is_disabled(loop, "strip_mine"):
        raise Declined("it has been cut into strips already, or a hint forbids it")
    level, evolution = as_level(loop, standard), standard.scalar_evolution
    if is_convergent(loop):
        raise Declined(
            "it has a convergent operation, which may be tied to the iterations of this loop"
        )
    if evolution.algebra.bounds(level.trips).high <= size:
        raise Declined("it fits in one strip")
    Declined.raise_if(obstacle_to_ranges(Band([level]), evolution))
    return Band([level])
