"""The rewrites of simplifycfg that trade a branch for running a little code unconditionally.

    head:                                   head:
      br %c, %then, %join                     %next = add %x, 1
    then:                             ->      %y = select %c, %next, %x
      %next = add %x, 1                       br %join
      br %join
    join:
      %y = phi [%next, %then], [%x, %head]

Speculated code may yield poison where the program would not have run it. That is harmless because
it is used through a select, which ignores the operand that it does not choose. An `and` would not.
"""

from collections.abc import Iterable

from looppm.analyses import costs
from looppm.ir import (
    BOOLEAN,
    FALSE,
    TRUE,
    VOID,
    Block,
    Builder,
    Dialect,
    Instruction,
    Poison,
    Value,
    cleanup,
    edges,
    is_well_defined,
    predicates,
)
from looppm.passes.scalar.simplifycfg.worklist import BlockWorklist, is_two_way

_BUDGET = 4
_MOST_SELECTS = 3
_RARE = 0.01
_CONNECTIVES = frozenset({"and", "or", "xor", "select"})


def turn_branches_into_selects(work: BlockWorklist) -> None:
    """The arms of a small `if` move before its branch, and the phis after it become selects."""
    for head in work if work.options.speculate_blocks else ():
        if not is_two_way(head):
            continue
        arms = [block for block in head.successors if _is_arm(block)]
        ends = {block.successors[0] if block in arms else block for block in head.successors}
        if len(ends) != 1 or len((join := ends.pop()).predecessors) != 2 or join is head:
            continue
        if reason := _obstacle_to_selecting(head, arms, join):
            work.declining(head, because=reason)
        else:
            work.applying(head, "chooses between values instead of branching")
            _select(head, arms, join)


def _is_arm(block: Block) -> bool:
    return len(block.predecessors) == 1 and block.terminator.is_jump


def _obstacle_to_selecting(head: Block, arms: list[Block], join: Block) -> str | None:
    """Say why the branch that ends `head` must stay, or return None."""
    code = [instruction for arm in arms for instruction in _body(arm)]
    if reason := _obstacle_to_speculating(code):
        return reason
    if any(_is_rarely_taken(head, arm) for arm in arms):
        return "its weights say that one side seldom runs, so the branch is easy to predict"
    phis = join.phis
    if len(phis) > _MOST_SELECTS:
        return f"its branch would become more than {_MOST_SELECTS} selects"
    if not all(costs.is_native(head.function.dialect, "select", phi.type) for phi in phis):
        return "this IR has no select that is cheaper than a branch"
    if sum(map(costs.running_time, code)) > _BUDGET:
        return "running both sides of its branch would cost more than the branch does"
    tests = [value for phi in phis if phi.type == BOOLEAN for value in phi.operands]
    if tests and len(code) > 1 and any(map(_is_compound, [*tests, *head.terminator.operands])):
        return "its condition is long already, and is better cut short by branching"
    return None


def _is_compound(condition: Value) -> bool:
    return isinstance(condition, Instruction) and condition.opcode in _CONNECTIVES


def _select(head: Block, arms: list[Block], join: Block) -> None:
    branch = head.terminator
    sources = [block if block in arms else head for block in branch.blocks]
    for arm in arms:
        _speculate(arm, before=branch)
    for phi in join.phis:
        condition, if_true, if_false = branch.operands[0], *map(phi.value_from, sources)
        if (if_true, if_false) == (TRUE, FALSE):
            phi.replace_with(condition)
        else:
            select = Builder(branch).select(condition, if_true, if_false, phi.name)
            select.derive_from(branch)
            phi.replace_with(select)
    cleanup.jump_instead(head, join, erases_anywhere=True)
    head.function.erase_blocks(arms)


