"""Fallbacks: restructuring a band whose dependences are known only at run time.

    for (j = 0; j < m; j++)              if (m <= 100 && a and b do not overlap)
      for (i = 0; i < n; i++)     ->       the band, to be restructured
        a[i][j] = b[i][j];               else
                                           a copy of the band, which stays as it is

The tests are those that dependence analysis has assumed. The copy is marked, so that neither
interchange nor tiling makes the same tests on the path where they have just failed.
"""

from dataclasses import replace

from looppm.analyses import CountedLoop, Loop
from looppm.analyses.dependence import Assumptions
from looppm.analyses.loop_facts import disable, size_of
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.ir import Builder
from looppm.loops import Expander, obstacle_to_copying, version_loop
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.nest.splicing import LARGEST
from looppm.transforms import RunTimeTests


def may_have_fallback(loop: Loop) -> bool:
    """Whether a second copy of `loop` is possible, and its size acceptable."""
    function = loop.function
    is_affordable = size_of(loop) <= LARGEST and not function.dialect.size_level(function)
    can_test = function.dialect.layout.has_integers_of(RunTimeTests.WIDEST)
    return is_affordable and can_test and obstacle_to_copying(loop) is None


def tests_for(assumptions: Assumptions, evolution: ScalarEvolution) -> RunTimeTests | None:
    """The tests that justify `assumptions`, unless they cannot be made or could hardly pass."""
    tests = RunTimeTests(evolution)
    tests.require_all(assumptions)
    if tests.is_futile or tests.obstacle(_expander(assumptions.loop, evolution)):
        return None
    return tests


def add_fallback(
    level: CountedLoop, tests: RunTimeTests, standard: StandardAnalyses, updater: LoopUpdater
) -> CountedLoop:
    """Run a copy of a loop instead if `tests` fail, and describe the loop as it then is."""
    loop = level.loop
    builder = Builder(loop.preheader.terminator)
    passes = tests.emit(_expander(loop, standard.scalar_evolution), builder, "may.reorder")
    fails = builder.binary("xor", passes, 1, "keeps.order")
    for each in version_loop(loop, fails, standard, updater, suffix=".fallback").loop.preorder():
        disable(each, "interchange")
        disable(each, "tile")
    return replace(level, exit=loop.exit_blocks[0])


def _expander(loop: Loop, evolution: ScalarEvolution) -> Expander:
    return Expander(evolution, loop.preheader.terminator, evolution.backedge_count(loop).tested)
