"""The inputs that are measured."""

import shlex
import subprocess
from functools import cache

import networkx

_STB_IMAGE = "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n"


@cache
def stb_image() -> str:
    """stb_image.h as clang emits it at -O0, without optnone."""
    command = shlex.split("clang-22 -O0 -Xclang -disable-O0-optnone -S -emit-llvm -x c - -o -")
    return subprocess.run(
        command, input=_STB_IMAGE, capture_output=True, text=True, check=True
    ).stdout


def xdsl_arithmetic(count: int) -> str:
    """A chain of `count` additions in xDSL's own syntax."""
    lines = [f"  %v{index + 1} = arith.addi %v{index}, %v0 : i32\n" for index in range(count)]
    return f"func.func @f(%v0 : i32) -> i32 {{\n{''.join(lines)}  func.return %v{count} : i32\n}}"


def loops_in_sequence(size: int) -> networkx.DiGraph:
    """About `size` blocks: one two-deep nest after another, each with a diamond inside."""
    nest = [(0, 1), (1, 2), (2, 3), (3, 4), (3, 5), (4, 6), (5, 6), (6, 3), (6, 7), (7, 1), (7, 8)]
    graph = networkx.DiGraph(entry=0)
    for start in range(0, size, 8):
        graph.add_edges_from((start + source, start + target) for source, target in nest)
    return graph


def deep_nest(depth: int) -> networkx.DiGraph:
    """`depth` loops, each inside the one before."""
    graph = networkx.path_graph(2 * depth + 2, networkx.DiGraph)
    graph.add_edges_from((2 * depth + 1 - header, header) for header in range(1, depth + 1))
    graph.graph["entry"] = 0
    return graph
