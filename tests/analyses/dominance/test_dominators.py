from random import Random

import networkx
import pytest

from looppm.analyses import DominatorTree, postorder, reverse_postorder
from looppm.hosts import GraphHost
from support.graphs import edit_randomly, random_graph, reachable, textbook_dominated

HOST = GraphHost()


def assert_right(domtree, graph):
    entry = graph.graph["entry"]
    expected = {**networkx.immediate_dominators(graph, entry), entry: None}
    assert {block: domtree.immediate_dominator(block) for block in domtree} == expected
    for dominator, dominated in textbook_dominated(graph).items():
        assert {block for block in expected if domtree.dominates(dominator, block)} == dominated
    assert domtree.graph.successors == {block: tuple(graph[block]) for block in expected}


def test_neither_arm_of_a_diamond_dominates_the_join():
    graph = networkx.DiGraph(["ab", "ac", "bd", "cd"], entry="a")
    domtree = DominatorTree(HOST, graph)
    assert domtree.immediate_dominator("d") == "a"
    assert domtree.nearest_common_dominator("b", "c") == "a"
    assert not domtree.dominates("b", "d")


def test_an_unreachable_block_is_dominated_by_everything_and_dominates_nothing():
    domtree = DominatorTree(HOST, networkx.DiGraph(["ab", "ub"], entry="a"))
    assert "u" not in domtree
    assert domtree.dominates("b", "u")
    assert not domtree.dominates("u", "b")


def test_orders_follow_the_listed_successors():
    graph = networkx.DiGraph(["ac", "ab", "bd", "cd"], entry="a")
    assert postorder(HOST, graph) == list("dcba")
    assert reverse_postorder(HOST, graph) == list("abcd")


@pytest.mark.parametrize("seed", range(10))
def test_fresh_trees_agree_with_networkx_and_the_definition(seed):
    random = Random(seed)
    for _ in range(30):
        graph = random_graph(random)
        assert_right(DominatorTree(HOST, graph), graph)


@pytest.mark.parametrize("seed", range(10))
def test_updated_trees_agree_with_networkx_and_the_definition(seed):
    random = Random(seed)
    for _ in range(10):
        graph = random_graph(random)
        domtree = DominatorTree(HOST, graph)
        for _ in range(6):
            before = reachable(graph)
            edited = edit_randomly(random, graph)
            change = domtree.update(edited) if random.random() < 0.7 else domtree.resynchronize()
            assert_right(domtree, graph)
            assert before - reachable(graph) <= set(change.removed)


@pytest.mark.parametrize("seed", range(10))
def test_splitting_edges_keeps_the_tree_right(seed):
    random = Random(seed)
    for _ in range(10):
        graph = random_graph(random)
        domtree = DominatorTree(HOST, graph)
        for target in random.sample(list(graph), k=min(4, len(graph))):
            if sources := [source for source in graph.pred[target] if random.random() < 0.7]:
                block = HOST.insert_block(graph, "split", sources, target)
                domtree.add_split_block(block, sources, target)
                assert_right(domtree, graph)


def test_resynchronizing_notices_a_new_entry():
    graph = networkx.DiGraph(["ab", "bc"], entry="a")
    domtree = DominatorTree(HOST, graph)
    graph.graph["entry"] = "b"
    assert list(domtree.resynchronize().removed) == ["a"]
    assert_right(domtree, graph)


def test_a_long_chain_needs_no_recursion():
    graph = networkx.path_graph(20_000, networkx.DiGraph)
    graph.graph["entry"] = 0
    domtree = DominatorTree(HOST, graph)
    assert all(domtree.dominates(0, block) for block in graph)
