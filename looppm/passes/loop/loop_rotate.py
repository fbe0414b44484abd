"""loop-rotate: turn a `while` loop into a guarded `do ... while`.

    entry:                              entry:
      br %test                            %enter = icmp slt 0, %n         ; the guard
    test:                                 br %enter, %body.lr.ph, %exit
      %i = phi [0, ..], [%next, ..]     body.lr.ph:
      %more = icmp slt %i, %n     ->      br %body
      br %more, %body, %exit            body:
    body:                                 %i = phi [0, ..], [%next, ..]
      %next = add %i, 1                   %next = add %i, 1
      br %test                            %more = icmp slt %next, %n
                                          br %more, %body, %exit

The header's first run is copied in front of the loop, so the header itself runs only after an
iteration and becomes the latch. That saves a jump per iteration. More important, the body now runs
whenever the loop is entered, so licm may hoist from it what could trap.

A loop counts as rotated if its latch can leave it, which is why a second run changes nothing.
"""

from looppm import fold
from looppm.analyses import Loop, costs, loop_facts
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import loop_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Block, Constant, Instruction, Poison, Value, cleanup, cloning, edges, opcodes
from looppm.ir.dialect import SsaCore
from looppm.loops import SsaUpdater, name_stem, split_edge, uses_of
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.transforms import control_flow, keeps_lcssa

_LARGEST_HEADER = 16
_RESIZES = frozenset({"trunc", "zext", "sext"})
_STEPS = opcodes.SHIFTS | {"add", "sub", "and", "or", "xor", "getelementptr"}


@loop_pass("loop-rotate", needs=[SsaCore], class_name="LoopRotatePass")
def loop_rotate(
    loop: Loop,
    analyses: AnalysisManager,
    standard: StandardAnalyses,
    updater: LoopUpdater,
    *,
    header_duplication: bool = True,
    prepare_for_lto: bool = False,
) -> PreservedAnalyses:
    """Move a loop's exit test from its top to its bottom, and guard the loop with a copy.

    It leaves alone a loop whose latch exits already, and one whose header does not end in an exit
    test, has more than 16 instructions or must not be copied. With `no-header-duplication` it
    copies a header only for a loop that asks to be vectorized, and with `prepare-for-lto` none
    that holds a call.
    """
    if reason := loop_facts.obstacle_to_reshaping(loop):
        analyses.remarks.declined(loop, because=reason)
        return PreservedAnalyses.all()
    exiting = _block_to_absorb_latch(loop)
    if exiting is not None:
        analyses.remarks.applied(loop, "folded its latch into the exit test before it")
        _fold_latch(loop.latch, exiting)
        updater.sync([exiting])
    reason = obstacle_to_rotating(loop, is_latch_new=exiting is not None)
    if reason := reason or _objection_to_cost(loop, header_duplication, prepare_for_lto):
        analyses.remarks.declined(loop, because=reason)
        return PreservedAnalyses.all() if exiting is None else PreservedAnalyses.loop_standard()
    analyses.remarks.applied(loop, "rotated")
    updater.sync(_rotate(loop, standard))
    return PreservedAnalyses.loop_standard()


# Folding the latch


def _block_to_absorb_latch(loop: Loop) -> Block | None:
    """The exit test just before a latch that only steps an induction variable, if there is one."""
    latch = loop.latch
    if latch is None or latch.is_address_taken or len(latch.predecessors) != 1:
        return None
    (exiting,) = latch.predecessors
    is_exit_test = exiting.terminator.opcode == "br" and _is_exiting(exiting, loop)
    if not latch.terminator.is_jump or not is_exit_test:
        return None
    work = [each for each in latch if each is not latch.last and each.opcode not in _RESIZES]
    return exiting if not work or (len(work) == 1 and _is_cheap_step(work[0], loop)) else None


