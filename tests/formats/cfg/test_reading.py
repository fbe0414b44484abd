import networkx
import pytest

import looppm
from looppm.graphs import read, to_networkx
from looppm.hosts import GraphHost
from support import tools
from support.small import graph_of

LONG = "long.name" * 12
FUNCTION = rf"""
define void @"it's"(i32 %n, i1 %c) {{
  br i1 %c, label %{LONG}, label %"a b:{{x}}|\22\\<\C3\A9"
"a b:{{x}}|\22\\<\C3\A9":
  switch i32 %n, label %1 [ i32 1, label %{LONG}  i32 2, label %1 ]
{LONG}:
  br i1 %c, label %1, label %{LONG}
1:
  ret void
}}
"""


@pytest.fixture
def reading(tmp_path):
    def write_and_read(name, text):
        (tmp_path / name).write_bytes(text.encode("utf-8", "surrogateescape"))
        return read(tmp_path / name)

    return write_and_read


def outline(graph):
    """The entry, then the edges by source, with each block's successors in order."""
    edges = sorted(graph.edges, key=lambda edge: edge[0])
    return " ".join([graph.graph["entry"], *map("".join, edges)])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("a; b; c; a -> c; a -> b; a -> c", "a ac ab"),
        ("entry=b; a -> b -> c", "b ab bc"),
        ('a -> b; graph [entry="b"]', "b ab"),
        ("node [entry=b]; a -> b; subgraph s { entry=b }", "a ab"),
        ("a -> {c b} [color=red]; {c; b} -> d", "a ac ab bd cd"),
        ("{ rank=same; node [shape=box]; b; a } a -> b", "b ab"),
        ("subgraph s { subgraph { z -> y } }; z -> x", "z zy zx"),
        ('"a":s1:n -> <b>; a:s0 -> "c" + "d"', "a ab acd"),
        ("/* x -> y { */ a -> b // }\n# z\n\tb -> a; /* end */", "a ab ba"),
        ('"%0" -> 1; 1 [label="{x|y}", shape=record]', "%0 %01"),
        ("graph1 -> subgraph2; node3", "graph1 graph1subgraph2"),
    ],
)
def test_dot_keeps_the_order_of_the_file(reading, body, expected):
    assert outline(reading("f.gv", f"// {{\nstrict digraph f {{ {body} }} // done")) == expected


@pytest.mark.parametrize("pass_", ["dot-cfg", "dot-cfg-only"])
def test_what_llvm_draws_is_the_cfg_of_the_function(tmp_path, pass_):
    prefix = f"-cfg-dot-filename-prefix={tmp_path}/cfg"
    tools.run("opt-22", f"-passes={pass_}", prefix, "-disable-output", input=FUNCTION)
    (path,) = tmp_path.iterdir()
    graph, expected = read(path), to_networkx(looppm.llvm.parse(FUNCTION).functions["it's"])
    assert networkx.to_dict_of_lists(graph) == networkx.to_dict_of_lists(expected)
    assert graph.graph == expected.graph


def test_llvms_ports_give_the_order_of_successors(reading):
    text = 'digraph { Node0x1 [label="{a}"]; Node0x1:s10 -> b; Node0x1:s2 -> c }'
    assert outline(reading("f.dot", text)) == "a ac ab"


@pytest.mark.parametrize(
    "text",
    [
        "e a\na x\na a",
        "# first\n\n  e -> a  # second\na->x,a\nx // third\n",
        "e a {}\na x {'color': '#fff'}\na\ta 0.5 -1e-3\n",
        "\ufeffe a\r\na x\r\na a\r\n",
        "\ufeffdigraph {\r\ne -> a\r\na -> x\r\na -> a\r\n}",
        GraphHost().print_function(graph_of("ea ax aa")),
    ],
)
def test_the_spellings_of_one_graph(reading, text):
    assert outline(reading("f.txt", text)) == "e ax aa ea"


@pytest.mark.parametrize("data", [True, False, ["weight"]])
def test_what_networkx_writes(tmp_path, data):
    graph = graph_of("ea ax aa")
    graph.add_edge("a", "x", weight=0.25)
    networkx.write_edgelist(graph, tmp_path / "f.edgelist", data=data)
    assert outline(read(tmp_path / "f.edgelist")) == outline(graph)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("f.dot", "digraph {\n a -> b;\n b -> ;\n c }", "f.dot:3:4: cannot read this"),
        ("f.dot", 'digraph {\n subgraph s {\n a -> "b\n}}', "f.dot:3:4: cannot read this"),
        ("f.dot", "digraph {\n a -> b", "f.dot:2:.*add the missing }"),
        ("f.dot", "digraph { a }\ndigraph { b }", "f.dot:2:1: .*one graph in each file"),
        ("f.dot", "\ngraph { a -- b }", "f.dot:2:1: .*write digraph"),
        ("f.dot", "digraph {\n entry=strat; start }", "f.dot:2:2: .*did you mean 'start'"),
        ("f.dot", "digraph {}", "f.dot:1:9: the graph has no nodes"),
        ("f.dot", "", "f.dot:1:1: this is not DOT"),
        ("f.edges", "a b\nb c d\n", "f.edges:2:5: this is not an edge; write"),
        ("f.edges", "a b\r\nb ->\r\n", "f.edges:2:3: this is not an edge"),
        ("f.edges", "# nothing\n", "f.edges:1: there are no edges"),
    ],
)
def test_errors_name_the_line_and_the_fix(reading, name, text, message):
    with pytest.raises(looppm.InputError, match=message):
        reading(name, text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(looppm.InputError, match=r"absent\.dot: cannot read it"):
        read(tmp_path / "absent.dot")
