"""loop-tile: walk through a nest in tiles that are small enough to stay in the cache.

    for (i = 0; i < n; i++)              for (ii = 0; ii < n; ii += 32)
      for (j = 0; j < m; j++)     ->       for (jj = 0; jj < m; jj += 32)
        b[j][i] = a[i][j];                   for (i = ii; i < min(ii + 32, n); i++)
                                               for (j = jj; j < min(jj + 32, m); j++)
                                                 b[j][i] = a[i][j];

Legality: the loops must be *fully permutable*, which means that no dependence points backward in
any of them. See Wolf and Lam, "A Data Locality Optimizing Algorithm" (1991).
"""

from functools import partial

from looppm.analyses import LoopNest
from looppm.analyses.dependence import Dependence, Direction
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_nest_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined
from looppm.ir.dialect import SsaCore
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.nest.bands import Band
from looppm.passes.nest.rebuilding import Sweep, TileSize
from looppm.passes.nest.restructuring import Plan, restructure


@loop_nest_pass("loop-tile", needs=[SsaCore], class_name="LoopTilePass")
def loop_tile(
    nest: LoopNest,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    size: TileSize = 32,
) -> PreservedAnalyses:
    """Cut perfectly nested loops into tiles of `size` iterations on each side.

    Their ranges must not depend on one another. A loop that fits in one tile is not cut. Where
    arrays may overlap, or subscripts leave their rows, a test at run time falls back on a copy.
    """
    planner = partial(_plan, size, standard.scalar_evolution)
    return restructure(nest, "tile", planner, analyses.remarks, standard, updater)


def obstacle_to_tiling(level: int, dependences: list[Dependence]) -> Dependence | None:
    """A dependence that could lead back into an earlier tile of this level."""
    return next((each for each in dependences if Direction.GREATER in each.directions[level]), None)


def _plan(size: int, evolution: ScalarEvolution, band: Band, dependences: list[Dependence]) -> Plan:
    for level in range(1, len(band.levels)):
        if obstacle := obstacle_to_tiling(level, dependences):
            if level == 1:
                raise Declined(f"{obstacle} would be reversed")
            band = band.prefix(level)
            break
    long = [each for each in band.levels if evolution.algebra.bounds(each.trips).high > size]
    if all(each is band.levels[0] for each in long):
        raise Declined("its inner loops fit in one tile, so the order would stay the same")
    sweeps = [Sweep(each, size) for each in long] + [Sweep(each) for each in band.levels]
    names = ", ".join(each.loop.name for each in long)
    return Plan(band, sweeps, f"cut {names} into tiles of {size}", is_final=True)
