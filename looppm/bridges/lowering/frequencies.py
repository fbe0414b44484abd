"""How often each block and edge of a lifted function is expected to run."""

from looppm import ir
from looppm.analyses import BlockFrequencyAnalysis, BranchProbabilityAnalysis
from looppm.levels import AnalysisManagers


class Frequencies:
    """The estimates for one function, made in caches of their own, so that no listener hears."""

    def __init__(self, function: ir.Function) -> None:
        analyses = AnalysisManagers().function
        self.of_block = analyses.get_result(BlockFrequencyAnalysis, function).__getitem__
        self.likelihood = analyses.get_result(BranchProbabilityAnalysis, function).of
