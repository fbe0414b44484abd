"""The errors that need no checker, each beside the nearest thing that is allowed."""

import re

import pytest

import looppm
from looppm import Budget, ContractError, PreservedAnalyses
from looppm.loops import delete_loop, insert_loop, synchronize
from looppm.testing import nest
from support.small import once, visits


def visited(where, action):
    """Do `action` on one loop of `outer(first, second(core)), last`, and list who is seen after."""
    log = []
    pipeline = looppm.LoopPassManager(once("slip", where, action), visits(log))
    looppm.run(pipeline, nest(["outer", "first", ["second", "core"]], "last"))
    return " ".join(log)


def visited_nests(action):
    """The same for the first of the nests `a` and `b`, in a pipeline of only loop-nest passes."""
    log = []

    @looppm.loop_nest_pass("slip")
    def slip(nest, analyses, standard, updater):
        log.append(nest.name)
        if log == ["a"]:
            action(nest.outermost, standard, updater)
        return PreservedAnalyses.loop_standard()

    looppm.run(slip, nest("a", "b"))
    return " ".join(log)


def refused(*phrases):
    pattern = ".*".join(map(re.escape, phrases))
    return pytest.raises(ContractError, match=f"(?s)^{pattern}")


def new_child(loop, standard, updater=None):
    body = standard.loops.successors(loop.header)[0]
    return insert_loop(loop.header, body, standard, updater, name="new")


def new_sibling(loop, standard, updater=None):
    return insert_loop(loop.preheader, loop.header, standard, updater, name="new")


# Claims


@pytest.mark.parametrize("returned", [None, True, PreservedAnalyses.all], ids=type)
@pytest.mark.parametrize("kind", ["module", "function", "loop", "loop_nest"])
def test_a_pass_must_return_a_preserved_set(kind, returned):
    define = getattr(looppm, f"{kind}_pass")("slip")
    with refused("slip returned", "must say which analyses it preserved", "Return Preserved"):
        looppm.run(define(lambda *_: returned), nest("a"))
    assert looppm.run(define(lambda *_: PreservedAnalyses.all()), nest("a")).are_all_preserved


# Deleting


def test_removing_the_current_loop_must_be_reported():
    with refused("slip removed loop first", "without telling the updater", "mark_loop_as_deleted"):
        visited("first", lambda loop, standard, updater: delete_loop(loop, standard))
    assert visited("first", delete_loop) == "core second outer last"


def test_so_must_removing_it_in_a_pass_that_has_the_adaptor_to_itself():
    slip = once("slip", "a", lambda loop, standard, updater: delete_loop(loop, standard))
    with refused("slip removed loop a"):
        looppm.run(looppm.FunctionToLoopPassAdaptor(slip), nest("a"))


def test_a_revisit_does_not_excuse_an_unreported_removal():
    def revisit_and_delete(loop, standard, updater):
        updater.revisit_current_loop()
        delete_loop(loop, standard)

    with refused("loop first was deleted by slip"):
        visited("first", revisit_and_delete)


@pytest.mark.parametrize(
    "question", ["header", "blocks", "parent", "children", "depth", "preheader", "exit_blocks"]
)
def test_a_deleted_loop_has_a_name_but_no_structure(question):
    loops = []
    visited("first", lambda loop, *rest: (loops.append(loop), delete_loop(loop, *rest)))
    with refused("loop first was deleted by slip", "test loop.is_deleted first"):
        getattr(loops[0], question)
    assert (loops[0].name, loops[0].is_deleted) == ("first", True)


@pytest.mark.parametrize("victim", ["first", "outer", "last"])
def test_only_the_current_loop_and_those_inside_may_be_marked(victim):
    def delete(name):
        def action(loop, standard, updater):
            updater.mark_loop_as_deleted(standard.loops.loop_of(name))
            delete_loop(standard.loops.loop_of(name), standard)

        return action

    with refused(f"slip marked {victim} as deleted, which is not second or inside it", "wait"):
        visited("second", delete(victim))
    assert visited("second", delete("core")) == "first core second outer last"


