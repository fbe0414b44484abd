from random import Random

import networkx
import pytest

from looppm import ContractError, LoopNest
from looppm.analyses import DominatorTree, LoopForest, reverse_postorder
from looppm.hosts import GraphHost
from support.graphs import edit_randomly, random_graph, textbook_loops

HOST = GraphHost()


def analyze(graph):
    domtree = DominatorTree(HOST, graph)
    return domtree, LoopForest(domtree)


def graph_of(edges):
    return networkx.DiGraph(edges.split(), entry=edges[0])


def names(loops):
    return "".join(loop.name for loop in loops)


def assert_right(forest, graph):
    expected = textbook_loops(graph)
    assert {loop.header: set(loop.blocks) for loop in forest} == expected
    for loop in forest:
        around = [header for header, blocks in expected.items() if loop.header in blocks]
        around.sort(key=lambda header: len(expected[header]))
        assert [each.header for each in forest.tree.ancestors(loop)] == around
        assert loop.depth == len(around)
        assert len(loop.blocks) == len(expected[loop.header])
        assert {block for block in graph if block in loop.blocks} == expected[loop.header]


def test_a_cycle_with_two_entries_is_not_a_loop():
    assert not analyze(graph_of("ea eb ab ba"))[1]


def test_top_level_loops_are_stored_last_first_and_children_first_first():
    _, forest = analyze(graph_of("ea ab bb bc cc cl la lz zz"))
    assert names(forest.top_level) == "za"
    assert names(forest.loop_of("a").children) == "bc"


def test_the_parts_of_a_loop():
    _, forest = analyze(graph_of("ep ph hb hx bl by lh"))
    (loop,) = forest
    assert (loop.preheader, loop.header, loop.latch) == ("p", "h", "l")
    assert (loop.exiting_blocks, loop.exit_blocks) == (["h", "b"], ["x", "y"])
    assert loop.is_simplified


def test_a_block_that_may_also_go_elsewhere_is_no_preheader():
    (loop,) = analyze(graph_of("eh ex hh hx"))[1]
    assert loop.preheader is None
    assert not loop.is_dedicated_exit("x")


def test_a_nest_lists_its_loops_level_by_level():
    _, forest = analyze(graph_of("ea ab bc cc cm mb md dd dl la"))
    nest = LoopNest(forest.loop_of("a"))
    assert (names(nest.loops), nest.depth, nest.name) == ("abdc", 3, "a")


@pytest.mark.parametrize("seed", range(10))
def test_fresh_forests_agree_with_the_definition(seed):
    random = Random(seed)
    for _ in range(25):
        graph = random_graph(random)
        _, forest = analyze(graph)
        assert_right(forest, graph)
        order = reverse_postorder(HOST, graph)
        for loop in forest:
            assert list(loop.blocks) == [block for block in order if block in loop.blocks]


@pytest.mark.parametrize("seed", range(10))
def test_updated_forests_agree_with_the_definition_and_keep_their_loops(seed):
    random = Random(seed)
    for _ in range(10):
        graph = random_graph(random)
        domtree, forest = analyze(graph)
        for _ in range(6):
            before = {loop.header: loop for loop in forest}
            change = forest.update(domtree, domtree.update(edit_randomly(random, graph)))
            assert_right(forest, graph)
            assert all(before.get(loop.header, loop) is loop for loop in forest)
            assert set(change.added) == set(forest) - set(before.values())
            assert set(change.removed) == set(before.values()) - set(forest)


@pytest.mark.parametrize("seed", range(4))
def test_edits_deep_inside_a_long_loop_need_not_open_it(seed):
    random, intact_loops = Random(seed), 0
    for _ in range(40):
        graph = random_graph(random, random.randint(2, 6))
        region = list(graph)
        networkx.add_path(graph, [region[-1], *"abcdefgh", 0])
        graph.add_edge("entry", "e")
        graph.graph["entry"] = "entry"
        domtree, forest = analyze(graph)
        for _ in range(3):
            inside = graph.subgraph(region).copy()
            graph.remove_edges_from(list(inside.edges))
            edited = edit_randomly(random, inside)
            graph.update(inside)
            region = list(inside)
            intact_loops += forest.update(domtree, domtree.update(edited)).intact is not None
            assert_right(forest, graph)
    assert intact_loops >= 10


def test_a_rotated_loop_is_the_same_loop():
    graph = graph_of("eh hb hx bh")
    domtree, forest = analyze(graph)
    (loop,) = forest
    HOST.redirect_edge(graph, "e", "h", "b")
    forest.update(domtree, domtree.update(["e"]))
    assert list(forest) == [loop]
    assert loop.header == "b"


def test_a_removed_loop_keeps_its_name_but_not_its_structure():
    graph = graph_of("eh hh hx")
    domtree, forest = analyze(graph)
    (loop,) = forest
    graph.remove_edge("h", "h")
    forest.update(domtree, domtree.update(["h"]))
    assert (loop.name, loop.function, repr(loop)) == ("h", graph, "<deleted loop h>")
    for question in ("header", "blocks", "parent", "children", "depth", "preheader"):
        with pytest.raises(ContractError, match="loop h was deleted"):
            getattr(loop, question)


def test_a_deep_nest_needs_no_recursion():
    depth = 5000
    graph = networkx.path_graph(2 * depth + 1, networkx.DiGraph)
    graph.add_edges_from((2 * depth + 1 - header, header) for header in range(1, depth + 1))
    graph.graph["entry"] = 0
    _, forest = analyze(graph)
    assert forest.loop_of(depth).depth == depth
    assert all(depth in loop.blocks for loop in forest)