def _is_cheap_step(step: Instruction, loop: Loop) -> bool:
    """Whether it costs next to nothing to run `step` on the last iteration too."""
    variables = [operand for operand in step.operands if not isinstance(operand, Constant)]
    if step.opcode not in _STEPS or not variables:
        return False
    if not costs.is_native(loop.function.dialect, step.opcode, step.type):
        return False
    if step.opcode == "getelementptr" and variables != [step.operands[0]]:
        return False
    # If the old value may be wanted after the loop, it and the new one need a register each.
    stepped = variables[0]
    users = stepped.users if isinstance(stepped, Instruction) else ()
    return all(user.block in loop.blocks for user in users) or len(loop.exiting_blocks) == 1


def _fold_latch(latch: Block, exiting: Block) -> None:
    function, (header,) = latch.function, latch.successors
    for instruction in latch:
        # The variables change only if the loop goes on, so a debugger must not hear of it early.
        for record in instruction.debug_records:
            record.set_operands(())
        instruction.debug_records = ()
        if instruction is not latch.last:
            instruction.move_before(exiting.terminator)
    edges.redirect_edge(exiting, latch, header, edges.values_along(latch, header))
    function.erase_blocks([latch])


# Deciding


def obstacle_to_rotating(loop: Loop, is_latch_new: bool = False) -> str | None:
    """Say what makes rotating `loop` wrong or pointless, or return None."""
    header, latch = loop.header, loop.latch
    if latch is header or (latch is not None and _is_exiting(latch, loop) and not is_latch_new):
        return "its exit test is at the bottom already"
    if header.terminator.opcode != "br" or not _is_exiting(header, loop):
        return "its header does not end in an exit test"
    if not loop.is_simplified or loop.preheader.terminator.opcode != "br":
        return "it lacks a preheader, a single latch or dedicated exits"
    return next(filter(None, map(_obstacle_to_copying, header)), None)


def _obstacle_to_copying(instruction: Instruction) -> str | None:
    dialect = instruction.block.function.dialect
    if not dialect.can_duplicate(instruction):
        return f"a {instruction.opcode_text} in its header must not be copied"
    if instruction.effects.is_convergent:
        return "its header holds a convergent operation, which threads must reach together"
    outside = [user for user in instruction.users if user.parent is not instruction.parent]
    has_markers = any(user.opcode in opcodes.LIFETIME_MARKERS for user in outside)
    if has_markers or (outside and not dialect.can_be_in_phi(instruction.type)):
        return f"no phi can stand for {instruction!r} and its copy"
    return None


def _objection_to_cost(loop: Loop, header_duplication: bool, prepare_for_lto: bool) -> str | None:
    function = loop.function
    is_for_size = not header_duplication or function.dialect.size_level(function) > 1
    if is_for_size and not loop_facts.is_forced(loop, "vectorize"):
        return "headers are not to be copied, to keep the code small"
    if prepare_for_lto and any(each.opcode == "call" for each in loop.header):
        return "its header holds a call that may yet be inlined"
    if (size := loop_facts.size_of_block(loop.header)) > _LARGEST_HEADER:
        return f"its header has {size} instructions, and at most {_LARGEST_HEADER} are copied"
    return None


def _is_exiting(block: Block, loop: Loop) -> bool:
    return any(successor not in loop.blocks for successor in block.successors)


def _body_and_exit(loop: Loop) -> tuple[Block, Block]:
    first, second = loop.header.successors
    return (first, second) if first in loop.blocks else (second, first)


# Rotating


def _rotate(loop: Loop, standard: StandardAnalyses) -> list[Block]:
    """Rotate `loop`, and return the blocks whose successors changed."""
    guard, header, latch = loop.preheader, loop.header, loop.latch
    body, exit = _body_and_exit(loop)
    if len(body.predecessors) > 1:  # Unreachable code branches here, and must not enter a header.
        body = split_edge(header, body, standard, name=f"{name_stem(standard, body)}.header")
    cleanup.fold_trivial_phis(body)
    first_run = _copy_header(loop)
    _merge_with_first_run(loop, guard, first_run)
    _simplify_copies([first_run[each] for each in header if not each.is_phi], standard)
    edited = [guard, header, latch]
    if cleanup.known_successor(guard.terminator) is body:
        cleanup.jump_instead(guard, body)
    else:
        edges.insert_block(f"{name_stem(standard, body)}.lr.ph", [guard], body)
        edited += _split_exit_edges(exit, standard)
    edges.move_loop_hints([latch], header)
    if not control_flow.merge_into_predecessors([header]):
        cleanup.fold_trivial_phis(header)
    return [block for block in edited if not block.is_erased]


