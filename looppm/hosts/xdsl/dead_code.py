"""dce for operations with regions: it works inside them, and removes whole loops.

The general pass cannot, since to it a region is either part of one instruction or part of a CFG
that must stay. Here every operation is a candidate, and removing one makes candidates again of
those that it read.
"""

from xdsl.ir import Operation

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.hosts.xdsl import flow, operations


@function_pass("dce", class_name="DCEPass")
def dce_in_regions(function: Operation, analyses: AnalysisManager) -> PreservedAnalyses:
    """Remove operations that have no effect and whose results are never read."""
    shown = set(analyses.host.blocks(function))
    pending = list(function.regions[0].walk())
    removed: set[Operation] = set()
    while pending:
        operation = pending.pop()
        is_used = any(result.first_use is not None for result in operation.results)
        if operation in removed or is_used or not operations.is_removable(operation):
            continue
        analyses.remarks.applied(operation, "removed, since nothing reads it")
        owners = (value.owner for value in operations.values_read(operation))
        pending += [owner for owner in owners if isinstance(owner, Operation)]
        removed.update(operation.walk())
        assert operation.parent is not None
        operation.parent.detach_op(operation).drop_all_references()
    if not removed:
        return PreservedAnalyses.all()
    if any(flow.Start(operation) in shown for operation in removed):
        return PreservedAnalyses.none()
    return PreservedAnalyses.none().preserve_set(AnalysisSet.CFG)
