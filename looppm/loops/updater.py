"""The updater: how a loop pass tells the manager that loops came, went or need another look.

The updater owns the worklist. Its calls act at once, so their order within a pass matters. They
edit neither the IR nor the forest; the pass does that, or the editing tools do it for the pass.

Invariant: the rest of the pipeline runs on the current loop only while `skip_current_loop` is
false. It is set when the loop is gone, or is back on the worklist to start the pipeline over.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from looppm.analyses import Loop
from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.analyses.loop_forest.update import ForestChange
from looppm.core import events
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.budget import Budget
from looppm.core.errors import ContractError
from looppm.core.events import ScheduleReason
from looppm.core.preserved import PreservedAnalyses
from looppm.loops.budget import Lineage
from looppm.loops.standard import AnyStandard
from looppm.loops.synchronize import synchronize
from looppm.loops.worklist import Worklist, in_visit_order


class LoopUpdater:
    """What loop passes receive as `updater`. LLVM calls it LPMUpdater."""

    _current: AnyLoop
    skip_current_loop = False
    """Whether the pipeline stops for the current loop, which is gone or is to start over."""

    def __init__(
        self, analyses: AnalysisManager, standard: AnyStandard, is_nest_mode: bool
    ) -> None:
        self._is_loop_nest_changed = False
        self._is_nest_mode = is_nest_mode
        self._analyses = analyses
        self._context = analyses.context
        self._standard = standard
        self._worklist = Worklist()
        self._lineage = Lineage(self._context.budget or Budget())
        self._parent: AnyLoop | None = None
        self._deleted: set[AnyLoop] = set()
        for loop in reversed(self._with_descendants(reversed(standard.loops.top_level))):
            self._push(loop, ScheduleReason.INITIAL)

    @property
    def current(self) -> AnyLoop:
        """The loop being visited."""
        return self._current

    @property
    def is_nest_mode(self) -> bool:
        """Whether only top-level loops are visited, since every pass takes a nest."""
        return self._is_nest_mode

    # What a pass may say

    def revisit_current_loop(self) -> None:
        """Stop here, and run the loop pipeline on this loop again from its first pass."""
        self._put_back(self._current, ScheduleReason.REVISIT)

    def add_child_loops(self, loops: Iterable[AnyLoop]) -> None:
        """Stop here, visit these new children, and then start over on the current loop."""
        loops = self._as_list(loops, "add_child_loops")
        if self._is_nest_mode:
            raise self._error(
                "called add_child_loops, but a pipeline of only loop-nest passes visits top-level "
                "loops alone. Call updater.mark_loop_nest_changed() instead."
            )
        for loop in loops:
            if loop.parent is not self._current:
                raise self._error(
                    f"gave add_child_loops the loop {loop.name}, which is not directly inside "
                    f"{self._current.name}. List only direct children; their own follow."
                )
        self._put_back(self._current, ScheduleReason.GAINED_CHILDREN)
        for loop in reversed(self._with_descendants(loops)):
            self._push_new(loop, ScheduleReason.NEW_CHILD)

    def add_sibling_loops(self, loops: Iterable[AnyLoop]) -> None:
        """Visit these new siblings, in order, as soon as the current loop is done."""
        loops = self._as_list(loops, "add_sibling_loops")
        parent = self._parent if self._current.is_deleted else self._current.parent
        for loop in loops:
            if loop.parent is not parent:
                raise self._error(
                    f"gave add_sibling_loops the loop {loop.name}, whose parent is not that of "
                    f"{self._current.name}. Use add_child_loops for a child, or updater.sync()."
                )
        # In nest mode LLVM pushes the siblings one by one, so the last is visited first.
        for loop in loops if self._is_nest_mode else reversed(self._with_descendants(loops)):
            self._push_new(loop, ScheduleReason.NEW_SIBLING)

    def mark_loop_as_deleted(self, loop: AnyLoop) -> None:
        """Forget the results for `loop` alone. It is the current loop, or one inside it."""
        if loop in self._deleted:
            return
        if not loop.is_deleted:
            self._check_deletable(loop)
        self._deleted.add(loop)
        self._worklist.discard(loop)
        self.skip_current_loop |= loop is self._current
        if self._context.listeners:
            self._context.emit(events.LoopDeleted(self._analyses, loop))
        self._analyses.clear(loop, events.ClearReason.LOOP_DELETED)

    def _check_deletable(self, loop: AnyLoop) -> None:
        if not self._is_within_current(loop):
            raise self._error(
                f"marked {loop.name} as deleted, which is not {self._current.name} or inside it. "
                "A pass may delete only those; wait until the other loop is visited."
            )
        if loop in self._worklist:
            raise self._error(
                f"marked {loop.name} as deleted while it is on the worklist, where it would be "
                "visited after its death. Do not revisit or add a loop that you then delete."
            )

    def mark_loop_nest_changed(self, is_changed: bool = True) -> None:
        """Have the `LoopNest` object rebuilt before the next loop-nest pass."""
        self._is_loop_nest_changed = is_changed

    def invalidate_loop_and_parents(self, loop: AnyLoop | None = None) -> None:
        """Drop the results for `loop`, by default the current one, and for the loops around it.

        The managers invalidate only the current loop, though editing it edits its parents too.
        """
        loop = loop or self._current
        start = self._parent if loop.is_deleted else loop
        # If the parent has gone too, the tool that removed it has invalidated what is left.
        if start is not None and not start.is_deleted:
            for enclosing in self._standard.loops.tree.ancestors(start):
                self._analyses.invalidate(enclosing, PreservedAnalyses.none())

    def sync(
        self, edited: Iterable[Any] | None = None, *, remove_unreachable: bool = False
    ) -> ForestChange:
        """Catch up after editing the CFG by hand, and return what happened to the loops.

        This updates dominators, forest and worklist, and restores the canonical form. It reads the
        whole function, unless given the surviving blocks whose successors changed. With
        `remove_unreachable`, it has the host delete the blocks that the edit cut off.
        """
        return synchronize(self._standard, edited, self, remove_unreachable=remove_unreachable)

    # What the editing tools need besides

    @property
    def fixed_root(self) -> AnyLoop | None:
        """The loop object that must stay outermost: the current one, if only nests are visited."""
        return self._current if self._is_nest_mode and not self._current.is_deleted else None

    def can_add(self, loops: list[AnyLoop]) -> bool:
        """Whether each of these new loops is one for `add_child_loops` or `add_sibling_loops`."""
        current = self._current
        if self._is_nest_mode:
            return len(loops) == 1 and loops[0].parent is None
        parents = [self._parent] if current.is_deleted else [current, current.parent]
        return all(loop.parent in parents for loop in loops)

    def reschedule(self, change: ForestChange) -> None:
        """Schedule whatever `change` added or moved, keeping inner loops before outer ones."""
        if not self._current.is_deleted:
            self._parent = self._current.parent
        # The children of a vanished loop have a new context, so they count as new siblings.
        orphans = change.moved if self._current in change.removed else []
        arrivals = dict.fromkeys([*change.added, *self._with_descendants(orphans)])
        if self._is_nest_mode:
            self._reschedule_top_level([*arrivals, *change.moved])
            return
        forest = self._standard.loops
        inside = [loop for loop in arrivals if self._is_within_current(loop)]
        enclosing = self._with_ancestors(inside, up_to=self._current)
        around = {loop: None for loop in enclosing if loop not in arrivals}
        affected = arrivals | around | dict.fromkeys(change.moved)
        roots = [loop for loop in affected if loop.parent not in affected]
        for loop in reversed(in_visit_order(forest, roots)):
            if loop in around:
                self._put_back(loop, ScheduleReason.GAINED_CHILDREN)
            elif loop in arrivals:
                is_child = self._is_within_current(loop)
                self._push_new(
                    loop, ScheduleReason.NEW_CHILD if is_child else ScheduleReason.NEW_SIBLING
                )
            elif loop in self._worklist:
                self._push(loop, ScheduleReason.MOVED)

    def _reschedule_top_level(self, loops: list[AnyLoop]) -> None:
        for loop in reversed(loops):
            if loop.parent is not None:
                self._worklist.discard(loop)
            elif loop is not self._current:
                self._push_new(loop, ScheduleReason.NEW_SIBLING)

    # What the adaptor asks

    def _next_loop(self) -> AnyLoop | None:
        """Pop the next loop and make it current; None if the worklist is empty."""
        if not self._worklist:
            return None
        loop = self._current = self._worklist.pop()
        self._parent = loop.parent
        self.skip_current_loop = False
        if self._is_nest_mode and self._parent is not None:
            raise ContractError(
                f"loop {loop.name} is next, but an earlier loop-nest pass put it inside "
                f"{self._parent.name}. Call updater.sync() after restructuring a nest."
            )
        if self._context.listeners:
            self._context.emit(events.LoopVisited(self._analyses, loop))
        return loop

    # Pushing

    def _push(self, loop: AnyLoop, reason: ScheduleReason) -> None:
        self._worklist.push(loop)
        if self._context.listeners:
            self._context.emit(events.LoopScheduled(self._analyses, loop, reason))

    def _push_new(self, loop: AnyLoop, reason: ScheduleReason) -> None:
        if loop not in self._worklist:
            self._lineage.note_new_loop(loop, self._current, self._pass_name())
        self._push(loop, reason)

    def _put_back(self, loop: AnyLoop, reason: ScheduleReason) -> None:
        if loop in self._deleted or loop.is_deleted:
            raise self._error(
                f"asked to visit {loop.name} again after deleting it. "
                "Loops that take its place are added with add_sibling_loops."
            )
        if loop not in self._worklist:
            self._lineage.note_revisit(loop, self._pass_name())
        self.skip_current_loop |= loop is self._current
        self._push(loop, reason)

    def _with_descendants(self, roots: Iterable[AnyLoop]) -> list[AnyLoop]:
        return list(roots) if self._is_nest_mode else in_visit_order(self._standard.loops, roots)

    def _with_ancestors(
        self, loops: Iterable[AnyLoop], up_to: AnyLoop | None = None
    ) -> list[AnyLoop]:
        found: dict[AnyLoop, None] = {}
        for start in loops:
            for loop in self._standard.loops.tree.ancestors(start):
                if loop in found:
                    break
                found[loop] = None
                if loop is up_to:
                    break
        return list(found)

    def _is_within_current(self, loop: AnyLoop) -> bool:
        return not self._current.is_deleted and self._current.contains(loop)

    def _as_list(self, loops: Iterable[AnyLoop], method: str) -> list[AnyLoop]:
        if isinstance(loops, Loop):
            raise self._error(f"gave {method} a single loop; write {method}([loop]).")
        return list(loops)

    def _pass_name(self) -> str:
        return self._context.running[0].name if self._context.running else "a pass"

    def _error(self, what: str) -> ContractError:
        return ContractError(f"{self._pass_name()} {what}")
