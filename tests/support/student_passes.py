"""Loop passes as students write them. Each is right, unless its option `bug` names a mistake."""

import looppm
from looppm import PreservedAnalyses, ir
from looppm.analyses import MustExecute
from looppm.analyses.dependence import Dependences
from looppm.analyses.finishing import obstacle_to_finishing
from looppm.analyses.loop_facts import instructions_in, is_invariant
from looppm.ir.cleanup import is_removable
from looppm.loops import (
    Expander,
    delete_loop,
    obstacle_to_copying,
    obstacle_to_deleting,
    obstacle_to_splitting,
    peel_loop,
    set_recurrence,
    set_trip_count,
    split_iterations,
    version_loop,
)

WRONG = {
    "hoist<bug=speculates>": "wrong",
    "hoist<bug=ignores-aliasing>": "wrong",
    "hoist<bug=ignores-calls>": "wrong",
    "hoist<bug=takes-phis-for-invariant>": "invalid-ir",
    "sink-store<bug=conditional>": "wrong",
    "delete<bug=ignores-header>": "wrong",
    "delete<bug=may-spin>": "wrong",
    "add-nsw<bug=always>": "wrong",
    "flip<bug=forgets-anti-dependences>": "wrong",
    "flip<bug=keeps-nsw>": "wrong",
    "not-equal<bug=any-start>": "wrong may-not-end",
    "not-equal<bug=any-step>": "wrong may-not-end",
    "final-value<bug=zero-trips>": "wrong",
    "unswitch<bug=no-freeze>": "wrong",
    "split<bug=off-by-one>": "wrong",
    "strength<bug=starts-at-zero>": "wrong",
    "shift<bug=signed>": "wrong",
    "peel<bug=claims-all>": "false-claim",
    "peel<bug=one-exit>": "exception",
    "peel<bug=spins>": "hang",
}
"""Each mistake, and the kinds of failure that it may show as."""
RIGHT = list(dict.fromkeys(each.partition("<")[0] for each in WRONG))


def claim(is_changed):
    return PreservedAnalyses.loop_standard() if is_changed else PreservedAnalyses.all()


def own_instructions(loop):
    return [each for block in loop.own_blocks for each in block]


@looppm.loop_pass("hoist")
def hoist(loop, analyses, standard, updater, *, bug: str = ""):
    def is_ready(value):
        is_phi = isinstance(value, ir.Instruction) and value.is_phi
        return is_invariant(value, loop) or (is_phi and bug == "takes-phis-for-invariant")

    def is_overwritten(load):
        others = list(instructions_in(loop))
        if bug == "ignores-aliasing":
            others = [o for o in others if o.opcode != "store" or load.operands[0] in o.operands]
        if bug == "ignores-calls":
            others = [each for each in others if each.opcode != "call"]
        location = standard.aliasing.location_of(load)
        return any(standard.aliasing.may_write(each, location, across=loop) for each in others)

    is_changed = False
    for each in own_instructions(loop):
        if each.is_phi or each.opcode in ("call", "alloca") or not is_removable(each):
            continue
        if not all(map(is_ready, each.operands)) or (each.effects.reads and is_overwritten(each)):
            continue
        if not each.effects.may_trap or each in MustExecute(loop) or bug == "speculates":
            each.move_before(loop.preheader.terminator)
            is_changed = True
    return claim(is_changed)


@looppm.loop_pass("sink-store")
def sink_store(loop, analyses, standard, updater, *, bug: str = ""):
    effects = [e for e in instructions_in(loop) if e.effects.is_observable or e.effects.reads]
    if len(effects) != 1 or len(loop.exit_edges) != 1:
        return claim(False)
    (store,), ((exiting, exit),) = effects, loop.exit_edges
    if store.opcode != "store" or store.effects.is_ordered:
        return claim(False)
    if not all(is_invariant(each, loop) for each in store.operands):
        return claim(False)
    if not standard.domtree.dominates(store.block, exiting) and bug != "conditional":
        return claim(False)
    store.move_before(exit.insertion_point)
    return claim(True)


