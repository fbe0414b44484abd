"""Each function measures one or more rows of the table."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.parser import Parser

import looppm
from benchmarks import workloads
from benchmarks.measure import Row, memory, process_seconds, run, seconds
from looppm.analyses import DominatorTree, LoopForest
from looppm.hosts import GraphHost, SsaHost
from looppm.llvm.clang import handover_flags

_ABSTRACTIONS = Path(__file__).parents[1] / "tests/programs/abstractions"
_LOOPPM = sys.executable, "-m", "looppm"
_LOOPPM_OPT = *_LOOPPM, "opt"
_P = f"-passes={workloads.LOOP_PIPELINE}"


@contextmanager
def saved(text: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "input.ll")).write_text(text, encoding="utf-8")
        yield path


def parse_with_xdsl(text: str) -> object:
    context = Context()
    for dialect in (builtin.Builtin, func.Func, arith.Arith):
        context.load_dialect(dialect)
    return Parser(context, text).parse_module()


def instruction_count(module: looppm.ir.Module) -> int:
    return sum(1 for function in module.functions.values() for _ in function.instructions())


def reading() -> Iterator[Row]:
    text, count = workloads.stb_image(), 5000
    peer = partial(parse_with_xdsl, workloads.xdsl_arithmetic(count))
    ours, theirs = seconds(partial(looppm.llvm.parse, text), peer, repeats=9)
    ours, theirs = ours / instruction_count(looppm.llvm.parse(text)), theirs / count
    yield Row("read stb_image, per instruction", ours, "xDSL, its own syntax", theirs, 1 / 12)


def whole_process(programs: dict[str, str]) -> Iterator[Row]:
    for name, text in programs.items():
        with saved(text) as path:
            copy = "-S", path, "-o", path.with_name("output.ll")
            for work, flags, target in (("read and write", copy, 8), ("optimize", (*copy, _P), 10)):
                ours, theirs = process_seconds([*_LOOPPM_OPT, *flags], ["opt-22", *flags])
                yield Row(f"{work} {name}, whole process", ours, "opt-22", theirs, target)


def checks(programs: dict[str, str]) -> Iterator[Row]:
    """What it costs to watch a run."""
    for name, text in programs.items():
        with saved(text) as path:
            plain = *_LOOPPM_OPT, _P, "-S", path, "-o", path.with_name("output.ll")
            explain = *_LOOPPM, "explain", _P, path, "-o", path.with_name("run.html")
            watched = {
                "`-verify-each`": ((*plain, "-verify-each"), 3),
                "the checker": ((*plain, "-verify-analysis-invalidation"), 3),
                "`explain -o run.html`": (explain, 2),
            }
            commands = [command for command, _ in watched.values()]
            theirs, *times = process_seconds(plain, *commands, repeats=2)
        for (work, (_, target)), ours in zip(watched.items(), times, strict=True):
            yield Row(f"{work} on {name}", ours, "the plain run", theirs, target)


def whole_programs() -> Iterator[Row]:
    """`-O2` on each C++ test program, as clang hands it over."""
    for source in sorted(_ABSTRACTIONS.glob("*.cpp")):
        text = workloads.compiled(source.read_text("utf-8"), *handover_flags(2), language="c++")
        with saved(text) as path:
            flags = "-O2", "-S", path, "-o", path.with_name("output.ll")
            ours, theirs = process_seconds([*_LOOPPM_OPT, *flags], ["opt-22", *flags], repeats=3)
        yield Row(f"`-O2` on {source.name}, whole process", ours, "opt-22", theirs, 25)


def trees_built() -> Iterator[Row]:
    with saved(workloads.stb_image()) as path:
        flags = _P, path, "-disable-output", "-debug-pass-manager"
        traces = (run(*opt, *flags).stderr for opt in (_LOOPPM_OPT, ["opt-22"]))
        ours, theirs = (each.count("Running analysis: DominatorTreeAnalysis") for each in traces)
    yield Row("dominator trees built to optimize stb_image", ours, "opt-22", theirs, 1, str)


def find_loops(graph: networkx.DiGraph) -> LoopForest:
    return LoopForest(DominatorTree(GraphHost(), graph))


def dominators_and_loops() -> Iterator[Row]:
    for size in (1000, 10_000, 100_000):
        graph = workloads.loops_in_sequence(size)
        peer = partial(networkx.immediate_dominators, graph, 0)
        ours, theirs = seconds(partial(find_loops, graph), peer)
        yield Row(f"dominators and loops, {size:,} blocks", ours, "networkx, dominators", theirs, 1)


def deep_nest() -> Iterator[Row]:
    """Reading the file is left out on both sides."""
    text = workloads.deep_nest(10_000)
    function = looppm.llvm.parse(text).functions["f"]
    (ours,) = seconds(lambda: LoopForest(DominatorTree(SsaHost(), function)))
    with saved(text) as path:
        opt = "opt-22", path, "-disable-output", "-disable-verify", "-passes"
        both, reading = process_seconds([*opt, "require<loops>"], [*opt, "no-op-module"], repeats=2)
    theirs = both - reading
    yield Row("dominators and loops, a nest 10,000 deep", ours, "opt-22", theirs, 1 / 5)


def no_op_loop_pass() -> Iterator[Row]:
    """What one more pass in a loop pipeline costs on one loop, its own body included."""
    graph = workloads.loops_in_sequence(4000)
    managers = looppm.AnalysisManagers()

    def running(count: int) -> Callable[[], object]:
        pipeline = looppm.parse_pipeline(",".join(["no-op-loop"] * count))
        return partial(looppm.run, pipeline, graph, managers=managers)

    def bare(loop: object, analyses: object, standard: object, updater: object) -> None:
        pass

    def call_bare(count: int) -> None:
        for _ in range(count):
            bare(graph, graph, graph, graph)

    many, one, calls = seconds(running(101), running(1), partial(call_bare, 1_000_000), repeats=15)
    ours, theirs = (many - one) / (100 * len(find_loops(graph))), calls / 1_000_000
    yield Row("a no-op loop pass, no listener", ours, "a bare Python call", theirs, 10)


def memory_per_instruction() -> Iterator[Row]:
    """The target is 600 bytes."""
    text, count = workloads.stb_image(), 5000
    instructions = instruction_count(looppm.llvm.parse(text))
    ours = memory(partial(looppm.llvm.parse, text))[0] / instructions
    theirs = memory(partial(parse_with_xdsl, workloads.xdsl_arithmetic(count)))[0] / count
    yield Row("memory per instruction", ours, "xDSL", theirs, 600 / theirs, "{:,.0f} bytes".format)


def importing() -> Iterator[Row]:
    """Starting Python is left out on both sides."""
    codes = "pass", "import looppm", "from looppm import run", "import networkx"
    commands = ([sys.executable, "-c", code] for code in codes)
    start, bare, ready, theirs = process_seconds(*commands, repeats=15)
    yield Row("`import looppm`", bare - start, "networkx", theirs - start, 1 / 4)
    yield Row("`from looppm import run`", ready - start, "networkx", theirs - start, None)


ON_REAL_PROGRAMS = [whole_process, checks]
OTHERS = [
    whole_programs,
    reading,
    trees_built,
    dominators_and_loops,
    deep_nest,
    no_op_loop_pass,
    memory_per_instruction,
    importing,
]
