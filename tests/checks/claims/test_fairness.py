"""A right pass is never blamed, however it is written or run, and a wrong one still is."""

import io
from types import SimpleNamespace

import networkx
import pytest

import looppm
from looppm import AnalysisSet, PreservedAnalyses, VerificationError
from looppm.analyses import DominatorTreeAnalysis, LoopAnalysis
from looppm.observe import Checker, DebugPassManager, OptBisect
from looppm.testing import nest
from support.small import keeping_all, once


@looppm.function_analysis("length")
def length(function, analyses):
    return sum(len(block["code"]) for block in function.values())


def growing(preserved, name="grow"):
    @looppm.function_pass(name)
    def grow(function, analyses):
        function["start"]["code"].append("nop")
        return preserved.copy()

    return grow


def commute(loop, *_):
    step = next(each for each in loop.header if each.name == "step")
    step.set_operands(reversed(step.operands))


# Results


@pytest.mark.parametrize(
    "describe",
    [
        lambda forest: {loop: loop.depth for loop in forest},
        lambda forest: [looppm.LoopNest(loop) for loop in forest.top_level],
        lambda forest: {loop.header.phis[0] for loop in forest},
        lambda forest: [(loop.blocks, loop.function, loop.function.module) for loop in forest],
        lambda forest: networkx.DiGraph((loop.header, loop.latch) for loop in forest),
        lambda forest: [each.operands for loop in forest for each in loop.header.phis],
        lambda forest: {"ratio": float("nan")},
    ],
    ids=["loops", "nests", "instructions", "views", "graph", "constants", "nan"],
)
def test_a_result_may_hold_loops_and_ir(llvm, describe):
    @looppm.function_analysis("facts", depends_only_on_cfg=True)
    def facts(function, analyses):
        return describe(analyses.get_result(LoopAnalysis, function))

    @looppm.loop_pass("edit")
    def edit(loop, *_):
        commute(loop)
        return PreservedAnalyses.loop_standard().preserve_set(AnalysisSet.CFG)

    assert llvm.check("require<facts>,loop(edit),require<facts>", facts, edit) == []


def test_mock_analyses_are_accepted(toy, mocks, mocker):
    handle = mocks.function_analysis("handle")
    plain = looppm.function_analysis("plain")(mocker.Mock())
    magic = looppm.function_analysis("magic")(lambda *_: mocker.MagicMock())
    grow = growing(PreservedAnalyses.none().preserve(handle, plain, magic))
    pipeline = "require<handle>,require<plain>,require<magic>,grow"
    advice = toy.check(pipeline, grow, handle, plain, magic)
    assert [sentence.split()[0] for sentence in advice] == ["magic"]


def test_an_analysis_that_reads_more_than_the_cfg_takes_the_blame(toy):
    careless = looppm.function_analysis("careless", depends_only_on_cfg=True)(length.run)
    grow = growing(PreservedAnalyses.none().preserve_set(AnalysisSet.CFG))
    with pytest.raises(VerificationError, match=r"^careless on main says .*\nRemove depends_only"):
        toy.check("require<careless>,grow", grow, careless)


def test_an_analysis_that_refuses_to_go_takes_the_blame(toy):
    class Stubborn(looppm.Analysis):
        run = staticmethod(length.run)

        def invalidate(self, *_):
            return False

    grow = growing(PreservedAnalyses.none())
    with pytest.raises(VerificationError, match=r"^Stubborn on main chose to outlive grow"):
        toy.check("require<Stubborn>,grow", grow, Stubborn)


def test_a_result_that_could_be_better_since_a_miss_is_harmless_until_read(toy):
    @looppm.function_analysis("hint")
    def hint(function, analyses):
        return analyses.get_cached_result(DominatorTreeAnalysis, function) is not None

    grow = growing(PreservedAnalyses.none().preserve(hint, DominatorTreeAnalysis))
    assert toy.check("require<hint>,require<domtree>,grow", grow, hint) == []


# What was wrong already


