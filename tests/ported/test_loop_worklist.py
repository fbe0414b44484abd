"""Adding and deleting loops in the middle of a pipeline, from LLVM's LoopPassManagerTest.cpp.

As there, the passes edit first and then tell the updater by hand. They claim to preserve
everything, so that any result which goes does so because of the updater.
"""

import pytest

from looppm import PreservedAnalyses
from looppm.loops import delete_loop, insert_loop
from looppm.testing import nest


@pytest.fixture
def handle(mocks, analysis):
    return mocks.loop_pass("L", default=analysis.fetch)


@pytest.fixture
def first_visit(handle, analysis):
    """The calls when `loop(L,L,L)` meets a loop for the first time, up to the pass `passes`."""
    return lambda loop, passes=3: [
        handle.runs(loop),
        analysis.runs(loop),
        handle.runs(loop, times=passes - 1),
    ]


def adding_child(name):
    def run(loop, analyses, standard, updater):
        updater.add_child_loops([insert_loop(loop.latch, loop.header, standard, name=name)])
        return PreservedAnalyses.all()

    return run


def insert_before(loop, standard, name):
    return insert_loop(loop.preheader, loop.header, standard, name=name)


def adding_sibling(name):
    def run(loop, analyses, standard, updater):
        updater.add_sibling_loops([insert_before(loop, standard, name)])
        return PreservedAnalyses.all()

    return run


def deleting(loop, analyses, standard, updater):
    for doomed in reversed(loop.preorder()):
        updater.mark_loop_as_deleted(doomed)
        assert analyses.cached_results(doomed) == {}
    delete_loop(loop, standard)
    return PreservedAnalyses.all()


def test_a_new_child_runs_in_full_before_its_parent_starts_over(mocks, run, handle, first_visit):
    """LoopChildInsertion"""
    mocks.expect_in_order(
        *first_visit("a"),
        *first_visit("b", passes=1),
        handle.runs("b", does=adding_child("child")),  # The third pass does not get to see b.
        *first_visit("child"),
        handle.runs("b"),
        handle.runs("b", does=adding_child("another")),  # The older child is not visited again.
        *first_visit("another"),
        handle.runs("b", times=3),
        *first_visit("c"),
        *first_visit("outer"),
    )
    run("loop(L,L,L)", {"f": nest(["outer", "a", "b", "c"])})


def test_new_siblings_run_after_the_current_loop_is_done(mocks, run, handle, first_visit):
    """LoopPeerInsertion"""

    def add_a_loop_and_a_nest(loop, analyses, standard, updater):
        plain, parent = (insert_before(loop, standard, name) for name in ("plain", "parent"))
        insert_loop(parent.header, parent.latch, standard, name="child")
        updater.add_sibling_loops([plain, parent])
        return PreservedAnalyses.all()

    mocks.expect_in_order(
        *first_visit("a", passes=1),
        handle.runs("a", does=adding_sibling("sibling")),
        handle.runs("a"),
        *first_visit("sibling"),  # It overtakes b, which was already waiting.
        *first_visit("b", passes=2),
        handle.runs("b", does=add_a_loop_and_a_nest),
        *first_visit("plain"),
        *first_visit("child"),
        *first_visit("parent"),
        *first_visit("outer", passes=1),
        handle.runs("outer", does=adding_sibling("top-level")),
        handle.runs("outer"),
        *first_visit("top-level"),
        *first_visit("last"),
    )
    run("loop(L,L,L)", {"f": nest(["outer", "a", "b"], "last")})


def test_deleting_a_loop_ends_its_pipeline(mocks, run, handle, first_visit):
    """LoopDeletion"""

    def replace(loop, analyses, standard, updater):
        preheader, (exit,) = loop.preheader, loop.exit_blocks
        deleting(loop, analyses, standard, updater)
        updater.add_sibling_loops([insert_loop(preheader, exit, standard, name="replacement")])
        return PreservedAnalyses.all()

    # The first adaptor deletes a plain loop.
    mocks.expect_in_order(
        *first_visit("a"),
        *first_visit("b", passes=1),
        handle.runs("b", does=deleting),
        *first_visit("inside-c"),
        *first_visit("c"),
        *first_visit("outer"),
    )
    # The second replaces a loop that has a child.
    mocks.expect_in_order(
        handle.runs("a", times=3),
        handle.runs("inside-c", times=3),
        handle.runs("c"),
        handle.runs("c", does=replace),
        *first_visit("replacement"),
        handle.runs("outer", times=3),
    )
    # The third deletes all that is left, so the fourth has nothing to visit.
    for loop in ["a", "replacement", "outer"]:
        mocks.expect_in_order(handle.runs(loop), handle.runs(loop, does=deleting))
    run(
        ",".join(["function(loop(L,L,L))"] * 4), {"f": nest(["outer", "a", "b", ["c", "inside-c"]])}
    )


def test_nest_passes_see_top_level_loops_only(mocks, run):
    """HandleLoopNestPass"""
    loop_pass, nest_pass = mocks.loop_pass("L"), mocks.loop_nest_pass("N")
    mocks.expect_in_order(loop_pass.runs("first", times=2), loop_pass.runs("second", times=2))
    for root in ["outer", "lone"]:
        # On a top-level loop the two kinds take turns, just as the pipeline lists them.
        mocks.expect_in_order(*[loop_pass.runs(root), nest_pass.runs(root)] * 2)
        mocks.expect_in_order(nest_pass.runs(root, times=2))
    graphs = {"f": nest(["outer", "first", "second"]), "g": nest("lone")}
    run("function(loop(L,N,L,N),loop(N),loop(N))", graphs)

    first_nest, _, _, updater_of_mixed = nest_pass.run.call_args_list[0].args
    *_, updater_of_nests_alone = nest_pass.run.call_args_list[-1].args
    assert [loop.name for loop in first_nest.loops] == ["outer", "first", "second"]
    assert not updater_of_mixed.is_nest_mode
    assert updater_of_nests_alone.is_nest_mode
