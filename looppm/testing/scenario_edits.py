"""What a scenario's loop passes do to the graph, and what they then tell the updater.

As in LLVM's own tests, the two are separate steps: the editing tools get no updater, so that
nothing is scheduled or dropped unless the scenario says so.
"""

from typing import Any

from looppm.analyses.loop_forest.loop import AnyLoop
from looppm.core.errors import ContractError
from looppm.loops import insert_loop
from looppm.loops.standard import AnyStandard
from looppm.loops.updater import LoopUpdater
from looppm.testing.graphs import fresh_blocks
from looppm.testing.scenario_format import Action, Scenario


class LoopVisit:
    """One visit of a pass to a loop."""

    def __init__(
        self, scenario: Scenario, loop: AnyLoop, standard: AnyStandard, updater: LoopUpdater
    ) -> None:
        self._scenario = scenario
        self._loop = loop
        self._standard = standard
        self._updater = updater
        # Siblings go on this edge, which is still there once the loop is deleted.
        self._preheader, self._header = loop.preheader, loop.header

    def target_of(self, action: Action) -> AnyLoop:
        """The loop that `action` names, by default the current one."""
        if self._loop.is_deleted:
            raise action.source.error(
                f"{self._loop.name} has been deleted; only add_siblings may follow that"
            )
        if action.unit is None:
            return self._loop
        loop = self._standard.loops.loop_of(action.unit)
        if loop is None or loop.name != action.unit or not self._loop.contains(loop):
            raise action.source.error(
                f"{action.unit} is not a loop within {self._loop.name}; name one that is"
            )
        return loop

    def update(self, action: Action) -> None:
        """Perform an action that concerns the updater."""
        try:
            self._update(action)
        except ContractError as error:
            raise action.source.error(str(error)) from error

    def _update(self, action: Action) -> None:
        if action.verb == "add_siblings":
            siblings = self._insert(action, self._preheader)
            self._preheader = siblings[-1].exit_blocks[0] if siblings else self._preheader
            self._updater.add_sibling_loops(siblings)
            return
        loop = self.target_of(action)
        if action.verb == "revisit":
            self._updater.revisit_current_loop()
        elif action.verb == "add_children":
            self._updater.add_child_loops(self._insert(action, loop.latch))
        else:
            for doomed in reversed(loop.preorder()):
                self._updater.mark_loop_as_deleted(doomed)
            self._collapse(loop)

    def _insert(self, action: Action, source: Any) -> list[AnyLoop]:
        """Put the new loops on the edge from `source` to the header, and return the outermost."""
        roots = []
        # For each new loop, the edge on which its next child goes.
        edges: dict[str | None, tuple[Any, Any]] = {None: (source, self._header)}
        for name, parent in action.new_loops.items():
            self._scenario.claim_unit_name(name, action.source)
            _, header, latch, exit = fresh_blocks(name, self._standard.function, action.source)
            source, target = edges[parent]
            loop = insert_loop(source, target, self._standard, name=name)
            edges[parent], edges[name] = (exit, target), (header, latch)
            if parent is None:
                roots.append(loop)
        self._updater.mark_loop_nest_changed()
        return roots

    def _collapse(self, loop: AnyLoop) -> None:
        """Shrink `loop` to its header, which then branches to all its exits."""
        graph, domtree = self._standard.function, self._standard.domtree
        header, exits = loop.header, sorted(loop.exit_blocks)
        graph.remove_nodes_from([block for block in loop.blocks if block != header])
        graph.remove_edges_from(list(graph.out_edges(header)))
        graph.add_edges_from((header, exit) for exit in exits)
        self._standard.loops.update(domtree, domtree.update([header]))
        self._updater.mark_loop_nest_changed()