def test_a_loop_on_the_worklist_may_not_be_marked():
    def mark(loop, standard, updater):
        updater.revisit_current_loop()
        updater.mark_loop_as_deleted(loop)

    def use_the_tool(loop, standard, updater):
        updater.revisit_current_loop()
        delete_loop(loop, standard, updater)

    with refused("slip marked first as deleted while it is on the worklist", "Do not revisit"):
        visited("first", mark)
    assert visited("first", use_the_tool) == "core second outer last"


def test_a_deleted_loop_may_not_be_revisited():
    def revisit(loop, standard, updater):
        delete_loop(loop, standard, updater)
        updater.revisit_current_loop()

    def replace(loop, standard, updater):
        sibling = new_sibling(loop, standard)
        delete_loop(loop, standard, updater)
        updater.add_sibling_loops([sibling])

    with refused("slip asked to visit first again after deleting it", "add_sibling_loops"):
        visited("first", revisit)
    assert visited("first", replace) == "new core second outer last"


# Adding


def adding(method, make):
    return lambda loop, standard, updater: getattr(updater, method)([make(loop, standard)])


def test_a_child_must_be_directly_inside():
    def new_grandchild(loop, standard):
        return new_child(loop.children[0], standard)

    for make in (new_sibling, new_grandchild):
        with refused("slip gave add_child_loops the loop new", "not directly inside second"):
            visited("second", adding("add_child_loops", make))
    order = visited("second", adding("add_child_loops", new_child))
    assert order == "first core new second outer last"


def test_a_sibling_must_have_the_same_parent():
    with refused("slip gave add_sibling_loops the loop new", "not that of first", "add_child"):
        visited("first", adding("add_sibling_loops", new_child))
    order = visited("first", adding("add_sibling_loops", new_sibling))
    assert order == "first new core second outer last"


@pytest.mark.parametrize("method", ["add_child_loops", "add_sibling_loops"])
def test_loops_are_added_in_a_list(method):
    with refused(f"slip gave {method} a single loop; write {method}([loop])"):
        visited("first", lambda loop, standard, updater: getattr(updater, method)(loop))


def test_children_are_not_added_in_nest_mode():
    def mark_changed(loop, standard, updater):
        new_child(loop, standard)
        updater.mark_loop_nest_changed()

    with refused("slip called add_child_loops", "top-level loops alone", "mark_loop_nest_changed"):
        visited_nests(adding("add_child_loops", new_child))
    assert visited_nests(mark_changed) == "a b"


def test_in_nest_mode_a_waiting_loop_must_stay_at_the_top_level():
    def wrap_b(loop, standard, updater):
        loop.function.add_edge("b.exit", "b.ph")
        synchronize(standard, updater=updater)

    with refused("loop b is next", "put it inside b.ph", "updater.sync()"):
        visited_nests(lambda loop, standard, updater: wrap_b(loop, standard, None))
    assert visited_nests(wrap_b) == "a b.ph"


# Analyses


def run_analyses(fetches, asks):
    """Compute `a` and invalidate, where each analysis fetches and asks about those listed."""

    class Linked(looppm.Analysis):
        def __init__(self, name):
            self.name = name

        def run(self, function, analyses):
            return [analyses.get_result(known[n], function) for n in fetches.get(self.name, "")]

        def invalidate(self, result, function, preserved, invalidator):
            return any(invalidator.invalidate(known[name]) for name in asks.get(self.name, ""))

    known = {name: Linked(name) for name in "abc"}
    managers, graph = looppm.AnalysisManagers(), nest()
    looppm.run("require<a>,invalidate<all>", graph, analyses=known.values(), managers=managers)
    return [analysis.name for analysis in managers.function.cached_results(graph)]


