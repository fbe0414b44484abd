"""Run random nests, and look for two accesses that meet where the analysis says that none can."""

import os
from collections import defaultdict
from itertools import combinations

import pytest

from looppm.analyses import DominatorTree, LoopForest
from looppm.analyses.dependence import Assumptions, Dependences, Direction
from looppm.analyses.memory.aliasing import Aliasing
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.hosts.ssa import SsaHost
from support.affine_nests import FORMS, NestInterpreter, arguments_for, prepared, random_nest
from support.counting_loops import value_of

SEEDS = range(int(os.environ.get("LOOPPM_NESTS", "10")))


def analyze(text, form):
    function = prepared(text, form).functions["nest"]
    forest = LoopForest(domtree := DominatorTree(SsaHost(), function))
    return function, forest, Dependences(ScalarEvolution(forest, domtree), Aliasing(function))


def iterations_of(blocks, forest):
    """For each block that was run, the iteration of each loop around it, outermost first."""
    current = {}
    for block in blocks:
        around = list(forest.tree.ancestors(forest.loop_of(block)))[::-1]
        current = {loop: current.get(loop, -1) + (loop.header is block) for loop in around}
        yield current


def meetings(outcome, forest, nest):
    """Each (source, destination, distances) of accesses to one byte, at least one a write."""
    iterations, by_byte = list(iterations_of(outcome.blocks, forest)), defaultdict(list)
    for instruction, span, time in outcome.log:
        for address in span if nest in iterations[time] else ():
            by_byte[address].append((instruction, tuple(iterations[time].items())))
    return {
        (source, destination, tuple(j - i for (a, i), (b, j) in zip(before, after) if a is b))  # noqa: B905
        for accesses in set(map(tuple, by_byte.values()))
        for (source, before), (destination, after) in combinations(accesses, 2)
        if "store" in (source.opcode, destination.opcode)
    }


def direction_of(distance):
    return Direction.LESS if distance > 0 else Direction.GREATER if distance else Direction.EQUAL


def covers(dependence, source, destination, distances):
    ends = dependence.source.instruction, dependence.destination.instruction
    return ends == (source, destination) and all(
        direction_of(actual) in direction and claimed in (None, actual)
        for actual, direction, claimed in zip(
            distances, dependence.directions, dependence.distances, strict=True
        )
    )


def are_true(assumptions, values):
    def ends(extent):
        return (values[extent.base] + value_of(end, values) for end in extent[1:])

    return all(value_of(each, values) >= 0 for each in assumptions.not_negative) and all(
        last < other_first or other_last < first
        for (first, last), (other_first, other_last) in (
            map(ends, pair) for pair in assumptions.disjoint
        )
    )


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", SEEDS)
def test_no_real_dependence_is_denied(seed, form):
    may_overlap = seed % 3 == 0
    text = random_nest(seed, is_regular=seed % 2 == 0, may_overlap=may_overlap)
    function, forest, dependences = analyze(text, form)
    interpreter = NestInterpreter(function)
    for nest in forest.top_level:
        certain = list(dependences.in_loop(nest))
        assumed = list(dependences.in_loop(nest, assumptions := Assumptions(nest)))
        for arguments in arguments_for(seed, may_overlap=may_overlap):
            outcome = interpreter.execute(arguments)
            claims = [certain, assumed] if are_true(assumptions, outcome.values) else [certain]
            for meeting in meetings(outcome, forest, nest):
                assert all(any(covers(each, *meeting) for each in claim) for claim in claims)
