"""On hosts with variables, phis or block arguments, each tool does what it says or refuses."""

from collections import Counter
from copy import deepcopy
from random import Random

import pytest

import looppm
from looppm import loops as tools
from looppm.observe import Checker
from looppm.testing import check_host
from support.three_forms import (
    ArgumentHost,
    Detour,
    PhiHost,
    VariableHost,
    execute,
    random_function,
    without,
)

BLIND = ("blocks", "predecessors")
HOSTS = {
    "variables": VariableHost(),
    "variables-blocks": without(VariableHost(), "predecessors"),
    "variables-blind": without(VariableHost(), *BLIND),
    "phis": PhiHost(),
    "phis-few": without(PhiHost(keeps_loops_closed=False), "blocks"),
    "phis-untold": without(PhiHost(), "phi_inputs", "predecessors"),
    "phis-untold-blind": without(PhiHost(keeps_loops_closed=False), "phi_inputs", *BLIND),
    "phis-unpromised": without(PhiHost(), "phi_inputs", "is_ssa"),
    "arguments": ArgumentHost(),
    "arguments-blind": without(ArgumentHost(), *BLIND),
}
TOOLS = ["peel", "version", "clone", "delete", "insert", "split-edge", "split-block"]
INPUTS = range(4)


def outputs(function, detour=None):
    return [execute(function, p, detour)[0] for p in INPUTS]


def plan(tool, random, loop, standard):
    """The tool, its arguments, what says that it will refuse, and each way that it may behave."""
    blocks = loop.function.blocks
    label = random.choice(list(loop.blocks))
    edge = label, random.choice(blocks[label].edges).target
    exit = random.choice(loop.exit_blocks or [None])
    match tool:
        case "peel":
            return tools.peel_loop, [loop], {}, tools.obstacle_to_copying(loop), [None]
        case "version":
            return tools.version_loop, [loop, "p"], {}, tools.obstacle_to_copying(loop), [None]
        case "clone":
            twice = Detour(loop.preheader, set(loop.blocks))
            return tools.clone_loop, [loop], {}, tools.obstacle_to_cloning(loop), [twice]
        case "delete":
            skips = [
                Detour(loop.preheader, set(), (source, each))
                for source in loop.blocks
                for each in blocks[source].edges
                if each.target == exit
            ]
            obstacle = tools.obstacle_to_deleting(loop, exit)
            return tools.delete_loop, [loop], {"exit": exit}, obstacle, skips
        case "insert":
            return tools.insert_loop, edge, {}, None, [None]
        case "split-edge":
            return tools.split_edge, edge, {}, None, [None]
    before = random.choice([None, *blocks[label].code[len(blocks[label].phis) :]])
    return tools.split_block, [label, before], {}, None, [None]


def assert_no_edge_dangles(function):
    targets = {edge.target for block in function.blocks.values() for edge in block.edges}
    assert targets <= function.blocks.keys()


def edit_at_random(name, random, done):
    function = random_function(random, name.partition("-")[0])
    allowance = random.sample(TOOLS, 5)

    @looppm.loop_pass("edit")
    def edit(loop, analyses, standard, updater):
        if not allowance:
            return looppm.PreservedAnalyses.all()
        tool, before = allowance.pop(), deepcopy(function)
        apply, arguments, options, obstacle, detours = plan(tool, random, loop, standard)
        assert repr(function) == repr(before)
        if obstacle:
            with pytest.raises(looppm.ContractError):
                apply(*arguments, standard, updater, **options)
            assert repr(function) == repr(before)
            return looppm.PreservedAnalyses.all()
        apply(*arguments, standard, updater, **options)
        for detour in detours:
            assert outputs(function) == outputs(before, detour), tool
        assert_no_edge_dangles(function)
        done[tool] += 1
        return looppm.PreservedAnalyses.loop_standard()

    for pipeline in ("loop(edit,edit)", "loop(licm),dce", "loop(edit,edit,edit)", "default"):
        before = outputs(function)
        listeners = [Checker(quiet=True)]
        looppm.run(pipeline, {"f": function}, host=HOSTS[name], passes=[edit], listeners=listeners)
        assert "edit" in pipeline or outputs(function) == before


@pytest.mark.parametrize("name", HOSTS)
def test_a_tool_does_what_it_says_or_refuses_before_editing(name):
    random, done = Random(name), Counter()
    for _ in range(30):
        edit_at_random(name, random, done)
    assert set(done) == set(TOOLS)


@pytest.mark.parametrize("name", HOSTS)
def test_check_host_is_content(name):
    function = random_function(Random(3), name.partition("-")[0])
    assert "BlockCopying" in check_host(HOSTS[name], {"f": function})


@pytest.mark.parametrize("name", ["variables", "phis-untold", "arguments"])
def test_default_adds_a_block_only_to_hoist_into_it(name):
    random, added = Random(name), []
    host = without(HOSTS[name], "remove_blocks")
    for _ in range(100):
        function = random_function(random, name.partition("-")[0])
        old = set(function.blocks)
        looppm.run("default", {"f": function}, host=host)
        added += [block for label, block in function.blocks.items() if label not in old]
    assert added
    assert all(len(block.code) > len(block.phis) for block in added)