def test_an_analysis_may_not_need_itself():
    with refused("an analysis needs its own result: a -> b -> a", "a third analysis"):
        run_analyses(fetches={"a": "b", "b": "a"}, asks={})
    assert run_analyses(fetches={"a": "bc", "b": "c"}, asks={}) == ["c", "b", "a"]


def test_invalidation_may_not_go_in_a_circle():
    with refused("invalidation goes in a circle: b -> a -> b", "computed before its own"):
        run_analyses(fetches={"a": "b"}, asks={"a": "b", "b": "a"})
    assert run_analyses(fetches={"a": "b"}, asks={"a": "b"}) == ["b", "a"]


def test_the_invalidator_knows_only_cached_results():
    with refused("a asked the invalidator about c, which is not cached", "Ask only about"):
        run_analyses(fetches={"a": "b"}, asks={"a": "c"})
    assert run_analyses(fetches={"a": "c"}, asks={"a": "c"}) == ["c", "a"]


# The budget


def repeating(name, action, times):
    """A loop pass that does `action` on its first visits, whichever loops they are to."""
    allowance = iter(range(times))

    def run(loop, analyses, standard, updater):
        if next(allowance, None) is not None:
            action(loop, standard, updater)
        return PreservedAnalyses.loop_standard()

    return looppm.loop_pass(name)(run)


def revisit(loop, standard, updater):
    updater.revisit_current_loop()


def test_a_loop_may_be_revisited_a_thousand_times_unless_the_limit_is_raised():
    looppm.run(repeating("spin", revisit, 1000), nest("a"))
    with refused(
        "loop a was revisited more than 1000 times:\n  spin revisits a (1001 times)\nAsk for",
        "budget=looppm.Budget(revisits=N) or -max-loop-revisits=N",
    ):
        looppm.run(repeating("spin", revisit, 1001), nest("a"))
    looppm.run(repeating("spin", revisit, 1001), nest("a"), budget=Budget(revisits=1001))


@pytest.mark.parametrize("add", [new_child, new_sibling])
def test_descendants_are_limited_and_the_limit_can_be_raised(add):
    with refused("more than 20 loops descend from a", "Budget(descendants=N)"):
        looppm.run(repeating("breed", add, 21), nest("a"), budget=Budget(descendants=20))
    looppm.run(repeating("breed", add, 21), nest("a"), budget=Budget(descendants=21))


def test_a_long_chain_shows_both_ends_under_the_default_limit():
    with pytest.raises(ContractError) as caught:
        looppm.run(repeating("breed", new_sibling, 2000), nest("a"))
    lines = str(caught.value).splitlines()
    assert lines[:2] == ["more than 1000 loops descend from a:", "  breed on a adds new"]
    assert lines[5] == "  ... 993 more steps ..."
    assert lines[-2] == "  breed on new999 adds new1000"
    assert lines[-1].startswith("A pass that adds loops must mark them")


def test_the_chain_names_every_pass_that_kept_it_going():
    pipeline = looppm.LoopPassManager(
        repeating("spin", revisit, 2), repeating("breed", new_sibling, 9)
    )
    chain = "  spin revisits a (2 times)\n  breed on a adds new\n  breed on new adds new1\nA pass"
    with refused(f"more than 1 loops descend from a:\n{chain}"):
        looppm.run(pipeline, nest("a"), budget=Budget(descendants=1))


def test_each_original_loop_and_each_adaptor_has_its_own_budget():
    @looppm.loop_pass("double")
    def double(loop, analyses, standard, updater, *, mark: str):
        if mark not in loop.marks:
            loop.marks.add(mark)
            new_sibling(loop, standard, updater).marks.add(mark)
        return PreservedAnalyses.loop_standard()

    log, text = [], "function(loop(double<mark=x>),loop(double<mark=y>,log))"
    looppm.run(text, nest("a", "b"), passes=[double, visits(log)], budget=Budget(descendants=1))
    assert len(log) == 8
