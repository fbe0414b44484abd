import pytest

import looppm
from looppm import ContractError, PreservedAnalyses
from looppm.testing import nest


def changing(mocks, kind, times):
    claims = iter([PreservedAnalyses.none()] * times)
    return getattr(mocks, kind)("step", default=lambda *_: next(claims, PreservedAnalyses.all()))


@pytest.mark.parametrize("kind", ["module_pass", "function_pass", "loop_pass"])
def test_it_stops_at_the_first_round_without_a_change(mocks, kind):
    step = changing(mocks, kind, times=3)
    assert not mocks.run("fixpoint<3>(step)", nest(["only"])).are_all_preserved
    assert step.run.call_count == 4


def test_the_error_names_the_passes_that_go_on(mocks):
    changing(mocks, "loop_pass", times=3)
    with pytest.raises(ContractError, match=r"fixpoint<2> did not settle .* from step in round 3"):
        mocks.run("function(fixpoint<2>(no-op-function,loop(step)))", nest(["only"]))


@pytest.mark.parametrize(
    "text", ["fixpoint(default)", "module(fixpoint(function(mem2reg,lcssa,instsimplify)))"]
)
def test_passes_that_only_undo_each_other_have_settled(text):
    module = looppm.llvm.read("examples/blur.ll")
    looppm.run(text, module)
    settled = str(module)
    looppm.run(text.replace("fixpoint", "repeat<1>"), module)
    assert str(module) == settled


def test_a_deleted_loop_ends_it(mocks):
    def delete(loop, analyses, standard, updater):
        looppm.loops.delete_loop(loop, standard, updater)
        return PreservedAnalyses.loop_standard()

    handle = mocks.loop_pass("delete", default=delete)
    mocks.run("loop(fixpoint(delete))", nest(["only"]))
    assert handle.run.call_count == 1
