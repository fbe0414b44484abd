import re
from random import Random

import networkx
import pytest

import looppm
from looppm.analyses import PostDominatorTree
from looppm.hosts import GraphHost
from support import tools
from support.graphs import random_graph, reachable, textbook_dominated

HOST = GraphHost()


def test_the_join_of_a_diamond_post_dominates_the_fork_which_controls_the_arms():
    tree = PostDominatorTree(HOST, networkx.DiGraph(["ab", "ac", "bd", "cd"], entry="a"))
    assert tree.immediate_post_dominator("a") == "d"
    assert tree.immediate_post_dominator("d") is None
    assert list(tree.children(None)) == tree.roots == ["d"]
    assert list(tree.controlled_by("a")) == ["b", "c"]


def test_an_endless_loop_is_left_from_its_furthest_block():
    tree = PostDominatorTree(HOST, networkx.DiGraph(["ab", "bc", "cb"], entry="a"))
    assert tree.roots == ["c"]
    assert tree.post_dominates("c", "a")


@pytest.mark.parametrize("seed", range(5))
def test_trees_agree_with_networkx_and_the_definitions(seed):
    random = Random(seed)
    for _ in range(40):
        graph = random_graph(random)
        graph.remove_nodes_from(set(graph) - reachable(graph))
        tree = PostDominatorTree(HOST, graph)
        # Each region that control cannot leave has one root, and nothing else has any.
        traps = list(networkx.attracting_components(graph))
        assert [len(trap.intersection(tree.roots)) for trap in traps] == [1] * len(tree.roots)

        backward = networkx.DiGraph(graph.reverse().edges, entry="exit")
        backward.add_edges_from(("exit", root) for root in tree.roots)
        parents = networkx.immediate_dominators(backward, "exit")
        behind = textbook_dominated(backward)
        assert set(tree) == set(graph)
        for block in graph:
            parent = tree.immediate_post_dominator(block)
            assert parents[block] == ("exit" if parent is None else parent)
            assert {each for each in graph if tree.post_dominates(block, each)} == behind[block]
            assert set(tree.controlled_by(block)) == {
                each
                for each in graph
                if behind[each].intersection(graph[block]) and block not in behind[each] - {each}
            }


def random_function(name, random):
    size = random.randint(1, 12)
    lines = [f"define void @{name}(ptr %p) {{", "entry: br label %b0"]
    for block in range(size):
        targets = random.choices(range(size), k=random.choice([0, 1, 1, 1, 2, 2, 2, 3]))
        lines.append(f"b{block}: indirectbr ptr %p, [{', '.join(f'label %b{t}' for t in targets)}]")
    return "\n".join([*lines, "}"])


def test_random_graphs_print_as_in_opt(capsys):
    random = Random(0)
    text = "\n".join(random_function(f"f{number}", random) for number in range(300))
    expected = tools.run("opt-22", "-passes=print<postdomtree>", "-disable-output", input=text)
    looppm.run("print<postdomtree>", looppm.llvm.parse(text))
    # opt prints its tree before it has numbered it.
    numbering = re.compile(r"\{\d+,\d+\}|DFSNumbers invalid.*")
    assert numbering.sub("", capsys.readouterr().err) == numbering.sub("", expected.stderr)
