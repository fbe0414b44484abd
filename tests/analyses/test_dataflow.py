"""The solver and its two problems agree with searches of the graph."""

from operator import or_
from random import Random

import networkx

import looppm
from looppm.analyses import Liveness, ReachingDefinitions, solve_backward, solve_forward
from looppm.hosts import GraphHost
from support.graphs import random_graph, reachable

VARIABLES = "abc"


class CodeHost(GraphHost):
    """An instruction is a pair of strings: what it assigns, and what it reads."""

    def instructions(self, graph, block):
        return graph.nodes[block]["code"]

    def results(self, instruction):
        return instruction[0]

    def operands(self, instruction):
        return instruction[1]

    def is_pure(self, instruction):
        return bool(instruction[0])

    def move_instruction(self, graph, instruction, source, target):
        self.remove_instruction(graph, instruction, source)
        graph.nodes[target]["code"].append(instruction)

    def remove_instruction(self, graph, instruction, block):
        graph.nodes[block]["code"].remove(instruction)


def random_functions():
    random = Random(0)
    for _ in range(100):
        graph = random_graph(random)
        for block in graph:
            pairs = (random.choices(["", *VARIABLES], k=2) for _ in range(random.randrange(3)))
            graph.nodes[block]["code"] = list(map(tuple, pairs))
        yield graph


def is_live(graph, variable, start):
    pending = [start]
    for block in pending:
        accesses = [each for each in graph.nodes[block]["code"] if variable in each]
        if not accesses:
            pending += set(graph.successors(block)) - set(pending)
        elif accesses[0][1] == variable:
            return True
    return False


def homes(graph, variable, end):
    found, pending = set(), [end]
    for block in pending:
        if any(result == variable for result, _ in graph.nodes[block]["code"]):
            found.add(block)
        else:
            found |= {None} if block == 0 else set()
            pending += (set(graph.predecessors(block)) & set(reachable(graph))) - set(pending)
    return found


def test_liveness():
    for graph in random_functions():
        liveness = Liveness(CodeHost(), graph)
        for block in reachable(graph):
            assert liveness.live_in(block) == {v for v in VARIABLES if is_live(graph, v, block)}
            assert liveness.live_out(block) == set().union(*map(liveness.live_in, graph[block]))


def test_reaching_definitions():
    for graph in random_functions():
        definitions = ReachingDefinitions(CodeHost(), graph)
        for block in reachable(graph):
            for variable in VARIABLES:
                assert set(definitions.at_end(variable, block)) == homes(graph, variable, block)


def test_a_long_row_of_loops_takes_few_visits_per_block():
    graph = networkx.DiGraph(entry=0)
    for header in range(0, 3000, 2):
        graph.add_edges_from([(header, header + 1), (header + 1, header), (header, header + 2)])
    for solve in (solve_forward, solve_backward):
        visits = []

        def transfer(block, fact, visits=visits):
            visits.append(block)
            return fact | 1 << block

        solve(GraphHost(), graph, transfer, join=or_, initial=0, boundary=0)
        assert len(graph) < len(visits) <= 3 * len(graph)


def after_dce(*code):
    graph = networkx.DiGraph(entry=0)
    graph.add_node(0, code=list(code))
    looppm.run("dce", {"f": graph}, host=CodeHost())
    return graph.nodes[0]["code"]


def test_dce_removes_an_assignment_that_is_overwritten():
    assert after_dce(("a", "b"), ("a", "c"), ("", "a")) == [("a", "c"), ("", "a")]


def test_dce_does_not_let_the_host_mistake_a_live_assignment_for_its_dead_twin():
    assert after_dce(("a", "b"), ("", "a"), ("a", "b"))[:2] == [("a", "b"), ("", "a")]
