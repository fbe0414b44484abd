"""One-line graphs."""

import pytest

import looppm
from looppm.analyses import DominatorTree, LoopForest
from looppm.hosts import GraphHost, SsaHost
from looppm.testing import as_llvm, cfg, nest
from support import tools


def edges_of(graph):
    return {block: list(graph.successors(block)) for block in graph}


def loops_of(graph):
    return list(LoopForest(DominatorTree(GraphHost(), graph)))


def test_cfg_keeps_the_order_of_successors():
    graph = cfg("entry -> a; a -> end, a")
    assert edges_of(graph) == {"entry": ["a"], "a": ["end", "a"], "end": []}
    assert graph.graph["entry"] == "entry"


def test_cfg_takes_chains_lines_and_lone_blocks():
    graph = cfg("""
        top -> left, right -> join
        island
    """)
    assert edges_of(graph) == {
        "top": ["left", "right"],
        "left": ["join"],
        "right": ["join"],
        "join": [],
        "island": [],
    }


@pytest.mark.parametrize("edges", ["a -> b; b ->", "a -> b; b c", "a -> b; b -> c,,d"])
def test_cfg_points_at_a_statement_it_cannot_read(edges):
    with pytest.raises(looppm.InputError, match="<cfg>:1:9: expected one block name"):
        cfg(edges)


def test_nest_gives_canonical_loops_in_the_order_written():
    loops = loops_of(nest(["a", "b", ["c", "d"]], "e"))
    assert [(loop.name, loop.depth) for loop in loops] == list(
        zip("abcde", [1, 2, 2, 3, 1], strict=True)
    )
    assert all(loop.is_simplified for loop in loops)


def test_nest_may_be_deeper_than_the_python_stack():
    tree = "innermost"
    for level in range(1500):
        tree = [f"loop{level}", tree]
    assert loops_of(nest(tree))[-1].depth == 1501


@pytest.mark.parametrize(
    ("loops", "message"),
    [
        (["a", "a"], "two loops are called a"),
        (["a", "a.latch"], "needs a block a.latch"),
        (["a", 3], r"loops\[0\]\[1\]: expected a name"),
    ],
)
def test_nest_refuses_bad_names(loops, message):
    with pytest.raises(looppm.InputError, match=message):
        nest(loops)


def test_as_llvm_has_the_same_edges():
    graph = cfg('entry -> 0, b, "c", d; 0 -> 0, b; island -> b')
    function = as_llvm(graph).functions["f"]
    edges = {block.name: [to.name for to in block.successors] for block in function.blocks}
    assert edges == edges_of(graph)


def test_as_llvm_keeps_declarations_and_optnone():
    graphs = {"declared": cfg(""), "lazy": nest("a")}
    graphs["lazy"].graph["optnone"] = True
    functions = as_llvm(graphs).functions
    assert functions["declared"].entry is None
    assert SsaHost().is_optnone(functions["lazy"])


def test_as_llvm_refuses_a_branch_to_the_entry():
    with pytest.raises(looppm.InputError, match="branches to its entry"):
        as_llvm(cfg("a -> a"))


def test_llvm_accepts_the_module():
    module = as_llvm({"f": nest(["a", "b"]), "g": cfg("e -> 1, y, z"), "h": cfg("")})
    assert "switch" in tools.run("opt-22", "-passes=verify", "-S", input=str(module)).stdout