@pytest.mark.parametrize("skipped", ["lcssa", "loop-simplify"])
def test_a_loop_pass_need_not_restore_a_form_that_was_skipped(llvm, skipped):
    @looppm.module_pass("spoil")
    def spoil(module, analyses):
        blocks = {block.name: block for block in module.functions["f"].blocks}
        blocks["exit"].phis[0].replace_with(blocks["exit"].phis[0].operands[0])
        analyses.host.add_edge(module.functions["f"], blocks["preheader"], blocks["end"], None)
        blocks["end"].phis[0].set_incoming(
            (blocks["loop"].phis[0].operands[0], source) for source in blocks["end"].predecessors
        )
        return PreservedAnalyses.none()

    def veto(event):
        if isinstance(event, looppm.events.PassProposed) and event.pass_.name == skipped:
            event.veto("for the test")

    edited = []
    edit = once("edit", "loop", lambda loop, *_: edited.append(commute(loop)))
    llvm.check("spoil,function(loop(edit))", spoil, edit, listeners=[veto])
    assert edited


@pytest.mark.parametrize("limit", range(9))
def test_bisection_may_stop_anywhere(llvm, limit):
    log = io.StringIO()
    llvm.check("function(mem2reg,loop(licm),dce)", listeners=[OptBisect(limit, stream=log)])
    assert "NOT running" in log.getvalue()


def test_a_required_pass_may_edit_an_optnone_function_that_is_not_canonical():
    @looppm.loop_pass("weigh", required=True)
    def weigh(loop, *_):
        loop.function.nodes[loop.header]["weight"] = 1
        return PreservedAnalyses.loop_standard()

    graph = networkx.DiGraph(["ea", "ex", "aa", "ax"], entry="e", optnone=True)
    looppm.run(weigh, graph, listeners=[Checker(quiet=True)])
    assert dict(graph.nodes(data="weight")) == {"e": None, "a": 1, "x": None}


def test_a_host_that_cannot_split_edges_is_not_asked_for_canonical_form(toy):
    def add_continue(loop, standard, updater):
        loop.function["outer"]["next"].append("outer")
        updater.sync()

    assert toy.check("loop(edit)", once("edit", "outer", add_continue)) == []


def test_malformed_input_is_no_fault_of_the_first_pass(llvm):
    module = llvm.build()
    module.functions["f"].entry.terminator.set_operands(module.functions["f"].arguments[:1])
    with pytest.raises(VerificationError, match=r"^the IR is malformed before the pass") as caught:
        looppm.run("dce", module, listeners=[Checker()])
    assert "dce" not in str(caught.value)


# Passes that run other passes


def wrapping(decorator, inner, prepare=lambda *_: None):
    @decorator("wrapper")
    def wrapper(*arguments):
        prepare(*arguments)
        return inner.run(*arguments)

    return wrapper


def test_a_wrapper_is_not_blamed_for_what_a_quirk_kept(toy):
    @looppm.loop_analysis("size")
    def size(loop, *_):
        return sum(len(loop.function[label]["code"]) for label in loop.blocks)

    def edit_child(loop, *_):
        loop.function["inner"]["code"].pop()

    adaptor = looppm.FunctionToLoopPassAdaptor(once("edit", "outer", edit_child))
    wrapper = wrapping(looppm.function_pass, adaptor)
    assert toy.check("function(loop(require<size>),wrapper)", wrapper, size) == []


def test_a_wrapped_pass_is_blamed_and_not_its_wrapper(toy):
    adaptor = looppm.ModuleToFunctionPassAdaptor(growing(PreservedAnalyses.all()))
    with pytest.raises(VerificationError, match=r"^grow on main changed"):
        toy.check("wrapper", wrapping(looppm.module_pass, adaptor))


def test_a_wrapper_answers_for_its_own_edits(toy):
    read = keeping_all(looppm.function_pass, "read", lambda f, am: am.get_result(length, f))
    edit = growing(PreservedAnalyses.none())
    wrapper = wrapping(looppm.function_pass, looppm.FunctionPassManager(read), edit)
    with pytest.raises(VerificationError, match=r"until wrapper on main.\n.*analyses.invalidate"):
        toy.check("require<length>,wrapper", wrapper, length)


def test_a_wrapper_may_recover_from_a_pass_that_fails(toy):
    failing = looppm.FunctionPassManager(looppm.function_pass("fail")(lambda *_: 1 / 0))

    @looppm.function_pass("attempt")
    def attempt(function, analyses):
        function["start"]["code"].append("nop")
        with pytest.raises(ZeroDivisionError):
            failing.run(function, analyses)
        return PreservedAnalyses.all()

    with pytest.raises(VerificationError, match=r"^attempt on main changed"):
        toy.check("attempt", attempt)


