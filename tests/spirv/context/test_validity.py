"""Building, invalidating and checking. Tests up to the last heading are SPIRV-Tools' by name."""

import pytest

import looppm
from looppm import ContractError, PreservedAnalyses, spirv
from looppm.analyses import DominatorTreeAnalysis
from looppm.analyses.dominance.tree import Tree
from looppm.observe import Checker
from looppm.spirv import Analyses
from looppm.spirv.constructs import set_merge
from support.contexts import SHADER, assert_sound, context_of
from support.shaders import PREAMBLE, compiled

CONTROL_FLOW = Analyses.CFG | Analyses.DOMINATORS | Analyses.STRUCTURED_CFG
LOOP_RESULTS = Analyses.LOOPS | Analyses.SCALAR_EVOLUTION | Analyses.LIVENESS


@pytest.fixture(params=[PREAMBLE, SHADER], ids=["empty", "shader"])
def context(request):
    return context_of(request.param)


@pytest.fixture
def shader():
    return context_of(SHADER)


def valid(context):
    """The set of the analyses that are valid."""
    return Analyses(sum(each.value for each in Analyses if context.are_analyses_valid(each)))


def valid_after_pass(context, claim):
    context.build_invalid_analyses(Analyses.ALL)
    claiming = looppm.module_pass("claiming")(lambda module, analyses: claim)
    looppm.run(claiming, context.module, managers=context.managers)
    return valid(context)


def test_individual_valid_after_build(context):
    for analysis in Analyses:
        fresh = spirv.IRContext(context.module)
        assert not fresh.are_analyses_valid(analysis)
        fresh.build_invalid_analyses(analysis)
        assert fresh.are_analyses_valid(analysis)


def test_dont_rebuild_valid_analysis(shader):
    function = shader.functions[20]
    cfg, def_use = shader.cfg(function), shader.def_use
    shader.build_invalid_analyses(Analyses.CFG | Analyses.DEF_USE)
    assert shader.cfg(function) is cfg
    assert shader.def_use is def_use


def test_all_valid_after_build(context):
    for analysis in Analyses:
        context.build_invalid_analyses(analysis)
    assert context.are_analyses_valid(Analyses.ALL)
    assert valid(context) == Analyses.ALL


def test_all_valid_after_pass_no_change(context):
    assert valid_after_pass(context, PreservedAnalyses.all()) == Analyses.ALL


def test_none_valid_after_pass_with_change(context):
    assert valid_after_pass(context, Analyses.NONE.preserved()) == Analyses.NONE


def test_all_preserved_after_pass_with_change(context):
    assert valid_after_pass(context, Analyses.ALL.preserved()) == Analyses.ALL


def test_preserve_first_only_after_pass_with_change(context):
    assert valid_after_pass(context, Analyses.DEF_USE.preserved()) == Analyses.DEF_USE


def test_cfg_and_dom_analysis(shader):
    shader.dominators(shader.module.functions["f"])
    assert valid(shader) == Analyses.CFG | Analyses.DOMINATORS
    shader.invalidate_analyses(Analyses.CFG)
    assert valid(shader) == Analyses.NONE


def test_invalidate_cfg_invalidates_all(context):
    context.build_invalid_analyses(CONTROL_FLOW | LOOP_RESULTS | Analyses.POST_DOMINATORS)
    context.invalidate_analyses(Analyses.CFG)
    assert valid(context) == Analyses.NONE


def test_invalidate_dominator_invalidates_downstream_only(context):
    context.build_invalid_analyses(CONTROL_FLOW)
    context.invalidate_analyses(Analyses.DOMINATORS)
    assert valid(context) == Analyses.CFG | Analyses.STRUCTURED_CFG


def test_invalidate_loop_invalidates_downstream_only(context):
    context.build_invalid_analyses(CONTROL_FLOW | LOOP_RESULTS)
    context.invalidate_analyses(Analyses.LOOPS)
    assert valid(context) == CONTROL_FLOW


def test_asan_error_test(shader):
    function = shader.functions[20]
    old_cfg, old_tree = shader.cfg(function), shader.dominators(function)
    shader.invalidate_analyses_except_for(Analyses.DOMINATORS)
    tree = shader.dominators(function)
    assert tree.dominates(shader.blocks[30], shader.blocks[50])
    assert tree is not old_tree
    assert tree.graph is not old_tree.graph
    assert shader.cfg(function) is not old_cfg


