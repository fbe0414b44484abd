"""Random sequences of the editing tools and of free edits with `sync`, under the checker."""

from random import Random

import pytest

import looppm
from looppm import loops as tools
from looppm.checks.claims.listener import Checker
from support.editing import HOSTS, random_nests


def free_edit(random, loop, standard, updater, kit):
    """Retarget an edge in the loop to anywhere in it, or to one of its exits."""
    source = random.choice(list(loop.blocks))
    old = random.choice(standard.loops.successors(source))
    new = random.choice([*loop.blocks, *loop.exit_blocks])
    if kit.retarget(standard.function, source, old, new):
        updater.sync()


def edit_randomly(random, loop, standard, updater, kit):
    block = random.choice(list(loop.blocks))
    edge = block, random.choice(standard.loops.successors(block))
    can_copy = tools.obstacle_to_copying(loop) is None and len(loop.blocks) < 40
    exit = random.choice(loop.exit_blocks or [None])
    choices = [
        lambda: tools.split_edge(*edge, standard, updater),
        lambda: tools.split_block(block, None, standard, updater),
        lambda: tools.insert_loop(*edge, standard, updater),
        lambda: tools.insert_loop(loop.preheader, loop.header, standard, updater),
        *[lambda: free_edit(random, loop, standard, updater, kit)] * 3 * kit.can_retarget,
    ]
    if can_copy:
        condition = kit.condition(standard.function)
        choices.append(lambda: tools.peel_loop(loop, standard, updater))
        choices.append(lambda: tools.version_loop(loop, condition, standard, updater))
    if can_copy and tools.obstacle_to_cloning(loop) is None:
        choices.append(lambda: tools.clone_loop(loop, standard, updater))
    if tools.obstacle_to_deleting(loop, exit) is None:
        choices.append(lambda: tools.delete_loop(loop, standard, updater, exit=exit))
    random.choice(choices)()


def run_random_edits(random, kit, decorator):
    module = kit.build(random_nests(random))
    allowance, forests, visited = [None] * 8, [], []

    def edit(unit, analyses, standard, updater):
        loop = getattr(unit, "outermost", None) if decorator is looppm.loop_nest_pass else unit
        forests.append(standard.loops)
        if not allowance or random.random() < 0.3:
            return looppm.PreservedAnalyses.all()
        allowance.pop()
        edit_randomly(random, random.choice(loop.preorder()), standard, updater, kit)
        return looppm.PreservedAnalyses.loop_standard()

    def note_visit(event):
        if isinstance(event, looppm.events.LoopVisited):
            visited.append(event.unit)

    pipeline = looppm.LoopPassManager(*[decorator("edit")(edit)] * 2)
    looppm.run(pipeline, module, host=kit.host, listeners=[Checker(quiet=True), note_visit])
    kit.verify(module)
    return forests[0], visited


@pytest.mark.parametrize("kit", HOSTS, ids=str)
@pytest.mark.parametrize("seed", range(5))
def test_analyses_stay_right_and_every_live_loop_is_visited(kit, seed):
    random = Random(seed)
    for _ in range(8):
        forest, visited = run_random_edits(random, kit, looppm.loop_pass)
        assert set(forest) <= set(visited)


@pytest.mark.parametrize("kit", HOSTS, ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_in_nest_mode_every_live_top_level_loop_is_visited(kit, seed):
    random = Random(seed)
    for _ in range(8):
        forest, visited = run_random_edits(random, kit, looppm.loop_nest_pass)
        assert set(forest.top_level) <= set(visited)
