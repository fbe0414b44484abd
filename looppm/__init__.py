"""LLVM's new pass manager as a Python library, for any IR.

Each name is imported on first use, so a program pays only for the layers that it touches.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from looppm import (
        analyses,
        checks,
        events,
        graphs,
        hosts,
        ir,
        llvm,
        loops,
        observe,
        passes,
        protocols,
        spirv,
        teach,
        testing,
    )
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
    "checks",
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

_NAMES_BY_MODULE = {
    "analyses": "Loop LoopNest",
    "core.analysis": "Analysis function_analysis loop_analysis module_analysis",
    "core.analysis_manager": "AnalysisManager OuterProxy",
    "core.errors": "ContractError HostError InputError LooppmError PipelineError VerificationError",
    "core.invalidation": "Invalidator",
    "core.level": "Level",
    "core.pass_manager": "FunctionPassManager ModulePassManager ModuleToFunctionPassAdaptor",
    "core.passes": "DefinedPass Pass function_pass loop_nest_pass loop_pass module_pass",
    "core.preserved": "AnalysisSet PreservedAnalyses",
    "core.proxies": "FunctionProxy",
    "core.remarks": "Remarks",
    "loops.budget": "Budget",
    "loops.manager": "FunctionToLoopPassAdaptor LoopPassManager",
    "loops.standard": "LoopProxy StandardAnalyses",
    "loops.updater": "LoopUpdater",
    "pipeline.managers": "AnalysisManagers",
    "pipeline.parser": "parse_pipeline",
    "pipeline.running": "run",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'looppm' has no attribute '{name}'")
        for module, names in _NAMES_BY_MODULE.items():
            if name in names.split():
                globals()[name] = getattr(importlib.import_module(f"looppm.{module}"), name)
                return globals()[name]
        return importlib.import_module(f"looppm.{name}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
