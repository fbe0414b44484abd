"""Each function measures one or more rows of the table."""

from collections.abc import Iterator
from functools import partial

import networkx
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.parser import Parser

import looppm
from benchmarks import workloads
from benchmarks.measure import Row, seconds
from looppm.analyses import DominatorTree, LoopForest
from looppm.hosts import GraphHost


def parse_with_xdsl(text: str) -> object:
    context = Context()
    for dialect in (builtin.Builtin, func.Func, arith.Arith):
        context.load_dialect(dialect)
    return Parser(context, text).parse_module()


def instruction_count(module: looppm.ir.Module) -> int:
    return sum(1 for function in module.functions.values() for _ in function.instructions())


def reading() -> Iterator[Row]:
    text, count = workloads.stb_image(), 5000
    ours = seconds(partial(looppm.llvm.parse, text)) / instruction_count(looppm.llvm.parse(text))
    theirs = seconds(partial(parse_with_xdsl, workloads.xdsl_arithmetic(count)), 3) / count
    yield Row("read stb_image, per instruction", ours, "xDSL, its own syntax", theirs, 1 / 12)


def find_loops(graph: networkx.DiGraph) -> LoopForest:
    return LoopForest(DominatorTree(GraphHost(), graph))


def dominators_and_loops() -> Iterator[Row]:
    for size in (1000, 10_000, 100_000):
        graph = workloads.loops_in_sequence(size)
        ours = seconds(partial(find_loops, graph))
        theirs = seconds(partial(networkx.immediate_dominators, graph, 0))
        yield Row(f"dominators and loops, {size:,} blocks", ours, "networkx, dominators", theirs, 1)


def no_op_loop_pass() -> Iterator[Row]:
    """What one more pass in a loop pipeline costs on one loop, its own body included."""
    graph = workloads.loops_in_sequence(4000)
    managers = looppm.AnalysisManagers()

    def run(count: int) -> float:
        pipeline = looppm.parse_pipeline(",".join(["no-op-loop"] * count))
        return seconds(lambda: looppm.run(pipeline, graph, managers=managers))

    def bare(loop: object, analyses: object, standard: object, updater: object) -> None:
        pass

    def call_bare(count: int) -> None:
        for _ in range(count):
            bare(graph, graph, graph, graph)

    ours = (run(101) - run(1)) / (100 * len(find_loops(graph)))
    theirs = seconds(lambda: call_bare(1_000_000)) / 1_000_000
    yield Row("a no-op loop pass, no listener", ours, "a bare Python call", theirs, 10)


ALL = [reading, dominators_and_loops, no_op_loop_pass]