@looppm.loop_pass("delete")
def delete(loop, analyses, standard, updater, *, bug: str = ""):
    blocks = [b for b in loop.blocks if b is not loop.header or bug != "ignores-header"]
    if obstacle_to_deleting(loop) or any(e.effects.is_observable for b in blocks for e in b):
        return claim(False)
    if len(loop.exit_edges) != 1 or loop.exit_blocks[0].phis:
        return claim(False)
    if obstacle_to_finishing(loop, standard.scalar_evolution):
        return claim(False)
    if standard.scalar_evolution.backedge_count(loop).maximum is None and bug != "may-spin":
        return claim(False)
    delete_loop(loop, standard, updater)
    return claim(True)


@looppm.loop_pass("add-nsw")
def add_nsw(loop, analyses, standard, updater, *, bug: str = ""):
    counted = standard.induction.counted(loop)
    test = counted and counted.test
    if not test or not test.variable.is_basic or test.variable.step.constant != 1:
        return claim(False)
    increment = counted.next_of(test.variable.value)
    if increment.opcode != "add" or increment.operands[0] is not test.variable.value:
        return claim(False)
    is_after_test = not counted.is_rotated and increment.block is not loop.header
    if "nsw" in increment.flags or not ((test.predicate == "slt" and is_after_test) or bug):
        return claim(False)
    increment.flags |= {"nsw"}
    return claim(True)


@looppm.loop_pass("flip")
def flip(loop, analyses, standard, updater, *, bug: str = ""):
    induction, counted = standard.induction, standard.induction.counted(loop)
    if induction.obstacle_to_reordering(loop):
        return claim(False)
    dependences = Dependences(standard.scalar_evolution, standard.aliasing).in_loop(loop)
    if bug == "forgets-anti-dependences":
        dependences = [each for each in dependences if each.kind != "anti"]
    if any(each.is_carried_by(loop) for each in dependences):
        return claim(False)
    expander = Expander(standard.scalar_evolution, loop.preheader.terminator)
    backward = [(each, counted.last_value(each), -each.step) for each in counted.variables]
    if any(map(expander.obstacle, [counted.trips, *(x for _, *xs in backward for x in xs)])):
        return claim(False)
    for reduction in induction.reductions(loop) if bug != "keeps-nsw" else ():
        for update in reduction.updates:
            update.drop_promises()
    expand = expander.expand
    made = [
        (v, expand(last, v.value.type), expand(step, v.step_type)) for v, last, step in backward
    ]
    set_trip_count(counted, expand(counted.trips, counted.trips_type))
    for each in made:
        set_recurrence(*each)
    return claim(True)


@looppm.loop_pass("not-equal")
def not_equal(loop, analyses, standard, updater, *, bug: str = ""):
    """`i <u n` becomes `i != n`."""
    for test in standard.induction.exit_tests(loop):
        variable, comparison = test.variable, test.comparison
        if test.predicate != "ult" or test.bound is None or len(comparison.users) > 1:
            continue
        if variable.start.constant != 0 and bug != "any-start":
            continue
        if variable.step.constant == 1 or bug == "any-step":
            comparison.predicate = "ne" if test.branch.blocks[0] in loop.blocks else "eq"
            return claim(True)
    return claim(False)


@looppm.loop_pass("final-value")
def final_value(loop, analyses, standard, updater, *, bug: str = ""):
    """After `for (; i < n; i++)`, `i` is `n`."""
    counted = standard.induction.counted(loop)
    test = counted and not counted.is_rotated and counted.test
    if not test or test.predicate != "slt" or test.bound is None:
        return claim(False)
    index = test.variable.value
    phis = [phi for phi in counted.exit.phis if phi.operands[0] is index]
    if not phis or not test.variable.is_basic or test.variable.step.constant != 1:
        return claim(False)
    final = test.bound
    if bug != "zero-trips":
        final = ir.Builder(loop.preheader).binary("smax", counted.start_of(index), final)
    phis[0].set_operand(0, final)
    return claim(True)