def fold_into_common_destination(work: BlockWorklist) -> None:
    """Two branches in a row that share a target become one branch on both conditions.

    first:  br %a, %second, %no       ->      first:  br (%a and %b), %yes, %no
    second: br %b, %yes, %no
    """
    for second in work:
        if len(second.predecessors) != 1 or not is_two_way(second):
            continue
        (first,) = second.predecessors
        if first is second or not is_two_way(first):
            continue
        common = next(block for block in first.successors if block is not second)
        if common not in second.successors:
            continue
        if reason := _obstacle_to_combining(first, second, common, work):
            work.declining(second, because=reason)
        else:
            work.applying(second, f"shares one branch with {first!r}", "branches merged")
            _combine(first, second, common)


def _obstacle_to_combining(
    first: Block, second: Block, common: Block, work: BlockWorklist
) -> str | None:
    """Say why the branch of `second` cannot join that of `first`, or return None."""
    code = _body(second)
    if reason := _obstacle_to_speculating(code):
        return reason
    if not _can_join_conditions(second.terminator.operands[0], work.function.dialect):
        return "this IR has no way to join two conditions that is cheaper than a branch"
    if _is_rarely_taken(first, second):
        return "the weights of the branch before it say that it seldom runs"
    extras = [each for each in code if each is not second.terminator.operands[0]]
    if len(extras) > work.options.bonus_inst_threshold:
        return "its condition takes too long to compute when it may not be needed"
    if any(user.block is not second and not user.is_phi for each in code for user in each.users):
        return "it computes more than its condition"
    if edges.values_along(first, common) != edges.values_along(second, common):
        return f"a phi in {common!r} must know which of two branches was taken"
    return None


def _can_join_conditions(later: Value, dialect: Dialect) -> bool:
    needed = ("xor", "and", "or") if is_well_defined(later) else ("xor", "select")
    return all(costs.is_native(dialect, opcode, BOOLEAN) for opcode in needed)


def _combine(first: Block, second: Block, common: Block) -> None:
    early, late = first.terminator, second.terminator
    _speculate(second, before=early)
    is_or = late.blocks[0] is common
    left, right = early.operands[0], late.operands[0]
    builder = Builder(early)
    if (early.blocks[0] is common) != is_or:
        left = _negate(left, builder)
    if is_well_defined(right):
        both = builder.binary("or" if is_or else "and", left, right, "or.cond")
    elif is_or:
        both = builder.select(left, TRUE, right, "or.cond")
    else:
        both = builder.select(left, right, FALSE, "or.cond")
    other = late.blocks[1 if is_or else 0]
    for phi in other.phis:
        phi.set_value_from(first, phi.value_from(second))
    branch = Instruction("br", VOID, [both], late.blocks)
    branch.derive_from(late)
    edges.replace_terminator(first, branch)
    first.function.erase_blocks([second])


def _negate(condition: Value, builder: Builder) -> Value:
    """The opposite of `condition`. A comparison that only the branch reads is turned in place."""
    if isinstance(condition, Instruction) and condition.has_one_use and condition.predicate:
        invert = predicates.inverse if condition.opcode == "icmp" else predicates.float_inverse
        condition.predicate = invert(condition.predicate)
        for record in condition.mentions:
            record.replace_operand(condition, Poison(BOOLEAN))
        return condition
    return builder.binary("xor", condition, TRUE, "not")


def _is_rarely_taken(source: Block, target: Block) -> bool:
    """Whether a profile says so. As in LLVM, a guess is no reason to keep a branch."""
    weights = source.function.dialect.branch_weights(source.terminator)
    if not weights or not any(weights):
        return False
    return weights[source.successors.index(target)] <= _RARE * sum(weights)


def _body(block: Block) -> list[Instruction]:
    return list(block)[:-1]


def _obstacle_to_speculating(code: Iterable[Instruction]) -> str | None:
    for instruction in code:
        if any(instruction.effects):
            return f"a {instruction.opcode_text} would run where the program did not run it"
    return None


def _speculate(block: Block, before: Instruction) -> None:
    for instruction in _body(block):
        instruction.move_before(before)
