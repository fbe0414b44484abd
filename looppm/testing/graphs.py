"""Control-flow graphs written in one line, as networkx graphs or as LLVM IR."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from looppm.core.errors import InputError
from looppm.hosts import GraphHost
from looppm.ir import Module
from looppm.testing.fields import Field, read_loop_trees

if TYPE_CHECKING:
    from looppm.hosts.graph import Graph


def cfg(edges: str, *, name: str = "f") -> Graph:
    """The graph with these edges, as in `"entry -> a; a -> a, end"`. The first block is the entry.

    Statements end at a semicolon or a line break, and arrows may be chained.
    """
    return graph_of(_read_edges(edges, "block"), name)


def call_graph(calls: str, *, references: str = "") -> dict[str, Graph]:
    """A module whose functions have these `calls`, and mention these `references`.

    Both are written as for `cfg`. To edit a function's, change its `graph["calls"]`.
    """
    called, mentioned = (_read_edges(each, "function") for each in (calls, references))
    module = {name: graph_of({"entry": []}, name) for name in called | mentioned}
    for name, function in module.items():
        function.graph.update(calls=called.get(name, []), references=mentioned.get(name, []))
    return module


def _read_edges(edges: str, noun: str) -> dict[str, list[str]]:
    successors: dict[str, list[str]] = {}
    for statement in re.finditer(r"[^;\s][^;\n]*", edges):
        stages = [[part.strip() for part in stage.split(",")] for stage in statement[0].split("->")]
        for block in (block for stage in stages for block in stage):
            if len(block.split()) != 1:
                cause = f"expected one {noun} name, found '{block}'; write 'a -> b, c; b -> c'"
                raise InputError.at("<cfg>", edges, statement.start(), cause)
            successors.setdefault(block, [])
        for sources, targets in pairwise(stages):
            for source in sources:
                successors[source] += targets
    return successors


def nest(*loops: Any, name: str = "f") -> Graph:
    """A graph in canonical form with these loops, one after the other.

    A loop is its name, or a list of its name and the loops directly inside it. So
    `["a", "b", "c"]` is `a` around the siblings `b` and `c`, and `["a", ["b", "c"]]` is three deep.
    Each has the blocks that `looppm.loops.insert_loop` would give it.
    """
    successors = {"entry": ["end"], "end": []}
    # For each loop, the block after which its next child goes.
    tails: dict[str | None, str] = {None: "entry"}
    trees = Field(loops, "loops")
    for loop, parent in read_loop_trees(trees.items()).items():
        preheader, header, latch, exit = fresh_blocks(loop, successors, trees)
        successors |= {preheader: [header], header: [latch], latch: [header, exit]}
        successors[exit], successors[tails[parent]] = successors[tails[parent]], [preheader]
        tails[parent], tails[loop] = exit, header
    return graph_of(successors, name)


def as_llvm(graphs: Graph | Mapping[str, Graph]) -> Module:
    """A module of LLVM IR with the same functions, blocks, edges and calls, and nothing else."""
    from looppm import llvm

    functions = GraphHost().functions(graphs)
    return llvm.parse("".join(_function_text(name, functions[name]) for name in functions))


def graph_of(successors: Mapping[str, Iterable[str]], name: str) -> Graph:
    """The graph whose blocks have these successors. The first block is the entry."""
    import networkx

    graph: Graph = networkx.DiGraph(name=name, entry=next(iter(successors), None))
    graph.add_nodes_from(successors)
    graph.add_edges_from((block, target) for block in successors for target in successors[block])
    return graph


def fresh_blocks(loop: str, taken: Container[str], field: Field) -> list[str]:
    """The preheader, header, latch and exit of a new loop, none of which may be `taken`."""
    blocks = [f"{loop}.ph", loop, f"{loop}.latch", f"{loop}.exit"]
    for block in blocks:
        if block in taken:
            raise field.error(f"loop {loop} needs a block {block}, which exists; rename the loop")
    return blocks


def _function_text(name: str, graph: Graph) -> str:
    from looppm.llvm.names import quote

    host = GraphHost()
    entry = host.entry(graph)
    if entry is None:
        return f"declare void @{quote(name)}(i1, i32)\n"
    if graph.in_degree(entry):
        raise InputError(
            f"a block of {name} branches to its entry, {entry}, which LLVM IR does not allow; "
            f"start the graph with a block that only jumps to {entry}"
        )
    attributes = "noinline optnone " if host.is_optnone(graph) else ""
    lines = [f"define void @{quote(name)}(i1 %0, i32 %1) {attributes}{{"]
    uses = [f"  call void @{quote(each)}(i1 %0, i32 %1)" for each in graph.graph.get("calls", ())]
    uses += [f"  freeze ptr @{quote(each)}" for each in graph.graph.get("references", ())]
    for block in dict.fromkeys([entry, *graph]):
        labels = [f"label %{quote(str(target))}" for target in graph.successors(block)]
        code = uses if block == entry else []
        lines += [f"{quote(str(block))}:", *code, f"  {_terminator_text(labels)}"]
    return "\n".join([*lines, "}\n"])


def _terminator_text(labels: list[str]) -> str:
    # Branches test the function's arguments, so that no pass can fold an edge away.
    match labels:
        case []:
            return "ret void"
        case [only]:
            return f"br {only}"
        case [first, second]:
            return f"br i1 %0, {first}, {second}"
    cases = " ".join(f"i32 {value}, {label}" for value, label in enumerate(labels[1:], 1))
    return f"switch i32 %1, {labels[0]} [{cases}]"
