"""LLVM's new pass manager as a Python library, for any IR."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from looppm import analyses, events, hosts, ir, loops, protocols
from looppm.analyses import Loop, LoopNest
from looppm.core.analysis import Analysis, function_analysis, loop_analysis, module_analysis
from looppm.core.analysis_manager import AnalysisManager, OuterProxy
from looppm.core.errors import (
    ContractError,
    HostError,
    InputError,
    LooppmError,
    PipelineError,
    VerificationError,
)
from looppm.core.invalidation import Invalidator
from looppm.core.level import Level
from looppm.core.pass_manager import (
    FunctionPassManager,
    ModulePassManager,
    ModuleToFunctionPassAdaptor,
)
from looppm.core.passes import (
    DefinedPass,
    Pass,
    function_pass,
    loop_nest_pass,
    loop_pass,
    module_pass,
)
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.core.proxies import FunctionProxy
from looppm.core.remarks import Remarks
from looppm.loops.budget import Budget
from looppm.loops.manager import FunctionToLoopPassAdaptor, LoopPassManager
from looppm.loops.standard import LoopProxy, StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.pipeline.managers import AnalysisManagers
from looppm.pipeline.parser import parse_pipeline
from looppm.pipeline.running import run

if TYPE_CHECKING:
    from looppm import graphs, llvm, observe, passes, spirv, teach, testing

__all__ = [
    "Analysis",
    "AnalysisManager",
    "AnalysisManagers",
    "AnalysisSet",
    "Budget",
    "ContractError",
    "DefinedPass",
    "FunctionPassManager",
    "FunctionProxy",
    "FunctionToLoopPassAdaptor",
    "HostError",
    "InputError",
    "Invalidator",
    "Level",
    "Loop",
    "LoopNest",
    "LoopPassManager",
    "LoopProxy",
    "LoopUpdater",
    "LooppmError",
    "ModulePassManager",
    "ModuleToFunctionPassAdaptor",
    "OuterProxy",
    "Pass",
    "PipelineError",
    "PreservedAnalyses",
    "Remarks",
    "StandardAnalyses",
    "VerificationError",
    "analyses",
    "events",
    "function_analysis",
    "function_pass",
    "graphs",
    "hosts",
    "ir",
    "llvm",
    "loop_analysis",
    "loop_nest_pass",
    "loop_pass",
    "loops",
    "module_analysis",
    "module_pass",
    "observe",
    "parse_pipeline",
    "passes",
    "protocols",
    "run",
    "spirv",
    "teach",
    "testing",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        """Import the larger packages on first use, to keep `import looppm` quick."""
        if name not in __all__:
            raise AttributeError(f"module 'looppm' has no attribute '{name}'")
        return importlib.import_module(f"looppm.{name}")
