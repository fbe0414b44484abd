"""What real compilers draw is read with all its functions, and with their loops."""

from pathlib import Path

import pytest

import looppm
from looppm.analyses import DominatorTree, LoopForest
from looppm.formats.cfg import dot
from looppm.hosts import GraphHost
from support import tools
from support.commands import opt

C = """
void work(void), stop(void) __attribute__((noreturn));
void grid(int n) { for (int r = 0; r < n; r++) for (int c = 0; c < n; c++) work(); }
void spin(void) { for (;;) work(); }
void die(int n) { while (n--) work(); stop(); }
const char *flat(void) { return "a\\"b{|}\\\\"; }
"""
SHADER = """#version 450
layout(binding = 0) buffer B { int v[]; };
int once(int n) { for (int i = 0; i < n; i++) { return 1; } return 0; }
void main() { for (int i = 0; i < v[0]; i++) { if (i > 3) v[i] = once(i); } }
"""
MIR = """digraph __crate__ {
subgraph cluster_Mir_0_3 {
    label=<fn count::&lt;T&gt;(_1: u32) -&gt; u32<br align="left"/>>;
    bb0__0_3 [label=<<table><tr><td>0</td></tr></table>>];
    bb0__0_3 -> bb1__0_3; bb1__0_3 -> bb1__0_3; bb2__0_3 -> bb3__0_3; bb3__0_3 -> bb2__0_3;
}
subgraph cluster_Mir_0_7 { label=<fn S::flat() -&gt; ()<br align="left"/>>; bb0__0_7 }
}"""


def depths(functions):
    return {
        name: [loop.depth for loop in LoopForest(DominatorTree(GraphHost(), graph))]
        for name, graph in functions.items()
    }


def drawn_by_gcc(folder, compiler, name, text, *flags):
    (folder / name).write_text(text)
    tools.run(compiler, *flags, "-c", folder / name, "-o", folder / "out.o")
    (path,) = folder.glob("*.dot")
    return path


@pytest.mark.parametrize("dump", ["tree-cfg", "tree-optimized", "rtl-expand"])
def test_gcc(tmp_path, dump):
    path = drawn_by_gcc(tmp_path, "gcc", "k.c", C, f"-fdump-{dump}-graph")
    functions = looppm.graphs.read(path)
    assert depths(functions) == {"grid": [1, 2], "spin": [1], "die": [1], "flat": []}
    assert functions["spin"].graph["entry"] == "fn_1_basic_block_0"
    assert functions["spin"].in_degree("fn_1_basic_block_1") == 0
    written = opt("-passes=loop-simplify", path).stdout
    assert depths(dot.parse(written, "out")) == depths(functions)


def test_gccs_overloads_share_a_cluster_and_stay_apart(tmp_path):
    text = "void f(int) { for (;;); } void f(char) {}"
    path = drawn_by_gcc(tmp_path, "g++", "k.cc", text, "-fdump-tree-cfg-graph")
    assert depths(looppm.graphs.read(path)) == {"f": [1], "f.1": []}


def test_spirv_cfg(tmp_path):
    (tmp_path / "s.comp").write_text(SHADER)
    tools.run("glslangValidator", "-V", tmp_path / "s.comp", "-o", tmp_path / "s.spv")
    tools.run("spirv-cfg", tmp_path / "s.spv", "-o", tmp_path / "s.dot")
    functions = looppm.graphs.read(tmp_path / "s.dot")
    # Only the dotted edge leads to the continue target of `once`, so that has no loop.
    assert depths(functions) == {"main": [1], "once_i1_": []}
    module = looppm.spirv.read((tmp_path / "s.spv").read_bytes())
    expected = map(looppm.graphs.to_networkx, module.functions.values())
    assert [len(each.edges) for each in functions.values()] == [len(f.edges) for f in expected]


def test_rustc():
    assert depths(dot.parse(MIR, "mir.dot")) == {"count::<T>": [1], "S::flat": []}


@pytest.mark.parametrize(
    ("sample", "headers"),
    [
        ("gcc_nested_loops", ["fn_0_basic_block_7", "fn_0_basic_block_5"]),
        ("spirv_cfg_legend", ["11"]),
    ],
)
def test_a_single_function_is_a_single_graph(sample, headers):
    graph = looppm.graphs.read(Path(__file__).parent / f"samples/{sample}.dot")
    assert [loop.header for loop in LoopForest(DominatorTree(GraphHost(), graph))] == headers
