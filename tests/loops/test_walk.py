import networkx
import pytest

import looppm
from looppm.loops import LoopWalk, delete_loop
from looppm.observe import Checker


def walked(action, **options):
    """What `action` makes of a walk over `a` (around `b`) and then `c`, and the pass's claim."""
    edges = ["sa", "ab", "bb", "bt", "ta", "tc", "cc", "ce"]
    graph, results = networkx.DiGraph(list(map(tuple, edges)), entry="s"), []

    @looppm.function_pass("walker")
    def walker(function, analyses):
        walk = LoopWalk(function, analyses, **options)
        size = len(function)
        results.append(action(walk))
        results.append(walk.preserved(is_changed=len(function) != size))
        return results[-1]

    looppm.run(walker, graph, listeners=[Checker()])
    return results


def names(loops):
    return "".join(loop.name for loop in loops)


def test_the_two_orders():
    assert walked(lambda walk: names(walk.outer_first()))[0] == "abc"
    assert walked(lambda walk: names(walk.inner_first()))[0] == "cba"


@pytest.mark.parametrize("canonicalize", [True, False])
def test_canonicalizing_is_a_change(canonicalize):
    is_canonical, claim = walked(
        lambda walk: all(loop.is_simplified for loop in walk.outer_first()),
        canonicalize=canonicalize,
    )
    assert is_canonical == canonicalize
    assert claim.are_all_preserved != canonicalize


def test_a_nest_can_be_skipped():
    def outermost(walk):
        for loop in walk.outer_first():
            walk.continue_inside([])
            yield loop

    assert walked(lambda walk: names(outermost(walk)))[0] == "ac"


def test_deleted_loops_are_not_visited():
    def deleting(walk):
        for loop in walk.outer_first():
            yield loop
            delete_loop(loop, walk.standard)

    assert walked(lambda walk: names(deleting(walk)))[0] == "ac"
