"""The test kit: mock passes and analyses, one-line graphs, and scenarios to compare with LLVM."""

from looppm.testing.graphs import as_llvm, cfg, nest
from looppm.testing.handles import AnalysisHandle, PassHandle
from looppm.testing.host_check import check_host
from looppm.testing.mocks import Mocks
from looppm.testing.scenario import run_scenario

__all__ = [
    "AnalysisHandle",
    "Mocks",
    "PassHandle",
    "as_llvm",
    "cfg",
    "check_host",
    "nest",
    "run_scenario",
]
