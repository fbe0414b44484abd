"""loop-simplify: give every loop the shape that loop passes rely on.

    a   b                  a   b
     \\ /                    \\ /
    header <-+-+        header.preheader      a place to hoist code to
     / \\     | |             |
    x   y ---+ |           header <------+
    |\\_________|            / \\          |
    |    other             x   y         |
    |   /                  |\\ /          |
    exit                   | header.backedge  one back edge, so a header's phi has two entries
                           |
                       exit.loopexit  other   a place to sink code to
                                 \\    /
                                  exit

An edge that the host cannot move, such as one out of an indirect branch, is left as it is. Passes
must therefore still test for the parts of the form that they need.
"""

from typing import Any

from looppm.analyses import DominatorTreeAnalysis, Loop, LoopAnalysis
from looppm.analyses.loop_facts import is_convergent
from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import EdgeSplitting, missing_methods
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Block, cleanup
from looppm.loops.splitting import name_stem, split_predecessors
from looppm.loops.standard import AnyStandard, StandardAnalyses, standard_preserved

# Beyond this many back edges LLVM merges them without looking for a nest among them.
_MOST_LATCHES_TO_SEPARATE = 7
_MANY_PREDECESSORS = 32


@function_pass("loop-simplify", needs=[EdgeSplitting], class_name="LoopSimplifyPass")
def loop_simplify(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Give each loop a preheader, a single back edge, and exits that only it enters."""
    forest = analyses.get_result(LoopAnalysis, function)
    standard = StandardAnalyses(forest, analyses.get_result(DominatorTreeAnalysis, function))
    is_changed = False
    for root in forest.top_level:
        pending = [root]
        for loop in pending:
            pending += loop.children
        while pending:
            loop = pending.pop()
            is_changed |= _insert_preheader(loop, standard) | _dedicate_exits(loop, standard)
            if separated := _separate_outer_loop(loop, standard):
                pending += separated
                is_changed = True
            else:
                is_changed |= _merge_back_edges(loop, standard)
    if not is_changed:
        return PreservedAnalyses.all()
    return standard_preserved()


def simplify_loop(loop: Loop, standard: StandardAnalyses) -> None:
    """Restore the form of one loop, whose children have it already."""
    _insert_preheader(loop, standard)
    _dedicate_exits(loop, standard)
    _merge_back_edges(loop, standard)


def insert_preheader(loop: AnyLoop, standard: AnyStandard) -> bool:
    """Give `loop` a preheader if it has none and the host can make one. Say whether it did."""
    if missing_methods(standard.host, EdgeSplitting):
        return False
    return _insert_preheader(loop, standard)


def _insert_preheader(loop: Loop, standard: StandardAnalyses) -> bool:
    if loop.header == standard.domtree.root:
        if not hasattr(standard.host, "set_entry"):
            return False
        split_predecessors(
            standard, [], loop.header, f"{name_stem(standard, loop.header)}.preheader"
        )
        _insert_preheader(loop, standard)  # Unreachable blocks may branch to the header too.
        return True
    return loop.preheader is None and _split(
        standard, loop.entering_blocks, loop.header, "preheader"
    )


def _dedicate_exits(loop: Loop, standard: StandardAnalyses) -> bool:
    # An exit that only an inner loop enters is dedicated to this loop as well, so the loop's own
    # blocks are enough. Looking at all of them would take quadratic time on a deep nest.
    forest, blocks = standard.loops, loop.blocks
    targets = {target: None for own in loop.own_blocks for target in forest.successors(own)}
    is_changed = False
    for exit in targets:
        if exit not in blocks and not loop.is_dedicated_exit(exit):
            exiting = _sources_inside(loop, exit)
            if _split(standard, exiting, exit, "loopexit"):
                is_changed = True
            elif all(forest.can_redirect_edge(source, exit) for source in exiting):
                # Breaks from different constructs may not meet before the end of the loop.
                for source in exiting:
                    is_changed |= _split(standard, [source], exit, "loopexit")
    return is_changed


def _sources_inside(loop: Loop, exit: Any) -> list[Any]:
    sources = loop.forest.predecessors(exit)
    # An exit that many loops share has far more predecessors than one loop has blocks.
    blocks = set(loop.blocks) if len(sources) > _MANY_PREDECESSORS else loop.blocks
    return list(filter(blocks.__contains__, sources))


def _merge_back_edges(loop: Loop, standard: StandardAnalyses) -> bool:
    latches = loop.latches
    return len(latches) > 1 and _split(standard, latches, loop.header, "backedge")


def _separate_outer_loop(loop: Loop, standard: StandardAnalyses) -> list[Loop]:
    """Split a loop that is really two with one header, and return both, outer first.

    If some back edges leave a variable as it was, they form an inner loop in which it is invariant.
    """
    host, function, header = standard.host, standard.function, loop.header
    if not isinstance(header, Block) or loop.preheader is None:
        return []
    if not 1 < len(loop.latches) <= _MOST_LATCHES_TO_SEPARATE:
        return []
    sources = _edges_of_outer_loop(loop)
    if not sources or not _can_redirect(standard, sources, header):
        return []
    host.insert_block(function, f"{name_stem(standard, header)}.outer", sources, header)
    standard.loops.update(standard.domtree, standard.domtree.update(sources))
    cleanup.fold_trivial_phis(loop.header)
    return [each for each in (loop.parent, loop) if each is not None]


def _edges_of_outer_loop(loop: Loop) -> list[Block]:
    """If a header phi is unchanged along some back edges, the sources of the other edges."""
    if is_convergent(loop):
        return []
    for phi in loop.header.phis:
        changing = [source for value, source in phi.incoming if value is not phi]
        if 1 < len(changing) < len(phi.blocks):
            return changing
    return []


def _split(standard: StandardAnalyses, sources: list[Any], target: Any, suffix: str) -> bool:
    if not _can_redirect(standard, sources, target):
        return False
    split_predecessors(standard, sources, target, f"{name_stem(standard, target)}.{suffix}")
    return True


def _can_redirect(standard: StandardAnalyses, sources: list[Any], target: Any) -> bool:
    if hasattr(standard.host, "can_reroute"):
        return bool(standard.host.can_reroute(standard.function, sources, target))
    return all(standard.loops.can_redirect_edge(source, target) for source in sources)
