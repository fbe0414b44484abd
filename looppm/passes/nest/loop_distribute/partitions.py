"""Dividing the work of a loop into as many parts as can run one after another.

A *statement* is a write, or a value that is used after the loop, together with its slice. Slices
may overlap, since a computation or a load can be repeated in several loops. A dependence between
two accesses orders each statement that has the first before each that has the second. Statements
on a cycle must stay together, so the parts are the strongly connected components of that graph, in
topological order. See Allen and Kennedy, "Optimizing Compilers for Modern Architectures" (2001).

What is not worth a loop of its own *trails*: an assumption, or the final value of an induction
variable. It goes with the last part.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from looppm.analyses import Loop
from looppm.analyses.dependence import Dependence, Dependences
from looppm.analyses.loop_facts import instructions_in, is_invariant
from looppm.core.remarks import Declined
from looppm.ir import Instruction, cleanup
from looppm.loops.standard import StandardAnalyses
from looppm.passes.nest.bands import MOST_ACCESSES, all_dependences
from looppm.passes.nest.loop_distribute.slices import Slicer

_Orderings = dict[tuple[int, int], str]
"""Why one statement must not run after another. They are numbered in program order."""


def partition(loop: Loop, slicer: Slicer, standard: StandardAnalyses) -> list[set[Instruction]]:
    """Two or more slices to run in this order. Declines if the loop must stay together."""
    analysis = Dependences(standard.scalar_evolution, standard.aliasing)
    writes = [each.instruction for each in analysis.accesses(loop) if each.is_write]
    results, trailing = _results(loop, standard)
    if len(results) > MOST_ACCESSES:
        raise Declined(f"more than {MOST_ACCESSES} of its values are used after it")
    statements = _statements(loop, writes, results, slicer)
    if len(statements) < 2:
        raise Declined("it has nothing to separate")
    dependences = all_dependences(analysis, loop)
    trailing += [each for each in instructions_in(loop) if _is_marker(each, writes)]
    slices = [*statements, slicer.slice_of(trailing)]
    last = len(statements)
    orderings = {(number, last): "what trails comes last" for number in range(last)}
    orderings |= dict(_orderings(loop, slices if trailing else statements, dependences))
    groups = _in_order(len(slices), orderings)
    if groups[-1] == [last]:
        groups[-2:] = [groups[-2] + groups[-1]]
    if len(groups) == 1:
        if assumed := next((each for each in dependences if each.exhausted), None):
            raise Declined(f"its statements may form a cycle, given {assumed}")
        raise Declined(f"its statements form a cycle: {orderings[min(_backward(orderings))]}")
    return [set().union(*(slices[number] for number in group)) for group in groups]


def _results(loop: Loop, standard: StandardAnalyses) -> tuple[list[Instruction], list[Instruction]]:
    """The values used after the loop: those that any part may compute, and those that trail."""
    exit_edges, evolution = loop.exit_edges, standard.scalar_evolution
    free, trailing = [], []
    for exiting, exit in exit_edges:
        for value in (phi.value_from(exiting) for phi in exit.phis):
            if isinstance(value, Instruction) and not is_invariant(value, loop):
                # Of several exits, only the last loop remembers which one was taken.
                if len(exit_edges) > 1 or evolution.exit_value(value, loop, exiting) is not None:
                    trailing.append(value)
                else:
                    free.append(value)
    return free, trailing


def _is_marker(instruction: Instruction, writes: list[Instruction]) -> bool:
    is_essential = not instruction.is_terminator and not cleanup.is_removable(instruction)
    return is_essential and instruction not in writes


def _statements(
    loop: Loop, writes: list[Instruction], results: list[Instruction], slicer: Slicer
) -> list[set[Instruction]]:
    """Their slices, in program order. A result that another statement computes anyway is none."""
    slices = {each: slicer.slice_of([each]) for each in (*writes, *results)}
    chosen = set(writes)
    for result in sorted(results, key=lambda each: -len(slices[each])):
        if not any(result in slices[each] for each in chosen):
            chosen.add(result)
    return [slices[each] for each in instructions_in(loop) if each in chosen]


def _orderings(
    loop: Loop, slices: list[set[Instruction]], dependences: list[Dependence]
) -> Iterator[tuple[tuple[int, int], str]]:
    holders: dict[Instruction, list[int]] = defaultdict(list)
    for number, members in enumerate(slices):
        for each in members:
            holders[each].append(number)
    for each in instructions_in(loop):
        # Two copies of a freeze might choose different values.
        if each.opcode == "freeze" or each.effects.is_observable:
            reason = f"they share the {each.opcode_text} {each!r}, which cannot be repeated"
            yield from ((pair, reason) for pair in product(holders[each], holders[each]))
    for dependence in dependences:
        ends = holders[dependence.source.instruction], holders[dependence.destination.instruction]
        reason = f"{dependence} closes it"
        yield from ((pair, reason) for pair in product(*ends))


def _backward(orderings: _Orderings) -> Iterator[tuple[int, int]]:
    return ((first, second) for first, second in orderings if first > second)


def _in_order(count: int, orderings: _Orderings) -> list[list[int]]:
    """The strongly connected components, as near to program order as the edges allow."""
    import networkx

    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_nodes_from(range(count))
    graph.add_edges_from(orderings)
    components = networkx.condensation(graph)
    members = {node: sorted(components.nodes[node]["members"]) for node in components}
    order = networkx.lexicographical_topological_sort(components, lambda node: members[node][0])
    return [members[node] for node in order]
