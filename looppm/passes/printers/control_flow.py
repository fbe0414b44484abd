"""print<loops>, print<domtree> and print<postdomtree>: show an analysis as opt does.

    Loop at depth 1 containing: %outer<header><exiting>,%inner,%next<latch>
        Loop at depth 2 containing: %inner<header><latch><exiting>

    [1] %entry {0,5} [0]
      [2] %then {1,2} [1]
      [2] %join {3,4} [1]

The braces hold the times at which a walk of the tree enters and leaves a block, so one block
dominates another exactly when its interval encloses the other's.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from looppm.analyses import (
    DominatorTree,
    DominatorTreeAnalysis,
    Loop,
    LoopAnalysis,
    PostDominatorTreeAnalysis,
    depth_first_search,
)
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import block_name
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Function

_Namer = Callable[[Any], str]


@function_pass("print<loops>", required=True, class_name="LoopPrinterPass")
def print_loops(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Print each loop with its blocks, marking the header, latches and exiting blocks."""
    forest = analyses.get_result(LoopAnalysis, function)
    name_of = block_namer(analyses.host, function)
    print(f"Loop info for function '{analyses.context.function_name(function)}':", file=sys.stderr)
    for root in forest.top_level:
        for loop in root.preorder():
            print(_loop_line(loop, name_of), file=sys.stderr)
    return PreservedAnalyses.all()


@function_pass("print<domtree>", required=True, class_name="DominatorTreePrinterPass")
def print_domtree(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Print the dominator tree, each block indented below its immediate dominator."""
    print(
        f"DominatorTree for function: {analyses.context.function_name(function)}", file=sys.stderr
    )
    domtree = analyses.get_result(DominatorTreeAnalysis, function)
    name_of = block_namer(analyses.host, function)
    _print_tree("Dominator", _tree_lines(domtree, name_of), [name_of(domtree.root)])
    return PreservedAnalyses.all()


@function_pass("print<postdomtree>", required=True, class_name="PostDominatorTreePrinterPass")
def print_postdomtree(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Print the post-dominator tree, each block indented below its immediate post-dominator."""
    name = analyses.context.function_name(function)
    print(f"PostDominatorTree for function: {name}", file=sys.stderr)
    tree = analyses.get_result(PostDominatorTreeAnalysis, function)
    name_of = block_namer(analyses.host, function)
    lines = _tree_lines(tree.reversed, lambda b: name_of(b) if b in tree else " <<exit node>>")
    _print_tree("PostDominator", lines, map(name_of, tree.roots))
    return PreservedAnalyses.all()


def _print_tree(kind: str, lines: Iterable[str], roots: Iterable[str]) -> None:
    print("=" * 29 + "-" * 32, f"Inorder {kind} Tree: ", *lines, sep="\n", file=sys.stderr)
    print("Roots:", *roots, "", file=sys.stderr)


def _loop_line(loop: Loop, name_of: _Namer) -> str:
    marked = {"header": {loop.header}, "latch": {*loop.latches}, "exiting": {*loop.exiting_blocks}}
    blocks = ",".join(
        name_of(block) + "".join(f"<{role}>" for role in marked if block in marked[role])
        for block in loop.blocks
    )
    return f"{'    ' * (loop.depth - 1)}Loop at depth {loop.depth} containing: {blocks}"


def _tree_lines(domtree: DominatorTree, name_of: _Namer) -> Iterator[str]:
    # LLVM lists children in the order in which a search of the CFG first meets them.
    met = depth_first_search(domtree.root, domtree.graph.successors.__getitem__).numbers
    walk = depth_first_search(
        domtree.root, lambda b: sorted(domtree.children(b), key=met.__getitem__)
    )
    finished_before = {block: count for count, block in enumerate(walk.postorder)}
    for entered_before, block in enumerate(walk.preorder):
        depth = domtree.tree.depth(block)
        # The clock ticks on every entry and exit, and only a block's ancestors are still open.
        entry = 2 * entered_before - (depth - 1)
        exit = 2 * finished_before[block] + depth
        yield f"{'  ' * depth}[{depth}] {name_of(block)} {{{entry},{exit}}} [{depth - 1}]"


def block_namer(host: Any, function: Any) -> _Namer:
    """What a printer calls each block of `function`, such as `%loop`."""
    if isinstance(function, Function):
        return function.dialect.local_names(function).__getitem__
    return lambda block: "%" + block_name(host, function, block).removeprefix("%")
