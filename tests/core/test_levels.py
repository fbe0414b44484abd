"""A level that a user defines gets all the machinery of the built-in ones."""

import copy
import io
import pickle

import networkx
import pytest

import looppm
from looppm import ContractError, Level, PipelineError, PreservedAnalyses
from looppm.analyses import reverse_postorder


def blocks_of(function, analyses):
    return reverse_postorder(analyses.host, function)


BLOCK = Level("block", parent=Level.FUNCTION, units=blocks_of)
block_pass = looppm.PassDecorator(BLOCK)
block_analysis = looppm.AnalysisDecorator(BLOCK)


@block_pass("idle")
def idle(block, analyses):
    return PreservedAnalyses.all()


@pytest.fixture
def module():
    """Two functions whose blocks are the very same strings."""
    return {
        "f": networkx.DiGraph([("top", "end")], entry="top"),
        "g": networkx.DiGraph([("top", "spin"), ("spin", "spin"), ("spin", "end")], entry="top"),
    }


@pytest.mark.parametrize(
    ("text", "nested"),
    [
        ("idle,idle,dce", "function(block(idle,idle),dce)"),
        ("dce,idle,idle", "function(dce,block(idle),block(idle))"),
        ("no-op-module,idle", "no-op-module,function(block(idle))"),
        (
            "block(repeat<2>(idle),invalidate<all>)",
            "function(block(repeat<2>(idle),invalidate<all>))",
        ),
    ],
)
def test_text_nests_its_passes(text, nested):
    assert str(looppm.parse_pipeline(text, passes=[idle])) == nested


@pytest.mark.parametrize("name", ["function", "loop", "repeat", "fixpoint"])
def test_a_level_cannot_take_the_name_of_a_group(name):
    with pytest.raises(ValueError, match=f"'{name}' is a group of pipelines already"):
        Level(name, parent=Level.FUNCTION, units=blocks_of)


def test_a_pass_of_another_branch_is_refused():
    with pytest.raises(PipelineError, match="it is a block pass, so put it outside the loop"):
        looppm.parse_pipeline("loop(idle)", passes=[idle])


def test_handles_see_each_unit_through_the_whole_group(mocks, module):
    first, second = mocks.pass_at(BLOCK, "first"), mocks.pass_at(BLOCK, "second")
    mocks.expect_in_order(
        *(
            each.runs(block)
            for block in ["top", "end", "top", "spin", "end"]
            for each in (first, second)
        )
    )
    mocks.run("block(first,second)", module)


@pytest.mark.parametrize(
    ("claim", "computations"),
    [
        (PreservedAnalyses.all(), 5),
        (PreservedAnalyses.none(), 10),
        (PreservedAnalyses.none().preserve(looppm.InnerProxy(BLOCK)), 10),
        (PreservedAnalyses.none().preserve_set(BLOCK.all_analyses), 10),
        (
            PreservedAnalyses.none().preserve(looppm.InnerProxy(BLOCK)).preserve_set("all-block"),
            5,
        ),
    ],
)
def test_results_need_the_proxy_and_their_own_claim(mocks, module, claim, computations):
    size = mocks.analysis_at(BLOCK, "size")
    mocks.function_pass("edit", default=lambda *_: claim.copy())
    mocks.run("function(block(require<size>),edit,block(require<size>))", module)
    assert size.run.call_count == computations


def test_equal_labels_in_two_functions_share_no_result(module):
    @block_analysis("degree")
    def degree(block, analyses):
        return analyses.outer.unit.out_degree(block), len(analyses.outer.unit)

    managers = looppm.AnalysisManagers()
    looppm.run("require<degree>", module, analyses=[degree], managers=managers)
    found = [
        managers.function.inner(f, BLOCK).get_cached_result(degree, "top") for f in module.values()
    ]
    assert found == [(1, 2), (1, 3)]


def test_a_module_pass_reaches_two_levels_down(mocks, module):
    size = mocks.analysis_at(BLOCK, "size")
    mocks.run(
        "function(require<size>),invalidate<all>,function(require<size>)".replace(
            "require<size>", "block(require<size>)"
        ),
        module,
    )
    assert size.run.call_count == 10


