from random import Random
from xml.etree import ElementTree

import networkx
import pygraphviz
import pytest

import looppm
from looppm.analyses import DominatorTree, LoopForest
from looppm.formats.cfg import dot
from looppm.graphs import to_dot, to_networkx
from looppm.hosts import GraphHost, default_host
from support.editing import HOSTS, random_nests
from support.small import graph_of, two_deep, visits

AWKWARD = [
    *('a"b', 'a\\"', "a\\", "{a|b}", "a\nb", "a\\nb", "<b>x</b>", "\\N", "\\G\\l", "&amp;", "%7"),
    *("\\%7", "node", "a:b", "a -> b", "é☃", "// c", "#", '"]; x -> y [', "a\\\nb", "-1"),
]


def visit_order(module, host=None):
    log = []
    looppm.run("loop(log)", module, host=host, passes=[visits(log)])
    return log


def successors(graph):
    return {block: list(targets) for block, targets in graph.adjacency()}


@pytest.mark.parametrize("kit", HOSTS, ids=str)
def test_an_exported_cfg_is_visited_in_the_same_order(kit):
    for seed in range(5):
        module, host = kit.build(random_nests(Random(seed))), kit.host
        looppm.run("loop-simplify", module, host=host)
        (function,) = host.functions(module).values()
        graph, text = to_networkx(function, host=host), to_dot(function, host=host, loops=True)
        assert successors(dot.parse(text, "f.dot")) == successors(graph)
        assert visit_order(graph) == visit_order(module, host) != []


def test_a_function_of_a_known_kind_needs_no_host():
    for kit in (kit for kit in HOSTS if str(kit) in ("llvm-values", "xdsl")):
        module = kit.build(random_nests(Random(0)))
        assert to_networkx(default_host(module).functions(module)["f"]).name == "f"


def test_a_declaration_is_an_empty_graph():
    module = looppm.llvm.parse("declare void @f()")
    assert pygraphviz.AGraph(string=to_dot(module.functions["f"], loops=True)).nodes() == []


def test_a_module_is_not_a_function():
    with pytest.raises(looppm.HostError, match="pick one function"):
        to_networkx(looppm.llvm.parse(""))


def test_namesakes_stay_apart_and_unreachable_blocks_stay():
    graph = networkx.DiGraph([("1.1", 1), (1, "1")], entry=1)
    assert successors(to_networkx(graph)) == {"1": ["1.2"], "1.1": ["1"], "1.2": []}


def test_a_dominator_tree_has_an_edge_from_each_immediate_dominator():
    tree = DominatorTree(GraphHost(), graph_of("ea eb aj bj jx"))
    assert {"".join(edge) for edge in to_networkx(tree).edges} == {"ea", "eb", "ej", "jx"}


def test_a_forest_has_an_edge_from_each_loop_to_its_children():
    forest = LoopForest(DominatorTree(GraphHost(), two_deep()))
    assert dict(to_networkx(forest).nodes(data=True)) == {
        "o": {"depth": 1, "own_blocks": ["o", "p", "l"]},
        "i": {"depth": 2, "own_blocks": ["i"]},
    }
    assert pygraphviz.AGraph(string=to_dot(forest)).edges() == [("o", "i")]
    with pytest.raises(TypeError, match="give it the function"):
        to_dot(forest, loops=True)


def test_loops_are_nested_clusters():
    drawing = pygraphviz.AGraph(string=to_dot(graph_of("eo op pi ii il lo lx xx"), loops=True))
    outer, last = drawing.subgraphs()
    (inner,) = outer.subgraphs()
    assert [sorted(each) for each in (outer, inner, last)] == [list("ilop"), ["i"], ["x"]]


def test_a_deep_nest_is_written_and_read_back():
    graph = networkx.DiGraph(entry="h0")
    networkx.add_path(graph, [*(f"h{n}" for n in range(300)), *(f"l{n}" for n in range(300))])
    graph.add_edges_from((f"l{299 - n}", f"h{n}") for n in range(300))
    assert successors(dot.parse(to_dot(graph, loops=True), "deep.dot")) == successors(graph)


@pytest.mark.parametrize("name", AWKWARD)
def test_graphviz_shows_any_name_as_it_is(name):
    graph = networkx.DiGraph([(name, name), (name, "exit")], entry=name, name=name)
    drawing = pygraphviz.AGraph(string=to_dot(graph, loops=True))
    assert (len(drawing), len(drawing.edges())) == (2, 2)
    assert drawing.graph_attr["entry"] == drawing.nodes()[0]
    picture = ElementTree.fromstring(drawing.draw(format="svg", prog="dot"))
    shown = "\n".join(each.text for each in picture.iterfind(".//{*}text"))
    assert shown == f"loop {name}\n{name}\nexit"


@pytest.mark.parametrize("name", [*AWKWARD, "", "\r\n\t\0", "\udcff"])
def test_any_name_is_read_back(name):
    graph = networkx.DiGraph([("exit", name), (name, name)], entry=name, name=name)
    back = dot.parse(to_dot(graph, loops=True), "f.dot")
    assert (successors(back), back.graph) == (successors(graph), graph.graph)
