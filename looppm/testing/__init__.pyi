from .checks import check_bridge, check_host, check_pass
from .graphs import as_llvm, call_graph, cfg, nest
from .handles import AnalysisHandle, PassHandle
from .mocks import Mocks
from .scenario import run_scenario

__all__ = [
    "AnalysisHandle",
    "Mocks",
    "PassHandle",
    "as_llvm",
    "call_graph",
    "cfg",
    "check_bridge",
    "check_host",
    "check_pass",
    "nest",
    "run_scenario",
]