def _copy_header(loop: Loop) -> dict[Value, Value]:
    """End the preheader in the header's first run, and return what each value is in that run."""
    guard, header = loop.preheader, loop.header
    first_run: dict[Value, Value] = {phi: phi.value_from(guard) for phi in header.phis}
    guard.terminator.erase()
    for instruction in header:
        if instruction.is_phi:
            instruction.remove_incoming(guard)
        elif _is_same_every_time(instruction, loop):
            guard.insert(instruction, is_speculated=False)
    code = [instruction for instruction in header if not instruction.is_phi]
    cloning.copy_instructions(code, guard, first_run, ".first")
    for successor in header.successors:
        for phi in successor.phis:
            value = phi.value_from(header)
            phi.set_value_from(guard, first_run.get(value, value))
    return first_run


def _is_same_every_time(instruction: Instruction, loop: Loop) -> bool:
    # It may trap: the guard runs it exactly when the header first did.
    is_pure = not any(instruction.effects._replace(may_trap=False))
    return is_pure and all(loop_facts.is_invariant(each, loop) for each in instruction.operands)


def _merge_with_first_run(loop: Loop, guard: Block, first_run: dict[Value, Value]) -> None:
    """Each value of the header has two definitions. Give its users the one that ran last."""
    header, (body, _) = loop.header, _body_and_exit(loop)
    merged: dict[Value, Value] = {}
    for value in header:
        if uses := [use for use in uses_of(value) if use[1] is not header]:
            variable = SsaUpdater(value.type, value.name)
            variable.define(header, value)
            variable.define(guard, first_run[value])
            variable.rewrite_uses(value, uses)
            merged[value] = variable.values_at_start([body])[body]
        # The phi in the new header takes over the name, since the old one is about to go.
        if value.is_phi:
            value.name = ""
    _update_debug_records(loop, merged)


def _update_debug_records(loop: Loop, merged: dict[Value, Value]) -> None:
    """Make the records outside the header speak of the phis that stand for its values."""
    header, (body, exit) = loop.header, _body_and_exit(loop)
    own = dict.fromkeys(record for each in header for record in each.debug_records)
    # What the header told a debugger held throughout the body, so the body says it again.
    restated = tuple(record.copy() for record in own if record.kind == "value")
    assert body.insertion_point is not None
    body.insertion_point.debug_records = restated + body.insertion_point.debug_records
    stale = [(v, record) for v in header for record in v.mentions if record not in own]
    if not stale:
        return
    closing: dict[Value, Value]
    closing = {phi.value_from(header): phi for phi in exit.phis if len(phi.blocks) == 2}
    inside = {record for each in loop_facts.instructions_in(loop) for record in each.debug_records}
    at_exit = {record for each in exit for record in each.debug_records}
    for value, record in stale:
        phis = merged if record in inside else closing if record in at_exit else {}
        record.replace_operand(value, phis.get(value, Poison(value.type)))


def _simplify_copies(copies: list[Value], standard: StandardAnalyses) -> None:
    """The first run knows where each induction variable starts, which often settles the test."""
    for copy in copies:
        assert isinstance(copy, Instruction)
        simpler = fold.simplify(copy)
        if simpler is not None and keeps_lcssa(copy, simpler, standard.loops):
            copy.replace_all_uses_with(simpler)
            if cleanup.is_removable(copy):
                copy.erase()


def _split_exit_edges(exit: Block, standard: StandardAnalyses) -> list[Block]:
    """The guard enters `exit` too, so each edge that leaves a loop for it needs its own block."""
    sources = [
        source
        for source in exit.predecessors
        if (loop := standard.loops.loop_of(source)) is not None
        and exit not in loop.blocks
        and standard.loops.can_redirect_edge(source, exit)
    ]
    for source in sources:
        name = f"{name_stem(standard, source)}.{name_stem(standard, exit)}_crit_edge"
        edges.insert_block(name, [source], exit)
    return sources
