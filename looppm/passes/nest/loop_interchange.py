"""loop-interchange: put innermost the loop that walks through memory in the smallest steps.

    for (j = 0; j < m; j++)              for (i = 0; i < n; i++)
      for (i = 0; i < n; i++)     ->       for (j = 0; j < m; j++)
        a[i][j] += 1;                        a[i][j] += 1;

Profit: a loop's cost is the number of cache lines that one of its iterations moves on to. Legality:
no dependence may point backward in the new order. The loops of a band are sorted by cost, by
swapping neighbors where that is legal. See Carr, McKinley and Tseng, "Compiler Optimizations for
Improving Data Locality" (1994).
"""

from functools import partial

from looppm.analyses import Loop, LoopNest
from looppm.analyses.dependence import Access, Dependence, Dependences
from looppm.analyses.loop_facts import hints_of
from looppm.analyses.scalar_evolution import Expression, Extension, Iteration
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_nest_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Declined
from looppm.ir.dialect import SsaCore
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.nest.bands import Band, is_reversed
from looppm.passes.nest.rebuilding import Sweep
from looppm.passes.nest.restructuring import Plan, restructure

_CACHE_LINE = 64


@loop_nest_pass("loop-interchange", needs=[SsaCore], class_name="LoopInterchangePass")
def loop_interchange(
    nest: LoopNest, analyses: AnalysisManager, standard: StandardAnalyses, updater: LoopUpdater
) -> PreservedAnalyses:
    """Reorder perfectly nested loops so that the innermost one walks along memory.

    Their ranges must not depend on one another. Integer sums may run through the nest. Where
    arrays may overlap, or subscripts leave their rows, a test at run time falls back on a copy.
    """
    planner = partial(_plan, Dependences(standard.scalar_evolution, standard.aliasing))
    return restructure(nest, "interchange", planner, analyses.remarks, standard, updater)


def obstacle_to_order(order: list[int], dependences: list[Dependence]) -> Dependence | None:
    """A dependence that forbids nesting a band's levels in this order."""
    return next((each for each in dependences if is_reversed(each, order)), None)


def _plan(analysis: Dependences, band: Band, dependences: list[Dependence]) -> Plan:
    if any("parallel_accesses" in hints_of(level.loop) for level in band.levels[1:]):
        raise Declined(
            "an inner loop is declared parallel, which may not be true of it further out"
        )
    accesses = analysis.accesses(band.outermost)
    costs = [_cost(level.loop, accesses) for level in band.levels]
    order, obstacle = list(range(len(costs))), None
    for _ in costs:
        for place in reversed(range(len(order) - 1)):
            outer, inner = order[place : place + 2]
            if costs[inner] > costs[outer]:
                swapped = [*order[:place], inner, outer, *order[place + 2 :]]
                obstacle = obstacle_to_order(swapped, dependences)
                order = order if obstacle else swapped
    if order == sorted(order):
        raise Declined(f"{obstacle} would be reversed" if obstacle else _already_best(band))
    levels = [band.levels[each] for each in order]
    names = ", ".join(level.loop.name for level in levels)
    return Plan(band, [Sweep(level) for level in levels], f"interchanged; the order is now {names}")


def _already_best(band: Band) -> str:
    innermost = band.levels[-1].loop
    rest = f", given that what is inside loop {innermost.name} cannot take part"
    return "no order suits the cache better" + (rest if innermost.children else "")


def _cost(loop: Loop, accesses: list[Access]) -> int:
    """How many bytes of new cache lines an iteration of `loop` reaches."""
    addresses = {(each.base, each.bytes.first) for each in accesses if each.bytes}
    return sum(min(abs(_stride(offset, Iteration(loop))), _CACHE_LINE) for _, offset in addresses)


def _stride(offset: Expression, iteration: Iteration) -> int:
    """An estimate: no index wraps around, and a stride that is not a constant is a long one."""
    stride = 0
    for product, coefficient in offset.terms.items():
        match product:
            case [Extension(bits)]:
                stride += coefficient * _stride(bits, iteration)
            case [atom] if atom == iteration:
                stride += coefficient
            case _ if any(iteration in Expression.of_atom(atom).atoms for atom in product):
                return _CACHE_LINE
    return stride
