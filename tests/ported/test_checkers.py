"""The checkers' tests from LLVM's PassManagerTest.cpp. Each docstring starts with LLVM's name."""

import pytest

import looppm
from looppm import AnalysisSet, FunctionProxy, PreservedAnalyses, VerificationError
from looppm.analyses import DominatorTreeAnalysis, LoopAnalysis
from looppm.observe import Checker
from looppm.testing import as_llvm, cfg


@pytest.fixture(params=["networkx", "llvm"])
def check(request, mocks):
    """Run a pipeline under the checker on a diamond, and return the analyses left cached."""

    def run_checked(pipeline):
        graphs = {"f": cfg("entry -> left, right -> end")}
        module = graphs if request.param == "networkx" else as_llvm(graphs)
        managers = looppm.AnalysisManagers(listeners=[Checker(quiet=True)])
        mocks.run(pipeline, module, managers=managers)
        (function,) = managers.function.host.functions(module).values()
        return list(managers.function.cached_results(function))

    return run_checked


def change_the_cfg(function, host):
    entry = host.entry(function)
    host.insert_block(function, "new", [entry], next(iter(host.successors(function, entry))))


def function_pass_claiming(preserved):
    def run(function, analyses):
        change_the_cfg(function, analyses.host)
        return preserved

    return run


def module_pass_claiming(preserved):
    def run(module, analyses):
        change_the_cfg(analyses.host.functions(module)["f"], analyses.host)
        return preserved

    return run


def test_the_cfg_may_change_if_it_is_not_claimed(mocks, check):
    """FunctionPassCFGChecker"""
    mocks.function_pass("edit", default=function_pass_claiming(PreservedAnalyses.none()))
    assert check("require<loops>,edit,require<domtree>") == [DominatorTreeAnalysis]


def test_a_pass_that_invalidates_by_itself_may_preserve_all(mocks, check):
    """FunctionPassCFGCheckerInvalidateAnalysis"""

    def edit(function, analyses):
        change_the_cfg(function, analyses.host)
        analyses.invalidate(function, PreservedAnalyses.none())
        return PreservedAnalyses.all()

    mocks.function_pass("edit", default=edit)
    assert check("require<loops>,edit,require<domtree>") == [DominatorTreeAnalysis]


def test_a_pass_may_wrap_a_manager(mocks, check):
    """FunctionPassCFGCheckerWrapped: the inner manager's claim covers all function analyses."""
    edit = mocks.function_pass("edit", default=function_pass_claiming(PreservedAnalyses.none()))
    mocks.function_pass("wrapper", default=looppm.FunctionPassManager(edit).run)
    assert check("require<loops>,wrapper,require<loops>") == [DominatorTreeAnalysis, LoopAnalysis]
    edit.run.assert_called_once()


def test_a_function_pass_may_not_edit_and_preserve_all(mocks, check):
    """FunctionPassMissedFunctionAnalysisInvalidation"""
    mocks.function_pass("edit", default=function_pass_claiming(PreservedAnalyses.all()))
    with pytest.raises(VerificationError, match=r"^edit on f changed .* claims to preserve all"):
        check("edit")


def test_a_module_pass_may_not_edit_a_function_and_keep_its_results(mocks, check):
    """ModulePassMissedFunctionAnalysisInvalidation"""
    claim = PreservedAnalyses.none().preserve_set(AnalysisSet.ALL_FUNCTION).preserve(FunctionProxy)
    mocks.module_pass("edit", default=module_pass_claiming(claim))
    with pytest.raises(VerificationError, match=r"^edit .* no result for that function"):
        check("edit")


def test_a_module_pass_may_not_edit_and_keep_the_results_of_the_module(mocks, check):
    """ModulePassMissedModuleAnalysisInvalidation"""
    claim = PreservedAnalyses.none().preserve_set(AnalysisSet.ALL_MODULE)
    mocks.module_pass("edit", default=module_pass_claiming(claim))
    with pytest.raises(VerificationError, match=r"^edit .* no result for the module"):
        check("edit")
