"""Random loop nests, built for each host that can edit."""

import itertools
from functools import partial

import networkx

import looppm
from examples.tiny import ir as tiny
from looppm.analyses.verifier import verify_function
from looppm.hosts import GraphHost, SsaHost
from support.mlir import XdslKit
from support.tiny_editing import TinyHost


def random_nests(random):
    """A graph of nested loops with early exits, some out of several loops, and extra back edges.

    Each block has at most two successors.
    """
    graph = networkx.DiGraph(entry="b0")
    names = (f"b{number}" for number in itertools.count(1))

    def add_loops(last, enclosing):
        for _ in range(random.randint(0 if enclosing else 1, 2 if len(enclosing) < 3 else 0)):
            header, latch, exit = itertools.islice(names, 3)
            graph.add_edge(last, header)
            around = [*enclosing, (header, exit)]
            end = add_loops(header, around)
            graph.add_edges_from([(end, latch), (latch, header), (latch, exit)])
            for block in dict.fromkeys([header, end]):
                if random.random() < 0.35:
                    graph.add_edge(block, random.choice(random.choice(around)))
            last = exit
        return last

    add_loops("b0", [])
    return graph


class GraphKit:
    host = GraphHost()
    can_retarget = True

    def __str__(self):
        return "networkx"

    def build(self, graph):
        return graph

    def condition(self, function):
        return "c"

    def retarget(self, graph, source, old, new):
        self.host.redirect_edge(graph, source, old, new)
        return True

    def verify(self, graph):
        assert graph.graph["entry"] in graph


class CountingKit:
    """LLVM IR in which every block adds to a sum, so that values flow along every edge."""

    host = SsaHost()
    can_retarget = False

    def __str__(self):
        return "llvm-values"

    def build(self, graph):
        lines = ["define i32 @f(i1 %c) {"]
        for block, successors in graph.adjacency():
            targets = ", ".join(f"label %{successor}" for successor in successors)
            lines += [f"{block}:", *self.code(block)]
            lines.append(
                ["ret i32 RESULT", f"br {targets}", f"br i1 %c, {targets}"][len(successors)]
            )
            lines[-1] = lines[-1].replace("RESULT", self.result(block))
        module = looppm.llvm.parse("\n".join([*lines, "}"]))
        looppm.run("mem2reg", module)
        return module

    def code(self, block):
        start = ["%sum = alloca i32", "store i32 0, ptr %sum"] if block == "b0" else []
        return [
            *start,
            f"%old.{block} = load i32, ptr %sum",
            f"%new.{block} = add i32 %old.{block}, 1",
            f"store i32 %new.{block}, ptr %sum",
        ]

    def result(self, block):
        return f"%new.{block}"

    def condition(self, function):
        return function.arguments[0]

    def verify(self, module):
        verify_function(module.functions["f"], lcssa=True)


class BareKit(CountingKit):
    """LLVM IR with no values, whose edges can therefore go anywhere."""

    can_retarget = True

    def __str__(self):
        return "llvm-bare"

    def code(self, block):
        return []

    def result(self, block):
        return "0"

    def retarget(self, function, source, old, new):
        source.terminator.replace_block(old, new)
        return True


class TinyKit(GraphKit):
    """The example compiler's IR, which is not in SSA form and does not list predecessors."""

    host = TinyHost()

    def __str__(self):
        return "tiny"

    def build(self, graph):
        count = tiny.Instruction("+", ("sum", 1), result="sum")
        ends = [lambda: tiny.Instruction("return", ("sum",)), tiny.jump, partial(tiny.branch, "c")]
        blocks = {block: [count, ends[len(after)](*after)] for block, after in graph.adjacency()}
        return {"f": tiny.Function(("c", "sum"), {"entry": [tiny.jump("b0")], **blocks})}

    def verify(self, program):
        function = program["f"]
        for label in looppm.analyses.postorder(self.host, function):
            *code, last = function.blocks[label]
            assert last.opcode in ("jump", "branch", "return")
            assert all(instruction.opcode == "+" for instruction in code)


HOSTS = [GraphKit(), CountingKit(), BareKit(), XdslKit(), TinyKit()]
