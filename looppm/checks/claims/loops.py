"""Checking that a loop pass told the updater the truth, and left its loops in canonical form."""

from looppm import ir
from looppm.analyses import Loop, LoopForest
from looppm.checks.claims.scope import editable_blocks_of
from looppm.core import events
from looppm.core.errors import VerificationError
from looppm.core.host import EdgeSplitting, missing_methods
from looppm.pipeline.fingerprint import Fingerprint


class LoopShapes:
    """Which loops are in canonical form. On the SSA core, that is found once for each state."""

    def __init__(self) -> None:
        self._subject: tuple[LoopForest, Fingerprint | None] | None = None
        self._answers: dict[Loop, bool] = {}

    def of(self, forest: LoopForest, state: Fingerprint | None) -> dict[Loop, bool]:
        """Each loop of `forest`, whose function is in `state`, and whether it has the form."""
        is_known = (
            self._subject is not None
            and self._subject[0] is forest
            and self._subject[1] is state
            and isinstance(forest.function, ir.Function)
            and self._answers.keys() == forest.tree.parents.keys()
        )
        if not is_known:
            self._subject = forest, state
            self._answers = {loop: loop.is_simplified for loop in forest}
        return self._answers


class LoopLedger:
    """The loops as one pass found them, and what it has told the updater since."""

    def __init__(self, loop: Loop, state: Fingerprint, shapes: LoopShapes) -> None:
        self.editable = editable_blocks_of(loop)
        self._forest = loop.forest
        self._shapes = shapes
        self._before = shapes.of(self._forest, state)
        """Each loop of the function, and whether it was in canonical form."""
        self._was_nest_simplified = all(self._before[each] for each in loop.outermost.preorder())
        self._scheduled: set[Loop] = set()
        self._deleted: dict[Loop, None] = {}

    def note(self, event: events.LoopScheduled | events.LoopDeleted) -> None:
        """The pass has told the updater something."""
        if isinstance(event, events.LoopScheduled):
            self._scheduled.add(event.unit)
        else:
            self._deleted[event.unit] = None

    def check(self, event: events.PassReturned, state: Fingerprint | None) -> None:
        """Compare what was said with the forest, which has been found right."""
        if problem := self._untold_change(event) or self._broken_form(state):
            raise VerificationError(f"{event.pass_.name} on {event.where} {problem}")

    def _untold_change(self, event: events.PassReturned) -> str | None:
        for loop in self._before:
            if loop.is_deleted and loop not in self._deleted:
                return (
                    f"removed loop {loop.name} without telling the updater, so its results stay "
                    "cached.\nCall updater.mark_loop_as_deleted(loop) for it and each loop in it, "
                    "or give the editing tool the updater."
                )
        for loop in self._deleted:
            if not loop.is_deleted:
                return (
                    f"marked loop {loop.name} as deleted, but the loop is still there, and later "
                    "passes will skip it.\nRemove it with delete_loop, or do not mark it."
                )
        for loop in self._added():
            # A loop-nest pass answers for the inside of its nest.
            if loop not in self._scheduled and not (event.pass_.takes_nest and loop.parent):
                return (
                    f"added loop {loop.name} without telling the updater, so no pass will visit "
                    "it.\nCall updater.add_child_loops or add_sibling_loops, or give the editing "
                    "tool the updater."
                )
        return None

    def _broken_form(self, state: Fingerprint | None) -> str | None:
        if missing_methods(self._forest.host, EdgeSplitting):
            return None  # Such a host promises no canonical form, and could not restore it.
        if (is_simplified := self._shapes.of(self._forest, state)) is self._before:
            return None
        expected = [loop for loop, was in self._before.items() if was and not loop.is_deleted]
        for loop in expected + (self._added() if self._was_nest_simplified else []):
            if not is_simplified[loop] and (lack := _repairable_lack(loop)):
                return (
                    f"left loop {loop.name} with {lack}, though the next pass relies on the "
                    "canonical form.\nCall updater.sync() after editing; it restores the form."
                )
        return None

    def _added(self) -> list[Loop]:
        if self._forest.tree.parents.keys() <= self._before.keys():
            return []
        return [loop for loop in self._forest if loop not in self._before]


def _repairable_lack(loop: Loop) -> str | None:
    """What `loop` lacks of the canonical form, unless an edge that cannot be moved is to blame."""
    can_move = loop.forest.can_redirect_edge
    if loop.preheader is None and all(can_move(each, loop.header) for each in loop.entering_blocks):
        return "no preheader"
    if loop.latch is None and all(can_move(each, loop.header) for each in loop.latches):
        return "several back edges"
    fixed = {exit for source, exit in loop.exit_edges if not can_move(source, exit)}
    if not all(exit in fixed or loop.is_dedicated_exit(exit) for exit in loop.exit_blocks):
        return "an exit that is also entered from elsewhere"
    return None
