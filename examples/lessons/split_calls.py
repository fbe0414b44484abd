"""A pass whose edit is right, and whose claim may be wrong."""

import looppm
from looppm import AnalysisSet, PreservedAnalyses
from looppm.ir.edges import split_block


@looppm.function_pass("split-calls")
def split_calls(function, analyses, *, lie: bool = False):
    """Start a new block at each call. With `lie`, claim that the CFG is as it was."""
    for call in [each for each in function.instructions() if each.opcode == "call"]:
        split_block(call, "call")
    preserved = PreservedAnalyses.none()
    return preserved.preserve_set(AnalysisSet.CFG) if lie else preserved
