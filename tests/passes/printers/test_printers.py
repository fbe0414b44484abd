"""The printers on another host, and against opt on random graphs."""

import random
import re

import looppm
from support import small, tools


def test_a_graph_is_printed_with_its_node_names(capsys):
    looppm.run("print<loops>,print<domtree>", small.graph_of("ea aa ax"))
    assert capsys.readouterr().err.splitlines() == [
        "Loop info for function 'f':",
        "Loop at depth 1 containing: %a<header><latch><exiting>",
        "DominatorTree for function: f",
        "=============================--------------------------------",
        "Inorder Dominator Tree: ",
        "  [1] %e {0,5} [0]",
        "    [2] %a {1,4} [1]",
        "      [3] %x {2,3} [2]",
        "Roots: %e ",
    ]


def random_function(name, generator):
    size = generator.randint(1, 14)
    lines = [f"define void @{name}(ptr %p) {{", "br label %b0"]
    for block in range(size):
        targets = generator.choices(range(size), k=generator.randint(1, 3))
        lines.append(f"b{block}: indirectbr ptr %p, [{', '.join(f'label %b{t}' for t in targets)}]")
    return "\n".join([*lines, "}"])


def test_random_graphs_print_as_in_opt(capsys):
    generator, pipeline = random.Random(0), "print<loops>,print<domtree>"
    text = "\n".join(random_function(f"f{number}", generator) for number in range(300))
    expected = tools.run("opt-22", f"-passes={pipeline}", "-disable-output", input=text).stderr
    looppm.run(pipeline, looppm.llvm.parse(text))
    # opt prints its tree before it has numbered it.
    numbering = re.compile(r"\{\d+,\d+\}|DFSNumbers invalid.*")
    assert numbering.sub("", capsys.readouterr().err) == numbering.sub("", expected)
