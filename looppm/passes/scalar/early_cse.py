"""early-cse, common subexpression elimination: reuse what a dominating instruction has computed.

    %sum = add %a, %b                       %sum = add %a, %b
    store %sum, %p                          store %sum, %p
    %again = add %b, %a             ->      %square = mul %sum, %sum
    %loaded = load %p
    %square = mul %again, %loaded

It is one cheap walk down the dominator tree, which `redundancy` describes.
"""

from looppm.analyses import DominatorTreeAnalysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import Function
from looppm.ir.dialect import SsaCore
from looppm.passes.scalar.redundancy import RedundancyWalk


@function_pass("early-cse", needs=[SsaCore], class_name="EarlyCSEPass")
def early_cse(
    function: Function, analyses: AnalysisManager, *, memssa: bool = False
) -> PreservedAnalyses:
    """Reuse values that were computed, loaded or stored earlier, and drop useless stores.

    It leaves volatile, atomic and convergent operations alone, and reuses no load past a write or
    a join. The option `memssa` changes nothing.
    """
    version = function.version
    domtree = analyses.get_result(DominatorTreeAnalysis, function)
    RedundancyWalk(function, domtree, analyses.remarks).run()
    if function.version == version:
        return PreservedAnalyses.all()
    return PreservedAnalyses.none().preserve_set(AnalysisSet.CFG)
