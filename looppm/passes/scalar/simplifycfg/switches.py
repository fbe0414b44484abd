"""The rewrites of simplifycfg that make and unmake switches.

    first:                                  first:
      br (%c == 32 or %c == 9), %a, %next     switch %c, %other [32: %a, 9: %a, 10: %b]
    next:                             ->
      br (%c == 10), %b, %other

Both forms are read as a `_Dispatch`: a table from constants to blocks. A table with one row is
written as a branch, and a longer one as a switch.
"""

from dataclasses import dataclass

from looppm.analyses import costs, joined_by
from looppm.ir import VOID, Block, Builder, Instruction, IntegerConstant, Value, cleanup, edges
from looppm.passes.scalar.simplifycfg.endings import is_dead_end
from looppm.passes.scalar.simplifycfg.worklist import BlockWorklist, is_two_way


@dataclass
class _Dispatch:
    """A terminator that compares one value with constants."""

    selector: Value
    cases: dict[Value, Block]
    default: Block
    tests: list[Instruction]
    """The instructions that compute its condition."""


def shrink_switches(work: BlockWorklist) -> None:
    """Drop the cases that go where the default does, or that cannot happen."""
    for block in work:
        if block.terminator.opcode != "switch":
            continue
        dispatch = _read_switch(block.terminator)
        needed = {
            constant: target
            for constant, target in dispatch.cases.items()
            if target is not dispatch.default and not is_dead_end(target)
        }
        if is_dead_end(dispatch.default) and len(set(needed.values())) == 1:
            work.applying(block, "jumps to the only case of its switch that can happen")
            cleanup.jump_instead(block, next(iter(needed.values())), erases_anywhere=True)
        elif len(needed) < max(len(dispatch.cases), 2):
            work.applying(block, "tests only the cases of its switch that matter")
            dispatch.cases = needed
            _write(dispatch, block)


def gather_comparisons(work: BlockWorklist) -> None:
    """Comparisons of one value with several constants, in one block or a chain, become a switch."""
    for block in work:
        dispatch = _read(block)
        if dispatch is None:
            continue
        if not costs.is_native(work.function.dialect, "switch", dispatch.selector.type):
            continue
        links = _follow_chain(block, dispatch)
        if links or len(dispatch.tests) > 1:
            for each in (block, *links):
                work.applying(each, "makes its comparisons in one switch")
            _write(dispatch, block)
            _take_over_edges(block, links)
            work.function.erase_blocks(links)


def _follow_chain(head: Block, dispatch: _Dispatch) -> list[Block]:
    """Add to `dispatch` the blocks that go on comparing after it has failed, and return them."""
    links: list[Block] = []
    sources = dict.fromkeys(dispatch.cases.values(), head)
    while (link := dispatch.default) not in sources and link is not head:
        following = _read(link) if len(link.predecessors) == 1 else None
        if following is None or following.selector is not dispatch.selector:
            break
        if not _does_nothing_else(link, following) or not _carries_the_same(link, sources):
            break
        links.append(link)
        for constant, target in following.cases.items():
            dispatch.cases.setdefault(constant, target)
            sources.setdefault(target, link)
        dispatch.default = following.default
    return links


def _does_nothing_else(link: Block, dispatch: _Dispatch) -> bool:
    own = {*dispatch.tests, link.terminator}
    has_hints = bool(link.function.dialect.loop_hints(link))
    return not has_hints and all(each in own and own.issuperset(each.users) for each in link)


def _carries_the_same(link: Block, sources: dict[Block, Block]) -> bool:
    """Whether the phis that it shares with earlier links need not tell it from them."""
    return all(
        edges.values_along(link, target) == edges.values_along(sources[target], target)
        for target in dict.fromkeys(link.successors)
        if target in sources
    )


def _take_over_edges(head: Block, links: list[Block]) -> None:
    """Where `head` has a new edge, let it carry what the edge from one of `links` does."""
    chain = set(links)
    for target in dict.fromkeys(head.successors):
        for phi in target.phis:
            if head not in phi.blocks:
                value = next(value for value, source in phi.incoming if source in chain)
                phi.set_value_from(head, value)


def _read(block: Block) -> _Dispatch | None:
    terminator = block.terminator
    if terminator.opcode == "switch":
        return _read_switch(terminator)
    if not is_two_way(block):
        return None
    if_true, if_false = terminator.blocks
    condition = terminator.operands[0]
    return _read_tests(condition, "eq", if_true, if_false) or _read_tests(
        condition, "ne", if_false, if_true
    )


def _read_switch(switch: Instruction) -> _Dispatch:
    cases = dict(zip(switch.operands[1:], switch.blocks[1:], strict=True))
    return _Dispatch(switch.operands[0], cases, switch.blocks[0], [])


def _read_tests(condition: Value, predicate: str, match: Block, other: Block) -> _Dispatch | None:
    """Read `x == 1 or x == 2 or ...`, or with the predicate "ne", `x != 1 and x != 2 and ...`."""
    selector = None
    cases: dict[Value, Block] = {}
    tests, pending = [], [condition]
    while pending:
        test = pending.pop()
        if not isinstance(test, Instruction) or not test.has_one_use:
            return None
        tests.append(test)
        if test.opcode == "icmp" and test.predicate == predicate:
            value, constant = test.operands
            if not isinstance(constant, IntegerConstant) or selector not in (None, value):
                return None
            selector, cases[constant] = value, match
        elif parts := joined_by("or" if predicate == "eq" else "and", test):
            pending += reversed(parts)
        else:
            return None
    return None if selector is None else _Dispatch(selector, cases, other, tests)


def _write(dispatch: _Dispatch, block: Block) -> None:
    """End `block` with `dispatch`."""
    old = block.terminator
    if len(dispatch.cases) == 1:
        ((constant, target),) = dispatch.cases.items()
        condition = Builder(old).icmp("eq", dispatch.selector, constant, "cond")
        new = Instruction("br", VOID, [condition], [target, dispatch.default])
    elif dispatch.cases:
        targets = [dispatch.default, *dispatch.cases.values()]
        new = Instruction("switch", VOID, [dispatch.selector, *dispatch.cases], targets)
    else:
        new = Instruction("br", VOID, blocks=[dispatch.default])
    operands = old.operands
    edges.replace_terminator(block, new)
    cleanup.erase_dead(operands)
