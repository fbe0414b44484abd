"""Frontiers agree with their definition on any graph."""

from random import Random

from looppm.analyses import DominatorTree, dominance_frontiers, iterated_frontier
from looppm.hosts import GraphHost
from support.graphs import random_graph


def test_frontiers_and_iterated_frontiers_are_as_defined():
    random = Random(0)
    for _ in range(200):
        graph = random_graph(random)
        tree = DominatorTree(GraphHost(), graph)
        expected = {
            block: {
                target
                for source, target in graph.edges
                if source in tree and tree.dominates(block, source)
                if block == target or not tree.dominates(block, target)
            }
            for block in tree
        }
        assert {b: set(each) for b, each in dominance_frontiers(tree).items()} == expected
        assigning, closure = random.choices(list(graph), k=2), set()
        for _ in graph:
            closure = closure.union(*(expected.get(b, ()) for b in [*assigning, *closure]))
        assert sorted(iterated_frontier(tree, assigning)) == sorted(closure)
