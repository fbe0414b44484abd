"""verify: stop the pipeline if the IR is malformed. `looppm.analyses.verifier` lists the rules.

As in LLVM, there is a module pass and a function pass of this name, so it can stand at either level
without splitting a function pipeline in two. `verify<lcssa>` also checks that loops are closed.
The option defaults to None, not False, so that a plain `verify` prints back as it was written.
"""

from looppm.analyses import verify_function as _verify
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass, module_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Function, Module
from looppm.ir.dialect import SsaCore


@module_pass("verify", required=True, needs=[SsaCore], class_name="VerifierPass")
def verify_module(
    module: Module, analyses: AnalysisManager, *, lcssa: bool | None = None
) -> PreservedAnalyses:
    """Check that every function is well formed and, with `lcssa`, that its loops are closed."""
    for function in module.functions.values():
        _verify(function, lcssa=bool(lcssa))
    return PreservedAnalyses.all()


@function_pass("verify", required=True, needs=[SsaCore], class_name="VerifierPass")
def verify_function(
    function: Function, analyses: AnalysisManager, *, lcssa: bool | None = None
) -> PreservedAnalyses:
    """Check that the function is well formed and, with `lcssa`, that its loops are closed."""
    _verify(function, lcssa=bool(lcssa))
    return PreservedAnalyses.all()