def test_clearing_a_function_admits_an_edit(toy):
    @looppm.function_pass("rewrite")
    def rewrite(function, analyses):
        function["start"]["code"].append("nop")
        analyses.clear(function)
        return PreservedAnalyses.all()

    assert toy.check("require<length>,rewrite,require<length>", rewrite, length) == []


# Ways of running


def test_managers_may_be_run_by_hand_without_a_module(toy):
    managers = looppm.AnalysisManagers(toy.host, listeners=[Checker()])
    function = toy.build()["main"]
    right, wrong = PreservedAnalyses.none(), PreservedAnalyses.none().preserve(length)
    adaptor = looppm.FunctionToLoopPassAdaptor(keeping_all(looppm.loop_pass, "idle", lambda *_: 0))
    looppm.FunctionPassManager(growing(right), adaptor).run(function, managers.function)
    assert managers.function.get_result(length, function) == 9
    with pytest.raises(VerificationError, match=r"^grow on .* claims to preserve length"):
        looppm.FunctionPassManager(growing(wrong)).run(function, managers.function)


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_an_edit_between_runs_is_no_fault_of_a_pass(toy, is_by_hand):
    managers = looppm.AnalysisManagers(toy.host, listeners=[Checker(quiet=True)])
    program = toy.build()
    keep = looppm.function_pass("keep")(lambda *_: PreservedAnalyses.none().preserve(length))

    def run(text):
        pipeline = looppm.parse_pipeline(text, passes=[keep], analyses=[length])
        if is_by_hand:
            pipeline.run(program, managers.module)
        else:
            looppm.run(pipeline, program, managers=managers)

    run("require<length>")
    run("keep,require<length>")
    program["main"]["start"]["code"].clear()
    run("keep")
    with pytest.raises(VerificationError, match=r"outside any pass.\n.*managers.clear\(\)"):
        run("require<length>")
    managers.clear()
    run("require<length>")


def test_a_checker_starts_afresh_after_an_error(toy):
    checker, program = Checker(quiet=True), toy.build()
    with pytest.raises(VerificationError):
        looppm.run(growing(PreservedAnalyses.all()), program, host=toy.host, listeners=[checker])
    looppm.run(growing(PreservedAnalyses.none()), program, host=toy.host, listeners=[checker])
    assert program["helper"]["start"]["code"] == ["nop", "return", "nop"]


@pytest.mark.parametrize("claim", ["all", "by name", "none"])
def test_a_claim_is_tested_even_if_the_host_shows_no_code(claim):
    host = SimpleNamespace(
        functions=lambda function: {"f": function},
        entry=lambda function: 0,
        successors=lambda function, block: [],
    )
    size = looppm.function_analysis("size")(lambda function, _: len(function.code))
    claims = {"all": PreservedAnalyses.all(), "by name": PreservedAnalyses.none().preserve(size)}

    @looppm.function_pass("grow")
    def grow(function, analyses):
        function.code.append("nop")
        return claims.get(claim, PreservedAnalyses.none())

    checker = Checker(quiet=True)
    options = {"host": host, "passes": [grow], "analyses": [size], "listeners": [checker]}
    if claim == "none":
        looppm.run("require<size>,grow", SimpleNamespace(code=[]), **options)
        assert checker.advice == []
    else:
        with pytest.raises(VerificationError, match=r"^grow on f claims to preserve size"):
            looppm.run("require<size>,grow", SimpleNamespace(code=[]), **options)


def test_checking_leaves_no_mark_on_the_trace():
    class Lazy:
        def __init__(self, function, analyses):
            self.count = lambda: len(analyses.get_result(LoopAnalysis, function))

        def __eq__(self, other):
            return self.count() == other.count()

    lazy = looppm.function_analysis("lazy")(Lazy)
    keep = looppm.function_pass("keep")(lambda *_: PreservedAnalyses.none().preserve(lazy))
    text = "require<lazy>,keep,loop(require<no-op-loop>),invalidate<domtree>,keep"

    def trace(*listeners):
        stream = io.StringIO()
        listeners = [DebugPassManager(stream=stream), *listeners]
        looppm.run(text, nest(["a", "b"]), passes=[keep], analyses=[lazy], listeners=listeners)
        return stream.getvalue()

    assert trace(Checker(quiet=True)) == trace()