@looppm.loop_pass("unswitch")
def unswitch(loop, analyses, standard, updater, *, bug: str = ""):
    for branch in own_instructions(loop):
        if branch.opcode != "br" or not branch.operands or obstacle_to_copying(loop):
            continue
        (condition,) = branch.operands
        if is_invariant(condition, loop) and not isinstance(condition, ir.Constant):
            if bug != "no-freeze":
                condition = ir.Builder(loop.preheader).freeze(condition)
            copy = version_loop(loop, condition, standard, updater)
            copy.copies[branch].set_operand(0, ir.TRUE)
            branch.set_operand(0, ir.FALSE)
            return claim(True)
    return claim(False)


@looppm.loop_pass("split")
def split(loop, analyses, standard, updater, *, bug: str = ""):
    if loop.children or "split" in loop.marks:
        return claim(False)
    for branch in [block.terminator for block in loop.blocks if block not in loop.exiting_blocks]:
        is_conditional = branch.opcode == "br" and branch.operands
        turn = is_conditional and standard.induction.turning_point(branch.operands[0], loop)
        if not turn:
            continue
        is_late = bug == "off-by-one" and branch.operands[0].predicate.endswith("e")
        iteration = turn.iteration + 1 if is_late else turn.iteration
        if not obstacle_to_splitting(loop, iteration, standard):
            loop.marks.add("split")
            first = split_iterations(loop, iteration, standard, updater)
            first.copies[branch].set_operand(0, ir.TRUE if turn.outcome_before else ir.FALSE)
            branch.set_operand(0, ir.FALSE if turn.outcome_before else ir.TRUE)
            return claim(True)
    return claim(False)


@looppm.loop_pass("strength")
def strength(loop, analyses, standard, updater, *, bug: str = ""):
    """`i * c` becomes a variable of its own."""
    for variable in standard.induction.variables(loop):
        for user in list(variable.value.users):
            is_product = user.opcode == "mul" and isinstance(user.operands[1], ir.IntegerConstant)
            if not is_product or user.block not in loop.own_blocks or not variable.step.constant:
                continue
            factor, before = user.operands[1], ir.Builder(loop.preheader)
            start = before.binary("mul", variable.value.value_from(loop.preheader), factor)
            entry = (0 if bug == "starts-at-zero" else start, loop.preheader)
            phi = ir.Builder(loop.header).phi(user.type, [entry])
            step = before.binary("mul", factor, variable.step.constant)
            phi.set_value_from(loop.latch, ir.Builder(loop.latch).binary("add", phi, step))
            user.replace_with(phi)
            return claim(True)
    return claim(False)


@looppm.loop_pass("shift")
def shift(loop, analyses, standard, updater, *, bug: str = ""):
    """A division by two or four becomes a shift."""
    shifts = {"udiv": "lshr", "sdiv": "ashr"} if bug == "signed" else {"udiv": "lshr"}
    for each in own_instructions(loop):
        match each.operands:
            case [value, ir.IntegerConstant(value=2 | 4 as divisor)] if each.opcode in shifts:
                each.replace_with(ir.Builder(each).binary(shifts[each.opcode], value, divisor // 2))
                return claim(True)
    return claim(False)


@looppm.loop_pass("peel")
def peel(loop, analyses, standard, updater, *, bug: str = ""):
    if bug == "one-exit":
        (_,) = loop.exit_blocks
    block = loop.header
    while bug == "spins" and block is not loop.latch:
        block = next(each for each in block.successors if each in loop.blocks)
    if loop.children or obstacle_to_copying(loop):
        return claim(False)
    peel_loop(loop, standard, updater)
    return claim(bug != "claims-all")
