"""Inlining the calls of one component, and noticing which callees that leaves unused.

The calls that inlining brings in are considered too, since their arguments may be better known now.
Two things make that end. Each such call has a *history*, the callees through which it came, and is
never replaced by one of those. And each caller has an allowance for growth.

Functions have no use lists. The call graph knows which functions mention a callee, but does not
follow edits as they happen, so the mentions within the component are counted here.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from looppm.analyses import CallGraph, Component
from looppm.core.remarks import Remarks
from looppm.ir import Attributes, Function, GlobalValue, Instruction, globals_in
from looppm.ir.calls import calls_in, direct_callee
from looppm.passes.ipo.inline import cost
from looppm.transforms import inline_call, obstacle_to_inlining

MOST_GROWTH = 10_000
"""How many instructions a caller may gain in one run, beyond ten times its own."""
MOST_GROWTH_ON_REQUEST = 100_000


class Thresholds(NamedTuple):
    """What a call may cost, without and with `inlinehint`."""

    usual: int
    hinted: int


class _Site(NamedTuple):
    call: Instruction
    callee: Function
    history: tuple[Function, ...]


class Inliner:
    """One run on one component. Without `thresholds`, it inlines only what is `alwaysinline`."""

    def __init__(
        self,
        component: Component[Function],
        graph: CallGraph[Function],
        remarks: Remarks,
        thresholds: Thresholds | None,
    ) -> None:
        self.edited: dict[Function, None] = {}
        self.unused: dict[Function, None] = {}
        """The callees that can be deleted, once the graph has caught up with the edits."""
        self._component = component
        self._graph = graph
        self._remarks = remarks
        self._thresholds = thresholds
        self._is_recursive = component.is_recursive
        self._mentions: Counter[GlobalValue] = Counter()
        self._caller_size = 0
        """That of the caller in hand, before anything was inlined into it."""

    def run(self) -> None:
        """Inline what is worth it."""
        callers = [each for each in self._component if self._graph.callees(each)]
        for caller in callers:
            self._mentions.update(_globals_named_by(caller.instructions(), caller))
        for caller in callers:
            if caller not in self.unused:
                self._inline_into(caller)

    def _inline_into(self, caller: Function) -> None:
        sites = list(_sites_among(calls_in(caller), ()))
        self._caller_size = _size_of(caller)
        growth = -10 * self._caller_size
        while sites:
            call, callee, history = site = sites.pop()
            requests = caller.dialect.inlining.requests(call, callee)
            if self._thresholds is None and "alwaysinline" not in requests:
                continue
            if reason := self._objection(site, requests, growth) or obstacle_to_inlining(call):
                self._remarks.declined(call, because=reason)
                continue
            self._remarks.applied(call, f"inlined {callee!r} into {caller!r}", kind="inlined")
            self.edited[caller] = None
            self._mentions[callee] -= 1
            code = inline_call(call)
            growth += len(code)
            self._mentions.update(_globals_named_by(code, caller))
            calls = [each for each in code if each.opcode in caller.dialect.calls]
            sites += _sites_among(calls, (*history, callee))
            if callee is not caller and self._is_needed_only_for(callee, 0):
                self._discard(callee)

    def _objection(self, site: _Site, requests: Attributes, growth: int) -> str | None:
        call, callee, history = site
        caller = call.block.function
        if "noinline" in requests:
            return "it is not to be inlined"
        if callee in history:
            return "the callee is recursive, and has been inlined here already"
        is_recursive = callee is caller or callee in self._graph.callees(callee)
        if is_recursive and not caller.dialect.inlining.unrolls_recursion:
            return "the callee calls itself"
        if self._thresholds is None or "alwaysinline" in requests:
            return _objection_to_growth(callee, growth, MOST_GROWTH_ON_REQUEST)
        if caller.dialect.is_optnone(caller) or caller.dialect.is_optnone(callee):
            return "the caller or the callee is not to be optimized"
        if history and self._is_inside(callee) and self._is_inside(history[-1]):
            return "it goes on around a cycle of calls, of which one step has been inlined"
        is_last = callee.linkage.is_local and self._is_needed_only_for(callee, 1)
        is_last = is_last and not self._can_wait(callee, caller)
        threshold = cost.threshold_for(call, requests, *self._thresholds, is_last_call=is_last)
        return cost.objection_to_cost(
            call, callee, threshold, is_in_recursion=self._is_recursive
        ) or _objection_to_growth(callee, growth, MOST_GROWTH)

    def _can_wait(self, callee: Function, caller: Function) -> bool:
        """Whether `caller` is a thin wrapper that is likely to move in turn, with its calls.

        Otherwise each function in a chain would copy and simplify again all the code below it.
        """
        is_private = caller.linkage.is_local and "noinline" not in caller.attributes
        has_one_user = len(list(islice(self._graph.users(caller), 2))) == 1
        return is_private and has_one_user and _size_of(callee) > 10 * self._caller_size

    def _is_inside(self, function: Function) -> bool:
        return self._graph.component_of(function) is self._component

    def _is_needed_only_for(self, callee: Function, calls: int) -> bool:
        """Whether it could be deleted but for that many `calls` in this component."""
        if self._mentions[callee] != calls or not callee.linkage.is_discardable:
            return False
        users = self._graph.users(callee)
        is_used_elsewhere = not all(self._is_inside(e) or e in self.unused for e in users)
        return not is_used_elsewhere and not callee.dialect.symbols.is_held(callee)

    def _discard(self, callee: Function) -> None:
        self._remarks.count("deleted callees")
        self.unused[callee] = None
        if self._is_inside(callee):
            self._mentions.subtract(_globals_named_by(callee.instructions(), callee))


def _objection_to_growth(callee: Function, growth: int, limit: int) -> str | None:
    if growth >= limit or growth + _size_of(callee) > limit:
        return f"the caller would grow by over {limit} instructions, beyond ten times its size"
    return None


def _sites_among(calls: list[Instruction], history: tuple[Function, ...]) -> Iterator[_Site]:
    for call in calls:
        if (callee := direct_callee(call)) is not None and callee.entry is not None:
            yield _Site(call, callee, history)


def _globals_named_by(code: Iterable[Instruction], function: Function) -> Iterator[GlobalValue]:
    return globals_in((operand for each in code for operand in each.operands), function.dialect)


def _size_of(function: Function) -> int:
    return sum(1 for _ in function.instructions())