def test_is_consistent_catches_inconsistent_dominator(shader, caplog):
    shader.build_invalid_analyses(Analyses.ALL)
    assert shader.is_consistent()
    shader.dominators(shader.functions[20]).tree = Tree({})
    assert not shader.is_consistent()
    assert caplog.messages == ["domtree of f is stale: block %23 is missing from it"]


def test_is_consistent_catches_inconsistent_structured_cfg(shader):
    shader.build_invalid_analyses(Analyses.STRUCTURED_CFG)
    assert shader.is_consistent()
    branch = shader.blocks[35].terminator
    set_merge(branch, branch.details._replace(block=shader.blocks[36]))
    assert not shader.is_consistent()


def test_is_consistent_always_true_without_macro():
    context = context_of(SHADER, checks_consistency=False)
    context.dominators(context.functions[20]).tree = Tree({})
    assert context.is_consistent()


# Sharing the managers


def test_types_take_constants_and_debug_info_along(context):
    context.build_invalid_analyses(Analyses.ALL)
    context.invalidate_analyses_except_for(~Analyses.TYPES)
    assert ~valid(context) == Analyses.TYPES | Analyses.CONSTANTS | Analyses.DEBUG_INFO


def test_a_pipeline_and_the_context_have_the_same_results(shader):
    looppm.run("require<domtree>", shader.module, managers=shader.managers)
    assert valid(shader) == Analyses.DOMINATORS
    function = shader.functions[20]
    cached = shader.managers.function.get_cached_result(DominatorTreeAnalysis, function)
    assert shader.dominators(function) is cached


def test_a_pass_drops_what_it_does_not_preserve(shader):
    shader.build_invalid_analyses(Analyses.ALL)
    looppm.run("dce", shader.module, managers=shader.managers)
    assert (
        valid(shader)
        == Analyses.CFG | Analyses.DOMINATORS | Analyses.POST_DOMINATORS | Analyses.LOOPS
    )


@pytest.mark.parametrize("name", ["nested.comp", "calls.comp"])
def test_results_stay_right_through_a_pipeline(name):
    context = spirv.IRContext(spirv.read(compiled(name), target_env="vulkan1.1"))
    for pipeline in ("mem2reg", "loop(licm)", "default"):
        context.build_invalid_analyses(Analyses.ALL)
        checks = [Checker(quiet=True)]
        looppm.run(pipeline, context.module, managers=context.managers, listeners=checks)
        assert_sound(context)


def test_a_pass_can_edit_through_the_context(shader):
    @looppm.function_pass("reuse")
    def reuse(function, analyses):
        shader.replace_all_uses_with(37, 24)
        shader.kill_definition(37)
        return Analyses.ALL.preserved()

    shader.build_invalid_analyses(Analyses.ALL)
    looppm.run(reuse, shader.module, managers=shader.managers, listeners=[Checker(quiet=True)])
    assert (valid(shader), shader.definition(37)) == (Analyses.ALL, None)
    assert_sound(shader)


def test_an_edit_drops_results_that_the_context_cannot_keep_right(shader):
    size = looppm.function_analysis("size")(lambda function, _: len([*function.instructions()]))
    before = shader.managers.function.get_result(size, shader.functions[20])
    shader.kill_definition(37)
    assert shader.managers.function.get_result(size, shader.functions[20]) == before - 1


def test_is_consistent_catches_a_stale_index_of_uses(shader):
    shader.def_use.users(38)
    branch = shader.blocks[35].terminator
    branch.details = branch.details._replace(block=shader.blocks[36])
    assert not shader.is_consistent()


def test_slips_are_explained(shader):
    with pytest.raises(TypeError, match=r"'cfg' is not a set of analyses"):
        shader.build_invalid_analyses("cfg")
    with pytest.raises(ContractError, match=r"21 is not a function of this module"):
        shader.dominators(21)
    with pytest.raises(TypeError, match="not a SPIR-V module"):
        spirv.IRContext(looppm.llvm.parse(""))
