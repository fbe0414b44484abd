import networkx
import pytest

import looppm
from looppm.formats.cfg import edge_list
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
        ("{ rank=same; node [shape=box]; b; a } a -> b", "a ab"),
        ("a -> b, c; b, c -> -1; -1 -> .5", "a -1.5 ab ac b-1 c-1"),
        ("subgraph s { c b } a -> SubGraph s { d }", "a ac ab ad"),
        ("for.cond -> for.body [x=1; y=2][z=3]", "for.cond for.condfor.body"),
        ('a -> "b\\\nc"', "a abc"),
        ('a -> b; b -> a [style="bold,invis"]', "a ab"),
        ("a -> b; { edge [style=invis]; b -> a; b -> c [style=solid] } c -> d", "a ab bc cd"),
        ("a -> b -> c; b -> c [dir=back]; a -> d [dir=both]", "a ab ad bc cb da"),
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


@pytest.mark.parametrize(
    ("edges", "entry"),
    [
        ("a b, b a, e a", "e"),
        ("b x, a a, a b", "a"),
        ("a b, b a", "a"),
        ("A a, a B, B b", "A"),
        ("e a, a a, a x, dead a, alone", "e"),
        ("start a, a b, b a, dead b", "start"),
        ("dead a, entry a, a a", "entry"),
        ("entry x, dead dead", "entry"),
        ("entry a, a entry, start entry", "start"),
        ("a: b:, b: b:", "a:"),
        ("1 2 3, 2 3 1, 2 1", "1"),
    ],
)
def test_the_graph_determines_its_entry(reading, edges, entry):
    assert reading("f.edges", edges.replace(", ", "\n")).graph["entry"] == entry


def test_a_title_is_no_entry_for_being_called_start(reading):
    with pytest.raises(looppm.InputError, match="control could start at 'start' or '1'"):
        reading("f.edges", "start end\n1 2\n2 1\n")


@pytest.mark.parametrize("write", [edge_list.write_arrows, edge_list.write_pairs])
def test_a_stated_entry_survives_being_written(reading, write):
    graph = reading("f.edges", "# entry=b\na b\nb b\n")
    assert outline(reading("g.edges", write(graph))) == "b ab bb"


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
        ("f.dot", "digraph {\n a -> b;\n b -> ;\n c }", "f.dot:3:7: cannot read this"),
        ("f.dot", 'digraph {\n subgraph s {\n a -> "b\n}}', "f.dot:3:7: cannot read this"),
        ("f.dot", "digraph {\n a -> b", "f.dot:2:.*add the missing }"),
        ("f.dot", "digraph { a }\nb -> c", "f.dot:2:1: the graph has ended before this"),
        ("f.dot", "digraph {\n a -- b }", "f.dot:2:4: .*-> for --"),
        ("f.dot", "digraph { x -> y; a -> b -> b }", "ambiguous: .* 'x' or 'a'; add .*entry="),
        ("f.dot", 'digraph "Call graph: k" { Node0x1 }', "a call graph, not a CFG"),
        ("f.edges", "source target\nboot poll\npoll poll", "'source' or 'boot'; put # before"),
        ("f.edges", "from to\na b\nb a", "'from' or 'a' or 'b'"),
        ("f.edges", "x a\ny b\na b\nb a", "'x' or 'y'"),
        ("f.edges", "Title\na b", "'Title' or 'a'"),
        ("f.edges", "x\na x\na b\nb a", "'a' or 'b'"),
        ("f.edges", "top: head\nhead: tail\ntail: head", "2:1: 'head:' and 'head' would be two"),
        ("f.edges", "a-->b\nb-->a", "'a-' and 'a' would be two"),
        ("f.edges", '"a" b\nb a', "and 'a' would be two"),
        ("f.edges", "e a\na b\nB a", "3:1: 'B' and 'b' would be two"),
        ("f.edges", "e a\na \xe9\ne\u0301 a", "3:1: .* would be two"),
        ("f.edges", "1 => 2\n2 => 1", "1:1: '=>' would be a node"),
        ("f.edges", "a:b\nb:a", "1:1: 'a:b' would be one node"),
        ("f.edges", "a b\nb-a", "2:1: 'b-a' would be one node"),
        ("f.edges", "0 1\n1 2 3\n2 1\n3", "2:1: this looks like an adjacency list"),
        ("f.edges", "0 1 0\n0 1 1\n0 0 0", "an adjacency matrix"),
        ("f.edges", "# entry=strat\nstart a", "1:1: .*did you mean 'start'"),
        ("f.edges", "; *** IR Dump After X on f ***\na -> b", "looks like a log of opt"),
        ("f.txt", ";; Function f (f)\n", "looks like a dump of GCC"),
        ("f.dot", "\ngraph { a -- b }", "f.dot:2:1: .*write digraph"),
        ("f.dot", "digraph {\n entry=strat; start }", "f.dot:2:2: .*did you mean 'start'"),
        ("f.dot", "digraph {}", "f.dot:1:1: the graph has no nodes"),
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