def test_a_block_pass_invalidates_its_function(mocks, module):
    shape = mocks.function_analysis("shape")
    mocks.pass_at(BLOCK, "edit", default=lambda *_: PreservedAnalyses.none())
    mocks.run("require<shape>,block(edit),require<shape>", module)
    assert shape.run.call_count == 4


def test_block_passes_are_not_trusted_with_the_dominator_tree(mocks, module):
    def edit(block, analyses):
        analyses.outer.get_cached_result(looppm.analyses.DominatorTreeAnalysis)
        return PreservedAnalyses.none()

    mocks.pass_at(BLOCK, "edit", default=edit)
    with pytest.raises(ContractError, match="edit on block %top in function f did not preserve"):
        mocks.run("require<domtree>,block(edit)", module)


def test_a_level_inside_loops_gets_the_updater(module):
    exits = Level("exit", parent=Level.LOOP, units=lambda loop, analyses: loop.exit_blocks)
    seen = []

    @looppm.PassDecorator(exits)("see")
    def see(block, analyses, standard, updater):
        seen.append((updater.current.name, block, analyses.describe(block)))
        return PreservedAnalyses.all()

    looppm.run("see", module, passes=[see], listeners=[looppm.observe.Checker()])
    assert seen == [("spin", "end", "exit %end in function g")]


def test_a_level_beside_functions_is_traced_and_explained():
    variables = Level("global", parent=Level.MODULE, units=lambda m, _: m.globals.values())
    touch = looppm.PassDecorator(variables)("touch")(lambda *_: PreservedAnalyses.none())
    module = looppm.llvm.parse("@a = global i32 0\ndefine void @f() {\n  ret void\n}")
    trace = io.StringIO()
    listeners = [looppm.observe.DebugPassManager(stream=trace), looppm.observe.Checker()]
    story = looppm.teach.explain("touch,global(touch)", module, passes=[touch], listeners=listeners)
    assert "Running pass: touch on a" in trace.getvalue()
    assert "global a" in str(story)


def test_explain_says_why_a_result_went(module):
    size = block_analysis("size")(lambda block, analyses: 1)
    story = looppm.teach.explain("block(require<size>),invalidate<all>", module, analyses=[size])
    assert "block top" in str(story)
    assert "because the function lost its block-proxy" in str(story)


def test_explain_blames_no_pass_for_units_that_are_made_anew(module):
    region = Level("region", parent=Level.FUNCTION, units=lambda function, _: [list(function)])
    size = looppm.AnalysisDecorator(region)("size")(lambda blocks, analyses: len(blocks))
    story = looppm.teach.explain(
        "function(repeat<2>(region(require<size>)))", module, analyses=[size]
    )
    assert "because the level's list of units has changed" in " ".join(str(story).split())


def test_the_checker_tests_a_block_pass(module):
    @block_analysis("weight")
    def weight(block, analyses):
        return analyses.outer.unit.nodes[block].get("weight", 0)

    @block_pass("fatten")
    def fatten(block, analyses):
        analyses.outer.unit.nodes[block]["weight"] = 1
        return PreservedAnalyses.none().preserve(weight)

    with pytest.raises(looppm.VerificationError, match=r"fatten on block %top .* preserve weight"):
        looppm.run(
            "require<weight>,fatten",
            module,
            passes=[fatten],
            analyses=[weight],
            listeners=[looppm.observe.Checker()],
        )


def test_a_level_may_have_an_adaptor_of_its_own(module):
    entered = []

    class Announcing(looppm.PassAdaptor):
        def run(self, function, analyses):
            entered.append(analyses.name_of(function))
            return super().run(function, analyses)

    level = Level("node", parent=Level.FUNCTION, units=blocks_of, adaptor=Announcing)
    looppm.run(looppm.PassDecorator(level)("idle")(lambda *_: PreservedAnalyses.all()), module)
    assert entered == ["f", "g"]


def test_levels_survive_copying():
    assert pickle.loads(pickle.dumps(Level.LOOP)) is copy.deepcopy(Level.LOOP) is Level.LOOP
    assert pickle.loads(pickle.dumps(idle)).level.parent is Level.FUNCTION
    assert idle.definition.__qualname__ == "idle"
