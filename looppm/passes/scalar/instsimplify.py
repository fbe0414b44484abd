"""instsimplify: replace instructions with values that exist already.

    %wide = zext i1 %flag to i32
    %test = icmp ne i32 %wide, 0        ->      br %flag, %then, %else
    br %test, %then, %else

All the knowledge is in `looppm.fold`. Since the pass makes no instruction, the function can only
shrink, and it is safe to run at any point of a pipeline.
"""

from looppm.analyses import DominatorTreeAnalysis, reverse_postorder
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import Function
from looppm.ir.dialect import SsaCore
from looppm.transforms import simplify_blocks


@function_pass("instsimplify", needs=[SsaCore], class_name="InstSimplifyPass")
def instsimplify(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Fold instructions to constants or to existing values, and remove the unused ones.

    It makes no new instruction, and leaves branches and unreachable blocks alone.
    """
    domtree = analyses.get_result(DominatorTreeAnalysis, function)
    blocks = reverse_postorder(analyses.host, function)
    if not simplify_blocks(blocks, domtree=domtree, remarks=analyses.remarks):
        return PreservedAnalyses.all()
    return PreservedAnalyses.none().preserve_set(AnalysisSet.CFG)
